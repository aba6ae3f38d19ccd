"""The check that every use of an operator makes of its arguments.

It looks only at ranks, element types and constants, so it takes PyTorch's tensors,
`Mapped` ones and the array language's alike. A program checks sizes as it runs.
"""

from typing import Any

from ..._checks import check_axis
from ..._error import Error
from .operator import Operator


def read_arguments(operator: Operator, *arguments: Any) -> tuple[Any, ...]:
    """The same, but with the axis counted from the start."""
    given = dict(zip(operator.names, arguments, strict=True))
    _check_types(operator, given)
    if "axis" in given:
        rank = arguments[0].ndim
        if not (operator.may_have_no_axis and given["axis"] == rank):
            given["axis"] = check_axis(given["axis"], rank)
    _check_constants(operator, given)
    for name, ranks in operator.ranks(**given).items():
        if given[name] is not None and given[name].ndim not in ranks:
            raise Error(
                f"{name} must have rank {' or '.join(map(str, ranks))}, "
                f"but has rank {given[name].ndim}"
            )
    return tuple(given.values())


def check_residuals(operator: Operator, wanted: Any, *arguments: Any) -> None:
    """Takes what the backward operator does, whose axis is the one that was read."""
    if len(wanted) != len(operator.operands):
        raise Error(f"wanted must have a flag for each of {operator.operands}")
    given = dict(zip(operator.backward_names[1:], arguments, strict=True))
    if given.get("axis", 0) < 0:
        raise Error(f"axis must not be negative, but is {given['axis']}")
    _check_constants(operator, given)


def type_name(x: Any) -> str:
    return str(x.dtype).removeprefix("torch.")


def _check_types(operator: Operator, given: dict[str, Any]) -> None:
    first = None
    for name in operator.tensors:
        if given[name] is None:
            continue
        found = type_name(given[name])
        if name in operator.indices:
            if found not in ("int32", "int64"):
                raise Error(f"{name} must be int32 or int64, but is {found}")
        elif first is None:
            first = name
        elif found != type_name(given[first]):
            raise Error(
                f"{first} and {name} must have one type, "
                f"but are {type_name(given[first])} and {found}"
            )


def _check_constants(operator: Operator, given: dict[str, Any]) -> None:
    for name, choices in operator.choices.items():
        if given[name] not in choices:
            raise Error(
                f"{name} must be one of {', '.join(choices)}, but is {given[name]!r}"
            )
    if "batch_dims" in given and not 0 <= given["batch_dims"] <= given["axis"]:
        raise Error(
            f"batch_dims must be from 0 to the axis, {given['axis']}, "
            f"but is {given['batch_dims']}"
        )
