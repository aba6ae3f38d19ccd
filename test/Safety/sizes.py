# RUN: %{pytest}
"""Sizes whose products overflow, and tensors that are huge but empty.

A call must end at once, with the right result or with an error.
"""

import shutil

import numpy as np
import pytest
from host import Empty, Host, Trial, compile_once
from platforms import NATIVE

TARGETS = ["reference", "cpu", "cuda-sim"]
MAX = 2**63 - 1
# Their squares wrap to 0, to a negative number and to 1.
HUGE = [2**32, 3 * 2**30, MAX]
F32, I64 = np.dtype(np.float32), np.dtype(np.int64)


@pytest.fixture(scope="module", params=TARGETS)
def compile_for_target(request, tmp_path_factory):
    """Gives a function that returns the first result, or the message."""
    host, folder = Host(NATIVE, 3, hang_seconds=120), tmp_path_factory.mktemp("cache")

    def compile(text):
        library = compile_once(text, NATIVE, folder, f"--target={request.param}")

        def call(*arguments):
            outcome = host.call(library, arguments, Trial.GUARD_AFTER, is_atomic=True)
            return outcome.message or outcome.results[0]

        return call

    yield compile
    host.close()
    shutil.rmtree(folder)


def empty(*shape, dtype=F32):
    assert 0 in shape
    return Empty(shape, dtype)


LINES = {
    "softmax": "%y = tk.softmax %x axis(1) : !x",
    "scan": "%y = tk.scan add %x axis(1) : !x",
    "associative_scan": """
        %0 = arith.constant 0.0 : f32
        %y = tk.associative_scan ins(%x : !x) identity(%0 : f32) axis(1)
          (%a: f32, %b: f32) {
            %sum = arith.addf %a, %b : f32
            tk.yield %sum : f32
          }""",
}


@pytest.mark.parametrize("op", LINES)
def test_lines(compile_for_target, op):
    call = compile_for_target(f"""
      !x = tensor<?x?x?xf32>
      func.func @main(%x: !x) -> !x {{
        {LINES[op]}
        return %y : !x
      }}""")
    for n in HUGE:
        for shape in (0, n, n), (n, 0, n), (n, n, 0), (n, 0, 1), (1, n, 0):
            assert call(empty(*shape)).shape == shape


def scatter(compile_for_target, depth, keywords=""):
    updates = f"tensor<?x?x{'?x' * (3 - depth)}f32>"
    return compile_for_target(f"""
      !dest = tensor<?x?x?xf32>
      !indices = tensor<?x?x{depth}xi64>
      func.func @main(%d: !dest {{tk.donated}}, %i: !indices, %u: {updates}) -> !dest {{
        %y = tk.scatter_nd add %d, %i, %u {keywords}
          : (!dest, !indices, {updates}) -> !dest
        return %y : !dest
      }}""")


def test_scatter_into_nothing(compile_for_target):
    call = scatter(compile_for_target, 2, "wrap_negative")
    for n in HUGE:
        for count in 1, 40000:
            at = np.full((1, count, 2), [n - 1, -n])
            assert call(empty(n, n, 0), at, empty(1, count, 0)).shape == (n, n, 0)
            at[0, -1, 1] = -n - 1
            assert f"indices[0, {count - 1}] = [{n - 1}, {-n - 1}] is out" in call(
                empty(n, n, 0), at, empty(1, count, 0)
            )
        at, updates = np.zeros((1, 1, 2), I64), np.ones((1, 1, 1), F32)
        assert "is out of bounds" in call(empty(n, 0, 1), at, updates)
        assert "updates must have shape" in call(empty(n, 0, n), at, updates)
        nowhere = empty(n, 0, 2, dtype=I64)
        assert call(empty(0, n, n), nowhere, empty(n, 0, n)).shape == (0, n, n)
        assert call(updates, nowhere, empty(n, 0, 1)) == 1


def test_countless_empty_updates(compile_for_target):
    call = scatter(compile_for_target, 0)
    for n in HUGE:
        for batch in (n, n), (n, 1):
            at = empty(*batch, 0, dtype=I64)
            assert call(empty(2, 0, n), at, empty(*batch, 2, 0, n)).shape == (2, 0, n)


def sparse(compile_for_target, form, keywords):
    call = compile_for_target(f"""
      !list = tensor<?xi64>
      !matrix = tensor<?x?xf32>
      func.func @main(%m: index, %k: index, %r: !list, %c: !list, %v: tensor<?xf32>,
                      %b: !matrix) -> !matrix {{
        %y = tk.sparse_matmul {form}(%r, %c, %v) shape[%m, %k], %b {keywords}
          : (!list, !list, tensor<?xf32>, !matrix) -> !matrix
        return %y : !matrix
      }}""")

    def multiply(shape, rows, columns, b):
        sizes_and_lists = (np.array(x, I64) for x in (*shape, rows, columns))
        return call(*sizes_and_lists, np.ones(len(columns), F32), b)

    return multiply


def is_out_of_memory(outcome):
    return "cannot allocate" in outcome


