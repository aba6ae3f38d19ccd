# RUN: tk-compile %S/Inputs/ops.mlir --target=onednn --no-header -o %t.so
# RUN: env OPS=%t.so ONEDNN_VERBOSE=2 TK_NUM_THREADS=4 %{pytest}
"""Results on the onednn target, and what oneDNN's own log says that it ran."""

import ctypes
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import oracle
import pytest
import tk_mlir
from program import rng, sample

ops = tk_mlir.load(os.environ["OPS"])
# A handle on the compiled library also finds what that depends on.
libraries = ctypes.CDLL(os.environ["OPS"])
libraries.dnnl_version.restype = ctypes.POINTER(ctypes.c_int)
VERSION = tuple(libraries.dnnl_version()[:2])
HAS_SPARSE = VERSION >= (3, 9)


def floats(*shape):
    return sample(shape, np.float32)


@pytest.fixture
def count(capfd):
    """How often oneDNN has logged an event of a primitive since the last count."""

    def count(primitive, event="exec"):
        libraries.fflush(None)
        log = capfd.readouterr().out
        return len(re.findall(f",{event}[a-z_:]*,cpu,{primitive}", log))

    return count


def assert_within(got, expected):
    exact, error = expected
    is_same = (got == exact) | (np.isnan(got) & np.isnan(exact))
    assert (is_same | (np.isfinite(exact) & (abs(got - exact) <= error))).all()


def check_softmax(x):
    assert_within(ops.softmax(x), oracle.softmax(x, 1))
    assert_within(ops.log_softmax(x), oracle.softmax(x, 1, "log zero_if_masked"))


def test_the_intended_libraries_are_loaded():
    assert os.environ["ONEDNN_MAJOR"] in ("", str(VERSION[0]))
    assert "/libomp" not in Path("/proc/self/maps").read_text()


@pytest.mark.parametrize(
    "shape", [(1, 1, 1), (700, 100, 1), (3, 40000, 1), (5, 21, 3), (2, 900, 101)]
)
def test_softmax(shape, count):
    check_softmax(8 * floats(*shape))
    assert count("softmax") >= 2


@pytest.mark.parametrize("inner", [1, 11])
@pytest.mark.parametrize("length", [1, 3, 37, 600])
def test_special_values_spread_over_their_own_line(length, inner, count):
    for value in np.nan, np.inf, -np.inf:
        for at in 0, length // 2, length - 1, slice(None):
            x = floats(3, length, inner)
            x[1, at, -1] = value
            check_softmax(x)
    assert count("softmax") == 24


@pytest.mark.parametrize("inner", [1, 3])
@pytest.mark.parametrize("length", [64, 128, 129, 512, 1024, 1025, 100_000])
def test_terms_that_a_sum_in_f32_loses(length, inner, count):
    """Each is just under half a unit of the 1 before it, or rounds it up."""
    for small in -16.7, -16.6, -0.1:
        x = np.full((1, length, inner), small, np.float32)
        x[:, 0] = 0
        x[:, -1] = -80.3
        check_softmax(x + np.float32(0.37))
    # Under `log`, long rows are left to the generated code.
    assert count("softmax") == (3 if inner == 1 and length > 1024 else 6)


def test_fused_and_strided_softmax(count):
    x, mask = floats(70, 600), np.where(floats(70, 600) < 0, -np.inf, 0).astype("f")
    mask[60] = -np.inf
    expected = oracle.softmax(x + mask, 1, "zero_if_masked")
    assert_within(-ops.fused_softmax(x, mask), expected)
    assert count("softmax") > 0
    x = floats(9, 50)
    assert_within(ops.sliced_softmax(x), oracle.softmax(x[1::2, 3:43:2], 1))
    assert count("softmax") == 1


def test_what_the_library_does_not_get(count):
    x = sample((3, 40), np.float16)
    assert_within(ops.half_softmax(x), oracle.softmax(x, 1))
    for shape in (0, 3, 1), (3, 0, 1), (3, 3, 0):
        assert ops.softmax(floats(*shape)).shape == shape
    c = floats(4, 5)
    assert (ops.matmul(floats(4, 0), floats(0, 5), c) == c).all()
    assert count("") == 0


def small_integers(*shape):
    """Their sums of products are exact in any order."""
    return rng.integers(-9, 10, shape).astype(np.float32)


