"""The graphs suite in JAX, with segment reductions, as Jraph writes it."""

import math
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from ..cases import Operands
from ..graph_cases import (
    SLOPE,
    Attention,
    EdgeCase,
    GraphCase,
    HeadsMatmul,
    Indexing,
    Messages,
    SampledMatmul,
    SegmentSoftmax,
)
from . import Call, Forms

_UNCHECKED = {"mode": "promise_in_bounds", "wrap_negative_indices": False}


def _on_edges(case: EdgeCase, t: dict[str, Any]) -> Any:
    def at(ends: str, x: Any) -> Any:
        return x.at[t[ends]].get(**_UNCHECKED)

    def combine(kind: str, x: Any) -> Any:
        return getattr(jax.ops, f"segment_{kind}")(
            x, t["rows"], case.graph.nodes, case.is_csr, mode="promise_in_bounds"
        )

    def softmax(x: Any) -> Any:
        powers = jnp.exp(x - at("rows", combine("max", x)))
        return powers / at("rows", combine("sum", powers))

    def dots() -> Any:
        return (at("rows", t["query"]) * at("columns", t["key"])).sum(-1)

    def messages(weights: Any) -> Any:
        return weights[..., None] * at("columns", t["x"])

    match case:
        case SegmentSoftmax():
            return softmax(t["scores"])
        case SampledMatmul():
            return dots()
        case Messages(kind="max"):
            y = combine("max", messages(t["weights"]))
            return jnp.where(y == -jnp.inf, 0, y)
        case Messages(kind="mean"):
            degrees = jnp.maximum(combine("sum", jnp.ones_like(t["weights"])), 1)
            return combine("sum", messages(t["weights"])) / degrees[:, None]
        case Messages() | HeadsMatmul():
            return combine("sum", messages(t["weights"]))
        case Attention(score="dot"):
            return combine("sum", messages(softmax(dots() / math.sqrt(case.width))))
        case Attention():
            sums = at("rows", t["query"]) + at("columns", t.get("key", t["x"]))
            scores = jax.nn.leaky_relu(sums, SLOPE)
            if case.score == "GATv2":
                scores = (scores * t["vector"]).sum(-1)
            return combine("sum", messages(softmax(scores)))


def _index(case: Indexing, x: Any, indices: Any, updates: Any = None) -> Any:
    def index(x: Any, indices: Any, updates: Any) -> Any:
        at = x.at[(*[slice(None)] * (case.axis - case.batch_dims), indices[..., 0])]
        if updates is None:
            return at.get(**_UNCHECKED)
        return at.add(updates, **_UNCHECKED)

    for _ in range(case.batch_dims):
        index = jax.vmap(index)
    return index(x, indices, updates)


def _in_place(case: Indexing, dest: Any, indices: Any, updates: Any) -> Call:
    scatter = jax.jit(partial(_index, case), donate_argnums=0)

    def call() -> Any:
        nonlocal dest
        dest = scatter(dest, indices, updates).block_until_ready()
        return dest

    return call


def forms(case: GraphCase, operands: Operands) -> Forms:
    t = {
        name: jnp.array(array, jnp.int32 if array.dtype.kind == "i" else None)
        for name, array in operands.items()
    }
    if not isinstance(case, Indexing):
        compute = jax.jit(partial(_on_edges, case))
        yield "segments", lambda: compute(t).block_until_ready()
    elif case.op == "gather":
        gather = jax.jit(partial(_index, case))
        yield "at", lambda: gather(**t).block_until_ready()
    else:
        yield "at", _in_place(case, **t)
