"""Elementwise ops, with PyTorch's promotion and its special values."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from torch import ops

from ... import _ir as ir
from ..._ir import Operand, Tensor, apply, where
from ..._types import DType
from .rules import Result, Role, Unsupported, rule

aten = ops.aten
Formula = Callable[..., Tensor]


def _in_result_type(formula: Formula) -> Formula:
    """Tensors take the result's type, and floats of 16 bits round once."""

    def lower(result: Result, *arguments: Any) -> Tensor:
        dtype = ir.widen(result.full(0)).dtype
        return formula(*(_convert(x, result, dtype) for x in arguments)).astype(
            result.dtype
        )

    return lower


def _convert(x: Any, result: Result, dtype: DType) -> Any:
    if isinstance(x, ir.DynamicSize):
        if not _is_of_kind(x, dtype):
            raise Unsupported("it takes a size that its type may not hold")
        return ir.full(result.program, (), x, dtype)
    return x.astype(dtype) if isinstance(x, Tensor) else x


def _scaled(x: Any, factor: Any) -> Any:
    return x if factor == 1 else x * factor


def _exp(x: Tensor) -> Tensor:
    return apply("exp", x)


def _sigmoid(x: Tensor) -> Tensor:
    return 1 / (1 + _exp(-x))


def _clamp(x: Tensor, low: Operand | None, high: Operand | None = None) -> Tensor:
    for extreme, bound in (("max", low), ("min", high)):
        if isinstance(bound, int) and not _is_of_kind(bound, x.dtype):
            raise Unsupported("its bound does not fit its type")
        x = x if bound is None else apply(extreme, x, bound)
    return x


def _abs(x: Tensor) -> Tensor:
    return x if x.dtype.kind in "ub" else apply("abs", x)


def _sign(x: Tensor) -> Tensor:
    return (x > 0).astype(x.dtype) - (x < 0).astype(x.dtype)


def _power(x: Tensor, exponent: Any) -> Tensor:
    """PyTorch treats these exponents specially too. Others would call libm."""
    is_float = ir.kind_of(x.dtype) == "f"
    if exponent in (-0.5, -1, -2) and is_float:
        return 1 / _power(x, -exponent)
    if exponent == 0.5:
        return apply("sqrt", x)
    if exponent in (1, 2, 3):
        return x if exponent == 1 else _power(x, exponent - 1) * x
    raise Unsupported("its exponent is not a small constant")


def _elu(x: Tensor, alpha: float, scale: float, input_scale: float) -> Tensor:
    negative = apply("expm1", _scaled(x, input_scale)) * (alpha * scale)
    return where(x <= 0, negative, _scaled(x, scale))


def _elu_backward(
    dy: Tensor, alpha: float, scale: float, input_scale: float, is_y: bool, x: Tensor
) -> Tensor:
    slope = x + alpha * scale if is_y else _exp(_scaled(x, input_scale)) * alpha * scale
    return where(x <= 0, _scaled(dy, input_scale) * slope, _scaled(dy, scale))


def _softplus(x: Tensor, beta: float, threshold: float) -> Tensor:
    return where(x * beta > threshold, x, apply("log1p", _exp(x * beta)) / beta)


def _softplus_backward(dy: Tensor, x: Tensor, beta: float, threshold: float) -> Tensor:
    return where(x * beta > threshold, dy, dy * _sigmoid(x * beta))


def _silu_backward(dy: Tensor, x: Tensor) -> Tensor:
    sigmoid = _sigmoid(x)
    return dy * sigmoid * (1 + x * (1 - sigmoid))


def _normal_cdf(x: Tensor, approximate: str) -> tuple[Tensor, Tensor]:
    """GELU's factor, and its slope."""
    scale = math.sqrt(2 / math.pi)
    if approximate != "tanh":
        cdf = 0.5 * (1 + apply("erf", x * math.sqrt(0.5)))
        return cdf, 0.5 * scale * _exp(-0.5 * x * x)
    cubic = 0.044715 * x * x
    tanh = apply("tanh", scale * x * (1 + cubic))
    return 0.5 * (1 + tanh), 0.5 * scale * (1 - tanh * tanh) * (1 + 3 * cubic)


def _gelu_backward(dy: Tensor, x: Tensor, approximate: str) -> Tensor:
    cdf, slope = _normal_cdf(x, approximate)
    return dy * (cdf + x * slope)


