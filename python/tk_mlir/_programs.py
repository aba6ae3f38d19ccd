"""Compiles the meaning of a single op, once for each kind of call."""

from collections.abc import Callable
from functools import cache
from typing import Any

from . import _ir
from ._function import Function
from ._tensors import Tensor
from ._types import TensorType

# Stands for an integer that each call passes.
SIZE = int


def type_of(tensor: Tensor, *static: int) -> TensorType:
    """With dynamic sizes, but for the last few, which are `static`."""
    shape = (None,) * (tensor.ndim - len(static)) + static
    return TensorType(tensor.dtype.newbyteorder("="), shape)


@cache
def build(
    meaning: Callable[..., _ir.Tensor], target: str, /, *operands: Any, **options: Any
) -> Function:
    """Each TensorType and SIZE in `operands` becomes an argument of the function."""
    program = _ir.Program(meaning.__name__)

    def declare(x: Any) -> Any:
        if isinstance(x, TensorType):
            return _ir.argument(program, x.dtype, x.shape, donated=x.donated)
        if isinstance(x, tuple):
            return tuple(map(declare, x))
        return _ir.size_argument(program) if x is SIZE else x

    return program.compile([meaning(*declare(operands), **options).value], target)
