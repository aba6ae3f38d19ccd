# RUN: %{pytest}
"""Gathers, axes, segments and heads, against NumPy and SciPy."""

from functools import partial

import numpy as np
import pytest
import scipy.sparse
import scipy.special
import tk_mlir
from numpy.testing import assert_allclose, assert_array_equal

rng = np.random.default_rng(0)

# This target compiles soonest.
gather_nd, scatter_nd, segment_softmax, sampled_matmul, sparse_matmul = (
    partial(function, target="reference")
    for function in (
        tk_mlir.gather_nd,
        tk_mlir.scatter_nd,
        tk_mlir.segment_softmax,
        tk_mlir.sampled_matmul,
        tk_mlir.sparse_matmul,
    )
)


def whole(*shape, dtype=np.float32):
    real, imaginary = rng.integers(-9, 10, (2, *shape))
    is_complex = np.dtype(dtype).kind == "c"
    return (real + 1j * imaginary if is_complex else real).astype(dtype)


def pattern(m, k, form="csr"):
    return scipy.sparse.coo_array(rng.random((m, k)) < 0.5).asformat(form)


def test_attention_on_the_default_target():
    for nodes, heads, width in (9, 2, 5), (40, 8, 16):
        graph = pattern(nodes, nodes) + scipy.sparse.eye_array(nodes, dtype=bool)
        q, k, v = whole(3, nodes, heads, width) / 8
        scores = tk_mlir.sampled_matmul(graph, q, k)
        weights = tk_mlir.segment_softmax(scores, offsets=graph.indptr)
        dense = np.where(graph.toarray(), np.einsum("ihd,jhd->hij", q, k), -np.inf)
        expected = np.einsum("hij,jhd->ihd", scipy.special.softmax(dense, -1), v)
        y = tk_mlir.sparse_matmul(graph, v, values=weights)
        assert_allclose(y, expected, atol=1e-5)
        assert_array_equal(tk_mlir.gather_nd(v, (graph.indices,)), v[graph.indices])


def test_gather_nd():
    x, picks = whole(4, 5, 3), rng.integers(3, size=(4, 5, 2))
    assert_array_equal(gather_nd(x, picks), x[picks[..., 0], picks[..., 1]])
    assert_array_equal(gather_nd(x, ([[0], [3]], [1, 2]), 0), x[[[0], [3]], [1, 2]])
    assert_array_equal(gather_nd(x, picks[0, :, :1], axis=1), x[:, picks[0, :, 0]])
    along = gather_nd(x, (picks.astype(np.uint8),), axis=-1, batch_dims=2)
    assert_array_equal(along, np.take_along_axis(x, picks, -1))
    assert gather_nd([[True, False]], [0, 1]).tolist() is False

    lenient = partial(gather_nd, [1, 2, 3], out_of_bounds="skip", wrap_negative=True)
    out = np.ones(4, np.int64)[::2]
    assert lenient([[-1], [3]], out=out) is out
    assert out.tolist() == [3, 0]


def test_scatter_nd():
    dest, updates, picks = whole(4, 5), whole(4, 7), rng.integers(5, size=(4, 7))
    by_row, shared = dest.copy(), dest.copy()
    np.add.at(by_row, (np.arange(4)[:, None], picks), updates)
    np.maximum.at(shared, (slice(None), picks[0]), updates)
    added = scatter_nd(dest, (picks,), updates, "add", axis=-1, batch_dims=1)
    assert_array_equal(added, by_row)
    largest = scatter_nd(dest, picks[0, :, None], updates, "max", axis=1)
    assert_array_equal(largest, shared)


def test_segment_softmax():
    x, ids = whole(9, 2), np.array([2, 0, 2, 2, 5, 0, 5, 2, 3], np.uint8)
    expected = np.empty_like(x)
    for segment in set(ids):
        expected[ids == segment] = scipy.special.softmax(x[ids == segment], 0)
    assert_allclose(segment_softmax(x, ids=ids, count=np.int32(8)), expected, 1e-5)
    assert_allclose(segment_softmax(x, ids), expected, 1e-5)
    assert segment_softmax(x[:0], ids[:0]).shape == (0, 2)

    out = np.ones(4)
    options = {"log": True, "zero_if_masked": True, "out_of_bounds": "skip", "out": out}
    assert segment_softmax([0, 0, -np.inf, 0], offsets=[0, 2, 3], **options) is out
    assert_allclose(out, [np.log(0.5), np.log(0.5), -np.inf, -np.inf])


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_products_follow_the_entries(form):
    graph = pattern(5, 7, form)
    rows, columns = graph.tocoo().coords
    a, b = whole(5, 2, 3, dtype=np.complex64), whole(7, 2, 3, dtype=np.complex64)
    values = sampled_matmul(graph, a, b)
    assert_array_equal(values, (a[rows] * b[columns]).sum(-1))

    dense = np.zeros((5, 7, 2), np.complex64)
    dense[rows, columns] = values
    y = sparse_matmul(graph, b, values=values)
    assert_array_equal(y, np.einsum("ikh,khn->ihn", dense, b))
    y = sparse_matmul(graph, a.T, values=values, adjoint_a=True, adjoint_b=True)
    assert_array_equal(y, np.einsum("ikh,ihn->khn", dense, a).conj())


def test_other_values():
    graph, b = pattern(5, 7), whole(7, 3)
    values = whole(graph.nnz)
    expected = scipy.sparse.csr_array((values, graph.indices, graph.indptr), (5, 7)) @ b
    assert_array_equal(sparse_matmul(graph, b, values=values), expected)


