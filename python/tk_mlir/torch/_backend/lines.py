"""Ops along the lines of a tensor: softmax, scans and reductions."""

from functools import partial
from typing import Any

import torch

from ... import _gradients
from ... import _ir as ir
from ..._ir import Tensor
from .rules import Result, Role, Unsupported, rule

aten = torch.ops.aten


def _read_lines(result: Result, x: Tensor) -> Tensor:
    if not x.ndim:
        raise Unsupported("it has rank 0")
    if result.dtype == ir.BOOL:
        raise Unsupported("it computes in bool")
    return x.astype(result.dtype)


def _softmax(result: Result, x: Tensor, axis: int, *_: Any, **flags: bool) -> Tensor:
    return ir.softmax(_read_lines(result, x), axis, **flags)


rule(Role.KERNEL, aten._softmax.default)(_softmax)
rule(Role.KERNEL, aten._log_softmax.default)(partial(_softmax, log=True))
rule(Role.KERNEL, aten._safe_softmax.default)(partial(_softmax, zero_if_masked=True))


def _softmax_backward(
    result: Result, dy: Tensor, y: Tensor, axis: int, _: Any, log: bool = False
) -> Tensor:
    dy = _read_lines(result._replace(dtype=y.dtype), dy)
    dx: Tensor = _gradients.softmax(_gradients.IR, dy, y, axis % y.ndim, log=log)
    return dx.astype(result.dtype)


rule(Role.KERNEL, aten._softmax_backward_data.default)(_softmax_backward)
rule(Role.KERNEL, aten._log_softmax_backward_data.default)(
    partial(_softmax_backward, log=True)
)


def _scan(kind: str, result: Result, x: Tensor, axis: int, *_: Any) -> Tensor:
    deterministic = torch.are_deterministic_algorithms_enabled()
    return ir.scan(_read_lines(result, x), kind, axis, deterministic=deterministic)


rule(Role.KERNEL, aten.cumsum.default)(partial(_scan, "add"))
rule(Role.KERNEL, aten.cumprod.default)(partial(_scan, "mul"))
rule(Role.KERNEL, aten.logcumsumexp.default)(partial(_scan, "logaddexp"))


def _reduce(
    kind: str, result: Result, x: Tensor, axes: Any = None, keep: bool = False, *_: Any
) -> Tensor:
    """No axes mean all. The second argument of a whole sum is its type."""
    x = _read_lines(result, x)
    axes = axes if isinstance(axes, list) and axes else range(x.ndim)
    if kind != "mean":
        return ir.reduce(x, kind, axes, keepdims=keep)
    total = ir.reduce(ir.widen(x), "add", axes, keepdims=keep)
    return (total / ir.count_elements(x.shape[axis] for axis in axes)).astype(x.dtype)


rule(Role.REDUCTION, aten.sum.dim_IntList, aten.sum.default)(partial(_reduce, "add"))
rule(Role.REDUCTION, aten.mean.dim, aten.mean.default)(partial(_reduce, "mean"))
rule(Role.REDUCTION, aten.amax.default)(partial(_reduce, "max"))
rule(Role.REDUCTION, aten.amin.default)(partial(_reduce, "min"))


@rule(Role.REDUCTION, aten.linalg_vector_norm.default)
def _norm(result: Result, x: Tensor, order: float, *options: Any) -> Tensor:
    if order != 2:
        raise Unsupported("it is not the Euclidean norm")
    x = ir.widen(_read_lines(result, x))
    squares = _reduce("add", result._replace(dtype=x.dtype), x * x, *options)
    return ir.apply("sqrt", squares).astype(result.dtype)


@rule(Role.KERNEL, aten.cummax.default, aten.cummin.default)
@rule(Role.KERNEL, aten.segment_reduce.default, aten.repeat_interleave.Tensor)
@rule(
    Role.KERNEL, aten._embedding_bag.default, aten._embedding_bag_forward_only.default
)
@rule(Role.KERNEL, aten.scatter.reduce, aten.scatter.value_reduce)
def _refuse(*_: Any) -> Tensor:
    """Users may expect these in a chain, so `explain` names them."""
    raise Unsupported("the back end has no rule for it")
