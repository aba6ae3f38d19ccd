"""tk::segment_ids, which lets a scatter or a gather run by offsets."""

from collections.abc import Iterator
from typing import Any

from ... import _ir
from ..._gradients import IR, Array, as_column, rows_of_entries
from .operator import Mapped, Operator, Ranks, Shape, Split


class SegmentIds(Operator):
    """The segment of each of `count` entries, for each line of offsets.

    An entry before the first offset or after the last gets an id out of bounds.
    """

    name = "segment_ids"
    arguments = "Tensor indptr, SymInt count"
    indices = ("indptr",)

    def ranks(self, indptr: Array, **_: Any) -> Ranks:
        return {"indptr": [max(indptr.ndim, 1)]}

    def program(self, indptr: Array, count: Any) -> Array:
        *batch, length = indptr.shape
        lines = _ir.count_elements(batch)
        numbers = as_column(IR, IR.arange(indptr, lines))
        # Each line gains a segment at either end, and then all are one list.
        starts = numbers * count
        given = _ir.reshape(indptr, (lines, length)).astype(_ir.INT64) + starts
        padded = _ir.flatten(_ir.concatenate([starts, given], 1))
        offsets = _ir.concatenate([padded, IR.full(padded, [1], lines * count)], 0)
        rows = rows_of_entries(IR, offsets, lines * count, "error")
        ids = _ir.reshape(rows, (lines, count)) - numbers * (length + 1) - 1
        return _ir.reshape(ids, (*batch, count))

    def shape(self, indptr: Array, count: Any) -> Shape:
        return *indptr.shape[:-1], count

    def batch(self, indptr: Mapped, count: int) -> Any:
        return self.forward(indptr.at(0), count), 0

    def splits(self, rank: int, **_: Any) -> Iterator[Split]:
        return ({"indptr": dim, "y": dim} for dim in range(rank - 1))

    def reword(self, message: str, *arguments: Any) -> str:
        if "offsets must" not in message:
            return message
        return f"indptr must lie between 0 and {arguments[1]}, and must not decrease"
