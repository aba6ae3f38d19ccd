"""The rules that differentiate the primitives, in either mode and to any order.

A first gradient is `tk_pullback`, one fused program. All else *unfolds* that program's
formula into ops on JAX's arrays, which JAX then transforms by itself.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters import ad, batching, mlir

from .._error import Error
from .._gradients.scans import shift
from ._arrays import JAX
from ._ops import Op, Scan
from ._ops.op import Flags
from ._primitives import (
    Axes,
    bind_pullback,
    bind_pushforward,
    call,
    move_batch,
    op_p,
    outline,
    pull_back,
    pullback_p,
    pushforward_p,
)

_jit = partial(jax.jit, static_argnames=("op", "wanted"))


@_jit
def _unfold_pullback(*operands: jax.Array, op: Op, wanted: Flags) -> list[jax.Array]:
    return pull_back(JAX, *operands, op=op, wanted=wanted)


@_jit
def _unfold_pushforward(*operands: jax.Array, op: Op, wanted: Flags) -> list[jax.Array]:
    arrays, tangents = _split(operands, wanted)
    types = map(jax.typeof, operands)
    (type,), _ = pushforward_p.abstract_eval(*types, op=op, wanted=wanted)
    pullback = partial(_unfold_pullback, *arrays, op=op, wanted=wanted)
    # Some formulas look at their operand, and so are beyond jax.linear_transpose.
    _, transposed = jax.vjp(pullback, ad.zeros_like_aval(type))
    return list(transposed(list(tangents)))


def _split(operands: Sequence[Any], wanted: Flags) -> tuple[Any, Any]:
    """A derivative's operands: the op's arrays, and what it is linear in."""
    return operands[: len(wanted) + 1], operands[len(wanted) + 1 :]


def _varies(tangent: Any) -> bool:
    return type(tangent) is not ad.Zero and tangent.dtype != jax.dtypes.float0


def _spread(items: Sequence[Any], flags: Flags, others: Sequence[Any]) -> list[Any]:
    """`others`, with the items in the flagged places."""
    rest = iter(items)
    return [next(rest) if flag else x for flag, x in zip(flags, others, strict=True)]


def _keep(op: Op, wanted: Flags, arrays: Sequence[Any]) -> list[jax.Array]:
    unread = op.find_unread(wanted)
    return [outline(x.shape) if i in unread else x for i, x in enumerate(arrays)]


def _jvp_of_op(operands: Sequence[Any], tangents: Sequence[Any], *, op: Op) -> Any:
    y, wanted = call(op, *operands), tuple(map(_varies, tangents))
    if not any(wanted):
        return [y], [ad.Zero(jax.typeof(y).to_tangent_aval())]
    if op.linear_operands:
        return [y], [_jvp_of_linear_op(op, operands, tangents)]
    if isinstance(op, Scan) and op.kind in ("min", "max"):
        return [y], [_jvp_of_running_extreme(op, operands, tangents)]
    arrays, varying = _keep(op, wanted, [*operands, y]), compress(tangents, wanted)
    return [y], bind_pushforward(*arrays, *varying, op=op, wanted=wanted)


def _jvp_of_linear_op(op: Op, operands: Sequence[Any], tangents: Sequence[Any]) -> Any:
    terms = []
    for group in op.linear_operands:
        if any(_varies(tangents[i]) for i in group):
            given = list(operands)
            for i in group:
                given[i] = ad.instantiate_zeros(tangents[i])
            terms.append(call(op, *given))
    return reduce(jnp.add, terms)


def _jvp_of_running_extreme(
    op: Scan, operands: Sequence[Any], tangents: Sequence[Any]
) -> Any:
    """JAX's own, since its shares among equal extremes follow its order of work."""
    scan = jax.lax.cummin if op.kind == "min" else jax.lax.cummax
    along = partial(scan, axis=op.axis, reverse=op.reverse)
    _, dy = jax.jvp(along, tuple(operands), tuple(tangents))
    return shift(JAX, dy, op.axis, 1 if op.reverse else -1) if op.exclusive else dy


def _jvp_by(unfold: Callable[..., Any]) -> Callable[..., Any]:
    def rule(operands: Sequence[Any], tangents: Sequence[Any], **given: Any) -> Any:
        flags = list(map(_varies, tangents))

        def function(*varying: jax.Array) -> Any:
            return unfold(*_spread(varying, flags, operands), **given)

        return jax.jvp(function, *([*compress(x, flags)] for x in (operands, tangents)))

    return rule


def _transpose_op(cotangents: Sequence[Any], *operands: Any, op: Op) -> Any:
    wanted = tuple(map(ad.is_undefined_primal, operands))
    known = [x.aval if flag else x for x, flag in zip(operands, wanted, strict=True)]
    (dy,) = map(ad.instantiate_zeros, cotangents)
    unknown = {*compress(range(len(wanted)), wanted), len(wanted)}
    if not unknown <= {*op.find_unread(wanted)}:
        raise Error(
            f"cannot transpose {op.name}, which is not linear in those operands"
        )
    pullback = bind_pullback if op.fuses_gradient else _unfold_pullback
    gradients = pullback(*_keep(op, wanted, [*known, dy]), dy, op=op, wanted=wanted)
    return _spread(gradients, wanted, [None] * len(wanted))


def _transpose_to(bind: Callable[..., Any]) -> Callable[..., Any]:
    def rule(cotangents: Sequence[Any], *operands: Any, op: Op, wanted: Flags) -> Any:
        arrays, inputs = _split(operands, wanted)
        given = map(ad.instantiate_zeros, cotangents)
        results = zip(bind(*arrays, *given, op=op, wanted=wanted), inputs, strict=True)
        return [
            *[None] * len(arrays),
            *(dx if ad.is_undefined_primal(x) else None for dx, x in results),
        ]

    return rule


def _needs_float64(op: Op) -> bool:
    """Without x64, JAX lowers float64 but cannot transform it: such ops unfold last."""
    return isinstance(op, Scan) and op.kind == "mul"


def _batch_pushforward(
    operands: Sequence[Any], axes: Axes, *, op: Op, wanted: Flags
) -> Any:
    if _needs_float64(op):
        op, placed = op.place_batch([True], operands[0].shape)
        moved = map(move_batch, operands, axes, [*placed, placed[0]])
        return bind_pushforward(*moved, op=op, wanted=wanted), placed[-1:]
    unfold = partial(_unfold_pushforward, op=op, wanted=wanted)
    return jax.vmap(unfold, tuple(axes))(*operands), [0]


def _lower_pushforward(context: Any, *operands: Any, op: Op, wanted: Flags) -> Any:
    lower = mlir.lower_fun(_unfold_pushforward)
    with jax.enable_x64(_needs_float64(op) or jax.config.jax_enable_x64):
        return lower(context, *operands, op=op, wanted=wanted)


ad.primitive_jvps[op_p] = _jvp_of_op
ad.primitive_jvps[pushforward_p] = _jvp_by(_unfold_pushforward)
ad.primitive_jvps[pullback_p] = _jvp_by(_unfold_pullback)
ad.primitive_transposes[op_p] = _transpose_op
ad.primitive_transposes[pushforward_p] = _transpose_to(bind_pullback)
ad.primitive_transposes[pullback_p] = _transpose_to(bind_pushforward)
batching.primitive_batchers[pushforward_p] = _batch_pushforward
mlir.register_lowering(pushforward_p, _lower_pushforward)
