# RUN: %{pytest}
"""A repeated single op skips its plan. No earlier call changes what a call does."""

import sys
from functools import partial

import numpy as np
import pytest
import scipy.sparse
import tk_mlir
from numpy.testing import assert_array_equal

X, Y = np.ones((2, 3), np.float32), np.ones((2, 3), np.float32)
IDS, GRAPH = np.array([0, 1]), scipy.sparse.csr_array(np.eye(2, dtype=np.float32))


def call(op, *arguments, **options):
    return getattr(tk_mlir, op)(*arguments, **options, target="reference")


@pytest.mark.parametrize(
    "repeat",
    [
        partial(call, "softmax", X, out=Y),
        partial(call, "cumsum", X > 0, np.int64(0)),
        partial(call, "segment_softmax", X, IDS),
        partial(call, "linear_recurrence", 0.5, X),
        partial(call, "gather_nd", X, (IDS, IDS)),
        partial(call, "scatter_nd", Y, (IDS,), 1, out=Y),
        partial(call, "sparse_matmul", GRAPH, X),
        partial(call, "sampled_matmul", GRAPH, X, X),
    ],
    ids=lambda repeat: repeat.args[0],
)
def test_the_plan_is_skipped(repeat):
    first, names = repeat().copy(), []
    sys.setprofile(lambda frame, event, _: names.append(frame.f_code.co_name))
    second = repeat()
    sys.setprofile(None)
    assert repeat.args[0] in names
    assert not [name for name in names if name.startswith("_plan")]
    assert_array_equal(second, first, strict=True)


@pytest.mark.parametrize(
    ("op", "good", "bad", "message"),
    [
        ("softmax", (X, 1), (X, 1.0), "axis must be an integer"),
        ("softmax", (X, 1), (X[0], 1), "axis 1 is out of range"),
        ("softmax", (X,), (np.ma.array(X),), "a masked array"),
        ("segment_softmax", (X, IDS), (X, IDS[:1]), "ids must have shape"),
        ("linear_recurrence", (0.5, X), (1e39, X), "does not fit in float32"),
        ("linear_recurrence", (X, X), (X, X.reshape(3, 2)), "which disagree"),
        ("gather_nd", (X, (IDS, IDS)), (X, (IDS, np.arange(3))), "which disagree"),
        ("gather_nd", (X, (IDS, IDS)), (X, (np.arange(3), IDS)), "which disagree"),
        ("scatter_nd", (X, (IDS,), X[0]), (X, (IDS,), X[0, :2]), "must have the shape"),
        ("sparse_matmul", (GRAPH, X), (GRAPH, X[:1]), "cannot multiply"),
        (
            "sampled_matmul",
            (GRAPH, X, X),
            (GRAPH, X, X[[0] * 3]),
            "must have the shape",
        ),
    ],
)
def test_checks_remain(op, good, bad, message):
    call(op, *good)
    with pytest.raises(tk_mlir.Error, match=message):
        call(op, *bad)


def test_each_call_has_its_own_types():
    for _ in range(2):
        assert call("linear_recurrence", 0.5, X).dtype == np.float32
        assert call("linear_recurrence", np.float64(0.5), X).dtype == np.float64
        assert call("linear_recurrence", 0.5, X.astype(float)).dtype == np.float64
        assert call("softmax", np.array(1, np.float32), None).dtype == np.float32
        assert call("softmax", 1.0, None).dtype == np.float64
        assert call("softmax", (X[0],)).shape == (1, 3)
        assert call("softmax", (X,)).shape == (1, 2, 3)


def test_each_call_has_its_own_broadcast():
    x = np.arange(6).reshape(2, 3)
    for _ in range(2):
        for indices in (IDS, IDS), (IDS, IDS[1:]), (IDS[1:], IDS), (IDS[1:], IDS[:1]):
            assert_array_equal(call("gather_nd", x, indices), x[indices], strict=True)


def test_an_axis_that_changes():
    axis = np.array(0)
    for number in 0, 1:
        axis[...] = number
        assert_array_equal(call("cumsum", X, axis), X.cumsum(axis))


def test_bools_with_other_bytes():
    for byte in 1, 254:
        x = np.full((3, 1), byte, np.uint8).view(bool)
        assert call("cumsum", x, 0).tolist() == [[1], [2], [3]]
