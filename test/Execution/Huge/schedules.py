# REQUIRES: target=cpu
# RUN: env TK_CACHE_DIR=%t %python -m pytest -q %s
"""Every CPU schedule past 2^31 elements, with i32 indices, in at most 9 GB.

Data repeats with an odd period, so an offset that wraps meets other values. Pages
of zeros that are only read take no memory.
"""

import numpy as np
import oracle
import pytest
import tk_mlir
from oracle import bfloat16

PAST = 2**31 + 2**20
rng = np.random.default_rng(0)


def repeat(pattern, axis):
    """Copies of a matrix along `axis`, with more than PAST elements in all."""
    count = PAST // pattern.size + 1
    return np.tile(pattern, (count, 1) if axis == 0 else (1, count)), count


def extremes(y, shape, axis):
    """The least and the greatest bits at each place, over all the copies."""
    split = (-1, *shape) if axis == 0 else (shape[0], -1, shape[1])
    bits = y.view(f"u{y.itemsize}").reshape(split)
    return (reduce(bits, axis).view(y.dtype) for reduce in (np.min, np.max))


# The pattern's shape, the axis along which it repeats, and the op's axis.
lines = pytest.mark.parametrize(
    ("shape", "repeats", "axis"),
    [
        pytest.param((1009, 5), 0, 1, id="short rows"),
        pytest.param((7, 1031), 0, 1, id="rows"),
        pytest.param((1, 10007), 1, 1, id="one row"),
        pytest.param((1009, 3), 0, 0, id="interleaved"),
        pytest.param((101, 67), 0, 0, id="long columns"),
        pytest.param((5, 1031), 1, 0, id="many columns"),
    ],
)


@lines
def test_softmax(shape, repeats, axis):
    pattern = rng.standard_normal(shape).astype(bfloat16)
    x, count = repeat(pattern, repeats)
    want = oracle.softmax(pattern, axis, "")[0] / (count if axis == repeats else 1)
    for got in extremes(tk_mlir.softmax(x, axis), shape, repeats):
        np.testing.assert_allclose(got.astype(float), want.astype(float), 2**-7)


@lines
@pytest.mark.parametrize("reverse", [False, True])
def test_scan(shape, repeats, axis, reverse):
    # Each line of these steps adds up to 0, so the running sums repeat too.
    want = rng.integers(-128, 128, shape, np.int8)
    np.moveaxis(want, axis, 0)[-1] = 0
    steps = want - np.roll(want, 1, axis)
    if reverse:
        want, steps = np.flip(want, axis), np.flip(steps, axis)
    y = tk_mlir.cumsum(repeat(steps, repeats)[0], axis, reverse=reverse)
    for got in extremes(y, shape, repeats):
        np.testing.assert_array_equal(got, want)


@lines
def test_associative_scan(shape, repeats, axis):
    """Holds the last element that is not 0, which does not commute."""
    pattern = rng.integers(0, 3, shape, np.int8)
    np.moveaxis(pattern, axis, 0)[0] = 7
    held = np.maximum.accumulate(np.indices(shape)[axis] * (pattern != 0), axis)
    main = tk_mlir.compile(f"""
      !x = tensor<?x?xi8>
      func.func @main(%x: !x) -> !x {{
        %0 = arith.constant 0 : i8
        %y = tk.associative_scan ins(%x : !x) identity(%0 : i8) axis({axis})
          (%earlier: i8, %later: i8) {{
            %holds = arith.cmpi eq, %later, %0 : i8
            %last = arith.select %holds, %earlier, %later : i8
            tk.yield %last : i8
          }}
        return %y : !x
      }}""").main
    for got in extremes(main(repeat(pattern, repeats)[0]), shape, repeats):
        np.testing.assert_array_equal(got, np.take_along_axis(pattern, held, axis))


def scatter_in_place(dest, indices, updates):
    types = (
        tk_mlir.TensorType(dest.dtype, (None,) * dest.ndim),
        tk_mlir.TensorType(np.dtype(np.int32), (None, indices.shape[1])),
        tk_mlir.TensorType(dest.dtype, (None,) * updates.ndim),
    )
    program = """
      func.func @main(%dest: {0} {{tk.donated}}, %at: {1}, %updates: {2}) -> {0} {{
        %y = tk.scatter_nd add %dest, %at, %updates : ({0}, {1}, {2}) -> {0}
        return %y : {0}
      }}""".format(*types)
    tk_mlir.compile(program).main(dest, indices, updates)


