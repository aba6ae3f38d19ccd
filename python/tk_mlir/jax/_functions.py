"""The ops on dense arrays. Their namesakes in tk_mlir say what they compute."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.lax import broadcast_to_rank

from .. import _checks
from .._error import Error
from .._ir import OutOfBounds, ScanKind, ScatterKind
from ._operands import read_array, read_indices
from ._ops import GatherNd, LinearRecurrence, Scan, ScatterNd, SegmentSoftmax, Softmax
from ._primitives import outline, run


def softmax(
    x: Any, axis: int | None = -1, *, log: bool = False, zero_if_masked: bool = False
) -> jax.Array:
    """Softmax or log-softmax along `axis`, or of all elements if that is None."""
    x = read_array("x", x, float)
    lines, axis = _read_lines(x, axis)
    return run(Softmax(axis, log, zero_if_masked), lines).reshape(x.shape)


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
) -> jax.Array:
    """Softmax over the entries of x's first axis that share a segment.

    `count` is static. It defaults to the largest id plus one, unless ids are traced.
    """
    name, given = _checks.choose_segments(ids, offsets, count)
    x, segments = read_array("x", x, float), read_indices(name, given)
    _checks.check_vector(name, segments.shape)
    _checks.check_axis(0, x.ndim)
    if name == "ids" and segments.shape != x.shape[:1]:
        raise Error(f"x has {x.shape[0]} entries, but ids has {segments.shape[0]}")
    sizes = [outline([_read_count(count, ids)])] if name == "ids" else []
    op = SegmentSoftmax(0, out_of_bounds, deterministic, log, zero_if_masked)
    return run(op, x, segments, *sizes)


def scan(
    x: Any,
    kind: ScanKind = "add",
    axis: int | None = -1,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
) -> jax.Array:
    """Running sum, product, extreme or log-sum-exp along `axis`, in x's type.

    An axis of None flattens x. Sums and products of bools have JAX's default integers.
    """
    x, axis = _read_lines(jnp.atleast_1d(read_array("x", x)), axis)
    if x.dtype == bool and kind in ("add", "mul"):
        x = x.astype(int)
    return run(Scan(axis, kind, exclusive, reverse, deterministic), x)


def cumsum(
    x: Any,
    axis: int | None = -1,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
) -> jax.Array:
    """Running sum along `axis`, in x's type. Bools are counted."""
    return scan(
        x,
        "add",
        axis,
        exclusive=exclusive,
        reverse=reverse,
        deterministic=deterministic,
    )


def linear_recurrence(
    a: Any,
    b: Any,
    axis: int = -1,
    initial: Any = None,
    reverse: bool = False,
    *,
    deterministic: bool = False,
) -> jax.Array:
    """h[t] = a[t] * h[t - 1] + b[t] along `axis`, from `initial` or else from 0."""
    given = {"a": a, "b": b} | ({} if initial is None else {"initial": initial})
    terms = list(map(read_array, given, given.values()))
    dtype = wide = jnp.result_type(*terms)
    # A Python number is not rounded to 16 bits.
    if dtype in (jnp.float16, jnp.bfloat16) and any(
        jax.typeof(x).weak_type for x in terms
    ):
        wide = jnp.dtype(jnp.float32)
    a, b, *states = (x.astype(wide) for x in terms)
    state_shape = states[0].shape if states else None
    shape, axis = _checks.check_recurrence(a.shape, b.shape, state_shape, axis)
    return run(
        LinearRecurrence(axis, reverse, deterministic),
        *(broadcast_to_rank(x, len(shape)) for x in (a, b)),
        *(broadcast_to_rank(x, len(shape) - 1) for x in states),
    ).astype(dtype)


def gather_nd(
    source: Any,
    indices: Any,
    axis: int = 0,
    batch_dims: int = 0,
    *,
    out_of_bounds: OutOfBounds = "error",
    wrap_negative: bool = False,
) -> jax.Array:
    """The slices `source[*indices[p]]`, for each position p."""
    source, points = read_array("source", source), _read_points(indices)
    axes = _checks.check_indices(
        "source",
        source.shape,
        points.shape,
        axis,
        batch_dims,
        isinstance(indices, tuple),
    )
    return run(GatherNd(*axes, out_of_bounds, wrap_negative), source, points)


def scatter_nd(
    dest: Any,
    indices: Any,
    updates: Any,
    kind: ScatterKind = "assign",
    *,
    axis: int = 0,
    batch_dims: int = 0,
    out_of_bounds: OutOfBounds = "error",
    wrap_negative: bool = False,
    unique: bool = False,
    deterministic: bool = False,
) -> jax.Array:
    """`dest` with `updates[p]` combined into `dest[*indices[p]]`.

    It works in place if `dest` is donated, or is not needed afterwards under jit.
    """
    dest, points = read_array("dest", dest), _read_points(indices)
    updates, is_tuple = _read_updates(updates, dest), isinstance(indices, tuple)
    axes = _checks.check_indices(
        "dest", dest.shape, points.shape, axis, batch_dims, is_tuple
    )
    shape = _checks.check_updates(
        dest.shape, points.shape, updates.shape, *axes, is_tuple
    )
    op = ScatterNd(*axes, out_of_bounds, wrap_negative, kind, unique, deterministic)
    return run(op, dest, points, broadcast_to_rank(updates, len(shape)))


def _read_lines(x: jax.Array, axis: int | None) -> tuple[jax.Array, int]:
    axis = _checks.check_optional_axis(axis, x.ndim)
    return (x.ravel(), 0) if axis is None else (x, axis)


def _read_count(count: Any, ids: Any) -> Any:
    if jax.export.is_symbolic_dim(count):
        return count
    if isinstance(ids if count is None else count, jax.core.Tracer):
        raise Error("ids that JAX traces need a count, which must be static")
    if count is None:
        return int(np.max(ids, initial=0)) + 1
    count = _checks.read_integer("count", count)
    if count < 0:
        raise Error(f"count must not be negative, but is {count}")
    return count


def _read_points(indices: Any) -> jax.Array:
    if not isinstance(indices, tuple):
        return read_indices("indices", indices)
    components = [read_indices(f"indices[{i}]", x) for i, x in enumerate(indices)]
    shape = _checks.stack_shapes([x.shape for x in components])
    if not components:
        return jnp.zeros(shape, np.int32)
    return jnp.stack(jnp.broadcast_arrays(*components), axis=-1)


def _read_updates(updates: Any, dest: jax.Array) -> jax.Array:
    """As in `dest.at[...]`, they take its type if JAX would promote them to it."""
    natural = read_array("updates", updates)
    is_literal = not hasattr(updates, "dtype")
    # A list's elements count as Python's numbers, which have no size of their own.
    like = natural.dtype.type().item() if is_literal else natural
    if natural.size and jnp.result_type(dest, like) != dest.dtype:
        raise Error(f"updates hold {natural.dtype}, but dest holds {dest.dtype}")
    return read_array("updates", updates, dest.dtype).astype(dest.dtype)
