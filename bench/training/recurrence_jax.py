"""A linear recurrence in JAX's forms and in tk's, and its gradients alone as a step."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..cpu.cases import scale_largest
from .cases import SEQUENCES, Data, Step

# Gives h[t] = a[t] h[t - 1] + b[t], with time on axis 1.
Recurrence = Callable[[Any, Any], Any]


def _by_scan(a: Any, b: Any) -> Any:
    def advance(h: Any, now: Any) -> tuple[Any, Any]:
        h = now[0] * h + now[1]
        return h, h

    by_time = a.swapaxes(0, 1), b.swapaxes(0, 1)
    return jax.lax.scan(advance, jnp.zeros_like(b[:, 0]), by_time)[1].swapaxes(0, 1)


def _by_associative_scan(a: Any, b: Any) -> Any:
    def combine(earlier: Any, later: Any) -> tuple[Any, Any]:
        return earlier[0] * later[0], earlier[1] * later[0] + later[1]

    return jax.lax.associative_scan(combine, (a, b), axis=1)[1]


def _by_single_op(a: Any, b: Any) -> Any:
    from tk_mlir.jax import linear_recurrence

    return linear_recurrence(a, b, axis=1)


RECURRENCES: dict[str, Recurrence] = {
    "scan": _by_scan,
    "associative_scan": _by_associative_scan,
    "tk-jax": _by_single_op,
}


def make(name: str, contestant: str, data: Data) -> Step:
    def differentiate(a: Any, b: Any, dh: Any) -> Any:
        h, pull_back = jax.vjp(RECURRENCES[contestant], a, b)
        return h[:, -1].sum(), pull_back(dh)

    shape = 3, *scale_largest(SEQUENCES, data.scale)
    a, b, dh = map(jnp.asarray, np.random.default_rng(0).random(shape, np.float32))
    jitted = jax.jit(differentiate)
    return Step(
        lambda: jax.block_until_ready(jitted(a, b, dh))[0],
        lambda: list(jitted(a, b, dh)[1]),
    )
