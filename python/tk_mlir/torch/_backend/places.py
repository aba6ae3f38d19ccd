"""PyTorch's three ways to index, as the indices and keywords of tk's ops."""

from typing import NamedTuple

import torch

from ... import _ir as ir
from ..._ir import Tensor
from .rules import Unsupported


class Places(NamedTuple):
    """The slices of a table that a gather reads or a scatter updates."""

    indices: Tensor
    axis: int
    batch_dims: int = 0
    wrap_negative: bool = False

    def gather(self, table: Tensor) -> Tensor:
        return ir.gather_nd(table, **self._asdict())

    def scatter(self, table: Tensor, updates: Tensor, kind: str) -> Tensor:
        """`updates` broadcast."""
        if table.dtype == ir.BOOL and kind != "assign":
            raise Unsupported("it computes in bool")
        return ir.scatter_nd(
            table,
            updates=updates.broadcast_to(self.shape_of_slices(table)),
            kind=kind,
            deterministic=torch.are_deterministic_algorithms_enabled(),
            **self._asdict(),
        )

    def shape_of_slices(self, table: Tensor) -> ir.Shape:
        return ir.shape_of_slices(table, self.indices, self.axis, self.batch_dims)

    def count_updates(self, table: Tensor) -> Tensor:
        """How often each element is named, with size 1 where that cannot vary."""
        depth = self.indices.shape[-1]
        assert isinstance(depth, int)
        indexed = range(self.axis, self.axis + depth)
        axes = [*range(self.batch_dims), *indexed]
        shape = tuple(table.shape[axis] for axis in axes)
        counts = self._replace(axis=self.batch_dims).scatter(
            ir.full(table.program, shape, 0, ir.INT64),
            ir.full(table.program, (), 1, ir.INT64),
            "add",
        )
        return counts.spread(axes, table.ndim)


def _read_axis(table: Tensor, axis: int) -> int:
    if not table.ndim:
        raise Unsupported("it has rank 0")
    return axis % table.ndim


def _stack(components: list[Tensor]) -> Tensor:
    if any(x.dtype not in (ir.INT32, ir.INT64) for x in components):
        raise Unsupported("it has a mask for an index")
    if len({x.dtype for x in components}) > 1:
        components = [x.astype(ir.INT64) for x in components]
    return ir.stack(components)


def of_slices(table: Tensor, axis: int, index: Tensor) -> Places:
    """As in index_select, where an index of rank 0 counts as a vector."""
    index = index if index.ndim else index.unsqueeze(0)
    return Places(_stack([index]), _read_axis(table, axis))


def of_subscripts(subscripts: list[Tensor | None]) -> Places:
    """As in x[:, i, j]."""
    axes = [axis for axis, index in enumerate(subscripts) if index is not None]
    if not axes or axes[-1] - axes[0] >= len(axes):
        raise Unsupported("it indexes dimensions that are not neighbours")
    components = [index for index in subscripts if index is not None]
    return Places(_stack(components), axes[0], wrap_negative=True)


def of_elements(table: Tensor, axis: int, index: Tensor) -> Places:
    """As in torch.gather, where each element has an index of its own.

    Graph libraries expand a vector of row numbers to edges x features. Dimensions in
    which the index is such a broadcast become whole slices again. For others after
    `axis`, and where the index covers only part of the table, an element's own
    position is a component of its index.
    """
    axis = _read_axis(table, axis)
    if index.ndim != table.ndim:
        raise Unsupported("its index has rank 0")
    varying = [i for i in range(index.ndim) if index.coordinates_along(i)]
    partial = [i for i in range(index.ndim) if index.shape[i] != table.shape[i]]
    first, last = min([axis, *partial]), max([axis, *partial, *varying])
    batch_dims = max([i + 1 for i in varying if i < first], default=0)

    kept = [*range(batch_dims), *range(first, last + 1)]
    components = [
        index if i == axis else ir.positions(index.program, index.shape, i)
        for i in range(first, last + 1)
    ]
    return Places(_stack([x.view(kept) for x in components]), first, batch_dims)
