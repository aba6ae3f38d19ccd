"""The gradients of gather_nd and scatter_nd."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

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


def _mul(
    places: Places, dy: Array, dest: Array, updates: Array, wanted: Sequence[bool]
) -> tuple[Array | None, Array | None]:
    """A factor's derivative is the product of the others, which leaves zeros apart."""
    xp = places.xp

    def split(x: Array) -> tuple[Array, Array, Array]:
        x = xp.conj(xp.double(x))
        is_zero = xp.equal(x, 0)
        return xp.where(is_zero, 1, x), xp.cast(is_zero, x), xp.where(is_zero, x, 0)

    def gradient(x: Array, scaled: Array, count: Array, zeros: Array) -> Array:
        own_factor, own_count, own_zero = split(x)
        rest, count = scaled / own_factor, count - own_count
        # A lone zero among the others stays a factor, for the second derivative.
        lone = xp.equal(count, 1) & xp.equal(rest - rest, 0)
        vanishing = xp.where(lone, rest, 0) * (zeros - own_zero)
        return xp.cast(xp.where(xp.equal(count, 0), rest, vanishing), dy)

    product, count, zeros = map(
        places.scatter, split(dest), split(updates), ("mul", "add", "add")
    )
    totals = xp.double(dy) * product, count, zeros
    return (
        gradient(dest, *totals) if wanted[0] else None,
        gradient(updates, *map(places.gather, totals)) if wanted[1] else None,
    )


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
