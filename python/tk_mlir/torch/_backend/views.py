"""Views and constants, which cost nothing, and so are repeated in every chain."""

import operator
from itertools import accumulate
from typing import Any

from torch import ops

from ... import _ir as ir
from .rules import Result, Role, Unsupported, rule

aten = ops.aten
RESHAPES = (aten.view.default, aten._unsafe_view.default)


@rule(Role.VIEW, aten.alias.default, aten.detach.default, aten.expand.default)
def _broadcast(result: Result, x: ir.Tensor, *_: Any) -> ir.Tensor:
    return x.broadcast_to(result.shape)


@rule(Role.VIEW, *RESHAPES, aten.unsqueeze.default)
@rule(Role.VIEW, aten.squeeze.default, aten.squeeze.dim, aten.squeeze.dims)
def _reshape(result: Result, x: ir.Tensor, *_: Any) -> ir.Tensor:
    return ir.reshape(x, result.shape)


@rule(Role.VIEW, aten.permute.default)
def _permute(result: Result, x: ir.Tensor, axes: list[int]) -> ir.Tensor:
    return x.view([axis % x.ndim for axis in axes])


@rule(Role.VIEW, aten.transpose.int, aten.t.default)
def _transpose(result: Result, x: ir.Tensor, i: int = 0, j: int = -1) -> ir.Tensor:
    axes = list(range(x.ndim))
    if axes:
        axes[i], axes[j] = axes[j], axes[i]
    return x.view(axes)


def _read_start(start: ir.Size, size: ir.Size) -> ir.Size:
    if not isinstance(start, int):
        raise Unsupported("it starts at a dynamic position")
    if start >= 0:
        return start
    start = size + start
    return max(start, 0) if isinstance(start, int) else start.combine("maxsi", 0)


@rule(Role.VIEW, aten.slice.Tensor)
def _slice(
    result: Result, x: ir.Tensor, axis: int, start: Any, end: Any, step: Any
) -> ir.Tensor:
    if not isinstance(step, int):
        raise Unsupported("its step is dynamic")
    size = x.shape[axis]
    start = _read_start(start or 0, size)
    if start != 0 and isinstance(size, ir.DynamicSize):
        start = size.combine("minsi", start)
    return ir.narrow(x, axis, start, result.shape[axis], step)


@rule(Role.VIEW, aten.select.int)
def _select(result: Result, x: ir.Tensor, axis: int, index: ir.Size) -> ir.Tensor:
    row = ir.narrow(x, axis, _read_start(index, x.shape[axis]), 1)
    return ir.reshape(row, result.shape)


@rule(Role.VIEW, aten.unbind.int)
def _unbind(results: list[Result], x: ir.Tensor, axis: int) -> list[ir.Tensor]:
    return [_select(result, x, axis, i) for i, result in enumerate(results)]


@rule(Role.VIEW, aten.split.Tensor, aten.split_with_sizes.default)
def _split(results: list[Result], x: ir.Tensor, _: Any, axis: int) -> list[ir.Tensor]:
    lengths = [result.shape[axis] for result in results]
    starts = accumulate(lengths[:-1], operator.add, initial=0)
    return [ir.narrow(x, axis, *part) for part in zip(starts, lengths, strict=True)]


@rule(Role.CONSTANT, aten.full.default)
def _full(result: Result, shape: Any, fill: ir.Number, *_: Any) -> ir.Tensor:
    return result.full(fill)


@rule(Role.CONSTANT, aten.scalar_tensor.default)
def _scalar(result: Result, fill: ir.Number, *_: Any) -> ir.Tensor:
    return result.full(fill)


@rule(Role.CONSTANT, aten.arange.default)
def _arange_to(result: Result, end: Any, *_: Any) -> ir.Tensor:
    return _arange(result, 0, end)


@rule(Role.CONSTANT, aten.arange.start)
def _arange(result: Result, start: Any, end: Any, *_: Any) -> ir.Tensor:
    if isinstance(start, float) or result.dtype.kind != "i":
        raise Unsupported("it counts in floats")
    positions = ir.positions(result.program, result.shape, 0)
    return (positions if start == 0 else positions + start).astype(result.dtype)
