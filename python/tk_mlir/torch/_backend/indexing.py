"""Gathers and scatters."""

from typing import Any

from torch import ops

from ... import _ir as ir
from ..._ir import Operand, Tensor
from . import places
from .places import Places
from .rules import Result, Role, Unsupported, rule

aten = ops.aten
_KINDS = {"sum": "add", "mean": "add", "prod": "mul", "amax": "max", "amin": "min"}


@rule(Role.GATHER, aten.index_select.default)
def _index_select(result: Result, x: Tensor, axis: int, index: Tensor) -> Tensor:
    return places.of_slices(x, axis, index).gather(x)


@rule(Role.GATHER, aten.embedding.default)
def _embedding(result: Result, table: Tensor, index: Tensor, *_: Any) -> Tensor:
    return ir.reshape(places.of_slices(table, 0, index).gather(table), result.shape)


@rule(Role.GATHER, aten.index.Tensor)
def _index(result: Result, x: Tensor, subscripts: list[Tensor | None]) -> Tensor:
    return places.of_subscripts(subscripts).gather(x)


@rule(Role.GATHER, aten.gather.default)
def _gather(result: Result, x: Tensor, axis: int, index: Tensor, _: bool) -> Tensor:
    return places.of_elements(x, axis, index).gather(x)


@rule(Role.SCATTER, aten.index_add.default)
def _index_add(
    result: Result, x: Tensor, axis: int, index: Tensor, updates: Tensor, alpha: Any
) -> Tensor:
    if alpha != 1:
        updates = (ir.widen(updates) * alpha).astype(x.dtype)
    return places.of_slices(x, axis, index).scatter(x, updates, "add")


@rule(Role.SCATTER, aten.index_copy.default)
def _index_copy(
    result: Result, x: Tensor, axis: int, index: Tensor, updates: Tensor
) -> Tensor:
    return places.of_slices(x, axis, index).scatter(x, updates, "assign")


@rule(Role.SCATTER, aten.index_reduce.default)
def _index_reduce(
    result: Result, x: Tensor, axis: int, index: Tensor, *arguments: Any
) -> Tensor:
    return _reduce_into(places.of_slices(x, axis, index), x, *arguments)


@rule(Role.SCATTER, aten.index_put.default)
def _index_put(
    result: Result,
    x: Tensor,
    subscripts: list[Tensor | None],
    updates: Tensor,
    accumulate: bool,
) -> Tensor:
    at = places.of_subscripts(subscripts)
    if updates.ndim > len(at.shape_of_slices(x)):
        raise Unsupported("its updates have too high a rank")
    return at.scatter(x, updates.astype(x.dtype), "add" if accumulate else "assign")


@rule(Role.SCATTER, aten.embedding_dense_backward.default)
def _embedding_backward(
    result: Result, dy: Tensor, index: Tensor, _: Any, padding: Any, is_scaled: bool
) -> Tensor:
    if is_scaled or not index.ndim:
        raise Unsupported("it scales by frequency, or its index has rank 0")
    if padding != -1:
        dy = ir.where(ir.apply("equal", index, padding).unsqueeze(-1), 0, dy)
    zeros = result.full(0)
    return places.of_slices(zeros, 0, index).scatter(zeros, dy, "add")


def _cover(index: Tensor, x: Tensor, updates: Operand) -> Tensor:
    """The updates that `index` covers, of which there may be more, or one number."""
    if not isinstance(updates, Tensor):
        return ir.full(x.program, (), updates, x.dtype)
    if updates.ndim != index.ndim:
        raise Unsupported("its updates have rank 0")
    for axis, size in enumerate(index.shape):
        updates = ir.narrow(updates, axis, 0, size)
    return updates


@rule(Role.SCATTER, aten.scatter.src, aten.scatter.value)
def _scatter(
    result: Result, x: Tensor, axis: int, index: Tensor, updates: Operand
) -> Tensor:
    at = places.of_elements(x, axis, index)
    return at.scatter(x, _cover(index, x, updates), "assign")


@rule(Role.SCATTER, aten.scatter_add.default, aten.scatter_reduce.two)
def _scatter_reduce(
    result: Result, x: Tensor, axis: int, index: Tensor, updates: Tensor, *options: Any
) -> Tensor:
    at = places.of_elements(x, axis, index)
    return _reduce_into(at, x, _cover(index, x, updates), *options)


def _reduce_into(
    at: Places, x: Tensor, updates: Tensor, name: str = "sum", include_self: bool = True
) -> Tensor:
    kind = _KINDS.get(name)
    if kind is None or (name == "mean" and ir.kind_of(x.dtype) != "f"):
        raise Unsupported(f"it reduces {x.dtype} by {name}")
    start = x
    if not include_self:
        start = ir.full(x.program, x.shape, ir.identity(kind, x.dtype), x.dtype)
    y = at.scatter(start, updates, kind)
    if name == "mean":
        total = ir.widen(y)
        count = (at.count_updates(x) + int(include_self)).astype(total.dtype)
        y = (total / count).astype(x.dtype)
    return y if include_self else ir.where(at.count_updates(x) > 0, y, x)
