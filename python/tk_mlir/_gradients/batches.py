"""Joins a batch of patterns into one, as the blocks of a diagonal.

For JAX this is part of the program, so that XLA sees the batch and can split it.
"""

import math
from typing import Any

from .arrays import Array, Arrays, as_column
from .products import rows_of_entries


def merge(xp: Arrays, x: Array, *counts: int) -> Array:
    """Makes one dimension of each of the first few runs, which have these lengths."""
    merged, rest = [], x.shape
    for count in counts:
        merged.append(math.prod(rest[:count]))
        rest = rest[count:]
    return xp.reshape(x, (*merged, *rest))


def join_ids(xp: Arrays, ids: Array, count: Any) -> Array:
    """Each item's ids go on from the last one's. A bad id stays out of bounds."""
    ids, items = _number_items(xp, ids)
    last = xp.full(items, (), ids.shape[0] - 1)
    joined = ids + xp.where(ids < count, items, last) * count
    return merge(xp, xp.where(ids < 0, ids, joined), 2)


def join_offsets(xp: Arrays, offsets: Array, entries: Any, out_of_bounds: str) -> Array:
    """There is an empty segment between two items."""
    offsets, items = _number_items(xp, offsets)
    end = xp.full(items, (), entries)
    if out_of_bounds == "skip":
        items = _order(items, out_of_bounds)
        offsets = xp.gather_nd(offsets, items)
        offsets = xp.where(offsets < 0, 0, xp.where(offsets < end, offsets, end))
        return merge(xp, offsets + items * end, 2)
    places = xp.arange(items, offsets.shape[1])
    starts_late = xp.equal(places, 0) & ~xp.equal(offsets, 0)
    ends_early = xp.equal(places + 1, offsets.shape[1]) & ~xp.equal(offsets, end)
    return merge(xp, xp.where(starts_late | ends_early, -1, offsets + items * end), 2)


def find_rows(xp: Arrays, offsets: Array, entries: Any, out_of_bounds: str) -> Array:
    """Each entry's row in its own matrix, or a negative number if it has none."""
    joined = join_offsets(xp, offsets, entries, out_of_bounds)
    offsets, items = _number_items(xp, offsets)
    count, segments = offsets.shape
    rows = rows_of_entries(xp, joined, count * entries, out_of_bounds)
    return xp.reshape(rows, (count, entries)) - _order(items, out_of_bounds) * segments


def _number_items(xp: Arrays, lists: Array) -> tuple[Array, Array]:
    """The lists as the rows of a matrix, and a column of those rows' numbers."""
    lists = merge(xp, lists, lists.ndim - 1)
    items = as_column(xp, xp.arange(lists, lists.shape[0]))
    return xp.cast(lists, items), items


def _order(items: Array, out_of_bounds: str) -> Array:
    """Where entries may be in no segment, the items' offsets are listed last first.

    The range between two items is then reversed, and so leaves those entries out.
    """
    return -items + (items.shape[0] - 1) if out_of_bounds == "skip" else items
