"""The softmaxes and the scans as functions.

Each compiles a program with dynamic sizes when it first meets a combination of
element types, ranks and options. None changes its arguments.
"""

from typing import Any

import numpy as np

from . import _meanings
from ._error import Error
from ._ir import OutOfBounds, ScanKind
from ._messages import with_argument_names
from ._operands import read_axis, read_indices, read_integer, read_tensor
from ._programs import SIZE, build, type_of
from ._tensors import Tensor, as_array, is_on_host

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
    x = read_tensor("x", x, _FLOAT64)
    axis = read_axis(axis, x)
    function = build(
        _meanings.softmax,
        target,
        type_of(x),
        axis,
        log=log,
        zero_if_masked=zero_if_masked,
    )
    try:
        return function(x, out=out)
    except Error as error:
        raise Error(with_argument_names(str(error), ["x"])) from None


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
    if (ids is None) == (offsets is None):
        raise Error("pass either ids or offsets")
    if ids is None and count is not None:
        raise Error("offsets take no count")
    x = read_tensor("x", x, _FLOAT64)
    form, given = ("offsets", offsets) if ids is None else ("ids", ids)
    segments = read_indices(form, given, may_stray=out_of_bounds == "skip")
    if segments.ndim != 1:
        raise Error(f"{form} must be a vector, but has the shape {segments.shape}")
    counts = [] if ids is None else [_read_count(count, segments)]
    function = build(
        _meanings.segment_softmax,
        target,
        type_of(x),
        type_of(segments),
        *[SIZE] * len(counts),
        log=log,
        zero_if_masked=zero_if_masked,
        out_of_bounds=out_of_bounds,
        deterministic=deterministic,
    )
    try:
        return function(x, segments, *counts, out=out)
    except Error as error:
        raise Error(with_argument_names(str(error), ["x", form, "count"])) from None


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
    x = read_tensor("x", x)
    axis = read_axis(axis, x)
    function = build(
        _meanings.scan,
        target,
        type_of(x),
        kind,
        axis,
        exclusive=exclusive,
        reverse=reverse,
        deterministic=deterministic,
    )
    try:
        return function(x, out=out)
    except Error as error:
        raise Error(with_argument_names(str(error), ["x"])) from None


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
    return scan(
        x,
        "add",
        axis,
        exclusive=exclusive,
        reverse=reverse,
        deterministic=deterministic,
        out=out,
        target=target,
    )


def _read_count(count: int | None, ids: Tensor) -> int:
    if count is not None:
        return read_integer("count", count)
    if not is_on_host(ids):
        raise Error("ids on a device need a count")
    return max(int(as_array(ids).max()) + 1, 0) if ids.shape[0] else 0
