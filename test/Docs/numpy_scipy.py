# RUN: env TK_CACHE_DIR=%t.cache %{pytest}
"""What docs/frameworks.md says of NumPy and SciPy holds, for them and for tk."""

import numpy as np
import pytest
import scipy.signal
import scipy.sparse
import scipy.special
import tk_mlir
from ml_dtypes import bfloat16
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

X = np.random.default_rng(0).normal(size=(3, 4))
ROWS, COLUMNS = np.array([2, 0, 2]), np.array([1, 3, 1])
ALONG_ROWS = np.array([[3, 0], [1, 2], [0, 1]])

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_softmax():
    assert_allclose(tk_mlir.softmax(X), scipy.special.softmax(X, axis=-1))
    assert_allclose(tk_mlir.softmax(X, axis=None), scipy.special.softmax(X))
    assert_allclose(tk_mlir.softmax(X, log=True), scipy.special.log_softmax(X, -1))


@pytest.mark.parametrize("row", [[nan, 0], [inf, 0], [-inf, -inf]])
def test_softmax_of_special_values(row):
    assert np.isnan(tk_mlir.softmax(row)).all()
    assert np.isnan(tk_mlir.softmax(row, log=True)).all()
    assert np.isnan(scipy.special.softmax(row)).all()
    beside_inf = -inf if row[0] == inf else nan
    assert_array_equal(scipy.special.log_softmax(row), [nan, beside_inf])


@pytest.mark.parametrize(
    ("kind", "scan"),
    [
        ("add", np.cumsum),
        ("mul", np.cumprod),
        ("min", np.minimum.accumulate),
        ("max", np.maximum.accumulate),
        ("logaddexp", np.logaddexp.accumulate),
    ],
)
def test_scan(kind, scan):
    assert_allclose(tk_mlir.scan(X, kind), scan(X, axis=-1))


def test_default_axes_of_scans():
    assert_allclose(tk_mlir.cumsum(X, axis=None), np.cumsum(X))
    assert_allclose(tk_mlir.scan(X, "add", axis=0), np.add.accumulate(X))


def test_long_sums():
    assert np.cumsum(np.ones(2**25, np.float32))[-1] == 2**24
    assert np.cumsum(np.ones(4096, np.float16))[-1] == 2048
    assert np.cumsum(np.int32([2**30, 2**30]))[-1] == 2**31


def test_linear_recurrence():
    expected = scipy.signal.lfilter([1], [1, -0.5], X)
    assert_allclose(tk_mlir.linear_recurrence(0.5, X), expected)


def assign(x, at, updates):
    x[at] = updates


@pytest.mark.parametrize(
    ("kind", "scatter"),
    [
        ("assign", assign),
        ("add", np.add.at),
        ("sub", np.subtract.at),
        ("mul", np.multiply.at),
        ("min", np.minimum.at),
        ("max", np.maximum.at),
    ],
)
def test_scatter(kind, scatter):
    at, updates, expected = (ROWS - 3, COLUMNS), [2.0, -3, 5], X.copy()
    scatter(expected, at, updates)
    actual = tk_mlir.scatter_nd(X, at, updates, kind, wrap_negative=True)
    assert_allclose(actual, expected)

    unchanged = X.copy()
    with pytest.raises(IndexError):
        scatter(unchanged, ([0, 3], [0, 0]), 9)
    assert_array_equal(unchanged, X)


def test_other_scatters():
    sums = tk_mlir.scatter_nd(np.zeros(3), (ROWS,), X[:, 0], "add")
    assert_allclose(sums, np.bincount(ROWS, X[:, 0]))

    expected = X.copy()
    np.put_along_axis(expected, ALONG_ROWS, X[:, :2], axis=1)
    actual = tk_mlir.scatter_nd(X, (ALONG_ROWS,), X[:, :2], axis=1, batch_dims=1)
    assert_array_equal(actual, expected)


def test_repeated_indices():
    x = np.zeros(1)
    x[[0, 0]] += 1
    assert x[0] == 1
    np.maximum.at(x, [0, 0], [nan, 5])
    assert np.isnan(x[0])
    narrow = np.zeros(1, bfloat16)
    np.add.at(narrow, [0] * 1024, np.ones(1024, bfloat16))
    assert narrow[0] == 256


def test_gather():
    assert_array_equal(tk_mlir.gather_nd(X, (ROWS, COLUMNS)), X[ROWS, COLUMNS])
    taken = tk_mlir.gather_nd(X, ([-1, 2],), axis=1, wrap_negative=True)
    assert_array_equal(taken, np.take(X, [-1, 2], axis=1))
    taken = tk_mlir.gather_nd(X, (ALONG_ROWS - 4,), 1, 1, wrap_negative=True)
    assert_array_equal(taken, np.take_along_axis(X, ALONG_ROWS - 4, axis=1))
    with pytest.raises(IndexError):
        np.take(X, [4], axis=1)
    with pytest.raises(IndexError):
        np.take_along_axis(X, ALONG_ROWS + 1, axis=1)


@pytest.mark.parametrize("format", ["coo", "csr", "csc"])
def test_sparse_matmul(format):
    a = scipy.sparse.coo_array(([1j, 2, 3], (ROWS, COLUMNS)), (3, 4)).asformat(format)
    b = X * (1 + 2j)
    assert_allclose(tk_mlir.sparse_matmul(a, b.T), a @ b.T)
    assert_allclose(tk_mlir.sparse_matmul(a, b, adjoint_a=True), a.conj().T @ b)
    assert_allclose(tk_mlir.sparse_matmul(a, b, adjoint_b=True), a @ b.conj().T)
    assert_array_equal(a.real @ np.array([inf, 1, 1, 1]), [2, 0, 3])


def test_entries_outside_the_shape():
    with pytest.raises(ValueError, match="exceeds"):
        scipy.sparse.coo_array(([1.0], ([0], [2])), shape=(1, 2))
    # SciPy's own product would read out of bounds.
    a = scipy.sparse.csr_array(([1.0], [2], [0, 1]), shape=(1, 2))
    with pytest.raises(tk_mlir.Error):
        tk_mlir.sparse_matmul(a, np.ones(2))


def test_sampled_matmul():
    b = np.vstack([X, X[0]])
    actual = tk_mlir.sampled_matmul((ROWS, COLUMNS), X, b)
    assert_allclose(actual, np.einsum("ed,ed->e", X[ROWS], b[COLUMNS]))
