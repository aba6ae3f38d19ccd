"""XLA, through jax.jit."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.experimental import sparse

from ..cases import (
    LOGIT_SCALE,
    Operands,
    Recurrence,
    Scan,
    Scatter,
    Softmax,
    Sparse,
)
from ..graph_cases import AnyCase, GraphCase
from ..row_cases import RowCase
from . import Call, Forms, cache_folder, xla_graphs, xla_rows

VERSION = jax.__version__
for _setting, _value in {
    "jax_enable_x64": True,
    "jax_cpu_enable_async_dispatch": False,
    "jax_compilation_cache_dir": str(cache_folder("jax")),
    "jax_persistent_cache_min_compile_time_secs": 0,
}.items():
    jax.config.update(_setting, _value)

_Functions = Iterator[tuple[str, Callable[..., Any]]]
_SCANS = {
    "add": (lax.cumsum, jnp.add),
    "mul": (lax.cumprod, jnp.multiply),
    "max": (lax.cummax, jnp.maximum),
    "logaddexp": (lax.cumlogsumexp, jnp.logaddexp),
}


def forms(case: AnyCase, operands: Operands) -> Forms:
    if isinstance(case, GraphCase):
        yield from xla_graphs.forms(case, operands)
        return
    arrays = [jnp.array(array) for array in operands.values()]
    if isinstance(case, RowCase):
        yield "by steps", partial(_wait, jax.jit(xla_rows.function(case)), *arrays)
        return
    match case:
        case Softmax():
            functions = _softmax(case)
        case Scan():
            functions = _scan(case)
        case Recurrence():
            functions = _recurrence(case)
        case Sparse():
            functions = _sparse(case)
        case Scatter():
            yield "at", _scatter(case, *arrays)
            return
    for name, function in functions:
        yield name, partial(_wait, jax.jit(function), *arrays)


def _wait(function: Callable[..., Any], *arrays: Any) -> Any:
    return function(*arrays).block_until_ready()


def _softmax(case: Softmax) -> _Functions:
    def softmax(x: Any, mask: Any = None) -> Any:
        logits = x * LOGIT_SCALE + mask if case.masked else x
        wide = logits.astype(jnp.promote_types(x.dtype, jnp.float32))
        function = jax.nn.log_softmax if case.log else jax.nn.softmax
        return function(wide, case.axis).astype(x.dtype)

    yield "softmax", softmax


def _scan(case: Scan) -> _Functions:
    cumulative, combine = _SCANS[case.kind]
    axis = case.axis % len(case.shape)

    def loop(x: Any, axis: int, reverse: bool) -> Any:
        def step(carry: Any, row: Any) -> Any:
            return (combine(carry, row),) * 2

        rows = jnp.moveaxis(x, axis, 0)
        identity = {"add": 0, "mul": 1}.get(case.kind, -jnp.inf)
        _, y = lax.scan(step, jnp.full_like(rows[0], identity), rows, reverse=reverse)
        return jnp.moveaxis(y, 0, axis)

    def run(scan: Callable[..., Any], x: Any) -> Any:
        wide = x.astype(jnp.float32) if case.type == "f16" else x
        y = scan(wide, axis=axis, reverse=case.reverse).astype(x.dtype)
        return y - x if case.exclusive else y

    yield "cumulative", partial(run, cumulative)
    yield "lax.scan", partial(run, loop)
    yield "associative_scan", partial(run, partial(lax.associative_scan, combine))


def _recurrence(case: Recurrence) -> _Functions:
    def combine(earlier: Any, later: Any) -> Any:
        return earlier[0] * later[0], earlier[1] * later[0] + later[1]

    def associative(a: Any, x: Any) -> Any:
        return lax.associative_scan(combine, (a, x), axis=case.axis)[1]

    def loop(*arrays: Any) -> Any:
        def step(h: Any, row: Any) -> Any:
            return (row[0] * h + row[1],) * 2

        rows = [jnp.moveaxis(array, case.axis, 0) for array in arrays]
        _, y = lax.scan(step, jnp.zeros_like(rows[0][0]), rows)
        return jnp.moveaxis(y, 0, case.axis)

    yield "associative_scan", associative
    yield "lax.scan", loop


def _scatter(case: Scatter, dest: Any, indices: Any, updates: Any) -> Call:
    @partial(jax.jit, donate_argnums=0)
    def scatter(dest: Any, indices: Any, updates: Any) -> Any:
        at = dest.at[tuple(indices.T)]
        method = getattr(at, case.kind.replace("assign", "set"))
        return method(updates, mode="promise_in_bounds", wrap_negative_indices=False)

    def call() -> Any:
        nonlocal dest
        dest = _wait(scatter, dest, indices, updates)
        return dest

    return call


def _sparse(case: Sparse) -> _Functions:
    def product(*arrays: Any) -> Any:
        if case.is_csr:
            offsets, columns, values, b, *bias = arrays
            a = sparse.BCSR((values, columns, offsets), shape=case.shape)
            a = a.to_bcoo() if case.adjoint else a
        else:
            indices, values, b, *bias = arrays
            a = sparse.BCOO((values, indices), shape=case.shape)
        y = (a.T if case.adjoint else a) @ b
        return jax.nn.relu(y + bias[0]) if case.relu else y

    yield "sparse", product
