# RUN: %{pytest}
"""linear_recurrence, against a loop in NumPy."""

from functools import partial

import numpy as np
import pytest
import tk_mlir
from ml_dtypes import bfloat16
from numpy.testing import assert_allclose, assert_array_equal

rng = np.random.default_rng(0)

# This target compiles soonest.
linear_recurrence = partial(tk_mlir.linear_recurrence, target="reference")


def loop(a, b, axis=-1, initial=0, reverse=False):
    a, b = (np.moveaxis(x, axis, 0) for x in np.broadcast_arrays(a, b))
    steps, h = [], initial
    for t in range(len(b))[:: -1 if reverse else 1]:
        steps.append(h := a[t] * h + b[t])
    return np.stack(steps[:: -1 if reverse else 1], axis)


@pytest.mark.parametrize("target", ["cpu", "cuda-sim"])
def test_a_recurrent_layer(target):
    (a, b), start = rng.random((2, 3, 700, 18), np.float32), rng.random(18, np.float32)
    out = np.empty_like(b)
    assert tk_mlir.linear_recurrence(a, b, 1, start, out=out, target=target) is out
    assert_allclose(out, loop(a, b, 1, start), 1e-5)


@pytest.mark.parametrize(
    ("a", "b", "options"),
    [
        ((4, 5), (4, 5), {"axis": 0, "reverse": True, "initial": np.arange(5.0)}),
        ((), (4, 5), {"initial": 2.0}),
        ((5,), (4, 5), {"axis": 0, "initial": np.ones(1)}),
        ((4, 1), (3, 1, 5), {"initial": np.arange(3.0)[:, None]}),
        ((5,), (), {}),
    ],
)
def test_broadcasts(a, b, options):
    a, b = rng.random(a), rng.random(b)
    assert_allclose(linear_recurrence(a, b, **options), loop(a, b, **options), 1e-12)


def test_permuted_operands():
    (a, b), start = rng.random((2, 3, 4, 5)), rng.random((3, 5))
    for factors in a.T, a.T.copy():
        h = linear_recurrence(factors, b.T, 1, start.T, deterministic=True)
        assert_allclose(h, loop(a, b, 1, start).T, 1e-12)
        assert h.flags.f_contiguous


@pytest.mark.parametrize(
    ("a", "b", "initial", "dtype"),
    [
        (0.5, np.float32, 1, np.float32),
        (np.float64(0.5), np.float32, 1, np.float64),
        (0.5, np.int8, 1, np.float64),
        (1j, np.float32, 1, np.complex64),
        (200, np.uint8, 1, np.uint8),
        (np.int8(2), np.uint8, np.float32(0.5), np.float32),
        (True, bool, False, bool),
    ],
)
def test_types(a, b, initial, dtype):
    b = np.array([[0, 1, 0, 3], [1, 0, 0, 2]]).astype(b)
    expected = loop(dtype(a), b.astype(dtype), initial=dtype(initial))
    assert_array_equal(linear_recurrence(a, b, initial=initial), expected, strict=True)


def test_narrow_floats_round_once():
    h = linear_recurrence(1.0, np.ones(1024, bfloat16))
    assert (h.dtype, h[-1]) == (bfloat16, 1024)


def test_lists_and_nothing():
    assert linear_recurrence([2, 2, 2], [1, 0, 1], initial=1).tolist() == [3, 6, 13]
    for shape in (0, 5), (4, 0):
        assert linear_recurrence(0.5, np.ones(shape), initial=2.0).shape == shape


X = np.ones((2, 3), np.int8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, X.T), r"^a and b have the shapes \(2, 3\) and \(3, 2\), which disagree$"),
        ((X, X, 2), "^axis 2 is out of range for a tensor of rank 2$"),
        ((X, X, None), "^axis must be an integer, but is None$"),
        ((0.5, 1.0), "rank 0"),
        ((X, X, 1, X[0]), r"^initial must broadcast to \(2,\), .* the shape \(3,\)$"),
        ((300, X), "^a: 300 does not fit in int8$"),
        ((None, X), "^a: expected a tensor or a number"),
        ((X.astype(bfloat16), X.astype(int)), "^a holds bfloat16 and b int64, which"),
    ],
)
def test_errors(arguments, message):
    with pytest.raises(tk_mlir.Error, match=message):
        linear_recurrence(*arguments)


def test_a_number_is_not_rounded_to_16_bits():
    h = linear_recurrence(0.999, np.ones(2000, np.float16))
    assert (h.dtype, h[-1]) == (np.float16, 865)
