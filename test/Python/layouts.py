# RUN: %{pytest}
"""The single ops read permuted tensors in place, and answer as for row-major ones."""

import itertools
import os
import re
import subprocess
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
import scipy.special
import tk_mlir
from ml_dtypes import bfloat16
from numpy.testing import assert_allclose, assert_array_equal
from tk_mlir import _ir

rng = np.random.default_rng(0)

IS_THOROUGH = "TK_ALL_LAYOUTS" in os.environ
TARGETS = ["reference", "cpu", "cuda-sim"] if IS_THOROUGH else ["reference"]
ORDERS = list(itertools.permutations(range(3))) if IS_THOROUGH else [(1, 2, 0)]

on_each_target = pytest.mark.parametrize("target", TARGETS)
in_each_order = pytest.mark.parametrize("order", ORDERS)


def whole(*shape, dtype=np.float32):
    return rng.integers(4, size=shape).astype(dtype)


def stored(x, order):
    """The same values, with the axes in that order in memory."""
    return x.transpose(order).copy().transpose(np.argsort(order))


def fortran(x):
    return np.array(x, order="F")


@on_each_target
@in_each_order
def test_results_lie_as_the_input_does(order, target):
    x = stored(whole(3, 4, 19), order)
    for axis in 0, 1, -1, None:
        y = tk_mlir.softmax(x, axis, target=target)
        assert_allclose(y, scipy.special.softmax(x, axis), 1e-5)
        assert y.strides == x.strides
    sums = tk_mlir.cumsum(x, 0, target=target)
    assert_array_equal(sums, x.cumsum(0))
    assert sums.strides == x.strides
    assert_array_equal(tk_mlir.cumsum(x, None, target=target), x.cumsum())


@on_each_target
def test_out_in_any_order(target):
    x = whole(5, 18)
    gapped = np.zeros((18, 10), np.float32)[:, ::2].T
    for given in x, fortran(x), fortran(x.repeat(2, 0))[::2]:
        for out in 0 * x, fortran(0 * x), 0 * gapped, gapped:
            assert tk_mlir.cumsum(given, out=out, target=target) is out
            assert_array_equal(out, x.cumsum(1))


def find_places(shape, points, axis, batch_dims):
    """The place in the flattened table of each element of a gather's result."""
    *positions, depth = points.shape[batch_dims:]
    grid = np.indices((*shape[:axis], *positions, *shape[axis + depth :]))
    before, at, after = np.split(grid, [axis, axis + len(positions)])
    named = np.moveaxis(points[(*before[:batch_dims], *at)], -1, 0)
    return np.ravel_multi_index((*before, *named, *after), shape)


INDEXINGS = [
    (axis, batch_dims, depth)
    for axis in range(4)
    for batch_dims in range(axis + 1)
    for depth in range(4 - axis)
]
if not IS_THOROUGH:
    # In the one order, these indexed axes are together, apart, swapped and absent.
    INDEXINGS = [(1, 0, 2), (0, 0, 2), (2, 1, 1), (2, 2, 1), (1, 1, 0)]


@on_each_target
@in_each_order
@pytest.mark.parametrize(("axis", "batch_dims", "depth"), INDEXINGS)
def test_indexing(axis, batch_dims, depth, order, target):
    table = stored(whole(3, 4, 5), order)
    shape = (*table.shape[:batch_dims], 2, 9, depth)
    points = rng.integers(table.shape[axis:][:depth] or 1, size=shape)
    places = find_places(table.shape, points, axis, batch_dims)
    options = {"axis": axis, "batch_dims": batch_dims, "target": target}
    gathered = tk_mlir.gather_nd(table, fortran(points), **options)
    assert_array_equal(gathered, table.ravel()[places], strict=True)

    # Indices repeat, and the last one wins.
    updates, expected = rng.random(places.shape, np.float32), table.copy()
    expected.ravel()[places.ravel()] = updates.ravel()
    indices = tuple(np.moveaxis(points, -1, 0)) if depth else points
    assert tk_mlir.scatter_nd(table, indices, updates, out=table, **options) is table
    assert_array_equal(table, expected)


@on_each_target
def test_scatters_in_mixed_orders(target):
    dest, rows, updates = whole(6, 19), rng.integers(6, size=40), whole(40, 19)
    expected = dest.copy()
    np.add.at(expected, rows, updates)
    for lay_dest, lay_updates in itertools.product([np.array, fortran], repeat=2):
        y = tk_mlir.scatter_nd(
            lay_dest(dest), (rows,), lay_updates(updates), "add", target=target
        )
        assert_array_equal(y, expected)
        assert y.flags.f_contiguous == (lay_dest is lay_updates is fortran)


