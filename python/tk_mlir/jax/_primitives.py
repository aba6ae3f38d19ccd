"""Three primitives, which serve every op: their types, lowerings and batching rules.

`tk_op` is the op itself. `tk_pushforward` is its derivative, a linear map from the
tangents of the `wanted` operands to that of the result. `tk_pullback` is that map's
transpose. Those two take the op's arrays first, and then what they are linear in.

Of an array whose elements they do not read, they take an *outline*: its shape with one
more dimension, of size 0. So JAX keeps no more for the backward pass than it must.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir, xla

from .. import _ir
from .._gradients import IR, Array, Arrays
from . import _custom_call
from ._dimensions import Dimensions, Names
from ._ops import Op
from ._ops.op import Flags, Shape

Axes = Sequence[int | None]


def outline(shape: Shape) -> jax.Array:
    return jnp.zeros((*shape, 0), jnp.int8)


def _find_shapes(op: Op, wanted: Flags, arrays: Sequence[Array]) -> list[Shape]:
    unread = op.find_unread(wanted)
    return [x.shape[:-1] if i in unread else x.shape for i, x in enumerate(arrays)]


def _name_op(*operands: Array, op: Op) -> Dimensions:
    *names, result = op.name_dimensions(*(x.shape for x in operands))
    return Dimensions(names, [result])


def _name_derivative(
    op: Op, wanted: Flags, operands: Sequence[Array]
) -> tuple[list[Names], list[Names], list[Names]]:
    """The op's arrays as they are passed, the wanted operands, and the result."""
    *names, result = op.name_dimensions(
        *_find_shapes(op, wanted, operands[: len(wanted)])
    )
    unread = op.find_unread(wanted)
    arrays = [[*x, "0"] if i in unread else x for i, x in enumerate([*names, result])]
    return arrays, list(compress(names, wanted)), [result]


def _name_pushforward(*operands: Array, op: Op, wanted: Flags) -> Dimensions:
    arrays, inputs, outputs = _name_derivative(op, wanted, operands)
    return Dimensions([*arrays, *inputs], outputs)


def _name_pullback(*operands: Array, op: Op, wanted: Flags) -> Dimensions:
    arrays, inputs, outputs = _name_derivative(op, wanted, operands)
    return Dimensions([*arrays, *outputs], inputs)


def _define(
    name: str, name_dimensions: Callable[..., Dimensions], typed_as: int
) -> tuple[Primitive, Callable[..., list[jax.Array]]]:
    """The primitive, and the function that binds it.

    Its results have the element type of the operand `typed_as`.
    """
    primitive = Primitive(name)
    primitive.multiple_results = True
    primitive.def_impl(partial(xla.apply_primitive, primitive))

    def find_results(*operands: Any, **parameters: Any) -> Any:
        dimensions = name_dimensions(*operands, **parameters)
        return dimensions.find_results(operands, operands[typed_as])

    def bind(*operands: jax.Array, **parameters: Any) -> list[jax.Array]:
        aligned = name_dimensions(*operands, **parameters).align(operands)
        return list(primitive.bind(*aligned, **parameters))

    primitive.def_abstract_eval(find_results)
    return primitive, bind


op_p, bind_op = _define("tk_op", _name_op, 0)
pushforward_p, bind_pushforward = _define("tk_pushforward", _name_pushforward, -1)
pullback_p, bind_pullback = _define("tk_pullback", _name_pullback, -1)


def call(op: Op, *operands: jax.Array) -> jax.Array:
    """Each operand has its full rank, and may broadcast."""
    (result,) = bind_op(*operands, op=op)
    return result


# The same, for users: an eager call is then one quick dispatch, aligning included.
run = jax.jit(call, static_argnums=0, inline=True)


