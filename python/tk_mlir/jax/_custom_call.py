"""Lowers a formula of the array language to a custom call, which holds its program.

Sizes are dynamic, so that one program serves every shape, and every shard.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import jax
from jax.core import ShapedArray
from jax.interpreters import mlir

from .. import _ir, _native
from . import _partitioning
from ._dimensions import Dimensions

CALL_TARGET = "tk"

Formula = Callable[..., Sequence[_ir.Tensor]]

_compile = cache(_ir.compile_function)
# By target. JAX has the same names for its platforms.
HANDLERS = _native.connect_xla(_compile)

for _platform, _handler in HANDLERS.items():
    jax.ffi.register_ffi_target(
        CALL_TARGET,
        {"instantiate": _handler, "execute": _handler},
        # XLA's own name for it, which JAX passes on.
        _platform.replace("cuda", "CUDA"),
    )
_partitioning.register(CALL_TARGET)


def lower(
    context: mlir.LoweringRuleContext,
    operands: Sequence[mlir.Value],
    name: str,
    formula: Formula,
    dimensions: Dimensions,
    is_in_place: bool = False,
) -> Any:
    """In place, the result takes the buffer of the first operand."""
    program = _write(name, formula, dimensions, context.avals_in, is_in_place)
    for platform in context.platforms or context.module_context.platforms:
        # The handler would too, but could not raise tk's own error.
        _compile(program, platform)
    if isinstance(context.module_context.axis_context, mlir.SPMDAxisContext):
        # Within a shard_map, XLA hides the devices' numbers, which a sum needs.
        dimensions = dimensions.without_sums()
    rule = jax.ffi.ffi_lowering(
        CALL_TARGET,
        operand_output_aliases={0: 0} if is_in_place else None,
        extra_attributes=_partitioning.make_attributes(dimensions, context.avals_in),
    )
    return rule(
        context,
        *operands,
        program=program,
        dimensions=str(dimensions),
        is_in_place=is_in_place,
    )


def _write(
    name: str,
    formula: Formula,
    dimensions: Dimensions,
    types: Sequence[ShapedArray],
    is_in_place: bool,
) -> str:
    program = _ir.Program(name)
    sizes: dict[str, _ir.Size] = {}
    arguments: list[_ir.Tensor] = []
    for names, type in zip(dimensions.operands, types, strict=True):
        shape = [int(name) if name.isdigit() else sizes.get(name) for name in names]
        donated = is_in_place and not arguments
        arguments.append(_ir.argument(program, type.dtype, shape, donated=donated))
        sizes.update(zip(names, arguments[-1].shape, strict=True))
    results = [
        _ir.reshape(result, (sizes[name] for name in names)).value
        for result, names in zip(formula(*arguments), dimensions.results, strict=True)
    ]
    return program.text(results)
