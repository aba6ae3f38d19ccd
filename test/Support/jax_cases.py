"""Calls of tk_mlir.jax, each beside the same function in plain JAX.

Every new program costs a compilation, so a test takes a few cases, unless lit has
-Djax-sweep.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tk_mlir.jax as tk
from jax import lax
from jax.experimental.sparse import BCOO, BCSR

SWEEPS = "TK_JAX_SWEEP" in os.environ

# XLA then compiles several times sooner.
jax.config.update("jax_disable_most_optimizations", True)


class Case(NamedTuple):
    function: Callable
    expected: Callable
    makers: tuple
    independent: tuple
    """For each independent dimension, where the arguments have it."""

    def draw(self, seed=0, dtype=np.float32):
        rng = np.random.default_rng(seed)
        arrays = [np.asarray(make(rng)) for make in self.makers]
        if np.issubdtype(dtype, np.complexfloating):
            arrays = [
                x + 1j * rng.normal(size=x.shape) if is_float(x) else x for x in arrays
            ]
        return [jnp.asarray(x, dtype if is_float(x) else np.int32) for x in arrays]


CASES = {}


def case(name, function, expected, *makers, independent=()):
    CASES[name] = Case(function, expected, makers, independent)


def cases(*usual, among=CASES):
    """Parametrizes `case`."""
    names = among if SWEEPS else usual
    return pytest.mark.parametrize("case", [CASES[name] for name in names], ids=names)


def in_sweep(*parameters):
    return parameters if SWEEPS else ()


def is_float(x):
    return jnp.issubdtype(x.dtype, jnp.inexact)


def of_floats(function, arguments):
    """The function of just its float arguments, and those."""

    def closed(*floats):
        given = iter(floats)
        return function(*(next(given) if is_float(x) else x for x in arguments))

    return closed, tuple(filter(is_float, arguments))


def gradient(function):
    """Of a loss to which each element matters in its own way."""

    def of(*arguments):
        closed, floats = of_floats(function, arguments)
        return jax.grad(lambda x: jnp.sin(closed(*x)).sum().real)(floats)

    return of


def with_gradient(function):
    return lambda *x: (function(*x), gradient(function)(*x))


def draw_batch(case, axes, size=3):
    items = zip(*(case.draw(seed) for seed in range(size)), strict=True)
    return [
        x[0] if axis is None else jnp.stack(x, axis)
        for x, axis in zip(items, axes, strict=True)
    ]


def assert_close(actual, expected, tolerance=2e-4):
    assert jax.tree.structure(actual) == jax.tree.structure(expected)
    for x, y in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        assert (x.shape, x.dtype) == (y.shape, y.dtype)
        x, y = (np.asarray(z).astype(complex) for z in (x, y))
        np.testing.assert_allclose(x, y, tolerance, tolerance, equal_nan=False)


def normal(*shape):
    return lambda rng: rng.normal(size=shape)


def uniform(*shape):
    return lambda rng: rng.uniform(-1, 1, shape)


def ties(*shape):
    """With zeros, too."""
    return lambda rng: rng.integers(-1, 2, shape).astype(float)


def integers(low, high, *shape):
    return lambda rng: rng.integers(low, high, shape)


def offsets(segments, first, last):
    return lambda rng: np.sort([first, *rng.integers(first, last, segments - 1), last])


# Along an axis


def _along(name, function, expected, x=None):
    case(name, function, expected, x or normal(4, 6), independent=[(0,)])


def _exclusive(scan, identity, x):
    y = jnp.pad(scan(x, 1, True), ((0, 0), (0, 1)), constant_values=identity)
    return y[:, 1:].clip(min=-9)


def _recurrence(a, b, initial=0, reverse=False):
    def step(h, pair):
        return (pair[0] * h + pair[1],) * 2

    a, b = (x.swapaxes(0, 1) for x in jnp.broadcast_arrays(a, b))
    _, h = lax.scan(step, jnp.zeros_like(b[0]) + initial, (a, b), reverse=reverse)
    return h.swapaxes(0, 1)


_along("softmax", tk.softmax, jax.nn.softmax)
_along("log_softmax", partial(tk.softmax, log=True), jax.nn.log_softmax)
_along("cumsum", tk.cumsum, partial(lax.cumsum, axis=1))
for _kind, _scan, _identity, _x in (
    ("mul", lax.cumprod, 1, ties(4, 6)),
    ("max", lax.cummax, -np.inf, ties(4, 6)),
    ("logaddexp", lax.cumlogsumexp, -np.inf, None),
):
    _along(_kind, partial(tk.scan, kind=_kind), partial(_scan, axis=1), _x)
    _along(
        f"exclusive_{_kind}",
        lambda x, k=_kind: tk.scan(x, k, exclusive=True, reverse=True).clip(min=-9),
        partial(_exclusive, _scan, _identity),
        _x,
    )
case(
    "recurrence",
    partial(tk.linear_recurrence, axis=1),
    _recurrence,
    *[normal(2, 5, 4)] * 2,
    independent=[(0, 0), (2, 2)],
)
case(
    "recurrence_from_state",
    lambda a, b, h: tk.linear_recurrence(a, b, 1, h, reverse=True),
    partial(_recurrence, reverse=True),
    *(uniform(4), normal(2, 5, 4), normal(2, 4)),
    independent=[(None, 0, 0), (0, 2, 1)],
)

# Indexed


def _assign(dest, rows, updates):
    for row, update in zip(rows[:, 0], updates, strict=True):
        dest = dest.at[row].set(update)
    return dest


def _multiply(dest, rows, updates):
    is_hit = rows == jnp.arange(len(dest))
    return dest * jnp.where(is_hit[..., None], updates[:, None], 1).prod(0)


case(
    "gather",
    tk.gather_nd,
    lambda x, rows: x[rows[:, 0]],
    *(normal(5, 4), integers(0, 5, 6, 1)),
    independent=[(1, None), (None, 0)],
)
case(
    "take_along_axis",
    lambda x, i: tk.gather_nd(x, (i,), 1, 1, out_of_bounds="skip", wrap_negative=True),
    partial(jnp.take_along_axis, axis=1, fill_value=0),
    *(normal(4, 5), integers(-5, 7, 4, 6)),
    independent=[(0, 0), (None, 1)],
)
for _kind, _expected, _make in (
    ("add", lambda x, i, u: x.at[i[:, 0]].add(u), normal),
    ("sub", lambda x, i, u: x.at[i[:, 0]].subtract(u), normal),
    ("min", lambda x, i, u: x.at[i[:, 0]].min(u), ties),
    ("assign", _assign, normal),
    ("mul", _multiply, normal),
):
    case(
        f"scatter_{_kind}",
        partial(tk.scatter_nd, kind=_kind),
        _expected,
        *(_make(5, 4), integers(0, 5, 6, 1), _make(6, 4)),
        independent=[(1, None, 1)],
    )

# By segment


def _segment_softmax(x, ids, count=3, log=False):
    shares = (ids[:, None] == ids)[..., None]
    y = x - jax.nn.logsumexp(x[None], 1, where=shares)
    is_kept = ((ids >= 0) & (ids < count))[:, None]
    return jnp.where(is_kept, y, -9) if log else jnp.where(is_kept, jnp.exp(y), 0)


def _rows(offsets, entries=8):
    return (offsets <= jnp.arange(entries)[:, None]).sum(1) - 1


def _coo(values, indices):
    return BCOO((values, indices), shape=(4, 4, *values.shape[1:]))


def _dense(values, indices):
    """BCOO's own todense takes only some axes under vmap."""
    zeros = jnp.zeros(_coo(values, indices).shape, values.dtype)
    return zeros.at[indices[:, 0], indices[:, 1]].add(values)


