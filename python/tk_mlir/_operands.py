"""Reads the arguments of the single ops as NumPy and SciPy do."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ._checks import Shape
from ._dlpack import Imported
from ._error import Error
from ._ir import kind_of
from ._meanings import find_common_type
from ._tensors import Tensor, as_array, as_output, as_tensor, is_on_host, is_plain
from ._types import DType

# The kinds of element type that hold each of Python's numbers.
_NUMBER_KINDS = {bool: "biufc", int: "iufc", float: "fc", complex: "c"}


def read_tensor(name: str, value: Any, dtype: DType | None = None) -> Tensor:
    try:
        tensor = as_tensor(value, dtype)
    except Error as error:
        raise Error(f"{name}: {error}") from None
    if tensor.dtype.kind == "b" and is_on_host(tensor):
        # NumPy takes any other byte for true, and Pillow writes 255.
        stored = as_array(tensor).view(np.uint8)
        if stored.max(initial=0) > 1:
            return stored.astype(bool)
    return tensor


def read_terms(**terms: Any) -> tuple[list[Tensor], DType]:
    """Those of one formula, and its type.

    As in NumPy 2, Python's numbers give way to the tensors' type. They are not rounded
    to 16 bits, in which nothing computes.
    """
    numbers = [x for x in terms.values() if type(x) in _NUMBER_KINDS]
    tensors = {
        name: read_tensor(name, x)
        for name, x in terms.items()
        if type(x) not in _NUMBER_KINDS
    }
    dtype = np.dtype(bool)
    for k, (name, tensor) in enumerate(tensors.items()):
        earlier = " with ".join(list(tensors)[:k])
        dtype = find_common_type(earlier, dtype, name, tensor.dtype)
    for number in numbers:
        if kind_of(dtype) not in _NUMBER_KINDS[type(number)]:
            keeps_precision = kind_of(dtype) == "f"
            dtype = np.promote_types(
                dtype, np.complex64 if keeps_precision else type(number)
            )
    wide = np.promote_types(dtype, np.float32) if kind_of(dtype) == "f" else dtype
    return [
        tensors[name] if name in tensors else read_tensor(name, x, wide)
        for name, x in terms.items()
    ], dtype


def read_out(value: Any) -> Tensor:
    try:
        return as_output(value)
    except Error as error:
        raise Error(f"out: {error}") from None


def read_indices(name: str, value: Any, may_stray: bool = False) -> Tensor:
    """With `may_stray`, what int64 cannot hold is out of bounds like any other."""
    indices = read_tensor(name, value)
    kind = indices.dtype.kind
    if kind not in "iu":
        if 0 not in indices.shape:
            raise Error(f"{name} must be integers, but are {indices.dtype}")
        # An empty list has no type of its own.
        return np.empty(indices.shape, np.int64)
    # The program would quote the largest int64 in its place.
    if (kind, indices.dtype.itemsize) == ("u", 8) and is_on_host(indices):
        largest = int(as_array(indices).max(initial=0))
        if largest >= 2**63 and not may_stray:
            raise Error(f"{name}: {largest} is out of bounds")
    return indices


def native_dtype(tensor: Tensor) -> DType:
    dtype = tensor.dtype
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def find_order(tensor: Tensor) -> tuple[int, ...]:
    """The axes from the outermost in memory to the innermost, or () if row-major.

    A host tensor with gaps has one too, since it is quickest to copy in that order.
    """
    if tensor.ndim < 2 or not tensor.strides:
        return ()
    order = _sort_axes(tensor.shape, tensor.strides)
    if order and not is_on_host(tensor) and not is_plain(tensor.transpose(order)):
        return ()
    return order


@lru_cache
def _sort_axes(shape: Shape, strides: Shape) -> tuple[int, ...]:
    order = tuple(sorted(range(len(shape)), key=lambda axis: -abs(strides[axis])))
    long = [axis for axis in order if shape[axis] != 1]
    is_broadcast = not all(strides[axis] for axis in long)
    return () if long == sorted(long) or is_broadcast or 0 in shape else order


def are_same(x: Tensor, y: Tensor) -> bool:
    """Whether two views show the same elements in the same places."""
    return (x.dtype, x.shape) == (y.dtype, y.shape) and _locate(x) == _locate(y)


def _locate(tensor: Tensor) -> tuple[object, ...]:
    start: object
    if isinstance(tensor, Imported) and not tensor.is_on_host():
        start, strides = (tensor.device, tensor.address), tensor.strides or ()
    else:
        array = as_array(tensor)
        start, strides = array.ctypes.data, array.strides
    steps = zip(tensor.shape, strides, strict=False)
    return start, *(stride for size, stride in steps if size != 1)


def may_overlap(x: Tensor, y: Tensor) -> bool:
    """Tensors on a device count as having no gaps: a call copies those that have."""
    if is_on_host(x) and is_on_host(y):
        return np.may_share_memory(as_array(x), as_array(y))
    return (
        isinstance(x, Imported)
        and isinstance(y, Imported)
        and x.address < _end_of(y)
        and y.address < _end_of(x)
    )


def _end_of(tensor: Imported) -> int:
    return tensor.address + math.prod(tensor.shape) * tensor.dtype.itemsize
