"""tk::softmax and tk::segment_softmax."""

from collections.abc import Iterator
from typing import Any

from ... import _gradients, _ir
from ..._gradients import Array, Arrays
from .blocks import join_indices, rows_of_batches
from .operator import Mapped, Operator, Split


class Softmax(Operator):
    name = "softmax"
    arguments = "Tensor x, int axis"
    keywords = "bool log=False, bool zero_if_masked=False"
    checks_indices = False
    operands = ("x",)
    residuals = "Tensor y, int axis"

    program = staticmethod(_ir.softmax)

    def save(self, y: Array, x: Array, *rest: Any) -> tuple[Any, ...]:
        return y, *rest

    def gradients(self, xp: Arrays, _: Any, *rest: Any, **keywords: Any) -> list[Array]:
        return [_gradients.softmax(xp, *rest, **keywords)]

    def batch(self, x: Mapped, axis: int, **keywords: Any) -> Any:
        assert x.dim is not None
        return self.forward(x.tensor, axis + (axis >= x.dim), **keywords), x.dim

    def splits(self, rank: int, axis: int, **_: Any) -> Iterator[Split]:
        return ({"x": dim, "y": dim} for dim in range(rank) if dim != axis)


class SegmentSoftmax(Operator):
    """`segments` are ids if there is a `count`, and offsets if not."""

    name = "segment_softmax"
    arguments = "Tensor x, Tensor segments, SymInt? count"
    keywords = (
        f"{Softmax.keywords}, str out_of_bounds='error', bool deterministic=False"
    )
    operands = ("x",)
    residuals = "Tensor y, Tensor segments, SymInt? count"

    program = staticmethod(_ir.segment_softmax)

    def save(self, y: Array, x: Array, *rest: Any) -> tuple[Any, ...]:
        return y, *rest

    def gradients(self, xp: Arrays, _: Any, *rest: Any, **keywords: Any) -> list[Array]:
        return [_gradients.segment_softmax(xp, *rest, **keywords)]

    def batch(
        self, x: Mapped, segments: Mapped, count: int | None, **keywords: Any
    ) -> Any:
        if segments.is_shared:
            return self.forward(x.at(1), segments.tensor, count, **keywords), 1
        entries, ids = x.at(0), segments.at(0)
        if count is None:
            count, mode = ids.shape[1] - 1, keywords.get("out_of_bounds", "error")
            ids = rows_of_batches(ids, entries.shape[1], mode)
        ids = join_indices(ids, count)
        y = self.forward(entries.flatten(0, 1), ids, x.size * count, **keywords)
        return y.reshape(entries.shape), 0

    def splits(self, rank: int, **_: Any) -> Iterator[Split]:
        return ({"x": dim, "y": dim} for dim in range(1, rank))
