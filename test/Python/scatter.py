# RUN: %{pytest}
"""scatter_nd with updates that broadcast, and in place."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
import tk_mlir
from numpy.testing import assert_array_equal

# This target compiles soonest.
scatter_nd = partial(tk_mlir.scatter_nd, kind="add", target="reference")
ROWS = np.array([2, 0, 2])


def table():
    return np.arange(12).reshape(4, 3)


def added(dest, indices, updates):
    expected = dest.copy()
    np.add.at(expected, indices, np.array(updates))
    return expected


@pytest.mark.parametrize(
    "updates", [7, np.int8(7), np.array(7), [1, 2, 3], [[1], [2], [3]], [[1, 2, 3]]]
)
def test_updates_broadcast(updates):
    assert_array_equal(
        scatter_nd(table(), (ROWS,), updates), added(table(), ROWS, updates)
    )


@pytest.mark.parametrize("target", ["cpu", "cuda-sim"])
def test_counting_in_place(target):
    counts, bins = np.zeros(50, np.float32), np.arange(1000, dtype=np.uint32) % 37
    for _ in range(2):
        assert scatter_nd(counts, (bins,), 1, out=counts, target=target) is counts
    assert_array_equal(counts, 2 * np.bincount(bins, minlength=50))


def test_a_scalar_must_fit():
    for scalar, message in (0.5, "float64 values do not convert"), (2**63, "not fit"):
        with pytest.raises(tk_mlir.Error, match=f"^updates: .*{message}"):
            scatter_nd(table(), (ROWS,), scalar)


@pytest.mark.parametrize(
    "view", [lambda x: x, lambda x: x[:3], lambda x: x.T, lambda x: x[::-1, ::2]]
)
def test_a_view_is_updated_or_left_alone(view):
    x, expected = table(), table()
    with pytest.raises(tk_mlir.Error, match="out of bounds"):
        scatter_nd(view(x), (np.array([0, 4]),), 5, out=view(x))
    assert_array_equal(x, expected)
    out = view(x)
    assert scatter_nd(view(x), (ROWS,), 5, out=out) is out
    np.add.at(view(expected), ROWS, 5)
    assert_array_equal(x, expected)


def test_operands_may_overlap_dest():
    x = table()
    scatter_nd(x, (ROWS,), x[:3], out=x)
    assert_array_equal(x, added(table(), ROWS, table()[:3]))
    x = table()
    scatter_nd(x, (x[0],), x[:3].T, out=x)
    assert_array_equal(x, added(table(), table()[0], table()[:3].T))


def test_dest_is_not_copied():
    x = np.zeros((3, 100_000), np.int64)
    for dest in x, x.T:
        scatter_nd(dest, (ROWS,), 1, out=dest)
        tracemalloc.start()
        scatter_nd(dest, (ROWS,), 1, out=dest)
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 10
        tracemalloc.stop()
    assert x.sum() == 2 * 3 * (100_000 + 3)


def test_dest_must_be_writable_and_whole():
    x = table()
    with pytest.raises(tk_mlir.Error, match=r"^out overlaps dest$"):
        scatter_nd(x[:3], (ROWS,), 1, out=x[1:])
    x.flags.writeable = False
    for dest, cause in (x, "the array is read-only"), (x.tolist(), "expected an array"):
        with pytest.raises(tk_mlir.Error, match=f"^out: {cause}"):
            scatter_nd(dest, (ROWS,), 1, out=dest)
