"""NumPy arrays that pass for device tensors."""

import contextlib
from types import SimpleNamespace

import numpy as np
from capsules import tensor_in

CPU, CUDA, SIMULATOR, MANAGED = 1, 2, 12, 13


def relabel(capsule, device_type, device_id=0):
    tensor = tensor_in(capsule)
    tensor.device_type, tensor.device_id = device_type, device_id
    return capsule


class Foreign:
    """The simulator's memory is the host's, so a label makes a device tensor."""

    def __init__(self, array, label=(SIMULATOR, 0)):
        self.host, self.label = np.asarray(array), label

    def __dlpack__(self, stream=None):
        return relabel(self.host.__dlpack__(), *self.label)


class Array(Foreign):
    """CuPy's ndarray."""

    shape = property(lambda self: self.host.shape)
    data = property(lambda self: SimpleNamespace(ptr=self.host.ctypes.data))
    device = property(lambda self: SimpleNamespace(id=self.label[1]))

    def __len__(self):
        return len(self.host)

    def copy(self, order="C"):
        return type(self)(self.host.copy(order), self.label)

    def transpose(self, axes):
        return type(self)(self.host.transpose(axes), self.label)

    def reshape(self, shape):
        return type(self)(self.host.reshape(shape), self.label)


def make_cupy(stream):
    """What tk needs of CuPy, with `stream` as the current one."""
    return SimpleNamespace(
        ndarray=Array,
        cuda=SimpleNamespace(
            get_current_stream=lambda device: stream, Device=contextlib.nullcontext
        ),
        empty=lambda shape, dtype: Array(np.empty(shape, dtype)),
    )


def place(values, offset):
    """A copy that starts `offset` parts past a multiple of 16 bytes."""
    memory = np.empty(values.nbytes + 32, np.uint8)
    start = -memory.ctypes.data % 16 + offset * values.real.itemsize % 16
    copy = memory[start:][: values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return Array(copy)
