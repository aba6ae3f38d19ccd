"""The frameworks whose GPU tensors tk knows: their devices, streams and memory."""

import sys
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from contextvars import Context
from dataclasses import dataclass, field
from typing import Any

from ._types import DType


@dataclass(frozen=True)
class Stream:
    """A CUDA stream; by default, the legacy one."""

    handle: int = 0
    # CuPy destroys a stream with its object.
    owner: Any = field(default=None, compare=False)


class Framework(ABC):
    """A library on whose current stream calls run, and which allocates results."""

    name: str

    @property
    def module(self) -> Any:
        return sys.modules[self.name]

    @abstractmethod
    def device_of(self, tensor: Any) -> int: ...

    @abstractmethod
    def guard(self, device_id: int) -> AbstractContextManager[object]:
        """Makes a device current."""

    @abstractmethod
    def current_stream(self, device_id: int) -> Stream: ...

    @abstractmethod
    def is_capturing(self, device_id: int) -> bool:
        """Whether the current stream is being captured in a graph."""

    @abstractmethod
    def allocate(
        self, shape: tuple[int, ...], dtype: DType, device_id: int
    ) -> tuple[Any, int]:
        """A tensor for the current stream, and its address."""

    @abstractmethod
    def copy(self, tensor: Any) -> Any:
        """In row-major order, on the tensor's own device."""

    def inherited_context(self) -> Context | None:
        """That of the thread for which the framework's own thread is working."""
        return None


class _PyTorch(Framework):
    name = "torch"

    def device_of(self, tensor: Any) -> int:
        return int(tensor.device.index)

    def guard(self, device_id: int) -> AbstractContextManager[object]:
        guard: AbstractContextManager[object] = self.module.cuda.device(device_id)
        return guard

    def current_stream(self, device_id: int) -> Stream:
        return Stream(self.module.cuda.current_stream(device_id).cuda_stream)

    def is_capturing(self, device_id: int) -> bool:
        with self.guard(device_id):
            return bool(self.module.cuda.is_current_stream_capturing())

    def allocate(
        self, shape: tuple[int, ...], dtype: DType, device_id: int
    ) -> tuple[Any, int]:
        torch = self.module
        device = torch.device("cuda", device_id)
        tensor = torch.empty(shape, dtype=getattr(torch, dtype.name), device=device)
        return tensor, tensor.data_ptr()

    def copy(self, tensor: Any) -> Any:
        return tensor.clone(memory_format=self.module.contiguous_format)

    def inherited_context(self) -> Context | None:
        # Autograd has a thread for each GPU, and passes this to them.
        core = self.module._C
        is_set = core._is_key_in_tls("context")
        return core._get_obj_in_tls("context") if is_set else None


class _CuPy(Framework):
    name = "cupy"

    def device_of(self, tensor: Any) -> int:
        return int(tensor.device.id)

    def guard(self, device_id: int) -> AbstractContextManager[object]:
        guard: AbstractContextManager[object] = self.module.cuda.Device(device_id)
        return guard

    def current_stream(self, device_id: int) -> Stream:
        stream = self.module.cuda.get_current_stream(device_id)
        return Stream(stream.ptr, stream)

    def is_capturing(self, device_id: int) -> bool:
        # The legacy stream is never captured, and may refuse the question.
        stream = self.current_stream(device_id)
        return bool(stream.handle and stream.owner.is_capturing())

    def allocate(
        self, shape: tuple[int, ...], dtype: DType, device_id: int
    ) -> tuple[Any, int]:
        with self.guard(device_id):
            tensor = self.module.empty(shape, dtype)
        return tensor, tensor.data.ptr

    def copy(self, tensor: Any) -> Any:
        with self.guard(self.device_of(tensor)):
            return tensor.copy(order="C")


_PYTORCH, _CUPY = _PyTorch(), _CuPy()


def find_framework(tensor: Any) -> Framework | None:
    """None unless `tensor` is PyTorch's or CuPy's, and on a GPU."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(tensor, torch.Tensor):
        return _PYTORCH if tensor.is_cuda else None
    return _CUPY if cupy and isinstance(tensor, cupy.ndarray) else None


@dataclass(frozen=True)
class Place:
    """A device, and the framework whose tensors are on it, if it is known."""

    device_id: int
    framework: Framework | None

    def current_stream(self) -> Stream:
        if not self.framework:
            return Stream()
        return self.framework.current_stream(self.device_id)

    def is_capturing(self) -> bool:
        return bool(self.framework and self.framework.is_capturing(self.device_id))
