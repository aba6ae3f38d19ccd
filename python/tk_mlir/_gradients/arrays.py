"""What a gradient may compute with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _ir as ir

# An ir.Tensor or a framework's array: it has `shape`, `ndim`, arithmetic and ordering.
Array = Any


@dataclass(frozen=True)
class Arrays:
    """The functions of one kind of array. An axis is never negative."""

    # These have the signatures of their namesakes in _ir.
    scan: Callable[..., Array]
    linear_recurrence: Callable[..., Array]
    gather_nd: Callable[..., Array]
    scatter_nd: Callable[..., Array]
    sparse_matmul: Callable[..., Array]
    sampled_matmul: Callable[..., Array]
    where: Callable[..., Array]
    reshape: Callable[[Array, Sequence[Any]], Array]
    stack: Callable[[Sequence[Array]], Array]
    widen: Callable[[Array], Array]

    double: Callable[[Array], Array]
    """In the widest float or complex type."""
    cast: Callable[[Array, Array], Array]
    """The first array, in the second one's type."""
    full: Callable[[Array, Sequence[Any], Any], Array]
    """Takes an array of the type to have, a shape, and a number or a size."""
    arange: Callable[[Array, Any], Array]
    """Takes any array on the device, and a size. Gives the widest integers."""
    sum: Callable[[Array, int], Array]
    """Along an axis, which stays with a size of 1."""
    swap_ends: Callable[[Array], Array]
    """Exchanges the first axis and the last."""
    exp: Callable[[Array], Array]
    root: Callable[[Array], Array]
    """About the square root of the magnitude, in the same type, as a constant."""
    real: Callable[[Array], Array]
    conj: Callable[[Array], Array]
    """These two also take a real array."""
    equal: Callable[[Array, Any], Array]


def _double(x: ir.Tensor) -> ir.Tensor:
    return x.astype(np.dtype(np.complex128) if x.dtype.kind == "c" else ir.FLOAT64)


def _real(x: ir.Tensor) -> ir.Tensor:
    return x.astype(np.finfo(x.dtype).dtype) if x.dtype.kind == "c" else x


def _root(x: ir.Tensor) -> ir.Tensor:
    if x.dtype.kind != "c":
        return ir.apply("sqrt", ir.apply("abs", x))
    parts = _root(_real(x)), _root(_real(x * 1j))
    return ir.apply("max", *parts).astype(x.dtype)


IR = Arrays(
    scan=ir.scan,
    linear_recurrence=ir.linear_recurrence,
    gather_nd=ir.gather_nd,
    scatter_nd=ir.scatter_nd,
    sparse_matmul=ir.sparse_matmul,
    sampled_matmul=ir.sampled_matmul,
    where=ir.where,
    reshape=ir.reshape,
    stack=ir.stack,
    widen=ir.widen,
    double=_double,
    cast=lambda x, like: x.astype(like.dtype),
    full=lambda like, shape, fill: ir.full(like.program, (*shape,), fill, like.dtype),
    arange=lambda like, size: ir.positions(like.program, (size,), 0),
    sum=lambda x, axis: ir.reduce(x, "add", [axis], keepdims=True),
    swap_ends=lambda x: x.view([x.ndim - 1, *range(1, x.ndim - 1), 0]),
    exp=lambda x: ir.apply("exp", x),
    root=_root,
    real=_real,
    conj=lambda x: ir.apply("conj", x) if x.dtype.kind == "c" else x,
    equal=lambda x, y: ir.apply("equal", x, y),
)


def as_column(xp: Arrays, vector: Array, rank: int = 2) -> Array:
    return xp.reshape(vector, (*vector.shape, *[1] * (rank - 1)))


def attains(xp: Arrays, x: Array, extreme: Array) -> Array:
    """Whether x is the minimum or maximum that it went into. NaN always is."""
    return xp.equal(x, extreme) | ~xp.equal(x, x)
