"""JAX's arrays, as the gradients' formulas want them."""

from typing import Any

import jax
import jax.numpy as jnp

from .._gradients import Arrays
from .._ir import Pattern
from ._ops import (
    GatherNd,
    LinearRecurrence,
    SampledMatmul,
    Scan,
    ScatterNd,
    SparseMatmul,
)
from ._primitives import call, outline


def _scan(x: jax.Array, kind: str, axis: int, **keywords: Any) -> jax.Array:
    return call(Scan(axis, kind, **keywords), x)


def _linear_recurrence(
    a: jax.Array, b: jax.Array, axis: int, **keywords: Any
) -> jax.Array:
    return call(LinearRecurrence(axis, **keywords), a, b)


def _gather_nd(
    source: jax.Array, indices: jax.Array, *axes: Any, **keywords: Any
) -> jax.Array:
    return call(GatherNd(*axes, **keywords), source, indices)


def _scatter_nd(
    dest: jax.Array,
    indices: jax.Array,
    updates: jax.Array,
    kind: str,
    axis: int = 0,
    batch_dims: int = 0,
    **keywords: Any,
) -> jax.Array:
    op = ScatterNd(axis, batch_dims, kind=kind, **keywords)
    return call(op, dest, indices, updates)


def _sparse_matmul(
    pattern: Pattern,
    values: jax.Array,
    shape: tuple[Any, Any],
    b: jax.Array,
    **keywords: Any,
) -> jax.Array:
    op = SparseMatmul(form=pattern.form, **keywords)
    rows = outline([shape[1 if op.adjoint_a else 0]])
    return call(op, values, b, pattern.first, pattern.second, rows)


def _sampled_matmul(
    pattern: Pattern, a: jax.Array, b: jax.Array, **keywords: Any
) -> jax.Array:
    op = SampledMatmul(form=pattern.form, **keywords)
    return call(op, a, b, pattern.first, pattern.second)


def _at_least(x: jax.Array, dtype: Any) -> jax.Array:
    """Without x64, no type is wider than 32 bits."""
    return x.astype(jax.dtypes.canonicalize_dtype(jnp.promote_types(x.dtype, dtype)))


def _widen(x: jax.Array) -> jax.Array:
    return _at_least(x, jnp.float32) if jnp.issubdtype(x.dtype, jnp.floating) else x


JAX = Arrays(
    scan=_scan,
    linear_recurrence=_linear_recurrence,
    gather_nd=_gather_nd,
    scatter_nd=_scatter_nd,
    sparse_matmul=_sparse_matmul,
    sampled_matmul=_sampled_matmul,
    where=jnp.where,
    reshape=jnp.reshape,
    stack=lambda components: jnp.stack(jnp.broadcast_arrays(*components), -1),
    widen=_widen,
    double=lambda x: _at_least(x, jnp.float64),
    cast=lambda x, like: x.astype(like.dtype),
    full=lambda like, shape, fill: jnp.full(shape, fill, like.dtype),
    arange=lambda like, size: jnp.arange(size),
    sum=lambda x, axis: x.sum(axis, keepdims=True),
    swap_ends=lambda x: x.swapaxes(0, -1),
    exp=jnp.exp,
    root=lambda x: jnp.sqrt(abs(jax.lax.stop_gradient(x))).astype(x.dtype),
    real=jnp.real,
    conj=jnp.conj,
    equal=jnp.equal,
)
