"""The softmaxes and the scans as functions. `_dispatch` says what a plan is."""

from typing import Any

import numpy as np

from . import _checks, _ir, _layouts, _meanings
from ._dispatch import Call, dispatch
from ._error import Error
from ._ir import OutOfBounds, ScanKind
from ._operands import read_indices, read_tensor, read_terms
from ._tensors import is_on_host

_FLOAT64 = np.dtype(np.float64)


def softmax(
    x: Any,
    axis: int | None = -1,
    *,
    log: bool = False,
    zero_if_masked: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """Softmax or log-softmax along `axis`, or of all elements if that is None.

    A list is read as float64.
    """
    return dispatch(
        _plan_softmax,
        out,
        x,
        axis=axis,
        log=log,
        zero_if_masked=zero_if_masked,
        target=target,
    )


def _plan_softmax(call: Call, x: Any, *, axis: Any, **options: Any) -> None:
    x = read_tensor("x", x, _FLOAT64)
    axis = _checks.check_optional_axis(axis, x.ndim)
    call.compile(_layouts.softmax, call.take("x", x), axis=axis, **options)


def segment_softmax(
    x: Any,
    ids: Any = None,
    count: int | None = None,
    *,
    offsets: Any = None,
    log: bool = False,
    zero_if_masked: bool = False,
    out_of_bounds: OutOfBounds = "error",
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """Softmax over the entries of x's first axis that share a segment.

    Entry e is in segment `ids[e]`, of `count`, which defaults to the largest id plus
    one; or else segment s is `x[offsets[s]:offsets[s + 1]]`. A list is read as float64.
    """
    return dispatch(
        _plan_segment_softmax,
        out,
        x,
        ids,
        count,
        offsets,
        log=log,
        zero_if_masked=zero_if_masked,
        out_of_bounds=out_of_bounds,
        deterministic=deterministic,
        target=target,
    )


def _plan_segment_softmax(
    call: Call, x: Any, ids: Any, count: Any, offsets: Any, **options: Any
) -> None:
    form, given = _checks.choose_segments(ids, offsets, count)
    x = read_tensor("x", x, _FLOAT64)
    segments = read_indices(form, given, may_stray=options["out_of_bounds"] == "skip")
    _checks.check_vector(form, segments.shape)
    operands = call.take("x", x), call.take(form, segments)
    if ids is None:
        call.compile(_meanings.segment_softmax, *operands, **options)
    elif count is not None:
        size = call.take_size("count", _checks.read_integer("count", count))
        call.compile(_meanings.segment_softmax, *operands, size, **options)
    elif is_on_host(segments):
        call.compile(_segment_softmax, *operands, **options)
    else:
        raise Error("ids on a device need a count")


def _segment_softmax(x: _ir.Tensor, ids: _ir.Tensor, **keywords: Any) -> _ir.Tensor:
    """With as many segments as the ids need."""
    largest = _ir.reduce(_meanings.as_indices(ids), "max", [0]).astype(_ir.INT64)
    last = _ir.apply("min", _ir.apply("max", largest, -1), np.iinfo(np.int64).max - 1)
    return _meanings.segment_softmax(x, ids, _ir.as_size(last + 1), **keywords)


def scan(
    x: Any,
    kind: ScanKind = "add",
    axis: int | None = -1,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """Running sum, product, extreme or log-sum-exp along `axis`, in x's type.

    An axis of None flattens x. Sums and products of bools are int64.
    """
    return dispatch(
        _plan_scan,
        out,
        x,
        kind=kind,
        axis=axis,
        exclusive=exclusive,
        reverse=reverse,
        deterministic=deterministic,
        target=target,
    )


def cumsum(
    x: Any,
    axis: int | None = -1,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """Running sum along `axis`, in x's type. Bools are counted, in int64."""
    return dispatch(
        _plan_scan,
        out,
        x,
        kind="add",
        axis=axis,
        exclusive=exclusive,
        reverse=reverse,
        deterministic=deterministic,
        target=target,
    )


def _plan_scan(call: Call, x: Any, *, axis: Any, **options: Any) -> None:
    x = read_tensor("x", x)
    axis = _checks.check_optional_axis(axis, x.ndim)
    call.compile(_layouts.scan, call.take("x", x), axis=axis, **options)


def linear_recurrence(
    a: Any,
    b: Any,
    axis: int = -1,
    initial: Any = None,
    reverse: bool = False,
    *,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """`h[t] = a[t] * h[t - 1] + b[t]` along `axis`, from `initial` or else from 0.

    Under `reverse`, `h[t + 1]` takes the place of `h[t - 1]`. `a` and `b` broadcast
    together, and `initial` to that shape without the axis. The result has the type
    that NumPy gives the formula.
    """
    return dispatch(
        _plan_linear_recurrence,
        out,
        a,
        b,
        initial,
        axis=axis,
        reverse=reverse,
        deterministic=deterministic,
        target=target,
    )


def _plan_linear_recurrence(
    call: Call, a: Any, b: Any, initial: Any, *, axis: Any, **options: Any
) -> None:
    (a, b, *start), dtype = read_terms(
        a=a, b=b, **{} if initial is None else {"initial": initial}
    )
    shape, axis = _checks.check_recurrence(
        a.shape, b.shape, start[0].shape if start else None, axis
    )
    step = shape[:axis] + shape[axis + 1 :]
    call.compile(
        _layouts.linear_recurrence,
        call.take_broadcast("a", a, shape),
        call.take_broadcast("b", b, shape),
        call.take_broadcast("initial", start[0], step) if start else None,
        axis=axis,
        dtype=dtype,
        **options,
    )
