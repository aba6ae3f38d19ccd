"""Reads the arguments of the single ops as NumPy and SciPy do."""

import operator
from typing import Any

import numpy as np

from ._dlpack import Imported
from ._error import Error
from ._tensors import Tensor, as_array, as_tensor, is_on_host
from ._types import DType

_INT64 = np.dtype(np.int64)
_INDEX_TYPES = (_INT64, np.dtype(np.int32))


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


def read_integer(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise Error(f"{name} must be an integer, but is {value!r}") from None


def read_axis(axis: int | None, x: Tensor) -> int | None:
    if axis is None:
        return None
    try:
        number = operator.index(axis)
    except TypeError:
        raise Error(f"axis must be an integer or None, but is {axis!r}") from None
    if not -x.ndim <= number < x.ndim:
        raise Error(f"axis {axis} is out of range for a tensor of rank {x.ndim}")
    return number % x.ndim


def read_indices(name: str, value: Any, may_stray: bool = False) -> Tensor:
    """With `may_stray`, what int64 cannot hold is out of bounds."""
    indices = value if type(value) is np.ndarray else read_tensor(name, value)
    if indices.dtype in _INDEX_TYPES:
        return indices
    # An empty list has no type of its own.
    if indices.dtype.kind not in "iu" and 0 not in indices.shape:
        raise Error(f"{name} must be integers, but are {indices.dtype}")
    if 0 in indices.shape and indices.dtype.kind not in "iu":
        return np.empty(indices.shape, _INT64)
    is_checked = (
        indices.dtype.name == "uint64" and not may_stray and is_on_host(indices)
    )
    if is_checked and (largest := int(as_array(indices).max(initial=0))) >= 2**63:
        raise Error(f"{name}: {largest} is out of bounds")
    return indices


def read_points(indices: Any, may_stray: bool) -> Tensor:
    """A tuple has an array for each component; others have them in the last axis."""
    if not isinstance(indices, tuple):
        return read_indices("indices", indices, may_stray)
    components = [
        read_indices(f"indices[{i}]", component, may_stray)
        for i, component in enumerate(indices)
    ]
    if not components:
        return np.empty(0, np.int64)
    shapes = [component.shape for component in components]
    try:
        np.broadcast_shapes(*shapes)
    except ValueError:
        raise Error(f"indices have the shapes {shapes}, which disagree") from None
    if all(map(is_on_host, components)):
        arrays = np.broadcast_arrays(*map(as_array, components))
        arrays = [
            np.minimum(x, 2**63 - 1) if x.dtype.name == "uint64" else x for x in arrays
        ]
        return np.stack([x.astype(_INT64) for x in arrays], axis=-1)
    return as_tensor(_stack_on_device(components))


def _stack_on_device(components: list[Tensor]) -> Any:
    imported = [tensor for tensor in components if isinstance(tensor, Imported)]
    places = {tensor.place() for tensor in imported}
    framework = places.pop().framework
    if len(imported) < len(components) or places or not framework:
        raise Error(
            "indices must all be on the host, or PyTorch's or CuPy's on one GPU"
        )
    module, producers = framework.module, [tensor.producer for tensor in imported]
    broadcast = getattr(module, "broadcast_tensors", None) or module.broadcast_arrays
    return module.stack(broadcast(*producers), -1)
