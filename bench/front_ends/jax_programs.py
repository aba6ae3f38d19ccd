"""Programs as JAX's users write them."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator

NODES, EDGES, HEADS, WIDTH = 20_000, 100_000, 8, 8


def _causal_attention(q: Array, k: Array, v: Array) -> Array:
    scores = jnp.einsum("bhqd,bhkd->bhqk", q, k) * q.shape[-1] ** -0.5
    return jax.nn.softmax(scores, where=jnp.tri(q.shape[-2], dtype=bool)) @ v


def _mean_of_neighbours(x: Array, source: Array, target: Array) -> Array:
    degree = jnp.maximum(jax.ops.segment_sum(jnp.ones(EDGES), target, NODES), 1)
    return jax.ops.segment_sum(x[source], target, NODES) / degree[:, None]


def _segment_softmax(scores: Array, ids: Array) -> Array:
    exp = jnp.exp(scores - jax.ops.segment_max(scores, ids, NODES)[ids])
    return exp / jax.ops.segment_sum(exp, ids, NODES)[ids]


def _graph_attention(
    h: Array, left: Array, right: Array, source: Array, target: Array
) -> Array:
    scores = jax.nn.leaky_relu(left[source] + right[target], 0.2)
    messages = _segment_softmax(scores, target)[..., None] * h[source]
    return jax.ops.segment_sum(messages, target, NODES)


def _normal(rng: Generator, *shapes: tuple[int, ...]) -> list[Any]:
    return [rng.standard_normal(shape, np.float32) for shape in shapes]


def _ids(rng: Generator, lists: int) -> list[Any]:
    return list(rng.integers(NODES, size=(lists, EDGES), dtype=np.int32))


PROGRAMS: dict[str, Callable[[Generator], tuple[Callable[..., Array], list[Any]]]] = {
    "log_softmax": lambda rng: (jax.nn.log_softmax, _normal(rng, (64, 32000))),
    "causal_attention": lambda rng: (
        _causal_attention,
        _normal(rng, *[(2, 8, 192, 64)] * 3),
    ),
    "running_mean": lambda rng: (
        lambda x: x.cumsum(1) / jnp.arange(1, 2049)[:, None],
        _normal(rng, (4, 2048, 128)),
    ),
    "mean_of_neighbours": lambda rng: (
        _mean_of_neighbours,
        _normal(rng, (NODES, 64)) + _ids(rng, 2),
    ),
    "segment_softmax": lambda rng: (
        _segment_softmax,
        _normal(rng, (EDGES, HEADS)) + _ids(rng, 1),
    ),
    "graph_attention": lambda rng: (
        _graph_attention,
        _normal(rng, (NODES, HEADS, WIDTH), (NODES, HEADS), (NODES, HEADS))
        + _ids(rng, 2),
    ),
}


def get(name: str) -> tuple[Callable[..., Array], list[Any]]:
    return PROGRAMS[name](np.random.default_rng(0))