@on_each_target
@pytest.mark.parametrize("form", ["csr", "coo"] if IS_THOROUGH else ["csr"])
def test_products_and_segments(form, target):
    for density in 0.02, 0.5:
        graph = scipy.sparse.coo_array(rng.random((20, 30)) < density).asformat(form)
        rows, columns = graph.tocoo().coords
        q, k = whole(20, 2, 17), whole(30, 2, 17)
        scores = tk_mlir.sampled_matmul(graph, fortran(q), fortran(k), target=target)
        assert_array_equal(scores, (q[rows] * k[columns]).sum(-1))

    weights = tk_mlir.segment_softmax(fortran(scores), rows, target=target)
    expected = [scipy.special.softmax(scores[rows == row], 0) for row in range(20)]
    assert_allclose(weights, np.concatenate(expected), 1e-5, 1e-30)

    dense = np.zeros((20, 30, 2), np.float32)
    dense[rows, columns] = scores
    y = tk_mlir.sparse_matmul(graph, fortran(k), values=fortran(scores), target=target)
    assert_array_equal(y, np.einsum("ikh,khn->ihn", dense, k))
    out = fortran(np.zeros((20, 17), np.float32))
    tk_mlir.sparse_matmul(graph, fortran(k[:, 0]), out=out, target=target)
    assert_array_equal(out, graph @ k[:, 0])


TYPES = [bool, np.uint8, np.uint64, np.int16, np.float16, bfloat16, complex, ">f4"]


@pytest.mark.parametrize("target", ["reference", "cpu", "cuda-sim"])
@pytest.mark.parametrize("dtype", TYPES if IS_THOROUGH else [np.uint8])
def test_strides_of_any_type(dtype, target):
    dest, updates = whole(40, 19, dtype=dtype), whole(21, 19, dtype=dtype)
    rows = rng.permutation(40)[:21].astype(np.uint32)
    y = tk_mlir.scatter_nd(dest, (rows,), fortran(updates), target=target)
    dest[rows] = updates
    assert_array_equal(y, dest)


def test_only_arguments_get_strides():
    """A temporary would be freed while it is still read through them."""
    program = _ir.Program("main")
    x = _ir.argument(program, _ir.FLOAT32, [None, None])
    results = [_ir.transpose(y, [1, 0]).value for y in (x, x + 1)]
    assert program.text(results).count("memref.transpose") == 1


def test_nothing_is_copied(monkeypatch):
    """Neither NumPy nor the program allocates anything but the result."""
    x, rows = fortran(whole(512, 256, dtype=float)), np.arange(512)
    dest, decay, points = x.copy(), x.copy(), fortran(np.indices((200, 300)).T)
    calls = [
        lambda: tk_mlir.softmax(x, log=True),
        lambda: tk_mlir.gather_nd(x.T, points),
        lambda: tk_mlir.gather_nd(x, (rows[:, None] % 256,), 1, 1),
        lambda: tk_mlir.scatter_nd(dest, (rows,), x, "max"),
        lambda: tk_mlir.linear_recurrence(decay[0], x, initial=1.0),
    ]
    texts = []

    def compile_soon(text, target):
        texts.append(text)
        return tk_mlir.compile(text, "reference")

    monkeypatch.setattr(_ir.program, "compile", compile_soon)
    for call in calls:
        call()
        tracemalloc.start()
        call()
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 10
        tracemalloc.stop()

    assert len(texts) == len(calls)
    passes = "--tk-cpu-pipeline", "--mlir-print-ir-before=tk-outline-kernels"
    for text in texts:
        options = {"text": True, "capture_output": True, "check": True}
        ir = subprocess.run(["tk-opt", *passes], input=text, **options).stderr
        assert len(re.findall(r"memref\.alloc\b", ir)) == 1


X = fortran(whole(2, 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda **options: tk_mlir.gather_nd(X, ([0, 2], [1, 1]), **options),
            r"point \[1\] of indices = \[2, 1\] is out of bounds for shape \[2, 3\]",
        ),
        (
            lambda **options: tk_mlir.scatter_nd(X, [[0], [2]], 9, out=X, **options),
            r"indices\[1\] = \[2\] is out of bounds for shape \[2, 3\]$",
        ),
        (
            lambda **options: tk_mlir.cumsum(X, out=fortran(X.T), **options),
            r"^out must be float32 of shape \(2, 3\), but is float32 of shape \(3, 2\)",
        ),
        (lambda **options: tk_mlir.cumsum(X, out=X, **options), "^out overlaps x$"),
    ],
)
def test_messages_have_the_axes_of_the_caller(call, message):
    with pytest.raises(tk_mlir.Error, match=message):
        call(target="reference")
    assert X.max() < 9
