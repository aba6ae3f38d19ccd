"""The call layer, which is built from python/native."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias, overload

import numpy as np

_Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
# DLPack's code and bits, the shape, and the flags.
Type: TypeAlias = tuple[int, int, tuple[int, ...], int]
# A plain array comes with its code and bits. None is an output that is not given.
Operand: TypeAlias = Tensor | tuple[_Array, int, int] | None
# The stream, the TkDeferred or 0, and what gives the address for a result's index and
# shape.
DeviceContext: TypeAlias = tuple[int, int, Callable[[int, tuple[int, ...]], int]]

# DLPack's device type for CUDA's managed memory.
MANAGED: int
# DLPack's type codes.
INT: int
UINT: int
FLOAT: int
BFLOAT: int
COMPLEX: int
BOOL: int
# A size, and the flags of a type.
DYNAMIC: int
DONATED: int
SCALAR: int

class Library:
    """A TkLibrary that this processor can run."""

    def __new__(cls, path: str | os.PathLike[str], /) -> Library: ...
    target: str
    chip: str
    # The name, the arguments and the results of each function.
    signatures: list[tuple[str, list[Type], list[Type]]]

    # TkDeviceApi, with addresses for pointers. Other targets have no device type.
    device_type: int | None
    def create_deferred(self, device_id: int, /) -> int: ...
    def wait(self, deferred: int, stream: int, /) -> None: ...
    def destroy_deferred(self, deferred: int, /) -> None: ...

class Tensor:
    """The tensor in a DLPack capsule, which it holds and does not consume."""

    @overload
    def __init__(self, capsule: object, /) -> None: ...
    @overload
    def __init__(self, original: Tensor, axes: tuple[int, ...], /) -> None: ...
    # Of the first element.
    address: int
    # The type and the id.
    device: tuple[int, int]
    # The code, the bits and the lanes.
    element: tuple[int, int, int]
    ndim: int
    shape: tuple[int, ...]
    # In elements. None if the tensor is row-major.
    strides: tuple[int, ...] | None
    # Only a capsule of DLPack 1.0 or later can say the other two.
    is_versioned: bool
    is_read_only: bool
    is_copy: bool
    def is_on_host(self) -> bool: ...
    def is_plain(self) -> bool:
        """Whether the tensor is contiguous, row-major and aligned."""
    def view(self, dtype: np.dtype[Any], is_writable: bool, /) -> _Array: ...

class Function:
    """Runs plain calls. A subclass has `_prepare_and_call` for the others, and
    `_reword` and `_will_write`.
    """

    def __init__(
        self, library: Library, index: int, dtypes: list[np.dtype[Any]], /
    ) -> None: ...
    # Of the TkFunction, and of the TkContext that all libraries share.
    _address: int
    _context_address: int
    def __call__(self, *arguments: Any, out: Any = None) -> Any: ...
    def _call_within_pytorch(self, *arguments: Any) -> Any:
        """Gives a tuple of PyTorch tensors, and ignores autograd. NotImplemented,
        unless all are plain and of the right dtype and rank.
        """
    def _run(
        self,
        operands: tuple[Operand, ...],
        uses_pytorch_threads: bool,
        device: DeviceContext | None,
        /,
    ) -> tuple[Any, ...]:
        """Takes the arguments, then the outputs. A new result is an array or, on a
        device, a DLPack capsule.
        """
    def _find_shapes(
        self,
        operands: tuple[Operand, ...],
        uses_pytorch_threads: bool,
        device: DeviceContext | None,
        /,
    ) -> tuple[tuple[int, ...], ...]: ...

def make_dispatcher(
    shortcuts: dict[Any, list[Any]], fallback: Callable[..., Any], /
) -> Callable[..., Any]:
    """`dispatch(plan, out, *operands, **options)`, which tries the functions under its
    key, and then `fallback(key, plan, out, operands, options)`. The key may be None.
    A process has one table, which only grows.
    """

def try_shortcut(function: Function, out: Any, /, *operands: Any) -> Any:
    """NotImplemented if the operands do not fit as they are, or the call fails."""

def create_memory_file() -> int: ...
def connect_pytorch(
    tensor_type: type,
    parameter_type: type,
    forward_ad: object,
    increment_version: object,
    prefers_threads: bool,
    extension_path: str,
    /,
) -> None: ...
def prefers_pytorch_threads() -> bool:
    """Whether any call on a PyTorch tensor should run on PyTorch's threads."""

def connect_xla(compile: Callable[[str, str], Function], /) -> dict[str, object]:
    """Each target's handler, in a capsule. `compile` takes a program and a target."""
