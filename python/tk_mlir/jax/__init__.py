"""tk's ops on JAX arrays, under jit, grad, vmap and shard_map."""

try:
    import jax  # noqa: F401
except ImportError as error:
    raise ImportError(
        f"tk_mlir.jax needs JAX, which 'pip install jax' gives: {error}"
    ) from None

from . import _derivatives  # noqa: F401 (it registers rules)
from ._functions import (
    cumsum,
    gather_nd,
    linear_recurrence,
    scan,
    scatter_nd,
    segment_softmax,
    softmax,
)
from ._products import sampled_matmul, sparse_matmul

__all__ = [
    "cumsum",
    "gather_nd",
    "linear_recurrence",
    "sampled_matmul",
    "scan",
    "scatter_nd",
    "segment_softmax",
    "softmax",
    "sparse_matmul",
]
