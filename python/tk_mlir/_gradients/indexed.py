"""The gradients of gather_nd and scatter_nd."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .arrays import Array, Arrays, attains


@dataclass(frozen=True)
class Places:
    """Some indices and their keywords, for many gathers and scatters."""

    xp: Arrays
    indices: Array
    axis: int
    batch_dims: int
    out_of_bounds: str
    wrap_negative: bool
    deterministic: bool

    def gather(self, source: Array) -> Array:
        return self.xp.gather_nd(
            source,
            self.indices,
            self.axis,
            self.batch_dims,
            out_of_bounds=self.out_of_bounds,
            wrap_negative=self.wrap_negative,
        )

    def scatter(self, dest: Array, updates: Array, kind: str) -> Array:
        return self.xp.scatter_nd(
            dest,
            self.indices,
            updates,
            kind,
            self.axis,
            self.batch_dims,
            out_of_bounds=self.out_of_bounds,
            wrap_negative=self.wrap_negative,
            deterministic=self.deterministic,
        )


def gather_nd(
    xp: Arrays,
    dy: Array,
    indices: Array,
    source_shape: Sequence[Any],
    axis: int = 0,
    batch_dims: int = 0,
    *,
    out_of_bounds: str = "error",
    wrap_negative: bool = False,
    deterministic: bool = False,
) -> Array:
    places = Places(
        xp, indices, axis, batch_dims, out_of_bounds, wrap_negative, deterministic
    )
    return places.scatter(xp.full(dy, source_shape, 0), dy, "add")


def scatter_nd(
    xp: Arrays,
    dy: Array,
    dest: Array | None,
    indices: Array,
    updates: Array | None,
    y: Array | None,
    kind: str,
    axis: int,
    batch_dims: int,
    wanted: Sequence[bool],
    *,
    out_of_bounds: str = "error",
    wrap_negative: bool = False,
    unique: bool = False,
    deterministic: bool = False,
) -> tuple[Array | None, Array | None]:
    """Those of `dest` and `updates`.

    Only mul, min and max need these two, and only min and max the result `y`. Equal
    extremes share their gradient evenly. An update that is overwritten gets none.
    """
    places = Places(
        xp, indices, axis, batch_dims, out_of_bounds, wrap_negative, deterministic
    )
    if kind in ("add", "sub"):
        slices = places.gather(dy) if wanted[1] else None
        d_updates = -slices if slices is not None and kind == "sub" else slices
        return dy if wanted[0] else None, d_updates
    if kind == "assign":
        return _assign(places, dy, wanted, unique)
    if kind == "mul":
        return _mul(places, dy, dest, updates, wanted)
    return _extreme(places, dy, dest, updates, y, wanted)


def _assign(
    places: Places, dy: Array, wanted: Sequence[bool], unique: bool
) -> tuple[Array | None, Array | None]:
    xp, axis, batch_dims = places.xp, places.axis, places.batch_dims
    *every_position, depth = places.indices.shape
    positions, rest = every_position[batch_dims:], dy.shape[axis + depth :]
    d_dest = d_updates = None
    if wanted[0]:
        zeros = xp.full(dy, (*dy.shape[:axis], *positions, *rest), 0)
        d_dest = places.scatter(dy, zeros, "assign")
    if wanted[1]:
        d_updates = places.gather(dy)
    if wanted[1] and not unique:
        # Whole slices win, so each is stood in for by the number of its position.
        points, batch = replace(places, axis=batch_dims), dy.shape[:batch_dims]
        numbers = xp.reshape(xp.arange(dy, math.prod(every_position)), every_position)
        table = xp.full(numbers, (*batch, *dy.shape[axis : axis + depth]), 0)
        winners = points.gather(points.scatter(table, numbers, "assign"))
        shape = [*every_position, *[1] * len(rest)]
        shape[batch_dims:batch_dims] = [1] * (axis - batch_dims)
        wins = xp.equal(xp.reshape(winners, shape), xp.reshape(numbers, shape))
        d_updates = xp.where(wins, d_updates, 0)
    return d_dest, d_updates


class _Factors(NamedTuple):
    """The parts of some factors: three that multiply, and three that add up."""

    finite: Array
    """With the sign in place of a zero or of what is not finite."""
    root: Array
    rest: Array
    """`finite` is `root * rest`."""
    zero: Array
    zero_count: Array
    infinity_count: Array


def _mul(
    places: Places, dy: Array, dest: Array, updates: Array, wanted: Sequence[bool]
) -> tuple[Array | None, Array | None]:
    """A factor's derivative is the product of the others: the whole, divided by it.

    Zeros and infinities cannot be divided out, so they are counted apart. The whole
    may also leave the range that the others' product is in. It is then taken in two
    halves, each with half of every factor's exponent.
    """
    xp = places.xp

    def is_finite(x: Array) -> Array:
        return xp.equal(x - x, 0)

    def split(x: Array) -> _Factors:
        x = xp.conj(xp.double(x))
        is_zero, real = xp.equal(x, 0), xp.real(x)
        sign = xp.cast(real < 0, x) * -2 + 1
        is_apart = is_zero | ~is_finite(x)
        finite = xp.where(is_apart, sign, x)
        root = xp.root(finite)
        # The choice also keeps XLA from turning a / (b / c) into a * c / b.
        rest = xp.where(is_apart, sign, finite / root)
        # NaN counts as zero times infinity.
        kinds = is_zero | ~xp.equal(x, x), ~is_finite(x)
        counts = (xp.cast(kind, real) for kind in kinds)
        return _Factors(finite, root, rest, xp.where(is_zero, x, 0), *counts)

    def gradient(own: _Factors, scale: Array, total: _Factors) -> Array:
        fits = is_finite(total.finite) & is_finite(1 / total.finite)
        whole = xp.where(fits, total.finite, 1) / own.finite
        others = xp.where(fits, whole, total.root / own.root)
        others = others * xp.where(fits, 1, total.rest / own.rest)
        zeros = total.zero_count - own.zero_count
        # A lone zero among the others stays a factor, for the second derivative.
        lone = xp.equal(zeros, 1) & is_finite(others)
        vanishing = xp.where(lone, others, 0) * (total.zero - own.zero)
        others = xp.where(xp.equal(zeros, 0), others, vanishing)
        is_infinite = total.infinity_count > own.infinity_count
        others = others * xp.where(is_infinite, xp.full(others, (), math.inf), 1)
        return xp.cast(xp.double(scale) * others, dy)

    first, later = split(dest), split(updates)
    total = _Factors(*map(places.scatter, first, later, ["mul"] * 3 + ["add"] * 3))
    d_dest = d_updates = None
    if wanted[0]:
        d_dest = gradient(first, dy, total)
    if wanted[1]:
        gathered = _Factors(*map(places.gather, total))
        d_updates = gradient(later, places.gather(dy), gathered)
    return d_dest, d_updates


def _extreme(
    places: Places,
    dy: Array,
    dest: Array,
    updates: Array,
    y: Array,
    wanted: Sequence[bool],
) -> tuple[Array | None, Array | None]:
    xp, wide = places.xp, places.xp.widen(dy)
    stays, wins = attains(xp, dest, y), attains(xp, updates, places.gather(y))
    share = wide / places.scatter(xp.cast(stays, wide), xp.cast(wins, wide), "add")
    return (
        xp.cast(xp.where(stays, share, 0), dy) if wanted[0] else None,
        xp.cast(xp.where(wins, places.gather(share), 0), dy) if wanted[1] else None,
    )
