"""Reads the ops' arguments as JAX arrays."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .._error import Error


def read_array(name: str, value: Any, dtype: Any = None) -> jax.Array:
    """`dtype` is that of a list or a number."""
    try:
        return jnp.asarray(value, None if hasattr(value, "dtype") else dtype)
    except (OverflowError, TypeError, ValueError) as error:
        raise Error(f"{name}: {error}") from None


def read_indices(name: str, value: Any) -> jax.Array:
    """In int32, or int64 under x64. What that cannot hold stays out of bounds."""
    widest = np.iinfo(jax.dtypes.canonicalize_dtype(np.int64))
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        # JAX would drop the high bits.
        value = _clip(value, widest)
    indices = read_array(name, value)
    if indices.dtype.kind not in "iu" and 0 not in indices.shape:
        raise Error(f"{name} must be integers, but are {indices.dtype}")
    if indices.dtype.kind not in "iu" or np.can_cast(indices.dtype, np.int32):
        return indices.astype(np.int32)
    return _clip(indices, widest).astype(widest.dtype)


def _clip(x: Any, to: "np.iinfo[Any]") -> Any:
    own = np.iinfo(x.dtype)
    if own.max <= to.max:
        return x
    return x.clip(x.dtype.type(max(own.min, to.min)), x.dtype.type(to.max))


def promote(*arrays: jax.Array) -> list[jax.Array]:
    dtype = jnp.result_type(*arrays)
    return [x.astype(dtype) for x in arrays]