def test_coo(compile_for_target):
    call, b = sparse(compile_for_target, "coo", "deterministic"), np.ones((1, 4), F32)
    for n in HUGE:
        assert call((n, n), [n - 1], [n - 1], empty(n, 0)).shape == (n, 0)
        assert f"entry 0 at [0, {n}] is out" in call((n, n), [0], [n], empty(n, 0))
        assert call((0, 0), [], [], empty(0, n)).shape == (0, n)
        assert is_out_of_memory(call((n, 0), [], [], empty(0, n)))
    for m in 2**50, 2**60, 2**62, MAX:
        assert is_out_of_memory(call((m, 1), [0], [0], b))
    assert "has a negative size" in call((-MAX - 1, 1), [], [], b)


def test_csr(compile_for_target):
    call = sparse(compile_for_target, "csr", "")
    for n in HUGE:
        assert call((1, n), [0, 1], [n - 1], empty(n, 0)).shape == (1, 0)
        assert call((0, 0), [0], [], empty(0, n)).shape == (0, n)
        for offsets in [], [0]:
            assert "offsets must have" in call((n, 0), offsets, [], empty(0, 0))
    assert is_out_of_memory(call((1, 0), [0, 0], [], empty(0, MAX)))


def test_adjoint_of_csr(compile_for_target):
    call = sparse(compile_for_target, "csr", "adjoint_a adjoint_b out_of_bounds(skip)")
    for n in HUGE:
        assert call((1, n), [-n, n], [n - 1], empty(0, 1)).shape == (n, 0)
        assert call((0, 0), [n], [0], empty(n, 0)).shape == (0, n)
    b = np.ones((1, 2), F32)
    assert is_out_of_memory(call((2, MAX), [0, 0, 1], [0], b))
    assert call((2, 1), [-MAX - 1, MAX, MAX], [0, MAX], b) == 1


CUBE, LIST = "tensor<?x?x?xf32>", "tensor<?xi64>"


def test_gather(compile_for_target):
    call = compile_for_target(f"""
      !indices = tensor<?x?x1xi64>
      func.func @main(%x: {CUBE}, %i: !indices) -> {CUBE} {{
        %y = tk.gather_nd %x, %i axis(1) batch_dims(1) out_of_bounds(skip)
          : ({CUBE}, !indices) -> {CUBE}
        return %y : {CUBE}
      }}""")
    for n in HUGE:
        assert call(empty(1, n, 0), np.full((1, 2, 1), n - 1)).shape == (1, 2, 0)
        assert call(empty(n, 0, n), empty(n, 0, 1, dtype=I64)).shape == (n, 0, n)
        assert call(empty(0, n, n), empty(0, n, 1, dtype=I64)).shape == (0, n, n)
    for width in 2**50, 2**62, MAX:
        assert is_out_of_memory(call(empty(1, 0, width), np.zeros((1, 4, 1), I64)))


def test_segment_softmax(compile_for_target):
    call = compile_for_target(f"""
      func.func @main(%ids: {LIST}, %count: index, %x: {CUBE}) -> {CUBE} {{
        %y = tk.segment_softmax ids(%ids) count(%count), %x
          : ({LIST}, {CUBE}) -> {CUBE}
        return %y : {CUBE}
      }}""")
    one, ids = np.array(1, I64), np.array([0, 0], I64)
    for n in HUGE:
        assert call(ids[:0], one, empty(0, n, n)).shape == (0, n, n)
        assert call(ids, one, empty(2, n, 0)).shape == (2, n, 0)
    x = np.zeros((2, 1, 1), F32)
    for count in 2**50, 2**61, 2**62, MAX - 1:
        y = call(np.array([count - 1, 0]), np.array(count), x)
        assert is_out_of_memory(y) if isinstance(y, str) else (y == 1).all()
    assert "the count must be" in call(ids, np.array(MAX), x)


def test_sampled_matmul(compile_for_target):
    call = compile_for_target(f"""
      !scores = tensor<?x?xf32>
      func.func @main(%i: {LIST}, %a: {CUBE}) -> !scores {{
        %y = tk.sampled_matmul coo(%i, %i), %a, %a out_of_bounds(skip)
          : ({LIST}, {LIST}, {CUBE}, {CUBE}) -> !scores
        return %y : !scores
      }}""")
    for n in HUGE:
        last = np.array([n - 1])
        assert call(last, empty(n, 0, n)).shape == (1, 0)
        assert call(last, empty(n, 1, 0)).tolist() == [[0]]
        assert call(last[:0], empty(0, n, n)).shape == (0, n)
    assert is_out_of_memory(call(np.zeros(4, I64), empty(1, 2**62, 0)))


def test_heads(compile_for_target):
    call = compile_for_target(f"""
      !values = tensor<?x?xf32>
      func.func @main(%n: index, %i: {LIST}, %v: !values, %b: {CUBE}) -> {CUBE} {{
        %y = tk.sparse_matmul coo(%i, %i, %v) shape[%n, %n], %b
          : ({LIST}, {LIST}, !values, {CUBE}) -> {CUBE}
        return %y : {CUBE}
      }}""")
    for n in HUGE:
        size, last = np.array(n), np.array([n - 1])
        assert call(size, last, empty(1, 0), empty(n, 0, n)).shape == (n, 0, n)
        assert call(size, last[:0], empty(0, n), empty(n, n, 0)).shape == (n, n, 0)
        none = np.array(0)
        assert call(none, last[:0], empty(0, n), empty(0, n, n)).shape == (0, n, n)
