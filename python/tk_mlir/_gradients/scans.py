"""The gradients of the scans.

Each is a recurrence that runs the other way. If y[t] is a function of y[t - 1] and
x[t], the whole gradient of y[t] is g[t] = dy[t] + carry[t] * g[t + 1], where the carry
is the derivative of y[t + 1] by y[t]. Nothing is divided, so zeros need no care.
"""

import math
from collections.abc import Sequence
from typing import Any

from .arrays import Array, Arrays, as_column, attains


def scan(
    xp: Arrays,
    dy: Array,
    x: Array | None,
    kind: str,
    axis: int,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
) -> Array:
    """A sum needs no `x`. Of equal extremes the latest wins, as in torch.cummax."""
    forwards = {"reverse": reverse, "deterministic": deterministic}
    backwards = {"reverse": not reverse, "deterministic": deterministic}
    if kind == "add":
        return xp.scan(dy, kind, axis, exclusive=exclusive, **backwards)

    def following(z: Array, last: Any = None) -> Array:
        return shift(xp, z, axis, -1 if reverse else 1, last)

    def pull_back(carry: Array) -> Array:
        terms = xp.cast(following(dy) if exclusive else dy, carry)
        return xp.linear_recurrence(carry, terms, axis, **backwards)

    if kind == "mul":
        # The products before and after x[t] may leave the range that theirs is in.
        before = xp.scan(xp.double(x), kind, axis, exclusive=True, **forwards)
        after = pull_back(xp.conj(xp.double(following(x))))
        is_finite = xp.equal(after - after, 0)
        dx = xp.conj(before) * xp.where(xp.equal(before, 0) & ~is_finite, 0, after)
    elif kind == "logaddexp":
        y = xp.scan(xp.widen(x), kind, axis, **forwards)

        def share(part: Array, whole: Array) -> Array:
            return xp.exp(part - xp.where(xp.equal(whole, -math.inf), 0, whole))

        later = following(y, math.inf)
        # Nothing flows back from an infinite sum, even to another.
        carry = share(xp.where(xp.equal(later, math.inf), -math.inf, y), later)
        dx = share(xp.widen(x), y) * pull_back(carry)
    else:
        y = xp.scan(x, kind, axis, **forwards)
        stays = ~attains(xp, following(x), following(y))
        dx = xp.where(attains(xp, x, y), pull_back(xp.cast(stays, xp.widen(dy))), 0)
    return xp.cast(dx, dy)


def linear_recurrence(
    xp: Arrays,
    dy: Array,
    a: Array,
    h: Array,
    initial: Array | None,
    axis: int,
    wanted: Sequence[bool],
    *,
    reverse: bool = False,
    deterministic: bool = False,
) -> tuple[Array | None, Array | None, Array | None]:
    """Those of a, b and `initial`. `h` is the result, and `a` has its shape."""
    step = -1 if reverse else 1
    g = xp.linear_recurrence(
        xp.conj(xp.widen(shift(xp, a, axis, step))),
        xp.widen(dy),
        axis,
        reverse=not reverse,
        deterministic=deterministic,
    )
    da = d_initial = None
    if wanted[0]:
        if initial is not None:
            initial = xp.reshape(initial, (*h.shape[:axis], 1, *h.shape[axis + 1 :]))
        previous = shift(xp, h, axis, -step, initial)
        da = xp.cast(g * xp.conj(xp.widen(previous)), dy)
    if wanted[2]:
        first = xp.arange(h, 1) + (h.shape[axis] - 1 if reverse else 0)
        a0, g0 = (xp.gather_nd(z, first, axis, out_of_bounds="skip") for z in (a, g))
        d_initial = xp.cast(g0 * xp.conj(xp.widen(a0)), dy)
    return da, xp.cast(g, dy) if wanted[1] else None, d_initial


def shift(xp: Arrays, x: Array, axis: int, step: int, outside: Any = None) -> Array:
    """x[t + step]. Past the ends, that is `outside`, or else 0."""
    places = xp.arange(x, x.shape[axis]) + step
    shifted = xp.gather_nd(x, as_column(xp, places), axis, out_of_bounds="skip")
    if outside is None:
        return shifted
    places = as_column(xp, places, x.ndim - axis)
    return xp.where((places >= 0) & (places < x.shape[axis]), shifted, outside)
