"""The table of the ATen ops that tk can compute, which the modules beside it fill."""

import enum
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ... import _ir as ir
from ..._types import DType

Lower = TypeVar("Lower", bound=Callable[..., Any])


class Role(enum.Enum):
    """What an op is to a chain."""

    VIEW = enum.auto()
    CONSTANT = enum.auto()
    ELEMENTWISE = enum.auto()
    REDUCTION = enum.auto()
    GATHER = enum.auto()
    SCATTER = enum.auto()
    # softmax, a scan, or an operator of tk_mlir.torch.
    KERNEL = enum.auto()


FREE = frozenset((Role.VIEW, Role.CONSTANT))
# What tk is for. The other ops are their neighbours.
ANCHORS = frozenset((Role.GATHER, Role.SCATTER, Role.KERNEL))


class Result(NamedTuple):
    """What PyTorch has inferred of an op's result."""

    program: ir.Program
    dtype: DType
    shape: ir.Shape

    def full(self, fill: ir.Number | ir.Size) -> ir.Tensor:
        return ir.full(self.program, self.shape, fill, self.dtype)


class Rule(NamedTuple):
    """`lower` takes the Result, and then every argument of the op's schema."""

    role: Role
    lower: Callable[..., Any]


class Unsupported(Exception):
    """Leaves an op to PyTorch. The message is the reason."""


RULES: dict[Any, Rule] = {}


def rule(role: Role, *ops: Any) -> Callable[[Lower], Lower]:
    def register(lower: Lower) -> Lower:
        RULES.update(dict.fromkeys(ops, Rule(role, lower)))
        return lower

    return register
