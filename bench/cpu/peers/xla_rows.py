"""The rows suite in JAX."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from ..row_cases import SOFT_CAP, CrossEntropy, DenseAttention, RowCase, SoftmaxScan


def _attention(case: DenseAttention, q: Any, k: Any, v: Any, more: Any = None) -> Any:
    s = q @ k.mT * case.factor
    keys, queries = (jnp.arange(n, dtype=jnp.int32) for n in (case.keys, case.queries))
    ahead = keys - queries[:, None]
    match case.scores:
        case "mask":
            s += more
        case "boolean mask":
            s = jnp.where(more, s, -jnp.inf)
        case "soft-cap":
            s = SOFT_CAP * jnp.tanh(s / SOFT_CAP)
        case "ALiBi":
            s += more[:, None, None] * ahead
    if case.scores in ("causal", "ALiBi"):
        s = jnp.where(ahead <= 0, s, -jnp.inf)
    return jax.nn.softmax(s) @ v


def function(case: RowCase) -> Callable[..., Any]:
    match case:
        case DenseAttention():
            return partial(_attention, case)
        case SoftmaxScan():
            return lambda x: jax.nn.softmax(x).cumsum(-1)
        case CrossEntropy():
            return lambda x, y: -jnp.take_along_axis(jax.nn.log_softmax(x), y, 1)
