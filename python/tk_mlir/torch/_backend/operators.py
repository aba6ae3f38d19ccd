"""The operators of tk_mlir.torch, whose programs join a chain as they are."""

from functools import partial
from typing import Any

from .._operators import PROGRAMS
from .rules import Role, rule


def _inline(op: Any, result: Any, *values: Any) -> Any:
    given = list(zip(op._schema.arguments, values, strict=True))
    return PROGRAMS[op](
        *(value for argument, value in given if not argument.kwarg_only),
        **{argument.name: value for argument, value in given if argument.kwarg_only},
    )


for overload in PROGRAMS:
    rule(Role.KERNEL, overload)(partial(_inline, overload))
