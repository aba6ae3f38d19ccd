"""The interface of an op."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar, NamedTuple

from ..._gradients import Array, Arrays
from ..._ir import Tensor
from .._dimensions import Names

Shape = Sequence[Any]
Flags = Sequence[bool]


class Placement(NamedTuple):
    """How an op takes one more dimension, that of a vmap."""

    op: "Op"
    axes: Sequence[int | None]
    """Where each array has it. None is for an operand that all items share."""


class Op(ABC):
    """An op with its keywords, as a frozen dataclass.

    Its *arrays* are its operands and then its result, which has the element type of
    the first operand.
    """

    name: ClassVar[str]
    is_in_place: ClassVar[bool] = False

    @abstractmethod
    def name_dimensions(self, *operands: Shape) -> list[Names]:
        """For each array."""

    @abstractmethod
    def compute(self, *operands: Tensor) -> Tensor:
        """The result, in any shape."""

    @abstractmethod
    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        """The gradients of the leading operands, in any shape, as in `_gradients`."""

    @abstractmethod
    def find_unread(self, wanted: Flags) -> Collection[int]:
        """The arrays of which `pull_back` needs only the shape."""

    @abstractmethod
    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        """At least one operand is batched. The shapes are those of one item."""

    def find_stand_in(self, may_lay_out: bool) -> Callable[..., Array] | None:
        """A function of the operands, which is lowered in place of `compute`."""
        return None

    @property
    def linear_operands(self) -> Sequence[Collection[int]]:
        """Each group of operands in which the op is linear, if they cover all."""
        return ()

    @property
    def fuses_gradient(self) -> bool:
        """Otherwise it is a few ops, which XLA can run in place or leave out."""
        return True
