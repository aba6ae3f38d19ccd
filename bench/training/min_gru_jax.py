"""The layer of min_gru.py in JAX, with the whole step under jit."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.example_libraries import optimizers

from ..cpu.cases import scale_largest
from .cases import LEARNING_RATE, SEQUENCES, Data, Step
from .recurrence_jax import RECURRENCES, Recurrence


def _loss(recurrence: Recurrence, parameters: Any, x: Any, wanted: Any) -> Any:
    weights, bias = parameters
    z, c = jnp.split(x @ weights + bias, 2, -1)
    z, c = jax.nn.sigmoid(z), jnp.where(c >= 0, c + 0.5, jax.nn.sigmoid(c))
    return jnp.mean((recurrence(1 - z, z * c) - wanted) ** 2)


def make(name: str, contestant: str, data: Data) -> Step:
    def draw(*shape: int, deviation: float = 1) -> Any:
        return jnp.asarray(rng.normal(0, deviation, shape), jnp.float32)

    rng = np.random.default_rng(0)
    shape, features = scale_largest(SEQUENCES, data.scale), SEQUENCES[-1]
    x, wanted = draw(*shape), draw(*shape)
    weights = draw(features, 2 * features, deviation=features**-0.5)
    start, update, parameters_of = optimizers.adam(LEARNING_RATE)
    count, state = 0, start([weights, draw(2 * features)])
    gradients: list[Any] = []
    differentiate = jax.value_and_grad(partial(_loss, RECURRENCES[contestant]))

    def advance(count: int, state: Any, x: Any, wanted: Any) -> Any:
        loss, gradients = differentiate(parameters_of(state), x, wanted)
        return loss, gradients, update(count, gradients, state)

    def run() -> Any:
        nonlocal count, gradients, state
        loss, gradients, state = jax.block_until_ready(jitted(count, state, x, wanted))
        count += 1
        return loss

    jitted = jax.jit(advance)
    return Step(run, lambda: gradients)
