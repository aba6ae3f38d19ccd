"""Converts scalars and lists to arrays. Floats round; nothing else changes."""

from typing import Any

import numpy as np

from . import _native
from ._error import Error
from ._types import Array, DType, dlpack_dtype

# A literal converts to an element type of its own class or a later one.
_CLASSES = {
    _native.BOOL: 0,
    _native.INT: 1,
    _native.UINT: 1,
    _native.FLOAT: 2,
    _native.BFLOAT: 2,
    _native.COMPLEX: 3,
}
# Every float type holds what is smaller, which spares most scalars a slower check.
_SAFE = float(np.finfo(np.float16).max)


def convert_literal(value: Any, dtype: DType | None) -> Array:
    """`value` in `dtype`, or else in a type that holds it."""
    try:
        array = np.array(value)
        if dtype is not None and (array.dtype == dtype or array.size == 0):
            return array.astype(dtype, copy=False)
        if _may_hide_integers(array, dtype):
            items = np.array(value, object).ravel().tolist()
            if all(isinstance(item, int | np.integer | np.bool_) for item in items):
                integers = np.array(list(map(int, items)), object).reshape(array.shape)
                return _cast_integers(integers, dtype or _choose_type(integers))
        if array.dtype.kind in "OSU":
            array = _read_objects(array)
    except (OverflowError, ValueError) as error:
        raise Error(str(error)) from error
    return array if dtype is None else _cast(array, dtype)


def _may_hide_integers(array: Array, dtype: DType | None) -> bool:
    """NumPy reads [-1, 2**63] as floats, and [2**64] as objects."""
    if dtype is not None:
        return dtype.kind in "iu" and array.dtype.kind in "fO"
    if array.dtype == np.float64:
        return bool((abs(array) >= 2**53).any())
    return array.dtype.kind == "O"


def _choose_type(integers: Array) -> DType:
    is_unsigned = integers.min() >= 0 and integers.max() >= 2**63
    return np.dtype("uint64" if is_unsigned else "int64")


def _read_objects(array: Array) -> Array:
    """NumPy leaves an integer past 64 bits as an object, though a float holds it."""
    items = array.ravel().tolist()
    for item in items:
        if not isinstance(item, int | float | complex | np.number | np.bool_):
            raise Error(f"expected a number, but got {type(item).__name__}")
    numbers = [float(item) if isinstance(item, int) else item for item in items]
    return np.array(numbers).reshape(array.shape)


def _cast(array: Array, dtype: DType) -> Array:
    if _CLASSES[dlpack_dtype(array.dtype)[0]] > _CLASSES[dlpack_dtype(dtype)[0]]:
        raise Error(f"{array.dtype} values do not convert to {dtype}")
    if dtype.kind in "iu":
        return _cast_integers(array, dtype)
    if not array.ndim and array.dtype.kind != "c" and abs(array.item()) < _SAFE:
        return array.astype(dtype)
    with np.errstate(all="ignore"):
        result = array.astype(dtype)
    if np.count_nonzero(np.isfinite(result)) < result.size:
        for part in np.real, np.imag:
            overflows = np.isfinite(part(array)) & ~np.isfinite(part(result))
            if overflows.any():
                raise Error(f"{array[overflows][0]} does not fit in {dtype}")
    return result


def _cast_integers(array: Array, dtype: DType) -> Array:
    limits = np.iinfo(dtype)
    items = array.ravel().tolist()
    for item in min(items), max(items):
        if not limits.min <= item <= limits.max:
            raise Error(f"{item} does not fit in {dtype}")
    return array.astype(dtype)
