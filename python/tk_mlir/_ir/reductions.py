"""Sums, products and extremes over some axes."""

import math
from collections.abc import Iterable

import numpy as np

from .._types import DType
from .linalg import ACCUMULATOR, write_generic
from .scalars import FLOAT32, FLOAT64, Body, Coordinate, Number, Scalar, kind_of
from .shapes import count_elements
from .tensor import Tensor, full

# The error of a longer float32 sum would show beside a framework's pairwise one.
_LONGEST_FLOAT32_SUM = 1024


def widen(x: Tensor) -> Tensor:
    """Floats of 16 bits compute in float32, so that they round once."""
    is_narrow = kind_of(x.dtype) == "f" and x.dtype.itemsize < FLOAT32.itemsize
    return x.astype(FLOAT32) if is_narrow else x


def identity(kind: str, dtype: DType) -> Number:
    """Of "add", "mul", "min" or "max"."""
    if kind in ("add", "mul"):
        return int(kind == "mul")
    if dtype.kind == "b":
        return kind == "min"
    if kind_of(dtype) == "f":
        return math.inf if kind == "min" else -math.inf
    return np.iinfo(dtype).max if kind == "min" else np.iinfo(dtype).min


def reduce(
    x: Tensor, kind: str, axes: Iterable[int], *, keepdims: bool = False
) -> Tensor:
    """Combines by "add", "mul", "min" or "max", to x's element type."""
    reduced = {axis % x.ndim for axis in axes}
    kept = [axis for axis in range(x.ndim) if axis not in reduced]
    count = count_elements(x.shape[axis] for axis in reduced)
    if count == 1:
        return x if keepdims else x.view(kept)

    terms = widen(x)
    is_short = isinstance(count, int) and count <= _LONGEST_FLOAT32_SUM
    if kind == "add" and terms.dtype == FLOAT32 and not is_short:
        terms = terms.astype(FLOAT64)
    y = _fold(terms, kind, reduced, kept).astype(x.dtype)
    return y.spread(kept, x.ndim) if keepdims else y


def _fold(x: Tensor, kind: str, reduced: set[int], kept: list[int]) -> Tensor:
    program, dtype = x.program, x.dtype
    shape = tuple(x.shape[axis] for axis in kept)
    start = full(program, shape, identity(kind, dtype), dtype)
    body, point = Body(), tuple(map(Coordinate, range(x.ndim)))
    term = body.read(x.signless_value, point, dtype)
    total = body.apply(kind, Scalar(ACCUMULATOR, dtype), term)
    value = write_generic(program, start.signless_value, body, total, reduced)
    return Tensor.of(program, value).astype(dtype)
