# RUN: %{pytest}
"""The native module: what it takes by itself, what it frees, and pickles."""

import copy
import gc
import pickle
import platform
import sys

import numpy as np
import oracle
import pytest
import tk_mlir
from ml_dtypes import bfloat16
from tk_mlir._literals import convert_literal


def matrix(dtype=np.float32):
    return np.arange(24).reshape(4, 6).astype(dtype)


def test_plain_calls_run_no_python(module):
    x, x16, out = matrix(), matrix(bfloat16), matrix()
    read_only = np.frombuffer(x.tobytes(), np.float32).reshape(x.shape)
    unpickled, at = pickle.loads(pickle.dumps(x)), np.zeros((6, 1), np.longlong)
    functions = []

    def note(frame, event, _):
        if event == "call":
            functions.append(frame.f_code.co_name)

    sys.setprofile(note)
    module.cumsum(x), module.cumsum(read_only), module.cumsum(unpickled)
    module.cumsum_bf16(x16), module.cumsum(x, out=out), module.nothing()
    module.add_and_sum(out[0], at, x[1], out=(None, out[1]))
    module.scalars(-1, np.int32(2), 0.5, True, np.complex64(1j))
    sys.setprofile(None)
    assert functions == []


def test_an_unknown_keyword(module):
    with pytest.raises(TypeError, match="unexpected keyword argument 'output'"):
        module.cumsum(matrix(), out=None, output=None)


def test_scalars_are_read_as_literals_are():
    dtypes = list(map(np.dtype, [np.bool_, *oracle.INTEGERS, *oracle.FLOATS]))
    types = [tk_mlir.TensorType(dtype, ()) for dtype in dtypes]
    text = "".join(
        f"func.func @{t.dtype.name}(%x: {t}) -> {t} {{ return %x : {t} }}"
        for t in types
    )
    module = tk_mlir.compile(text, "reference")
    powers = [2**bits for bits in (0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64)]
    integers = [power + step for power in powers for step in (-1, 0, 1)]
    # Just past a tie, which rounding twice would miss.
    floats = [1 + 2.0**-bits + 2.0**-40 for bits in (8, 11, 24)]
    floats += [0.0, 0.1, 1e-46, 65504.0, 65519.0, 65520.0, 3.4e38, 3.5e38, np.inf]
    values = [sign * value for value in integers + floats for sign in (1, -1)]
    values += [np.nan, True, False, np.float64(0.1), np.int16(-300), np.uint64(2**63)]
    values += [dtype.type(1) for dtype in dtypes]

    def outcome(convert, *arguments):
        try:
            return convert(*arguments).tobytes()
        except tk_mlir.Error:
            return None

    for dtype in dtypes:
        for value in values:
            expected = outcome(convert_literal, value, dtype)
            assert outcome(module[dtype.name], value) == expected, (dtype, value)


class Exporter:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


def test_nothing_leaks(module):
    x, out, at, number = matrix(), matrix(), np.full((6, 1), 9), 2**62
    square, exporter = np.ones((2, 2), bfloat16), Exporter(out)
    calls = [
        lambda: module.cumsum(x),
        lambda: module.cumsum(x, out=out),
        lambda: module.cumsum(x.T, out=out.T),
        lambda: module.cumsum(exporter),
        lambda: module.cumsum.result_shapes(x),
        lambda: module.flatten(square),
        lambda: module.add_and_sum(out[0], at % 6, x[0]),
        lambda: module.scalars(1, number, 0.5, True, 1j),
        # These fail: in Python, in the runtime, in the program and in NumPy.
        lambda: module.cumsum(x, x),
        lambda: module.cumsum(x, output=out),
        lambda: module.cumsum(x, out=x),
        lambda: module.cumsum.result_shapes(at),
        lambda: module.add_at(out[0], at, x[0]),
        lambda: module.no_columns(number),
    ]
    watched = x, out, at, number, square, exporter, x.dtype, square.dtype, module.cumsum

    def measure():
        failures = 0
        for call in calls * 300:
            try:
                call()
            except (tk_mlir.Error, TypeError):
                failures += 1
        assert failures == 6 * 300
        gc.collect()
        return list(map(sys.getrefcount, watched)), sys.getallocatedblocks()

    (references, blocks), (later_references, later_blocks) = measure(), measure()
    assert later_references == references
    assert later_blocks - blocks < 100


def test_copies(module):
    model = {"module": module, "function": module["not an.identifier"]}
    for other in copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
        assert other["function"](2) == 2
        assert other["function"] is other["module"]["not an.identifier"]
    assert copy.copy(module.cumsum)([[1, 2]]).tolist() == [[1, 3]]
    assert len(pickle.dumps(model)) < 1.1 * len(pickle.dumps(module))


def test_a_pickle_needs_no_compiler_or_cache(module, python, tmp_path, monkeypatch):
    (tmp_path / "pickle").write_bytes(pickle.dumps([module.cumsum, module]))
    monkeypatch.setenv("TK_CACHE_DIR", str(tmp_path / "cache"))
    code = """if True:
        import pickle, sys
        cumsum, module = pickle.load(open(sys.argv[1], "rb"))
        print(cumsum([[1, 2]]), cumsum is module.cumsum)"""
    assert python(code, tmp_path / "pickle").communicate()[0] == "[[1. 3.]] True\n"
    assert not (tmp_path / "cache").exists()


def test_a_pickle_from_another_architecture(module):
    stored = bytearray(pickle.dumps(module.cumsum))
    sparc = 2
    stored[stored.index(b"\x7fELF") + 18] = sparc
    message = f"pickled module: .* another architecture .* {platform.machine()}"
    with pytest.raises(tk_mlir.Error, match=message):
        pickle.loads(stored)
