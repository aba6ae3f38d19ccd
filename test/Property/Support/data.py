"""Makes the operands of the property tests."""

import math

import numpy as np
import oracle
from program import Index

BOOLS = [False, True]
INDEX_TYPES = ["i32", "i64", "index"]
SPECIALS = [None, "few", "masked", "infinite"]


def numbers(rng, shape, dtype, pattern):
    """Elements that are "normal", "positive", "whole", "wide" or a "ramp"."""
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        parts = numbers(rng, (*shape, 2), np.finfo(dtype).dtype, pattern)
        return parts.view(dtype).reshape(shape)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    # A ramp keeps a running extreme moving, where random numbers soon stop it.
    ramp = np.linspace(-1, 1, math.prod(shape)).reshape(shape) * rng.choice([-1, 1])
    if oracle.is_exact(dtype):
        info = np.iinfo(dtype)
        x = rng.integers(info.min, info.max, shape, dtype, endpoint=True)
        if pattern == "ramp":
            x = np.sort(x, axis=None)[:: rng.choice([-1, 1])].reshape(shape)
    elif pattern == "normal":
        x = rng.standard_normal(shape)
    elif pattern == "positive":
        x = rng.random(shape)
    elif pattern == "whole":
        x = rng.integers(-3, 4, shape)
    elif pattern == "wide":
        x = rng.standard_normal(shape) * 30 + rng.choice([0, -300, 1e4])
    else:
        x = ramp * rng.choice([3, 60, 2000]) + rng.random(shape)
    return np.array(x, dtype, order="C")


def factors(rng, shape, dtype, length):
    """Elements of which any `length` have a product of ordinary size."""
    dtype = np.dtype(dtype)
    if oracle.is_exact(dtype):
        # Even factors would soon make a product 0.
        return np.asarray(numbers(rng, shape, dtype, "normal") | 1)
    x = np.exp(rng.uniform(-0.1, 0.1, shape))
    if dtype.kind == "c":
        x = x * np.exp(1j * rng.uniform(0, np.pi, shape))
    x = np.where(rng.random(shape) * length < 200, x, 1) * rng.choice([-1, 1], shape)
    return np.array(x, dtype)


def sprinkle(rng, x, specials, values=(np.nan, np.inf, -np.inf)):
    """Writes special values into a few places, or -inf into many."""
    if oracle.is_exact(x.dtype) or x.size == 0:
        return x
    flat = x.reshape(-1)
    if specials == "masked":
        flat[rng.random(x.size) < rng.choice([0.3, 0.95])] = -np.inf
        for dimension, size in enumerate(x.shape):
            leading = np.moveaxis(x, dimension, 0)
            leading[: rng.integers(size + 1) * rng.integers(2)] = -np.inf
    elif specials:
        places = [0, x.size - 1, *rng.integers(x.size, size=4 + x.size // 500)]
        places = rng.choice(places, rng.choice([1, 3, len(places)]))
        flat[places] = (
            np.inf if specials == "infinite" else rng.choice(values, len(places))
        )
    return x


def exactly(expected, dtype):
    """Small whole numbers add up with no error in any order, and round once."""
    y, _ = expected
    return oracle.widen(y.astype(dtype)), 0


def factorise(rng, n, count):
    """`count` sizes whose product is n; if there are none, n is ignored."""
    if count < 2:
        return (n,) * count
    divisors = [d for d in range(1, 40) if n % d == 0]
    first = int(rng.choice(divisors))
    return tuple(
        rng.permutation([first, *factorise(rng, n // first, count - 1)]).tolist()
    )


def shape_around(rng, rank, axis, outer, length, inner):
    axis %= rank
    return *factorise(rng, outer, axis), length, *factorise(rng, inner, rank - axis - 1)


def size_near(rng, size):
    """For the other side of a matrix."""
    return int(rng.integers(size > 0, 2 * size + 4))


def positions(rng, count, size, spread):
    """Positions below `size`: "uniform", "sorted", "skewed", or most at a "hot" one."""
    at = rng.integers(max(size, 1), size=count)
    if spread == "sorted":
        at.sort()
    elif spread == "skewed":
        at = rng.permutation(max(size, 1))[(rng.random(count) ** 5 * size).astype(int)]
    elif spread == "hot":
        at[rng.random(count) < 0.9] = rng.integers(max(size, 1))
    return at


def spoil(rng, indices, size, index_type):
    """Moves a few of a vector's indices outside [0, size)."""
    info = np.iinfo(np.int32 if index_type == "i32" else np.int64)
    # The last two are in range if cut to 32 bits, or multiplied by a stride.
    values = [-1, size, -size - 1, info.min, info.max, 2**32, 2**62]
    values = [value for value in values if value <= info.max]
    if len(indices):
        places = [0, len(indices) - 1, *rng.integers(len(indices), size=6)]
        places = rng.choice(places, rng.choice([1, 5]))
        indices[places] = rng.choice(values, len(places))


def offsets(rng, ids, count, is_spoiled, index_type):
    """Those of the sorted `ids`, and whether they break CSR's rules."""
    at = np.searchsorted(np.sort(ids), np.arange(count + 1))
    if is_spoiled:
        spoil(rng, at, len(ids) + 1, index_type)
        at[rng.integers(len(at))] = rng.integers(len(ids) + 1)
    return at, bool(at[0] or at[-1] != len(ids) or np.any(at[1:] < at[:-1]))


def as_index_type(indices, index_type):
    indices = np.array(
        indices, np.int32 if index_type == "i32" else np.int64, order="C"
    )
    return indices.view(Index) if index_type == "index" else indices