def _csr(values, columns, offsets):
    return BCSR((values, columns, offsets), shape=(4, 5))


def _sample(a, b, rows, columns):
    rows, columns = a.at[rows].get(fill_value=0, mode="fill"), b[columns]
    return (rows * columns).sum(-1)


for _mode, _stray in ("error", 0), ("skip", 1):
    case(
        f"ids_{_mode}",
        partial(tk.segment_softmax, count=3, out_of_bounds=_mode),
        _segment_softmax,
        *(normal(8, 4), integers(-_stray, 3 + _stray, 8)),
        independent=[(1, None)],
    )
    case(
        f"offsets_{_mode}",
        lambda x, offsets, mode=_mode: tk.segment_softmax(
            x, offsets=offsets, log=True, out_of_bounds=mode
        ).clip(min=-9),
        lambda x, offsets: _segment_softmax(x, _rows(offsets), log=True),
        *(normal(8, 4), offsets(3, _stray, 8 - _stray)),
        independent=[(1, None)],
    )
# An index of 4 in BCOO is padding, and so is the last entry in BCSR.
case(
    "coo",
    lambda v, i, b: tk.sparse_matmul(_coo(v, i), b),
    lambda v, i, b: _dense(v, i) @ b,
    *(normal(8), integers(-1, 5, 8, 2), normal(4, 6)),
    independent=[(None, None, 1), (0, 0, None)],
)
case(
    "coo_heads",
    lambda v, i, b: tk.sparse_matmul(_coo(jnp.ones(8), i), b, values=v, adjoint_b=True),
    lambda v, i, b: jnp.einsum("mkh,nhk->mhn", _dense(v, i), b.conj()),
    *(normal(8, 2), integers(0, 5, 8, 2), normal(6, 2, 4)),
    independent=[(1, None, 1), (None, None, 0)],
)
case(
    "csr",
    lambda v, c, o, b: tk.sparse_matmul(_csr(v, c, o), b),
    lambda v, c, o, b: jnp.zeros((4, 5), v.dtype).at[_rows(o), c].add(v) @ b,
    *(normal(8), integers(0, 5, 8), offsets(4, 0, 7), normal(5, 6)),
    independent=[(None, None, None, 1)],
)
case(
    "csr_adjoint_of_vector",
    lambda v, c, o, b: tk.sparse_matmul(_csr(v, c, o), b, adjoint_a=True),
    lambda v, c, o, b: jnp.zeros((5, 4), v.dtype).at[c, _rows(o)].add(v).conj() @ b,
    *(normal(8), integers(0, 5, 8), offsets(4, 0, 7), normal(4)),
)
case(
    "sampled",
    lambda a, b, rows, columns: tk.sampled_matmul((rows, columns), a, b),
    _sample,
    *(normal(4, 2, 6), normal(5, 2, 6), integers(0, 4, 8), integers(0, 5, 8)),
    independent=[(1, 1, None, None), (None, None, 0, 0), (2, 2, None, None)],
)
case(
    "sampled_csr",
    lambda a, b, c, o: tk.sampled_matmul(_csr(jnp.ones(8), c, o), a, b),
    lambda a, b, c, o: _sample(a, b, _rows(o), c),
    *(normal(4, 6), normal(5, 6), integers(0, 5, 8), offsets(4, 0, 7)),
)
