"""Turns what users pass into tensors that the runtime accepts."""

import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._dlpack import Imported, find_owner
from ._error import Error
from ._literals import convert_literal
from ._pytorch import announce_write, import_pytorch, is_pytorch
from ._types import Array, DType

Tensor = Array | Imported

_SCALARS = (int, float, complex, np.generic)
_PYTHON_SCALARS = frozenset((bool, int, float, complex))
# Sequences that NumPy does not read item by item.
_BUFFERS = (str, bytes, bytearray, memoryview, array.array)


def as_tensor(value: Any, dtype: DType | None = None) -> Tensor:
    """A view of `value`. Only scalars and lists are converted to `dtype`."""
    if type(value) is np.ndarray or isinstance(value, Imported):
        return value
    if type(value) in _PYTHON_SCALARS:
        return convert_literal(value, dtype)
    if is_pytorch(value):
        return import_pytorch(value)
    if isinstance(value, _SCALARS) or _is_list(value):
        try:
            return convert_literal(_open_tensors(value), dtype)
        except RecursionError:
            raise Error("the list holds itself") from None
    if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        return Imported(value)
    result = np.asanyarray(value)
    if isinstance(result, np.ma.MaskedArray):
        raise Error("a masked array would lose its mask; pass its filled()")
    if result.dtype.kind in "OSU":
        raise Error(f"expected a tensor or a number, but got {type(value).__name__}")
    return np.asarray(result)


def _is_list(value: object) -> bool:
    return type(value) is list or (
        isinstance(value, Sequence) and not isinstance(value, _BUFFERS)
    )


def _open_tensors(value: Any) -> Any:
    """A tensor in a list must pass the same checks as one outside."""
    if type(value) is list and _PYTHON_SCALARS.issuperset(map(type, value)):
        return value
    if isinstance(value, _SCALARS):
        return value
    if _is_list(value):
        return list(map(_open_tensors, value))
    if hasattr(value, "__dlpack__") or hasattr(value, "__array__"):
        return as_array(as_tensor(value))[()]
    return value


def as_input(value: Any, dtype: DType) -> Tensor:
    """Like `as_tensor`, but a device tensor in another layout is copied there."""
    tensor = as_tensor(value, dtype)
    if isinstance(tensor, Imported) and tensor.framework and not tensor.is_plain():
        return as_tensor(tensor.framework.copy(tensor.producer))
    return tensor


def _as_writable(value: Any) -> Tensor:
    """A view of `value` through which a call may write."""
    if not (hasattr(value, "__dlpack__") or isinstance(value, Imported)):
        raise Error(f"expected an array to write to, but got {type(value).__name__}")
    tensor = as_tensor(value)
    if isinstance(tensor, Imported):
        if tensor.why_read_only:
            raise Error(tensor.why_read_only)
    elif not tensor.flags.writeable:
        raise Error("the array is read-only")
    return tensor


def as_output(value: Any) -> Tensor:
    tensor = _as_writable(value)
    if (
        not is_plain(tensor)
        and is_on_host(tensor)
        and _overlaps_itself(as_array(tensor))
    ):
        raise Error("the array's elements overlap each other")
    return tensor


def _overlaps_itself(x: Array) -> bool:
    """Two elements that overlap still do if both move by the same steps.

    So let them be at 0 on each axis where they agree, up to the first where they
    do not, and let the earlier one be at 0 on that one too.
    """
    while x.ndim and x.size:
        if np.shares_memory(x[:1], x[1:]):
            return True
        x = x[0, ...]
    return False


def will_write(tensor: Tensor) -> None:
    """Call this first, since a call that fails may have written already."""
    if is_pytorch(owner := find_owner(tensor)):
        announce_write(owner)


def as_donation(value: Any) -> Tensor:
    tensor = _as_writable(value)
    if not is_plain(tensor):
        raise Error(
            "the array is not contiguous and row-major, with aligned elements in "
            "native byte order"
        )
    return tensor


def as_array(tensor: Tensor) -> Array:
    return tensor.numpy() if isinstance(tensor, Imported) else tensor


def is_on_host(tensor: Tensor) -> bool:
    return not isinstance(tensor, Imported) or tensor.is_on_host()


def is_plain(tensor: Tensor) -> bool:
    """Whether the runtime can use `tensor` where it lies."""
    if isinstance(tensor, Imported):
        return tensor.is_plain()
    flags = tensor.flags
    return flags.c_contiguous and flags.aligned and tensor.dtype.isnative


def plain_copy(tensor: Tensor) -> Array:
    return as_array(tensor).astype(tensor.dtype.newbyteorder("="), order="C")
