"""What calls on a GPU need: the caller's stream, and errors that can wait."""

import sys
import weakref
from collections.abc import Callable
from contextvars import ContextVar, Token
from ctypes import addressof, byref, c_void_p, sizeof
from dataclasses import dataclass
from typing import Any

from . import _abi
from ._error import Error


@dataclass(frozen=True)
class Framework:
    """A library of device tensors, whose current stream calls run on."""

    current_stream: Callable[[int], int]
    contiguous: Callable[[Any], Any]
    from_dlpack: Callable[[Any], Any]
    # Broadcasts tensors together, and joins them along a new last axis.
    stack: Callable[[list[Any]], Any]


_PYTORCH = Framework(
    lambda device: sys.modules["torch"].cuda.current_stream(device).cuda_stream,
    lambda tensor: tensor.contiguous(),
    lambda tensor: sys.modules["torch"].from_dlpack(tensor),
    lambda tensors: sys.modules["torch"].stack(
        sys.modules["torch"].broadcast_tensors(*tensors), -1
    ),
)
_CUPY = Framework(
    lambda device: sys.modules["cupy"].cuda.get_current_stream(device).ptr,
    lambda tensor: sys.modules["cupy"].ascontiguousarray(tensor),
    lambda tensor: sys.modules["cupy"].from_dlpack(tensor),
    lambda tensors: sys.modules["cupy"].stack(
        sys.modules["cupy"].broadcast_arrays(*tensors), -1
    ),
)


def find_framework(tensor: Any) -> Framework | None:
    """None unless `tensor` is PyTorch's or CuPy's, and on a GPU."""
    if getattr(tensor, "is_cuda", False) and "torch" in sys.modules:
        return _PYTORCH
    cupy = sys.modules.get("cupy")
    return _CUPY if cupy and isinstance(tensor, cupy.ndarray) else None


@dataclass(frozen=True)
class Place:
    """A device, and the framework whose tensors are on it, if it is known."""

    device_id: int
    framework: Framework | None

    def current_stream(self) -> int:
        return self.framework.current_stream(self.device_id) if self.framework else 0


class DeferredErrors:
    """Lets calls on device tensors return before their data has been checked.

    Calls within `with errors:` do not wait for the device, and so can be captured
    in a CUDA graph. `errors.wait()` raises the first failure among them.
    """

    __module__ = "tk_mlir"

    def __init__(self) -> None:
        self._tokens: list[Token[DeferredErrors | None]] = []
        self._handle = c_void_p()
        self._user: tuple[_abi.TkDeviceApi, Place] | None = None

    def __enter__(self) -> "DeferredErrors":
        self._tokens.append(_deferred.set(self))
        return self

    def __exit__(self, *exception: object) -> None:
        _deferred.reset(self._tokens.pop())

    def wait(self) -> None:
        """Waits for the current stream, then raises and clears any failure."""
        if self._user:
            api, place = self._user
            error = _abi.TkError()
            if api.wait(self._handle, place.current_stream(), error):
                raise Error(_abi.decode(error.value))

    def _attach(self, library: _abi.TkLibrary, place: Place) -> int | None:
        api, error = library.device[0], _abi.TkError()
        if not self._handle:
            if api.create_deferred(
                addressof(library), place.device_id, byref(self._handle), error
            ):
                raise Error(_abi.decode(error.value))
            finalizer: Any = weakref.finalize(self, _destroy, api, self._handle, place)
            finalizer.atexit = False
        self._user = api, place
        return self._handle.value


def _destroy(api: _abi.TkDeviceApi, handle: c_void_p, place: Place) -> None:
    api.wait(handle, place.current_stream(), None)
    api.destroy_deferred(handle, None)


_deferred: ContextVar[DeferredErrors | None] = ContextVar("deferred", default=None)


def make_context(library: _abi.TkLibrary, base: int, place: Place) -> _abi.TkContext:
    """The context at `base`, for a call on tensors at `place`."""
    context = _abi.TkContext.from_buffer_copy(_abi.TkContext.from_address(base))
    context.size_allocator_and_pool[0] = sizeof(context)
    context.stream = place.current_stream()
    if errors := _deferred.get():
        context.deferred = errors._attach(library, place)
    return context
