"""tk::softmax and tk::segment_softmax."""

from collections.abc import Iterator
from typing import Any

from ... import _gradients, _ir
from ..._gradients import Array, Arrays
from ..._gradients.batches import join_ids, join_offsets
from .arrays import TORCH
from .autocast import to_float32
from .operator import Mapped, Operator, Ranks, Split


class Softmax(Operator):
    name = "softmax"
    arguments = "Tensor x, int axis"
    keywords = "bool log=False, bool zero_if_masked=False"
    operands = ("x",)
    residuals = "Tensor y, int axis"

    program = staticmethod(_ir.softmax)
    autocast = staticmethod(to_float32)

    def save(self, y: Array, x: Array, axis: int) -> tuple[Any, ...]:
        return y, axis

    def gradients(
        self, xp: Arrays, _: Any, dy: Array, y: Array, axis: int, **keywords: Any
    ) -> list[Array]:
        return [_gradients.softmax(xp, dy, y, axis, **keywords)]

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
    indices = ("segments",)
    operands = ("x",)
    residuals = "Tensor y, Tensor segments, SymInt? count"

    program = staticmethod(_ir.segment_softmax)
    autocast = staticmethod(to_float32)

    def ranks(self, x: Array, **_: Any) -> Ranks:
        return {"x": [max(x.ndim, 1)], "segments": [1]}

    def save(self, y: Array, x: Array, segments: Array, count: Any) -> tuple[Any, ...]:
        return y, segments, count

    def gradients(
        self,
        xp: Arrays,
        _: Any,
        dy: Array,
        y: Array,
        segments: Array,
        count: Any,
        **keywords: Any,
    ) -> list[Array]:
        return [_gradients.segment_softmax(xp, dy, y, segments, count, **keywords)]

    def batch(
        self, x: Mapped, segments: Mapped, count: int | None, **keywords: Any
    ) -> Any:
        if segments.is_shared:
            return self.forward(x.at(1), segments.tensor, count, **keywords), 1
        entries = x.at(0)
        if count is None:
            mode = keywords.get("out_of_bounds", "error")
            joined = join_offsets(TORCH, segments.at(0), entries.shape[1], mode)
        else:
            joined, count = join_ids(TORCH, segments.at(0), count), x.size * count
        y = self.forward(entries.flatten(0, 1), joined, count, **keywords)
        return y.reshape(entries.shape), 0

    def splits(self, rank: int, **_: Any) -> Iterator[Split]:
        return ({"x": dim, "y": dim} for dim in range(1, rank))
