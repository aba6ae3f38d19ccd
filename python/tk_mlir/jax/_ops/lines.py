"""The ops that work along one axis."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ... import _gradients, _meanings
from ..._gradients import Array, Arrays
from ..._ir import Tensor
from .._dimensions import Names, numbered
from .op import Flags, Op, Placement, Shape


@dataclass(frozen=True)
class _AlongAxis(Op):
    axis: int

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        """An operand of lower rank is an initial state."""
        others = numbered("d", len(operands[0]) - 1)
        every = [*others[: self.axis], "Axis", *others[self.axis :]]
        return [*(every if len(x) > len(others) else others for x in operands), every]

    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        return Placement(replace(self, axis=self.axis + 1), [0] * (len(operands) + 1))


@dataclass(frozen=True)
class Softmax(_AlongAxis):
    """Of x."""

    name = "softmax"
    log: bool = False
    zero_if_masked: bool = False

    def compute(self, *operands: Tensor) -> Tensor:
        return _meanings.softmax(operands[0], **vars(self))

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        _, y = arrays
        return [_gradients.softmax(xp, dy, y, **vars(self))]

    def find_unread(self, wanted: Flags) -> Collection[int]:
        return (0,)


@dataclass(frozen=True)
class Scan(_AlongAxis):
    """Of x."""

    name = "scan"
    kind: str
    exclusive: bool = False
    reverse: bool = False
    deterministic: bool = False

    def compute(self, *operands: Tensor) -> Tensor:
        return _meanings.scan(operands[0], **vars(self))

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        x, _ = arrays
        return [_gradients.scan(xp, dy, x, **vars(self))]

    def find_unread(self, wanted: Flags) -> Collection[int]:
        return (0, 1) if self.linear_operands else (1,)

    @property
    def linear_operands(self) -> Sequence[Collection[int]]:
        return [(0,)] if self.kind == "add" else []

    @property
    def fuses_gradient(self) -> bool:
        return not self.linear_operands


@dataclass(frozen=True)
class LinearRecurrence(_AlongAxis):
    """Of a, b and perhaps an initial state."""

    name = "linear_recurrence"
    reverse: bool = False
    deterministic: bool = False

    def compute(self, *operands: Tensor) -> Tensor:
        return _meanings.linear_recurrence(*operands, **vars(self))

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        a, _, *states, h = arrays
        initial = states[0] if states else None
        return _gradients.linear_recurrence(
            xp, dy, a, h, initial, wanted=(*wanted, False), **vars(self)
        )

    def find_unread(self, wanted: Flags) -> Collection[int]:
        return (1,) if wanted[0] else range(1, len(wanted) + 1)
