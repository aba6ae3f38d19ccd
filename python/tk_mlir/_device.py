"""What calls on a GPU need: the caller's stream, and errors that can wait."""

import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar, Token
from dataclasses import dataclass
from typing import Any

from ._error import Error
from ._native import Library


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
        self._address = 0
        self._user: tuple[Library, Place] | None = None

    def __enter__(self) -> "DeferredErrors":
        self._tokens.append(_deferred.set(self))
        return self

    def __exit__(self, *exception: object) -> None:
        _deferred.reset(self._tokens.pop())

    def wait(self) -> None:
        """Waits for the current stream, then raises and clears any failure."""
        if self._user:
            library, place = self._user
            library.wait(self._address, place.current_stream())

    def _attach(self, library: Library, place: Place) -> int:
        if not self._address:
            self._address = library.create_deferred(place.device_id)
            finalizer = weakref.finalize(self, _destroy, library, self._address, place)
            finalizer.atexit = False
        self._user = library, place
        return self._address


def _destroy(library: Library, address: int, place: Place) -> None:
    with suppress(Error):
        library.wait(address, place.current_stream())
    with suppress(Error):
        library.destroy_deferred(address)


_deferred: ContextVar[DeferredErrors | None] = ContextVar("deferred", default=None)


def find_stream_and_deferred(library: Library, place: Place) -> tuple[int, int]:
    """Those fields of the context, for a call on tensors at `place`."""
    errors = _deferred.get()
    return place.current_stream(), errors._attach(library, place) if errors else 0
