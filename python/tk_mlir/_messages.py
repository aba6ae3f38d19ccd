"""Rewords messages of the runtime and the verifier for a caller in Python."""

import re
from collections.abc import Sequence

from ._types import NUMPY_NAMES

_ELEMENT = "|".join(NUMPY_NAMES)


def with_numpy_types(message: str) -> str:
    """tensor<?x3xi8> becomes "int8 of shape (?, 3)"."""

    def describe(type: re.Match[str]) -> str:
        sizes = type[1].split("x")[:-1]
        shape = ", ".join(sizes) + "," * (len(sizes) == 1)
        return f"{NUMPY_NAMES[type[2]]} of shape ({shape})"

    pattern = rf"tensor<((?:[\d?]+x)*)({_ELEMENT})>"
    return re.sub(pattern, describe, message)


def with_numpy_names(message: str) -> str:
    """'i8' becomes int8."""
    pattern = rf"'?\b({_ELEMENT})(?!\w)'?"
    return re.sub(pattern, lambda element: NUMPY_NAMES[element[1]], message)


def with_argument_names(message: str, names: Sequence[str]) -> str:
    """For a single op, whose caller never saw the function that it calls."""
    message = re.sub(r"output 0( of '\w+')?", "out", message)
    return re.sub(
        r"(?:donated )?argument (\d+)( of '\w+')?", lambda n: names[int(n[1])], message
    )