@pytest.mark.parametrize(
    "types", [(np.int8, np.int8), (bool, bool), (np.uint64, np.uint8), (np.int8, "f2")]
)
def test_sampled_types(types):
    a, b = (whole(4, 9, dtype=int).astype(dtype) for dtype in types)
    rows, columns = [3, 0, 3], np.uint8([1, 1, 2])
    y, expected = sampled_matmul((rows, columns), a, b), (a @ b.T)[rows, columns]
    assert y.dtype == expected.dtype
    assert_array_equal(y, expected)


def test_sampled_skips():
    out = np.ones(2)
    a = np.ones((2, 3))
    assert sampled_matmul(([0, 2], [1, 1]), a, a, out_of_bounds="skip", out=out) is out
    assert out.tolist() == [3, 0]


X = np.zeros((2, 3), np.float32)
FULL = scipy.sparse.csr_array(X + 1)


def with_a_stray_entry():
    a = FULL.tocsc()
    a.indices[0] = 2
    return a


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gather_nd(X, [[0]], 3), "^axis 3 is out of range for source, of rank"),
        (lambda: gather_nd(X, [[0]], None), "^axis must be an integer, but is None"),
        (lambda: gather_nd(X, [[0]], 0, 1), "^batch_dims must be from 0 to the axis"),
        (lambda: gather_nd(X, [[0]], 1, -1), "the axis, 1, but is -1$"),
        (
            lambda: gather_nd(X, [0, 0], 1),
            "at most the rank of source less the axis, 1",
        ),
        (lambda: gather_nd(X, (0, 0), 1), "source has rank 2 and the axis is 1$"),
        (lambda: gather_nd(X, 0), r"but indices has the shape \(\)$"),
        (lambda: gather_nd(X, [[0]], 1, 1), r"the batch of source, \(2,\), but have"),
        (lambda: gather_nd(X[:1], [0], 1, 1), r"have positions of shape \(\)$"),
        (lambda: gather_nd(X, X), "indices must be integers"),
        (lambda: gather_nd(X, [[0]], out_of_bounds="clip"), "error, skip"),
        (lambda: gather_nd(X, [[0], [1]], out=X), "^out overlaps source$"),
        (
            lambda: gather_nd(X, ([0, 3],), 1),
            r"point \[1\] of indices = \[3\] is out of bounds for shape .* on axis 1$",
        ),
        (
            lambda: scatter_nd(X, [[0]], X, axis=1),
            r"^updates must have the shape \(2, 1\), but has \(2, 3\): .* at axis 1$",
        ),
        (lambda: segment_softmax(X), "^pass either ids or offsets$"),
        (lambda: segment_softmax(X, [0, 0], offsets=[0, 2]), "either ids or offsets"),
        (lambda: segment_softmax(X, offsets=[0, 2], count=1), "take no count"),
        (lambda: segment_softmax(X, [[0, 0]]), r"^ids must be a vector, .* \(1, 2\)"),
        (lambda: segment_softmax(X, [0.0, 0.0]), "^ids must be integers"),
        (lambda: segment_softmax(X, [0, 0], 1.0), "^count must be an integer"),
        (lambda: segment_softmax(X, [0, 0], -1), "the count must be in .* but is -1$"),
        (lambda: segment_softmax(X, [0, 0], 2**63), "^count: "),
        (lambda: segment_softmax(X, [0]), r"ids must have shape \[2\], but has \[1\]"),
        (lambda: segment_softmax(X, [0, -1]), r"ids\[1\] = -1 is out of bounds"),
        (lambda: segment_softmax(X, offsets=[0, 1]), "offsets must end at the number"),
        (lambda: segment_softmax(X, offsets=[]), "offsets must not be empty"),
        (lambda: segment_softmax(X > 0, [0, 0]), "but got bool$"),
        (lambda: segment_softmax(1.0, [0]), "a rank of 1 or more"),
        (lambda: sampled_matmul(X, X, X), "^pattern must be a SciPy sparse matrix or"),
        (lambda: sampled_matmul(FULL, X, X), r"a @ b.T, \(2, 2\), but has \(2, 3\)$"),
        (lambda: sampled_matmul(FULL.tolil(), X, X), "have an order, but is LIL$"),
        (lambda: sampled_matmul(FULL, X[0], X[0]), "^a must be M x D or M x H x D"),
        (lambda: sampled_matmul(FULL, X, X.T), r"shapes \(2, 3\) and \(3, 2\)$"),
        (lambda: sampled_matmul(([0],), X, X), "but has 1 items"),
        (lambda: sampled_matmul(([0], [0, 1]), X, X), "vectors of one size"),
        (
            lambda: sampled_matmul(([0], [2]), X, X),
            r"entry 0 at \[0, 2\] is out of bounds for a @ b.T, of shape \(2, 2\)$",
        ),
        (
            lambda: sampled_matmul(with_a_stray_entry(), X, np.zeros((3, 3), "f")),
            r"pattern.indices\[0\] = 2 is out of bounds for a @ b.T, of shape \(2, 3\)",
        ),
        (lambda: sparse_matmul(FULL, X.T, values=X), r"\(6,\) or \(6, H\), but has"),
        (lambda: sparse_matmul(FULL.todok(), X.T, values=X), "but is DOK$"),
        (
            lambda: sparse_matmul(FULL, X.T, values=np.ones((6, 2))),
            r"^b must have the 2 heads of values between .* the shape \(3, 2\)$",
        ),
    ],
)
def test_errors(call, message):
    with pytest.raises(tk_mlir.Error, match=message):
        call()
