"""The softmaxes and the scans. Each takes what its namesake in tk_mlir does."""

from typing import Any

import torch
from torch import Tensor

from .. import _checks
from .._error import Error
from .._ir import OutOfBounds, ScanKind
from . import _operators
from ._operands import (
    autocast_to_float32,
    cast,
    check_dense,
    choose_axis,
    deliver,
    expand,
    in_memory_order,
    read_beside,
    read_indices,
    read_size,
    shape_of,
)


def softmax(
    x: Tensor,
    axis: int | None = -1,
    *,
    dim: Any = ...,
    log: bool = False,
    zero_if_masked: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Softmax or log-softmax along `axis`, or of all elements if that is None."""
    check_dense("x", x)
    axis = _checks.check_optional_axis(choose_axis(axis, dim, -1), x.ndim)

    def compute(x: Tensor, axis: int) -> Tensor:
        return _operators.softmax(x, axis, log=log, zero_if_masked=zero_if_masked)

    x = autocast_to_float32(x)
    if axis is None:
        return deliver(compute(x.flatten(), 0).reshape(x.shape), out)
    return deliver(in_memory_order(compute, axis, x), out)


def segment_softmax(
    x: Tensor,
    ids: Any = None,
    count: int | None = None,
    *,
    offsets: Any = None,
    log: bool = False,
    zero_if_masked: bool = False,
    out_of_bounds: OutOfBounds = "error",
    deterministic: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Softmax over the entries of x's first axis that share a segment.

    Entry e is in segment `ids[e]`, of `count`, which defaults to the largest id plus
    one; or else segment s is `x[offsets[s]:offsets[s + 1]]`.
    """
    check_dense("x", x)
    form, given = _checks.choose_segments(ids, offsets, count)
    segments = read_indices(form, given, x)
    _checks.check_vector(form, shape_of(segments))
    if ids is not None and shape_of(segments) != shape_of(x)[:1]:
        raise Error(
            f"ids must have one element for each entry of x, of shape {shape_of(x)}, "
            f"but have {len(segments)}"
        )
    y = _operators.segment_softmax(
        autocast_to_float32(x),
        segments,
        None if ids is None else read_size("count", count, segments),
        log=log,
        zero_if_masked=zero_if_masked,
        out_of_bounds=out_of_bounds,
        deterministic=deterministic,
    )
    return deliver(y, out)


def scan(
    x: Tensor,
    kind: ScanKind = "add",
    axis: int | None = -1,
    *,
    dim: Any = ...,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Running sum, product, extreme or log-sum-exp along `axis`, in x's type.

    An axis of None flattens x. Sums and products of bools are int64.
    """
    check_dense("x", x)
    axis = _checks.check_optional_axis(choose_axis(axis, dim, -1), x.ndim)
    if axis is None:
        x, axis = x.flatten(), 0
    if kind in ("add", "mul"):
        x = x.long() if x.dtype == torch.bool else autocast_to_float32(x)

    def compute(x: Tensor, axis: int) -> Tensor:
        return _operators.scan(
            x,
            kind,
            axis,
            exclusive=exclusive,
            reverse=reverse,
            deterministic=deterministic,
        )

    return deliver(in_memory_order(compute, axis, x), out)


def cumsum(
    x: Tensor,
    axis: int | None = -1,
    *,
    dim: Any = ...,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Running sum along `axis`, in x's type. Bools are counted, in int64."""
    return scan(
        x,
        "add",
        axis,
        dim=dim,
        exclusive=exclusive,
        reverse=reverse,
        deterministic=deterministic,
        out=out,
    )


def linear_recurrence(
    a: Any,
    b: Tensor,
    axis: int = -1,
    initial: Any = None,
    reverse: bool = False,
    *,
    dim: Any = ...,
    deterministic: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """h[t] = a[t] * h[t - 1] + b[t] along `axis`, from `initial` or else from 0.

    `a` and `b` broadcast together, and `initial` to that shape without the axis.
    """
    if isinstance(a, Tensor):
        b = read_beside("b", b, a)
    check_dense("b", b)
    a = read_beside("a", a, b)
    dtype = torch.promote_types(a.dtype, b.dtype)
    if initial is not None:
        initial = read_beside("initial", initial, b if b.dtype == dtype else a)
        dtype = torch.promote_types(dtype, initial.dtype)
    shape, axis = _checks.check_recurrence(
        shape_of(a),
        shape_of(b),
        None if initial is None else shape_of(initial),
        choose_axis(axis, dim, -1),
    )

    def prepare(x: Tensor, shape: _checks.Shape) -> Tensor:
        return expand(autocast_to_float32(cast(x, dtype)), shape)

    def compute(a: Tensor, b: Tensor, *rest: Any) -> Tensor:
        *start, axis = rest
        return _operators.linear_recurrence(
            a,
            b,
            start[0].squeeze(axis) if start else None,
            axis,
            reverse=reverse,
            deterministic=deterministic,
        )

    tensors = [prepare(a, shape), prepare(b, shape)]
    if initial is not None:
        tensors.append(
            prepare(initial, shape[:axis] + shape[axis + 1 :]).unsqueeze(axis)
        )
    return deliver(in_memory_order(compute, axis, *tensors), out)
