"""Turns what users pass into tensors that the runtime accepts."""

from typing import Any

import numpy as np

from . import _abi
from ._dlpack import Imported, import_tensor
from ._error import Error
from ._types import Array, DType, dlpack_dtype, mlir_name

Tensor = Array | Imported

_LITERALS = (int, float, complex, np.generic, list, tuple)

# A literal converts to an element type of its own class or a later one.
_CLASSES = {
    _abi.BOOL: 0,
    _abi.INT: 1,
    _abi.UINT: 1,
    _abi.FLOAT: 2,
    _abi.BFLOAT: 2,
    _abi.COMPLEX: 3,
}


def as_tensor(value: Any, dtype: DType | None = None) -> Tensor:
    """A view of `value`. Only scalars and lists are converted to `dtype`."""
    if type(value) is np.ndarray or isinstance(value, Imported):
        return value
    if isinstance(value, np.ndarray):
        if isinstance(value, np.ma.MaskedArray):
            raise Error("a masked array would lose its mask; pass its filled()")
        return np.asarray(value)
    if isinstance(value, _LITERALS):
        return _convert_literal(value, dtype)
    if hasattr(value, "__dlpack__"):
        return import_tensor(value)
    array = np.asarray(value)
    if array.dtype.kind in "OSU":
        raise Error(f"expected a tensor or a number, but got {type(value).__name__}")
    return array


def _convert_literal(value: Any, dtype: DType | None) -> Array:
    try:
        array = np.array(value)
        if dtype is None and array.dtype.kind in "OSU":
            dtype = np.dtype(np.int64)  # To learn which item is wrong.
        if dtype is not None and array.dtype != dtype:
            array = _cast_literal(value, array, dtype)
    except (OverflowError, ValueError) as error:
        raise Error(str(error)) from error
    return array


def _cast_literal(value: Any, array: Array, dtype: DType) -> Array:
    if array.size == 0:
        return array.astype(dtype)
    if dtype.kind in "iu":
        # As objects, because NumPy reads [1, 2**63] as floats.
        items = np.array(value, object).ravel().tolist()
        if all(isinstance(item, int | np.integer) for item in items):
            limits = np.iinfo(dtype)
            for item in min(items), max(items):
                if not limits.min <= int(item) <= limits.max:
                    raise Error(f"{item} does not fit in {mlir_name(dtype)}")
            return np.array(value, dtype)
    if array.dtype.kind in "OSU":
        array = _read_objects(array)
    if _CLASSES[dlpack_dtype(array.dtype).code] > _CLASSES[dlpack_dtype(dtype).code]:
        raise Error(f"{array.dtype} values do not convert to {mlir_name(dtype)}")
    return array.astype(dtype)


def _read_objects(array: Array) -> Array:
    """NumPy leaves an integer past 64 bits as an object, though a float holds it."""
    items = array.ravel().tolist()
    for item in items:
        if not isinstance(item, int | float | complex | np.number):
            raise Error(f"expected a number, but got {type(item).__name__}")
    numbers = [float(item) if isinstance(item, int) else item for item in items]
    return np.array(numbers).reshape(array.shape)


def as_input(value: Any, dtype: DType) -> Tensor:
    """Like `as_tensor`, but a device tensor in another layout is copied there."""
    tensor = as_tensor(value, dtype)
    if isinstance(tensor, Imported) and tensor.framework and not tensor.is_plain():
        return Imported(tensor.framework.contiguous(tensor.producer))
    return tensor


def as_writable(value: Any) -> Tensor:
    """A view of `value` through which a call may write."""
    if not hasattr(value, "__dlpack__"):
        raise Error(f"expected an array to write to, but got {type(value).__name__}")
    tensor = as_tensor(value)
    if not (
        tensor.writable if isinstance(tensor, Imported) else tensor.flags.writeable
    ):
        raise Error("the array is read-only")
    return tensor


def as_donation(value: Any) -> Tensor:
    tensor = as_writable(value)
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
