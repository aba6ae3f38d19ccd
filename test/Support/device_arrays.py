"""NumPy arrays that pass for device tensors."""

from types import SimpleNamespace

import numpy as np
from capsules import tensor_in

CPU, CUDA, SIMULATOR = 1, 2, 12


def relabel(capsule, device_type, device_id=0):
    tensor = tensor_in(capsule)
    tensor.device_type, tensor.device_id = device_type, device_id
    return capsule


class Foreign:
    """The simulator's memory is the host's, so a label makes a device tensor."""

    def __init__(self, array, device=(SIMULATOR, 0)):
        self.host, self.device = np.asarray(array), device

    def __dlpack__(self, stream=None):
        return relabel(self.host.__dlpack__(), *self.device)


class Array(Foreign):
    @staticmethod
    def from_dlpack(result):
        assert result.__dlpack_device__() == (SIMULATOR, 0)
        capsule = relabel(result.__dlpack__(stream=1), CPU)
        return Array(np.from_dlpack(SimpleNamespace(__dlpack__=lambda **_: capsule)))


def make_cupy(stream):
    """What tk needs of CuPy, with `stream` as the current one."""
    return SimpleNamespace(
        ndarray=Array,
        cuda=SimpleNamespace(get_current_stream=lambda device: stream),
        ascontiguousarray=lambda x: Array(np.ascontiguousarray(x.host)),
        from_dlpack=Array.from_dlpack,
        broadcast_arrays=lambda *arrays: np.broadcast_arrays(*(x.host for x in arrays)),
        stack=lambda arrays, axis: Array(np.stack(arrays, axis)),
    )


def place(values, offset):
    """A copy that starts `offset` parts past a multiple of 16 bytes."""
    memory = np.empty(values.nbytes + 32, np.uint8)
    start = -memory.ctypes.data % 16 + offset * values.real.itemsize % 16
    copy = memory[start:][: values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return Array(copy)
