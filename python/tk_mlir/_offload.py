"""A call on device tensors: its stream, and the memory of its results."""

from collections.abc import Iterable, Sequence
from typing import Any

from . import _native
from ._deferred import find_deferred, wait_for
from ._device import Place
from ._dlpack import DeviceResult, Imported
from ._error import Error
from ._types import TensorType


class Offload:
    """Surrounds a call, which runs on the stream of its first framework's tensor.

    Other streams may be writing its other tensors, and may reuse them as soon as
    it returns. So it comes after their work so far, and it waits for its own.
    """

    def __init__(
        self,
        library: _native.Library,
        tensors: Sequence[Imported],
        results: Sequence[TensorType],
    ) -> None:
        self._library, self._results = library, results
        # Every GPU can reach managed memory. The runtime chooses the same one.
        anchor = min(tensors, key=lambda tensor: tensor.device[0] == _native.MANAGED)
        framework = next((each.framework for each in tensors if each.framework), None)
        self._place = Place(anchor.device[1], framework)
        self._stream = self._place.current_stream()
        self._strangers = [each for each in tensors if not self._is_on_stream(each)]
        # A result's tensors. All but the last are the runtime's temporaries.
        self._allocated: dict[int, list[Any]] = {}

    def _is_on_stream(self, tensor: Imported) -> bool:
        place = tensor.place()
        return bool(place.framework) and (
            place == self._place
            or (
                place.device_id == self._place.device_id
                and place.current_stream() == self._stream
            )
        )

    def __enter__(self) -> "_native.DeviceContext":
        if self._strangers and self._place.is_capturing():
            name = type(self._strangers[0].producer).__name__
            raise Error(
                "cannot capture the call in a CUDA graph: it must wait, since a "
                f"tensor ({name}) belongs to another stream"
            )
        for tensor in self._strangers:
            tensor.make_ready_for(self._stream)
        deferred = find_deferred(self._library, self._place, self._stream)
        return self._stream.handle, deferred, self._allocate

    def __exit__(self, kind: object, failure: object, traceback: object) -> None:
        # Even a call that fails may have queued kernels.
        try:
            if self._strangers:
                wait_for(self._stream, self._library, self._place.device_id)
        except Error:
            if not failure:
                raise

    def _allocate(self, index: int, shape: tuple[int, ...]) -> int:
        framework = self._place.framework
        if not framework:
            raise Error(
                "results on a device become PyTorch or CuPy tensors; with those of "
                "another library, pass out="
            )
        dtype = self._results[index].dtype
        try:
            tensor, address = framework.allocate(shape, dtype, self._place.device_id)
        except (MemoryError, RuntimeError, TypeError, ValueError) as error:
            message = f"cannot allocate result {index}, of shape {shape}: {error}"
            raise Error(message) from error
        self._allocated.setdefault(index, []).append(tensor)
        return address

    def take_result(
        self, index: int, capsule: object, donors: Iterable[Imported]
    ) -> Any:
        result = DeviceResult(capsule)
        if index in self._allocated:
            tensor = self._allocated[index][-1]
            return _reshape(tensor, tuple(tensor.shape), result.shape)
        for donor in donors:
            if donor.address == result.address:
                return _reshape(donor.producer, donor.shape, result.shape)
        # An older library knows no allocator. Its memory is freed on the stream.
        self._allocate(index, result.shape)
        tensor = self._allocated[index][-1]
        assert self._place.framework
        with self._place.framework.guard(self._place.device_id):
            tensor[...] = self._place.framework.module.from_dlpack(result)
        return tensor


def _reshape(tensor: Any, shape: tuple[int, ...], wanted: tuple[int, ...]) -> Any:
    return tensor if shape == wanted else tensor.reshape(wanted)
