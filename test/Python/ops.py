# RUN: %{pytest}
"""The conveniences. The ops themselves are tested in ../Property."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import scipy.special
import tk_mlir
from ml_dtypes import bfloat16
from numpy.testing import assert_allclose, assert_array_equal

rng = np.random.default_rng(0)

# This target compiles soonest.
softmax, scan, cumsum, scatter_nd, sparse_matmul = (
    partial(getattr(tk_mlir, name), target="reference")
    for name in ("softmax", "scan", "cumsum", "scatter_nd", "sparse_matmul")
)


def sparse(m, k, dtype=np.float32):
    return scipy.sparse.csr_array(whole((m, k), dtype) * (rng.random((m, k)) < 0.4))


def whole(shape, dtype=np.float32):
    real, imaginary = rng.integers(-9, 10, (2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(
        dtype
    )


def test_each_compiles_once_for_all_sizes():
    cache = Path(os.environ["TK_CACHE_DIR"])
    before = len(list(cache.iterdir()))
    for m, n in (3, 5), (1, 1), (40, 17), (0, 2):
        x, a = whole((m + 1, n)), sparse(m, m + 1)
        at, updates = rng.integers(m + 1, size=(m, 1)), whole((m, n))
        original, added = x.copy(), x.copy()
        np.add.at(added, at[:, 0], updates)
        assert_allclose(tk_mlir.softmax(x), scipy.special.softmax(x, -1), rtol=1e-5)
        assert_array_equal(tk_mlir.cumsum(x), x.cumsum(-1))
        assert_array_equal(tk_mlir.scan(x, "add", 1), x.cumsum(-1))
        assert_array_equal(tk_mlir.scatter_nd(x, at, updates, "add"), added)
        assert_array_equal(tk_mlir.sparse_matmul(a, x), a @ x)
        assert_array_equal(x, original)
    assert len(list(cache.iterdir())) == before + 4


def test_softmax():
    assert softmax([0, 0]).tolist() == [0.5, 0.5]
    x = np.array([[0, -np.inf], [0, -np.inf]], bfloat16)
    out = np.ones_like(x)
    assert softmax(x, 0, log=True, zero_if_masked=True, out=out) is out
    assert_allclose(out.astype(float), [[np.log(0.5), -np.inf]] * 2, rtol=2**-8)


def test_scan():
    assert cumsum([1, 2, 3], exclusive=True).tolist() == [0, 1, 3]
    assert cumsum([1, 2, 3], reverse=True, deterministic=True).tolist() == [6, 5, 3]
    x = np.array([[1, 5], [3, 2]], ">u2")
    assert scan(x, "max", np.int64(0)).tolist() == [[1, 5], [3, 5]]


def test_scatter_nd():
    dest = np.zeros(3, np.float32)
    for index_type in np.int64, np.int32, np.uint8, ">i8":
        at = np.array([[1], [2], [1]], index_type)
        assert scatter_nd(dest, at, [3, 4, 2]).tolist() == [0, 2, 4]
    lenient = partial(scatter_nd, dest, out_of_bounds="skip", wrap_negative=True)
    assert lenient([[-1], [3]], [1, 2]).tolist() == [0, 0, 1]
    assert lenient(np.array([[2**64 - 1]], np.uint64), [1]).tolist() == [0, 0, 0]
    assert scatter_nd(np.eye(2), [0, 1], 7, "sub", unique=True)[0, 1] == -7
    assert not dest.any()


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
def test_sparse_formats(form):
    a, b = sparse(5, 7, np.complex64).asformat(form), whole((7, 3), np.complex64)
    dense, c = a.toarray(), whole((3, 5), np.complex64)
    assert_array_equal(sparse_matmul(a, b), dense @ b)
    adjoints = sparse_matmul(a, c, adjoint_a=True, adjoint_b=True)
    assert_array_equal(adjoints, (c @ dense).conj().T)
    assert_array_equal(a.toarray(), dense)


def test_a_flag_is_any_truth_value():
    x, a = np.array([1.0, 2.0]), scipy.sparse.csr_array([[1.0, 2.0], [0.0, 3.0]])
    for flag, sums, product in ((None, [1, 3], [5, 6]), (2, [3, 2], [1, 8])):
        assert tk_mlir.cumsum(x, reverse=flag).tolist() == sums
        assert tk_mlir.sparse_matmul(a, x, adjoint_a=flag).tolist() == product


def test_out_may_be_dest_with_other_strides_for_size_1():
    x = np.zeros(3)
    tk_mlir.scatter_nd(x[:, None], [[1]], 7, out=x.reshape(3, 1))
    assert x.tolist() == [0, 7, 0]


def test_sparse_duplicates_stay_in_the_matrix():
    a = scipy.sparse.coo_matrix(([1.0, 2.0, 4.0], ([1, 0, 1], [0, 1, 0])))
    assert sparse_matmul(a, np.eye(2)).tolist() == [[0, 2], [5, 0]]
    assert a.data.tolist() == [1, 2, 4]


def test_sparse_vector_and_promotion():
    a, v = sparse(5, 7), whole((7,), np.float64)
    for y in sparse_matmul(a, v), sparse_matmul(a.astype(float), v.astype(np.float32)):
        assert y.dtype == np.float64
        assert_array_equal(y, a @ v)
    out = np.ones(10)[::2]
    assert sparse_matmul(a, v, out=out) is out
    assert_array_equal(out, a @ v)


def test_sparse_without_a_common_type():
    b = np.ones((7, 2), bfloat16)
    with pytest.raises(tk_mlir.Error, match="int64 and b bfloat16"):
        sparse_matmul(sparse(5, 7).astype(np.int64), b)


X = np.zeros((2, 3), np.float32)


def with_a_stray_entry():
    a = scipy.sparse.csc_array(X + 1)
    a.indices[0] = 2
    return a


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: softmax(X, 2), "axis 2 is out of range for a tensor of rank 2"),
        (
            lambda: softmax(X.astype(np.int32)),
            "^softmax: expected float16, bfloat16, .* but got int32$",
        ),
        (lambda: cumsum(1.0), "rank 0"),
        (lambda: cumsum(X.astype(object)), "no element type for object"),
        (lambda: scan(X, "sum"), "kind must be one of add, mul, .* but is 'sum'"),
        (lambda: scatter_nd(X, [[0]], X[:1], out_of_bounds="clip"), "error, skip"),
        (lambda: scatter_nd(X, X, X), "indices must be integers"),
        (lambda: scatter_nd(X, [0, 1, 0], X), r"indices has the shape \(3,\)"),
        (lambda: scatter_nd(X, [[2]], X[:1]), r"= \[2\] is out of bounds"),
        (lambda: scatter_nd(X, [[0]], X), r"the shape \(1, 3\), but has \(2, 3\)"),
        (lambda: scatter_nd(X, [1, 0], X), r"the shape \(\), .* holds one position"),
        (
            lambda: scatter_nd(X, [[0]], X[:1].astype(float)),
            "^updates must be float32 .* but is float64 of",
        ),
        (lambda: sparse_matmul(X, X.T), "must be a SciPy sparse matrix"),
        (lambda: softmax(X, (0, 1)), "axis must be an integer or None, but is"),
        (lambda: softmax(X > 0), "but got bool$"),
        (lambda: softmax(X, out=X.T.copy()), r"^out must be float32 of shape \(2, 3\)"),
        (lambda: softmax(X, out=X), "^out overlaps x$"),
        (lambda: cumsum([np.ma.masked]), "^x: a masked array"),
        (lambda: cumsum(X > 0, out=X > 0), "^out must be int64 .* but is bool"),
        (lambda: scan(X > 0, "logaddexp"), "but got bool$"),
        (lambda: scan(X + 1j, "min"), "but got complex64$"),
        (lambda: scatter_nd(X, [[True]], X[:1]), "must be integers, but are bool"),
        (lambda: scatter_nd(X, (X > 0,), X), r"indices\[0\] must be integers"),
        (lambda: scatter_nd(X, (0, slice(None)), X), r"indices\[1\]: .* got slice"),
        (lambda: scatter_nd(X, ([0, 1], [0, 1, 2]), X), "which disagree"),
        (lambda: scatter_nd(X, (0, 0, 0), 1), "3 components, but dest has rank 2"),
        (lambda: scatter_nd(X, ([0], [0]), X), r"\(1,\), .* dest\[indices\]"),
        (
            lambda: scatter_nd(X, ([0, 1], [0, 3]), [1, 2]),
            r"point \[1\] of indices = \[1, 3\] is out of bounds",
        ),
        (
            lambda: scatter_nd(X[0], np.uint64([[2**64 - 1]]), [1], wrap_negative=True),
            f"^indices: {2**64 - 1} is out of bounds",
        ),
        (lambda: scatter_nd(X[0], [[2**32]], [1]), rf"\[{2**32}\] is out of bounds"),
        (lambda: scatter_nd(X[0], [[0]], [1e39]), "^updates: 1e.39 does not fit in"),
        (
            lambda: sparse_matmul(sparse(2, 3).tocsc(), X),
            r"^cannot multiply a, of shape \(2, 3\), by b, of shape \(2, 3\)$",
        ),
        (lambda: sparse_matmul(sparse(2, 3), 1), r"^b must be .* the shape \(\)"),
        (lambda: sparse_matmul(sparse(2, 2), X[None]), "^b must be a matrix or a"),
        (lambda: sparse_matmul(sparse(2, 2), sparse(2, 2)), "^b: .* got csr_array"),
        (lambda: sparse_matmul(sparse(2, 2), X, out=X), "^out overlaps b$"),
        (
            lambda: sparse_matmul(sparse(2, 3), X[0], out=X[1]),
            r"^out must be float32 of shape \(2,\), but is float32 of shape \(3,\)$",
        ),
        (
            lambda: sparse_matmul(with_a_stray_entry(), X.T),
            r"a.indices\[0\] = 2 is out of bounds for a, of shape \(2, 3\)$",
        ),
    ],
)
def test_errors(call, message):
    with pytest.raises(tk_mlir.Error, match=message):
        call()
