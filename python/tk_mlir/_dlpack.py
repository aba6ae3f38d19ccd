"""Other libraries' tensors, and results for them, through DLPack."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _native
from ._device import Place, Stream, find_framework
from ._error import Error
from ._types import Array, numpy_dtype

# Values of `stream`.
_NO_SYNCHRONIZATION, _LEGACY_STREAM = -1, 1


class Imported(_native.Tensor):
    """Another library's tensor, on any device, for as long as this lives."""

    __slots__ = ("dtype", "framework", "producer", "why_read_only")

    def __init__(self, producer: Any, is_mutable: bool = False) -> None:
        """`is_mutable` says that the producer's library has no read-only tensors."""
        self.producer, self.framework = producer, find_framework(producer)
        # A call finds its stream later. Not all producers allow it to name none.
        options = {"stream": _NO_SYNCHRONIZATION} if self.framework else {}
        super().__init__(self._export(**options))
        self.dtype = numpy_dtype(*self.element)
        self.why_read_only: str | None = None
        if self.is_read_only:
            self.why_read_only = "the array is read-only"
        elif self.is_copy:
            self.why_read_only = "the array exports only a copy of itself"
        elif not (self.is_versioned or is_mutable or self.framework):
            self.why_read_only = (
                f"the array may be immutable: {type(producer).__name__} does not "
                "export it as writable, by DLPack 1.0, so it counts as read-only"
            )

    def place(self) -> Place:
        return Place(self.device[1], self.framework)

    def make_ready_for(self, stream: Stream) -> None:
        """Has the producer order `stream` after its own work on the tensor."""
        self._export(stream=stream.handle or _LEGACY_STREAM)

    def _export(self, **options: int) -> object:
        if not self.framework:
            return _request_capsule(self.producer, **options)
        with self.framework.guard(self.framework.device_of(self.producer)):
            return _request_capsule(self.producer, **options)

    def transpose(self, axes: Iterable[int]) -> "Imported":
        """A view, as NumPy's. Its `producer` is still the whole tensor."""
        view = Imported.__new__(Imported)
        _native.Tensor.__init__(view, self, tuple(axes))
        for name in Imported.__slots__:
            setattr(view, name, getattr(self, name))
        return view

    def numpy(self) -> Array:
        if not self.is_on_host():
            raise Error("the tensor is not in host memory")
        return self.view(self.dtype, not self.why_read_only)


def find_owner(tensor: Array | Imported) -> object:
    """The object whose memory `tensor` views, as far as can be told."""
    owner: object = tensor
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return owner.producer if isinstance(owner, Imported) else owner


def _request_capsule(producer: Any, **options: int) -> object:
    try:
        try:
            return producer.__dlpack__(max_version=(1, 0), **options)
        except TypeError:  # How the protocol detects a producer before 1.0.
            return producer.__dlpack__(**options)
    except (BufferError, RuntimeError) as error:
        raise Error(str(error)) from error


class DeviceResult(_native.Tensor):
    """A result that a call left on a device."""

    __slots__ = ("_capsule",)

    def __init__(self, capsule: object) -> None:
        super().__init__(capsule)
        self._capsule = capsule

    def __dlpack__(self, **options: object) -> object:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device
