"""The operators of tk_mlir.torch, whose programs join a chain as they are."""

from functools import partial
from typing import Any

import torch

from .._operators import PROGRAMS
from .rules import Role, rule


def _inline(op: Any, result: Any, *values: Any) -> Any:
    given = list(zip(op._schema.arguments, values, strict=True))
    keywords = {argument.name: x for argument, x in given if argument.kwarg_only}
    if "deterministic" in keywords:
        keywords["deterministic"] |= torch.are_deterministic_algorithms_enabled()
    positional = (x for argument, x in given if not argument.kwarg_only)
    return PROGRAMS[op](*positional, **keywords)


for overload in PROGRAMS:
    rule(Role.KERNEL, overload)(partial(_inline, overload))
