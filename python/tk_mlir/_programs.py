"""Compiles the meaning of a single op, once for each kind of call."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from . import _ir
from ._function import Function
from ._layouts import invert
from ._types import DType

Order = tuple[int, ...]
Meaning = Callable[..., _ir.Tensor]

ROW_MAJOR: Order = ()


class TensorParameter(NamedTuple):
    """A tensor that each call passes with its axes in `order`, that of its memory."""

    dtype: DType
    shape: tuple[int | None, ...]
    order: Order = ROW_MAJOR
    donated: bool = False

    def declare(self, program: _ir.Program) -> _ir.Tensor:
        shape = [self.shape[i] for i in self.order] or self.shape
        x = _ir.argument(program, self.dtype, shape, donated=self.donated)
        return _ir.transpose(x, invert(self.order)) if self.order else x


class ScalarParameter(NamedTuple):
    """A number, which a kernel on a GPU gets with no copy to the device."""

    dtype: DType

    def declare(self, program: _ir.Program) -> _ir.Tensor:
        return _ir.scalar_argument(program, self.dtype)


class SizeParameter(NamedTuple):
    def declare(self, program: _ir.Program) -> _ir.Size:
        return _ir.size_argument(program)


@cache
def build(
    meaning: Meaning,
    order: Order | None,
    /,
    *operands: Any,
    target: str,
    **options: Any,
) -> tuple[Function, Order]:
    """The function, and the order in which it gives the result's axes.

    That is `order`, or for None, the one that costs least. `operands` are parameters,
    constants and tuples of these.
    """
    program = _ir.Program(meaning.__name__.lstrip("_"))

    def declare(x: Any) -> Any:
        if hasattr(x, "declare"):
            return x.declare(program)
        return tuple(map(declare, x)) if isinstance(x, tuple) else x

    result = meaning(*declare(operands), **options)
    if order is None:
        order = _ir.order_in_memory(result) if _ir.is_strided(result) else ROW_MAJOR
    if len(order) == result.ndim:
        result = _ir.transpose(result, order)
    return program.compile([_ir.row_major(result).value], target), order