@pytest.mark.parametrize("m", [1, 2, 301])
@pytest.mark.parametrize("n", [1, 17, 260])
@pytest.mark.parametrize("k", [1, 5, 1100])
def test_matmul(m, n, k, count):
    a, b, c = small_integers(m, k), small_integers(k, n), small_integers(m, n)
    assert (ops.matmul(a, b, c) == c + a @ b).all()
    assert count("matmul") > 0
    assert (ops.transposed_matmul(a.T, b.T, c) == c + a @ b).all()
    assert count("matmul") > 0


@pytest.mark.parametrize("step", [1, 2])
def test_matmul_needs_a_unit_stride(step, count):
    a, b, c = small_integers(9, 50), small_integers(20, 7), small_integers(9, 7)
    assert (ops.sliced_matmul(a, step, b, c) == c + a[:, 1::step][:, :20] @ b).all()
    assert count("matmul") == (step == 1)


def csr(m, k, dtype):
    """With empty rows, unsorted columns and duplicates."""
    offsets = np.cumsum([0, 3, *rng.choice([0, 1, 7, 40], m - 1)]).astype(dtype)
    return offsets, rng.integers(0, k, offsets[-1], dtype), floats(offsets[-1])


@pytest.mark.parametrize("m", [1, 1500])
@pytest.mark.parametrize("n", [1, 9, 64, 203])
def test_sparse_matmul(m, n, count):
    *structure, values = csr(m, 30, np.int32)
    b = floats(31, n)
    b[30] = np.inf
    expected = oracle.sparse_matmul("csr", structure, values, (m, 31), b, "")
    assert_within(ops.sparse(*structure, values, m, 31, b), expected)
    assert (count("matmul") > 0) == HAS_SPARSE
    wide = [array.astype(np.int64) for array in structure]
    assert_within(-ops.fused_sparse(*wide, values, m, 31, b.T), expected)
    assert (count("matmul") > 0) == HAS_SPARSE


def test_bad_indices_never_reach_the_library(count):
    b = floats(30, 8)
    offsets, columns, values = csr(50, 30, np.int32)
    columns[2] = 30
    with pytest.raises(tk_mlir.Error, match="30"):
        ops.sparse(offsets, columns, values, 50, 30, b)

    # Valid indices, if cut to 32 bits.
    for which in 0, 1:
        *structure, values = csr(50, 30, np.int64)
        structure[which][1] += 2**32
        operands = structure, values, (50, 30), b, "out_of_bounds(skip)"
        got = -ops.fused_sparse(*structure, values, 50, 30, b.T)
        assert_within(got, oracle.sparse_matmul("csr", *operands))
    assert count("matmul") == 0


def test_threads_share_one_primitive(count):
    inputs = [floats(3, 77, 5) for _ in range(200)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(ops.softmax, inputs))
    assert count("softmax", "create") == 1
    for x, y in zip(inputs, results, strict=True):
        assert_within(y, oracle.softmax(x, 1))


def test_the_cache_drops_what_was_used_least_recently(count):
    # One row is one tile, and so one primitive.
    old, recent = floats(1, 1000, 1), floats(1, 1001, 1)
    ops.softmax(old)
    for length in range(1, 257):
        ops.softmax(recent)
        ops.softmax(floats(1, length, 1))
    count("softmax")
    ops.softmax(recent)
    assert count("softmax", "create") == 0
    ops.softmax(old)
    assert count("softmax", "create") == 1


def test_openmp_is_left_as_it_was():
    def list_threads():
        return set(Path("/proc/self/task").iterdir())

    def call():
        libraries.omp_set_num_threads(5)
        before = list_threads()
        ops.softmax(x)
        seen.extend([list_threads() - before, libraries.omp_get_max_threads()])

    # Starts tk's own pool. A new thread would get a new team from OpenMP.
    x, seen = floats(500, 500, 1), []
    ops.softmax(x)
    thread = threading.Thread(target=call)
    thread.start()
    thread.join()
    assert seen == [set(), 5]


def test_a_forked_child_runs_generated_code(count):
    x, a = floats(300, 300, 1), small_integers(200, 200)
    expected = a + a @ a
    check_softmax(x)
    assert count("softmax") > 0
    if (child := os.fork()) == 0:
        status = 1
        try:
            check_softmax(x)
            status = int((ops.matmul(a, a, a) != expected).any())
        finally:
            libraries.fflush(None)
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert count("") == 0