def pull_back(xp: Arrays, *operands: Array, op: Op, wanted: Flags) -> list[Array]:
    """What `tk_pullback` computes, with any kind of array."""
    *arrays, dy = operands
    shapes = _find_shapes(op, wanted, arrays)
    for i in op.find_unread(wanted):
        arrays[i] = xp.full(dy, shapes[i], 0)
    gradients = op.pull_back(xp, xp.conj(dy), arrays, wanted)
    return [
        xp.reshape(xp.conj(gradient), shape)
        for gradient, shape in compress(zip(gradients, shapes, strict=False), wanted)
    ]


def _lower(
    context: mlir.LoweringRuleContext, operands: Sequence[mlir.Value], *call: Any
) -> Any:
    if any(0 not in x.shape for x in context.avals_out):
        return _custom_call.lower(context, operands, *call)
    # A batch of no items has no offsets, which the op would refuse.
    zeros = mlir.lower_fun(lambda: list(map(ad.zeros_like_aval, context.avals_out)))
    return zeros(context.replace(avals_in=[]))


def _lower_op(context: mlir.LoweringRuleContext, *operands: mlir.Value, op: Op) -> Any:
    def formula(*tensors: _ir.Tensor) -> list[_ir.Tensor]:
        return [op.compute(*tensors)]

    module = context.module_context
    is_on_cpu = {*(context.platforms or module.platforms)} == {"cpu"}
    # A later release may refuse a layout, so an export must hold none.
    may_lay_out = is_on_cpu and not module.lowering_parameters.for_export
    if stand_in := op.find_stand_in(may_lay_out):
        return mlir.lower_fun(stand_in, multiple_results=False)(context, *operands)
    dimensions = _name_op(*context.avals_in, op=op)
    return _lower(context, operands, op.name, formula, dimensions, op.is_in_place)


def _lower_pullback(
    context: mlir.LoweringRuleContext, *operands: mlir.Value, op: Op, wanted: Flags
) -> Any:
    formula = partial(pull_back, IR, op=op, wanted=wanted)
    dimensions = _name_pullback(*context.avals_in, op=op, wanted=wanted)
    return _lower(context, operands, f"{op.name}_gradient", formula, dimensions)


for _platform in _custom_call.HANDLERS:
    mlir.register_lowering(op_p, _lower_op, _platform)
    mlir.register_lowering(pullback_p, _lower_pullback, _platform)


def _find_item(x: jax.Array, axis: int | None) -> jax.ShapeDtypeStruct:
    shape = [size for i, size in enumerate(x.shape) if i != axis]
    return jax.ShapeDtypeStruct(shape, x.dtype)


def move_batch(x: jax.Array, old: int | None, new: int | None) -> jax.Array:
    if new is None:
        # Only a size can be batched here, as by a cond that batches everything.
        return x if old is None else outline(_find_item(x, old).shape[:-1])
    return jnp.expand_dims(x, new) if old is None else jnp.moveaxis(x, old, new)


def _batch_op(operands: Sequence[jax.Array], axes: Axes, *, op: Op) -> Any:
    shapes = [x.shape for x in map(_find_item, operands, axes)]
    op, placed = op.place_batch([axis is not None for axis in axes], *shapes)
    return bind_op(*map(move_batch, operands, axes, placed), op=op), placed[-1:]


def _batch_pullback(
    operands: Sequence[jax.Array], axes: Axes, *, op: Op, wanted: Flags
) -> Any:
    items = list(map(_find_item, operands, axes))[: len(wanted)]
    # Each item has a gradient of its own, even of an operand that they share.
    is_batched = [flag or axes[i] is not None for i, flag in enumerate(wanted)]
    op, placed = op.place_batch(is_batched, *_find_shapes(op, wanted, items))
    moved = map(move_batch, operands, axes, [*placed, placed[-1]])
    return bind_pullback(*moved, op=op, wanted=wanted), list(compress(placed, wanted))


batching.primitive_batchers[op_p] = _batch_op
batching.primitive_batchers[pullback_p] = _batch_pullback