@pytest.mark.parametrize("dtype", [np.int8, bfloat16])
@pytest.mark.parametrize("depth", [1, 2])
def test_scatter_into_a_huge_tensor(dtype, depth):
    dest = np.zeros((2**16 + 1, 2**16 + 1), dtype)
    places = np.array([[2**15, 7], [2**16, 2**16], [2**15, 7]], np.int32)[:, :depth]
    scatter_in_place(dest, places, np.ones((3, *dest.shape[depth:]), dtype))
    assert np.all(dest[tuple(places[0])] == 2) and np.all(dest[tuple(places[1])] == 1)
    written = np.count_nonzero(dest.view(f"u{dest.itemsize}"))
    assert written == 2 * len(dest) ** (2 - depth)


@pytest.mark.parametrize("rows", [101, None], ids=["duplicates", "all different"])
def test_scatter_huge_slices(rows):
    pattern = rng.integers(-128, 128, (101, 1031), np.int8)
    updates, count = repeat(pattern, 0)
    dest = np.zeros((rows or len(updates), 1031), np.int8)
    places = np.arange(len(updates), dtype=np.int32)[::-1, None] % len(dest)
    scatter_in_place(dest, places, updates)
    want = (pattern[::-1].astype(int) * (count if rows else 1)).astype(np.int8)
    for got in extremes(dest, pattern.shape, 0):
        np.testing.assert_array_equal(got, want)


def test_scatter_countless_scalars():
    dest = np.zeros(2, np.int8)
    places, updates = np.zeros((PAST, 1), np.int32), np.zeros(PAST, np.int8)
    places[-1], updates[-2:] = 1, (3, 4)
    scatter_in_place(dest, places, updates)
    assert dest.tolist() == [3, 4]
    places[-1] = 2
    with pytest.raises(tk_mlir.Error, match=rf"indices\[{PAST - 1}\] = \[2\]"):
        scatter_in_place(dest, places, updates)


def multiply(form, first, columns, values, shape, b, keywords=""):
    operands = first, columns, values, b
    types = [tk_mlir.TensorType(x.dtype, (None,) * x.ndim) for x in operands]
    program = """
      func.func @main(%m: index, %k: index, %0: {0}, %1: {1}, %2: {2}, %b: {3})
          -> {3} {{
        %y = tk.sparse_matmul {form}(%0, %1, %2) shape[%m, %k], %b {keywords}
          : ({0}, {1}, {2}, {3}) -> {3}
        return %y : {3}
      }}""".format(*types, form=form, keywords=keywords)
    return tk_mlir.compile(program).main(*shape, *operands)


@pytest.mark.parametrize("form", ["coo", "csr"])
@pytest.mark.parametrize("keywords", ["", "adjoint_a"])
def test_sparse_matmul_of_huge_matrices(form, keywords):
    """A exchanges the last two rows of B, and drops the others."""
    size = PAST // 1031 + 2
    b = np.zeros((size, 1031), bfloat16)
    b[-2:] = rng.integers(1, 100, (2, 1031))
    rows = np.array([size - 2, size - 1], np.int32)
    first = rows if form == "coo" else np.searchsorted(rows, np.arange(size + 1))
    a = first.astype(np.int32), rows[::-1], np.ones(2, bfloat16), (size, size)
    y = multiply(form, *a, b, keywords)
    assert np.all(y[-2:] == b[:-3:-1]) and not y[:-2].view(np.uint16).any()


@pytest.mark.parametrize("width", [1, 2])
def test_sparse_matmul_of_countless_entries(width):
    columns, values = np.zeros(PAST, np.int32), np.zeros(PAST, bfloat16)
    columns[-1], values[-2:] = 1, (3, 4)
    offsets = np.array([0, PAST // 2, PAST - 1, PAST])
    b = np.tile(np.array([[1], [10]], bfloat16), width)
    y = multiply("csr", offsets, columns, values, (3, 2), b)
    assert y.tolist() == [[0] * width, [3] * width, [40] * width]
