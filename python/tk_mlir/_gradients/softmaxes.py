"""The gradients of softmax and segment_softmax, from their result."""

import math
from collections.abc import Callable
from typing import Any

from .arrays import Array, Arrays, as_column
from .products import rows_of_entries


def softmax(
    xp: Arrays,
    dy: Array,
    y: Array,
    axis: int,
    *,
    log: bool = False,
    zero_if_masked: bool = False,
) -> Array:
    dx = _gradient(xp, dy, y, lambda x: xp.sum(x, axis), log, zero_if_masked)
    return xp.cast(dx, dy)


def segment_softmax(
    xp: Arrays,
    dy: Array,
    y: Array,
    segments: Array,
    count: Any,
    *,
    log: bool = False,
    zero_if_masked: bool = False,
    out_of_bounds: str = "error",
    deterministic: bool = False,
) -> Array:
    """`segments` are ids if there is a `count`, and offsets if not."""
    ids, size = segments, count
    if count is None:
        ids = rows_of_entries(xp, segments, y.shape[0], out_of_bounds)
        size = segments.shape[0] - 1
    points = as_column(xp, ids)

    def total(x: Array) -> Array:
        sums = xp.scatter_nd(
            xp.full(x, (size, *x.shape[1:]), 0),
            points,
            x,
            "add",
            out_of_bounds=out_of_bounds,
            deterministic=deterministic,
        )
        return xp.gather_nd(sums, points, out_of_bounds=out_of_bounds)

    skips = out_of_bounds == "skip"
    dx = _gradient(xp, dy, y, total, log, zero_if_masked or skips)
    if skips and count is None:
        # The result no longer holds what an earlier range made of a shared entry.
        overlap = as_column(xp, _ranges_overlap(xp, segments, ids), y.ndim)
        dx = xp.where(overlap, math.nan, dx)
    return xp.cast(dx, dy)


def _gradient(
    xp: Arrays,
    dy: Array,
    y: Array,
    total: Callable[[Array], Array],
    log: bool,
    has_constant_rows: bool,
) -> Array:
    """`total` gives each element the sum of its row."""
    dy, y = xp.widen(dy), xp.widen(y)
    dx = dy - xp.exp(y) * total(dy) if log else y * (dy - total(dy * y))
    if not has_constant_rows:
        return dx
    # Whatever the loss makes of a masked row, even NaN, does not flow back.
    return xp.where(xp.equal(total(xp.exp(y) if log else y), 0), 0, dx)


def _ranges_overlap(xp: Arrays, offsets: Array, ids: Array) -> Array:
    points = as_column(xp, xp.arange(ids, offsets.shape[0] - 1))
    starts, ends = (xp.cast(xp.gather_nd(offsets, points + i), ids) for i in (0, 1))
    starts = xp.where(starts < 0, 0, starts)
    ends = xp.where(ends < ids.shape[0], ends, xp.full(ends, (), ids.shape[0]))
    lengths = xp.where(starts < ends, ends - starts, 0)
    return xp.sum(lengths, 0) > xp.sum(xp.cast(ids >= 0, ids), 0)
