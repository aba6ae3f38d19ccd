"""CuPy, and PyTorch's GPUs, on the stand-in for NVIDIA's driver.

They keep the rules that tk must mind, and add what they do to the driver's log.
"""

import ctypes
import itertools
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
from device_arrays import CPU, CUDA, MANAGED, Array, Foreign, relabel

WAITS = {"cuStreamSynchronize", "cuMemcpyDtoHAsync_v2", "cuMemcpyHtoDAsync_v2"}
_ROUTINE = "cuInit", "cuCtx", "cuDevice", "cuModule", "cuMemPool", "Captur"


class _Driver(ctypes.Structure):
    """See libcuda.h."""

    _fields_ = (
        *((name, ctypes.c_int) for name in ("countdown", "failure")),
        *((name, ctypes.c_int) for name in ("has_pools", "is_capture_blocking")),
        *((name, ctypes.c_int) for name in ("contexts", "allocations", "last_device")),
        *((name, ctypes.c_size_t) for name in ("captured", "destroyed")),
        ("calls", ctypes.c_char * 2**16),
    )


_libcuda = ctypes.CDLL("libcuda.so.1")
driver = _Driver.in_dll(_libcuda, "standIn")


def note(name, stream=0):
    _libcuda.note(name.encode(), ctypes.c_size_t(stream))


def take_calls():
    calls, driver.calls = driver.calls.decode().split(), b""
    return calls


def take_names():
    return [call.split("@")[0] for call in take_calls()]


def take_work():
    """The calls, without those of every visit to a device."""
    return [call for call in take_calls() if not any(s in call for s in _ROUTINE)]


class _Thread:
    """What is current in one framework."""

    def __init__(self):
        self.device, self.streams = 0, {}

    def stream(self, device=None):
        device = self.device if device is None else device
        return self.streams.get(device) or Stream(self, 0)


class Device:
    def __init__(self, thread, id):
        self._thread, self.id = thread, id

    def __eq__(self, other):
        return self.id == other.id

    def __enter__(self):
        self._previous, self._thread.device = self._thread.device, self.id

    def __exit__(self, *exception):
        self._thread.device = self._previous


class Stream:
    _handles = itertools.count(0x100)

    def __init__(self, thread, handle=None):
        self._thread, self._device = thread, thread.device
        self.ptr = self.cuda_stream = next(self._handles) if handle is None else handle

    def __enter__(self):
        self._previous = self._thread.streams.get(self._device)
        self._thread.streams[self._device] = self
        return self

    def __exit__(self, *exception):
        self._thread.streams[self._device] = self._previous

    def is_capturing(self):
        return bool(self.ptr) and driver.captured == self.ptr

    def begin_capture(self, mode=None):
        driver.captured = self.ptr

    def end_capture(self):
        driver.captured = 0
        return SimpleNamespace(launch=lambda: None)

    def synchronize(self):
        assert not self.is_capturing()

    def wait_stream(self, other):
        pass


@contextmanager
def capture(stream):
    stream.begin_capture()
    try:
        with stream:
            yield
    finally:
        stream.end_capture()


def _note_export(stream):
    if stream not in (None, -1):
        note("__dlpack__", stream)


class XlaArray(Foreign):
    def __init__(self, array):
        super().__init__(array, (CUDA, 0))

    def __dlpack__(self, stream=None):
        assert stream not in (-1, 0), "XLA would take it for a stream's address"
        _note_export(stream)
        return super().__dlpack__()


_cupy = _Thread()
_cupy.memory = CUDA


class _CuPyStream(Stream):
    def __del__(self):
        driver.destroyed = self.ptr


class _CuPyArray(Array):
    device = property(lambda self: Device(_cupy, self.label[1]))

    def __dlpack__(self, stream=None):
        _note_export(stream)
        return super().__dlpack__()

    def __setitem__(self, key, value):
        note("cupy.assign", _cupy.stream().ptr)
        self.host[key] = getattr(value, "host", value)

    def __iadd__(self, value):
        return self

    def copy(self, order="C"):
        assert _cupy.device == self.label[1], "CuPy copies to the current device"
        return super().copy(order)

    def get(self):
        return self.host


def _as_cupy(array):
    return _CuPyArray(np.array(array), (_cupy.memory, _cupy.device))


def _cupy_empty(shape, dtype):
    note("cupy.empty", _cupy.stream().ptr)
    return _as_cupy(np.zeros(shape, dtype))


def _cupy_from_dlpack(tensor):
    label, capsule = tensor.__dlpack_device__(), relabel(tensor.__dlpack__(), CPU)
    producer = SimpleNamespace(__dlpack__=lambda **options: capsule)
    return _CuPyArray(np.from_dlpack(producer), label)


@contextmanager
def _using_allocator(memory):
    _cupy.memory = memory
    yield
    _cupy.memory = CUDA


cupy = SimpleNamespace(
    ndarray=_CuPyArray,
    asarray=_as_cupy,
    empty=_cupy_empty,
    zeros=_cupy_empty,
    from_dlpack=_cupy_from_dlpack,
    cuda=SimpleNamespace(
        Device=lambda id: Device(_cupy, id),
        Stream=lambda non_blocking=False: _CuPyStream(_cupy),
        get_current_stream=_cupy.stream,
        malloc_managed=MANAGED,
        using_allocator=_using_allocator,
        runtime=SimpleNamespace(streamCaptureModeGlobal=0),
    ),
)


def give_gpus(torch, monkeypatch):
    """Gives PyTorch two GPUs, whose tensors are subclasses in host memory."""
    thread, plain = _Thread(), torch.Tensor

    class OnGpu(plain):
        is_cuda = True

        def __dlpack__(self, stream=-1, **options):
            if thread.device != self.device.index:
                raise BufferError("the tensor's device is not the current one")
            _note_export(stream)
            return relabel(self.cpu().__dlpack__(**options), CUDA, self.device.index)

        def cpu(self):
            return self.as_subclass(plain)

        def untyped_storage(self):
            storage = self.cpu().untyped_storage()
            return SimpleNamespace(
                device=self.device, nbytes=storage.nbytes, data_ptr=storage.data_ptr
            )

        def record_stream(self, stream):
            pass

    gpus = [
        type("Tensor", (OnGpu,), {"device": torch.device("cuda", i)}) for i in (0, 1)
    ]

    def on_gpus(name):
        def make(*arguments, device="cpu", **options):
            tensor, device = original(*arguments, **options), torch.device(device)
            if device.type != "cuda":
                return tensor
            index = thread.device if device.index is None else device.index
            note(f"torch.{name}", thread.stream(index).ptr)
            return tensor.as_subclass(gpus[index])

        original = getattr(torch, name)
        monkeypatch.setattr(torch, name, make)

    on_gpus("empty")
    on_gpus("zeros")
    monkeypatch.setattr(
        plain, "cuda", lambda x: x.clone().as_subclass(gpus[thread.device])
    )
    for name, value in {
        "device": lambda id: Device(thread, id),
        "device_count": lambda: len(gpus),
        "Stream": lambda: Stream(thread),
        "stream": lambda stream: stream,
        "current_stream": thread.stream,
        "is_current_stream_capturing": lambda: thread.stream().is_capturing(),
        "CUDAGraph": lambda: SimpleNamespace(replay=lambda: None),
        "graph": lambda graph: capture(Stream(thread)),
    }.items():
        monkeypatch.setattr(torch.cuda, name, value)
