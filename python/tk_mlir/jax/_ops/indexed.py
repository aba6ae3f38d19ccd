"""gather_nd and scatter_nd."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ... import _gradients, _meanings
from ..._gradients import Array, Arrays
from ..._ir import Tensor
from .._dimensions import Names, numbered
from .op import Flags, Op, Placement, Shape


@dataclass(frozen=True)
class _Indexed(Op):
    axis: int = 0
    batch_dims: int = 0
    out_of_bounds: str = "error"
    wrap_negative: bool = False

    def _name(self, table: Shape, indices: Shape, position: str) -> list[Names]:
        """The table, the indices and the slices."""
        depth = indices[-1]
        before = numbered("before", self.axis)
        after = numbered("after", len(table) - self.axis - depth)
        positions = numbered(position, len(indices) - 1 - self.batch_dims)
        return [
            [*before, *numbered("Indexed", depth), *after],
            [*before[: self.batch_dims], *positions, str(depth)],
            [*before, *positions, *after],
        ]

    def _place_in_table(self, has_batched_indices: bool, count: int) -> Placement:
        """Just after the batch dimensions, and as one of them if the indices vary."""
        batch_dims = self.batch_dims + has_batched_indices
        axes: list[int | None] = [self.batch_dims] * count
        axes[1] = self.batch_dims if has_batched_indices else None
        return Placement(replace(self, axis=self.axis + 1, batch_dims=batch_dims), axes)


@dataclass(frozen=True)
class GatherNd(_Indexed):
    """Of a source and indices."""

    name = "gather_nd"

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        source, indices = operands
        return self._name(source, indices, "position")

    def compute(self, *operands: Tensor) -> Tensor:
        source, indices = operands
        return _meanings.gather_nd(source, indices, **vars(self))

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        source, indices, _ = arrays
        return [_gradients.gather_nd(xp, dy, indices, source.shape, **vars(self))]

    def find_unread(self, wanted: Flags) -> Collection[int]:
        return 0, 2

    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        if not is_batched[0]:  # There are only more positions.
            return Placement(self, [None, self.batch_dims, self.axis])
        return self._place_in_table(is_batched[1], 3)

    @property
    def linear_operands(self) -> Sequence[Collection[int]]:
        return [(0,)]


@dataclass(frozen=True)
class ScatterNd(_Indexed):
    """Of a destination, indices and updates."""

    name = "scatter_nd"
    is_in_place = True
    kind: str = "assign"
    unique: bool = False
    deterministic: bool = False

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        dest, indices, updates = self._name(operands[0], operands[1], "Position")
        return [dest, indices, updates, dest]

    def compute(self, *operands: Tensor) -> Tensor:
        dest, indices, updates = operands
        return _meanings.scatter_nd(dest, indices, updates, **vars(self))

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        dest, indices, updates, y = arrays
        d_dest, d_updates = _gradients.scatter_nd(
            xp, dy, dest, indices, updates, y, wanted=wanted[::2], **vars(self)
        )
        return d_dest, None, d_updates

    def find_unread(self, wanted: Flags) -> Collection[int]:
        if self.linear_operands:
            return 0, 2, 3
        return (3,) if self.kind == "mul" else ()

    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        return self._place_in_table(is_batched[1], 4)

    @property
    def linear_operands(self) -> Sequence[Collection[int]]:
        return [(0, 2)] if self.kind in ("assign", "add", "sub") else []

    @property
    def fuses_gradient(self) -> bool:
        return not self.linear_operands
