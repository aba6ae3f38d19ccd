"""The meanings of the single ops, for operands whose axes lie in any order in memory.

An op runs in the order of its main operand, with its axes renamed, and so its result
has that order too. For a transposed matrix x, softmax(x, 1) is softmax(x.T, 0).T. An
operand in another order is read through its strides.
"""

from collections.abc import Sequence
from typing import Any

from . import _ir, _meanings
from ._ir import Tensor, is_strided, order_in_memory, row_major, transpose
from ._types import DType

Axes = Sequence[int]
Indices = Tensor | Sequence[Tensor]


def invert(order: Axes) -> tuple[int, ...]:
    return tuple(map(order.index, range(len(order))))


def _arrange(x: Tensor, order: Axes) -> Tensor:
    """`x` may lack leading axes, as in a broadcast."""
    missing = len(order) - x.ndim
    return transpose(x, [i - missing if i >= missing else None for i in order])


def softmax(x: Tensor, *, axis: int | None, **keywords: Any) -> Tensor:
    order = order_in_memory(x)
    axis = None if axis is None else order.index(axis)
    y = _meanings.softmax(transpose(x, order), axis, **keywords)
    return transpose(y, invert(order))


def scan(x: Tensor, *, kind: str, axis: int | None, **keywords: Any) -> Tensor:
    if axis is None:
        return _meanings.scan(row_major(x), kind, None, **keywords)
    order = order_in_memory(x)
    y = _meanings.scan(transpose(x, order), kind, order.index(axis), **keywords)
    return transpose(y, invert(order))


def linear_recurrence(
    a: Tensor,
    b: Tensor,
    initial: Tensor | None,
    *,
    axis: int,
    dtype: DType,
    **keywords: Any,
) -> Tensor:
    rank = max(a.ndim, b.ndim)
    whole = [x for x in (b, a) if x.ndim == rank and 1 not in x.shape]
    order = order_in_memory(whole[0]) if whole else range(rank)
    if initial is not None:
        initial = _arrange(initial, [i - (i > axis) for i in order if i != axis])
    a, b = _arrange(a, order), _arrange(b, order)
    h = _meanings.linear_recurrence(a, b, initial, axis=order.index(axis), **keywords)
    return transpose(h.astype(dtype), invert(order))


def gather_nd(
    source: Tensor, indices: Indices, *, axis: int, batch_dims: int, **keywords: Any
) -> Tensor:
    if not is_strided(source):
        return _meanings.gather_nd(source, indices, axis, batch_dims, **keywords)
    stored = _StoredIndexing(source, indices, axis, batch_dims)
    y = _meanings.gather_nd(stored.table, stored.indices, *stored.axes, **keywords)
    return transpose(y, invert(stored.slice_order))


def scatter_nd(
    dest: Tensor,
    indices: Indices,
    updates: Tensor,
    *,
    kind: str,
    axis: int,
    batch_dims: int,
    in_place: bool,
    **keywords: Any,
) -> Tensor:
    if is_strided(dest):
        stored = _StoredIndexing(dest, indices, axis, batch_dims)
        arranged = _arrange(updates, stored.slice_order)
        # The copy that a scatter starts from can change the order at little cost.
        if in_place or not is_strided(arranged):
            y = _meanings.scatter_nd(
                stored.table, stored.indices, arranged, kind, *stored.axes, **keywords
            )
            return transpose(y, invert(order_in_memory(dest)))
    return _meanings.scatter_nd(
        row_major(dest), indices, updates, kind, axis, batch_dims, **keywords
    )


class _StoredIndexing:
    """The same indexing, of a table with its axes in the order of memory.

    There the indexed axes may be apart. An index then spans them, and names its own
    position in each axis between: for a table stored as [i, k, j], `table[i, j]` has
    the indices (i, k, j) for every k. So it does for a batch axis that is not in front.
    """

    def __init__(self, table: Tensor, indices: Indices, axis: int, batch_dims: int):
        points = _meanings.as_points(indices)
        depth, order = points.shape[-1], order_in_memory(table)
        assert isinstance(depth, int)
        indexed = list(range(axis, axis + depth))
        shared = next((k for k, i in enumerate(order) if i >= batch_dims), len(order))
        named = [k for k, i in enumerate(order) if i < batch_dims or i in indexed]
        named = named[shared:]
        start, end = (named[0], named[-1] + 1) if named else (shared, shared)
        span = list(order[start:end])

        # From here on, axes are those of the slices: the updates, or a gather's result.
        positions = range(axis, axis + points.ndim - 1 - batch_dims)

        def in_slices(table_axes: Axes) -> list[int]:
            shift = len(positions) - depth
            return [
                i if i < axis else i + shift for i in table_axes if i not in indexed
            ]

        middle = sorted([*positions, *in_slices(span)])
        given = [*range(batch_dims), *positions]
        wanted = [*order[:shared], *middle]
        spread = [given.index(i) if i in given else None for i in wanted]
        sizes = _ir.shape_of_slices(table, points, axis, batch_dims)
        shape = tuple(sizes[i] for i in wanted)

        def component(i: int) -> Tensor:
            if i not in indexed:
                return _ir.positions(
                    table.program, shape, wanted.index(*in_slices([i]))
                )
            if isinstance(indices, Tensor):
                x = _ir.narrow(indices, indices.ndim - 1, i - axis, 1)
                return transpose(x.view(range(len(given))), spread)
            return transpose(_arrange(indices[i - axis], range(len(given))), spread)

        self.table = transpose(table, order)
        self.axes = start, shared  # The axis and batch_dims.
        self.slice_order = in_slices(order[:start]) + middle + in_slices(order[end:])
        self.indices: Indices = [component(i) for i in span]
        if span == indexed and isinstance(indices, Tensor):
            self.indices = transpose(indices, [*spread, len(given)])