_FORMULAS: list[tuple[list[Any], Formula]] = [
    ([aten.add.Tensor, aten.add.Scalar], lambda x, y, alpha: x + _scaled(y, alpha)),
    ([aten.sub.Tensor, aten.sub.Scalar], lambda x, y, alpha: x - _scaled(y, alpha)),
    ([aten.rsub.Tensor, aten.rsub.Scalar], lambda x, y, alpha: y - _scaled(x, alpha)),
    ([aten.mul.Tensor, aten.mul.Scalar], lambda x, y: x * y),
    ([aten.div.Tensor, aten.div.Scalar], lambda x, y: x / y),
    ([aten.neg.default], lambda x: -x),
    ([aten.abs.default], _abs),
    ([aten.sgn.default, aten.sign.default], _sign),
    ([aten.reciprocal.default], lambda x: 1 / x),
    ([aten.rsqrt.default], lambda x: _power(x, -0.5)),
    ([aten.pow.Tensor_Scalar], _power),
    *(
        ([getattr(aten, name).default], partial(apply, name))
        for name in ("sqrt", "exp", "exp2", "expm1", "log", "log1p", "tanh", "erf")
    ),
    ([aten.maximum.default, aten.clamp_min.default], _clamp),
    ([aten.minimum.default, aten.clamp_max.default], lambda x, y: _clamp(x, None, y)),
    ([aten.clamp.default, aten.clamp.Tensor, aten.hardtanh.default], _clamp),
    (
        [aten.hardtanh_backward.default],
        lambda dy, x, low, high: where((x <= low) | (x >= high), 0, dy),
    ),
    ([aten.bitwise_and.Tensor], lambda x, y: x & y),
    ([aten.bitwise_or.Tensor], lambda x, y: x | y),
    ([aten.bitwise_not.default], lambda x: ~x),
    ([aten.logical_and.default], lambda x, y: x & y),
    ([aten.logical_or.default], lambda x, y: x | y),
    ([aten.logical_not.default], lambda x: ~x),
    ([aten.relu.default], lambda x: apply("max", x, 0)),
    ([aten.threshold_backward.default], lambda dy, x, low: where(x <= low, 0, dy)),
    ([aten.leaky_relu.default], lambda x, slope: where(x > 0, x, x * slope)),
    (
        [aten.leaky_relu_backward.default],
        lambda dy, x, slope, is_y: where(x > 0, dy, dy * slope),
    ),
    ([aten.elu.default], _elu),
    ([aten.elu_backward.default], _elu_backward),
    ([aten.sigmoid.default], _sigmoid),
    ([aten.sigmoid_backward.default], lambda dy, y: dy * (1 - y) * y),
    ([aten.tanh_backward.default], lambda dy, y: dy * (1 - y * y)),
    ([aten.softplus.default], _softplus),
    ([aten.softplus_backward.default], _softplus_backward),
    ([aten.silu.default], lambda x: x * _sigmoid(x)),
    ([aten.silu_backward.default], _silu_backward),
    ([aten.gelu.default], lambda x, approximate: x * _normal_cdf(x, approximate)[0]),
    ([aten.gelu_backward.default], _gelu_backward),
    (
        [aten.native_dropout_backward.default],
        lambda dy, mask, scale: dy * mask * scale,
    ),
]
for overloads, formula in _FORMULAS:
    rule(Role.ELEMENTWISE, *overloads)(_in_result_type(formula))


def _comparison(compare: Callable[[Tensor, Tensor], Tensor]) -> Formula:
    def lower(result: Result, x: Tensor, y: Operand) -> Tensor:
        if isinstance(y, Tensor):
            if x.dtype != y.dtype:
                raise Unsupported("it compares different types")
        elif not _is_of_kind(y, x.dtype):
            raise Unsupported("it compares different kinds of numbers")
        return compare(x, _convert(y, result, x.dtype))

    return lower


def _is_of_kind(number: ir.Number | ir.Size, dtype: DType) -> bool:
    """Whether PyTorch compares in `dtype`, and the number stays what it is."""
    if ir.kind_of(dtype) == "f" or isinstance(number, bool):
        return True
    if isinstance(number, int) and dtype.kind != "b":
        return bool(np.iinfo(dtype).min <= number <= np.iinfo(dtype).max)
    return isinstance(number, ir.DynamicSize) and dtype == ir.INT64


_COMPARISONS: dict[Any, Callable[[Tensor, Tensor], Tensor]] = {
    aten.eq: partial(apply, "equal"),
    aten.ne: partial(apply, "not_equal"),
    aten.lt: Tensor.__lt__,
    aten.le: Tensor.__le__,
    aten.gt: Tensor.__gt__,
    aten.ge: Tensor.__ge__,
}
for op, compare in _COMPARISONS.items():
    rule(Role.ELEMENTWISE, op.Tensor, op.Scalar)(_comparison(compare))


@rule(Role.ELEMENTWISE, aten.where.self)
def _where(result: Result, condition: Tensor, x: Any, y: Any) -> Tensor:
    choices = (_convert(choice, result, result.dtype) for choice in (x, y))
    return where(condition.astype(ir.BOOL), *choices)


@rule(Role.ELEMENTWISE, aten.masked_fill.Scalar, aten.masked_fill.Tensor)
def _masked_fill(result: Result, x: Tensor, mask: Tensor, fill: Operand) -> Tensor:
    return _where(result, mask, fill, x)


@rule(Role.ELEMENTWISE, aten.clone.default, aten._to_copy.default)
def _copy(result: Result, x: Tensor, *_: Any) -> Tensor:
    return x.astype(result.dtype)


@rule(Role.ELEMENTWISE, aten.flip.default)
def _flip(result: Result, x: Tensor, axes: list[int]) -> Tensor:
    for axis in axes if x.ndim else ():
        x = x.flip(axis)
    return x


@rule(Role.ELEMENTWISE, aten.cat.default)
def _concatenate(result: Result, tensors: list[Tensor], axis: int) -> Tensor:
    return ir.concatenate([x.astype(result.dtype) for x in tensors], axis)
