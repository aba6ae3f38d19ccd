"""The softmaxes and the scans. Each takes what its namesake in tk_mlir does."""

from typing import Any

import torch
from torch import Tensor

from .. import _checks
from .._error import Error
from .._ir import OutOfBounds, ScanKind
from . import _operators
from ._operands import (
    cast,
    check_dense,
    choose_axis,
    deliver,
    expand,
    in_memory_order,
    read_indices,
    read_size,
    read_terms,
    shape_of,
)
from ._operators.autocast import is_autocast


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
    axis = _read_axis(x, choose_axis(axis, dim, -1))

    def compute(x: Tensor, axis: int) -> Tensor:
        return _operators.softmax(x, axis, log=log, zero_if_masked=zero_if_masked)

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
        x,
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
    given = choose_axis(axis, dim, -1)
    axis = _read_axis(x, given)
    if x.dtype == torch.bool and kind in ("add", "mul"):
        x = x.long()

    def compute(x: Tensor, axis: int) -> Tensor:
        return _operators.scan(
            x,
            kind,
            axis,
            exclusive=exclusive,
            reverse=reverse,
            deterministic=deterministic,
        )

    if axis is None:
        y = compute(x.flatten(), 0)
        return deliver(y if given is None else y.squeeze(0), out)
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
    like = a if isinstance(a, Tensor) and not isinstance(b, Tensor) else b
    check_dense("b" if like is b else "a", like)
    terms = {"a": a, "b": b} | ({} if initial is None else {"initial": initial})
    (a, b, *start), dtype = read_terms(like, terms)
    shape, axis = _checks.check_recurrence(
        shape_of(a),
        shape_of(b),
        shape_of(start[0]) if start else None,
        choose_axis(axis, dim, -1),
    )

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

    tensors = [expand(a, shape), expand(b, shape)]
    tensors += [
        expand(x, shape[:axis] + shape[axis + 1 :]).unsqueeze(axis) for x in start
    ]
    h = in_memory_order(compute, axis, *tensors)
    # Autocast on a GPU wants float32.
    is_widened = b.dtype != dtype and (h.is_cpu or not is_autocast(h))
    return deliver(cast(h, dtype) if is_widened else h, out)


def _read_axis(x: Tensor, axis: Any) -> int | None:
    """As in PyTorch, a tensor of rank 0 takes 0 and -1, for all of its one element."""
    axis = _checks.check_optional_axis(axis, max(x.ndim, 1))
    return axis if x.ndim else None
