# RUN: mkdir -p %t.lib
# RUN: cc -shared -fPIC -I%{source}/runtime %S/Inputs/libcuda.c -o %t.lib/libcuda.so.1
# RUN: tk-compile %S/Inputs/calls.mlir --target=cuda --no-header -o %t.lib/calls.so
# RUN: env LD_LIBRARY_PATH=%t.lib %{pytest}
"""What the cuda target asks of the driver, seen from a stand-in for libcuda."""

import ctypes
import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import tk_mlir
from device_arrays import CUDA, Array
from tk_mlir._module import open_library

FOLDER = Path(os.environ["LD_LIBRARY_PATH"])
WAITS = {"cuStreamSynchronize", "cuMemcpyDtoHAsync_v2", "cuMemcpyHtoDAsync_v2"}


class StandIn(ctypes.Structure):
    """See libcuda.h."""

    _fields_ = (
        *((name, ctypes.c_int) for name in ("countdown", "failure")),
        *((name, ctypes.c_int) for name in ("has_pools", "is_capture_blocking")),
        *((name, ctypes.c_int) for name in ("contexts", "allocations", "last_device")),
        *((name, ctypes.c_size_t) for name in ("captured", "destroyed")),
        ("calls", ctypes.c_char * 2**16),
    )


driver = StandIn.in_dll(ctypes.CDLL(FOLDER / "libcuda.so.1"), "standIn")

X, ROWS = np.ones(4, np.float32), np.zeros((4, 1), np.int64)


def on_device(array):
    return Array(array.copy(), (CUDA, 0))


def take_calls():
    calls, driver.calls = driver.calls.decode().split(), b""
    return calls


def take_names():
    return [call.split("@")[0] for call in take_calls()]


@pytest.fixture
def load(tmp_path, cupy):
    """Loads a library that has not yet met the driver."""
    driver.countdown = driver.captured = 0
    take_calls()
    paths = (tmp_path / f"{i}.so" for i in itertools.count())
    return lambda: open_library(shutil.copy(FOLDER / "calls.so", next(paths)))


def test_the_module_is_loaded_once_and_only_when_needed(load):
    module = load()
    assert take_calls() == []
    module.scale(X, 2.0)
    module.scatter(X.copy(), ROWS, X)
    calls = take_calls()
    assert calls.count("cuModuleLoadDataEx") == 1
    assert calls.count("cuDevicePrimaryCtxRetain") == 1


def test_device_tensors_take_only_launches_on_the_current_stream(load, cupy):
    module, cupy.ptr = load(), 0x5700
    for _ in range(2):
        take_calls()
        module.scale(on_device(X), 2.0, out=on_device(X))
    assert take_calls() == [
        "cuInit",
        "cuCtxPushCurrent_v2",
        "cuThreadExchangeStreamCaptureMode",
        "cuStreamIsCapturing@5700",
        "cuLaunchKernel@5700",
        "cuThreadExchangeStreamCaptureMode",
        "cuCtxPopCurrent_v2",
    ]


def test_result_shapes_move_no_data(load):
    assert load().scale.result_shapes(X, 2.0) == ((4,),)
    assert not {*WAITS, "cuLaunchKernel"} & {*take_calls()}


def test_a_bounds_check_waits_once_unless_deferred(load, cupy):
    module, tensors = load(), [on_device(array) for array in (X, ROWS, X)]
    cupy.ptr = 0xA
    module.scatter(*tensors)
    assert take_names().count("cuStreamSynchronize") == 1
    with tk_mlir.DeferredErrors() as errors:
        module.scatter(*tensors)
        take_calls()
        driver.captured = cupy.ptr
        module.scatter(*tensors)
        assert not WAITS & {*take_names()}
    driver.captured = 0
    errors.wait()
    assert "cuStreamSynchronize@a" in take_calls()


def test_a_capture_that_would_wait_is_refused(load, cupy):
    module = load()
    module.scale(X, 2.0)
    driver.captured = cupy.ptr = 0xA
    with pytest.raises(tk_mlir.Error, match=r"cannot capture 'scatter'.*deferred"):
        module.scatter(*(on_device(array) for array in (X, ROWS, X)))
    with pytest.raises(tk_mlir.Error, match=r"cannot capture 'scale'.*host memory"):
        module.scale(X, 2.0, out=on_device(X))


@pytest.mark.parametrize(
    "call",
    [
        lambda module: module.scatter(X.copy(), ROWS, X),
        lambda module: module.several(X[:2]),
    ],
)
def test_every_failure_is_reported_and_leaks_nothing(load, call):
    # Libraries share the pool that the first one creates.
    call(load())
    take_calls()
    before = driver.allocations
    call(load())
    calls, globals = take_calls(), driver.allocations - before
    driver.failure = 999
    for position in range(len(calls)):
        module, before = load(), driver.allocations
        driver.countdown = position + 1
        with pytest.raises(tk_mlir.Error, match=r"as the test asked \(CUDA error 999"):
            call(module)
        assert driver.contexts == 0
        call(module)
        assert driver.allocations - before == globals, calls[position]
        take_calls()


def test_no_device_and_no_memory(load):
    module = load()
    driver.countdown, driver.failure = 1, 100
    with pytest.raises(tk_mlir.Error, match="cannot open a GPU"):
        module.scale(X, 2.0)
    module.scale(X, 2.0)
    take_calls()
    module.scale(X, 2.0)
    driver.countdown, driver.failure = (
        take_calls().index("cuMemAllocFromPoolAsync") + 1,
        2,
    )
    with pytest.raises(tk_mlir.Error, match="cannot allocate 16 bytes on the GPU"):
        module.scale(X, 2.0)
