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
libcuda = ctypes.CDLL(FOLDER / "libcuda.so.1")
countdown, failure, is_capturing, contexts, allocations = (
    ctypes.c_int.in_dll(libcuda, name)
    for name in ("countdown", "failure", "isCapturing", "contexts", "allocations")
)
log = (ctypes.c_char * 2**16).in_dll(libcuda, "calls")

X, ROWS = np.ones(4, np.float32), np.zeros((4, 1), np.int64)


def on_device(array):
    return Array(array.copy(), (CUDA, 0))


def take_calls():
    calls, log.value = log.value.decode().split(), b""
    return calls


@pytest.fixture
def load(tmp_path, cupy):
    """Loads a library that has not yet met the driver."""
    countdown.value = is_capturing.value = 0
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
        "cuLaunchKernel",
        "cuCtxPopCurrent_v2",
    ]
    assert ctypes.c_void_p.in_dll(libcuda, "lastStream").value == 0x5700


def test_result_shapes_move_no_data(load):
    assert load().scale.result_shapes(X, 2.0) == ((4,),)
    assert not {*WAITS, "cuLaunchKernel"} & {*take_calls()}


def test_a_bounds_check_waits_once_unless_deferred(load):
    module, tensors = load(), [on_device(array) for array in (X, ROWS, X)]
    module.scatter(*tensors)
    assert take_calls().count("cuStreamSynchronize") == 1
    with tk_mlir.DeferredErrors() as errors:
        module.scatter(*tensors)
        take_calls()
        is_capturing.value = 1
        module.scatter(*tensors)
        assert not WAITS & {*take_calls()}
    is_capturing.value = 0
    errors.wait()
    assert "cuStreamSynchronize" in take_calls()


def test_a_capture_that_would_wait_is_refused(load):
    module, is_capturing.value = load(), 1
    with pytest.raises(tk_mlir.Error, match=r"cannot capture 'scatter'.*deferred"):
        module.scatter(*(on_device(array) for array in (X, ROWS, X)))
    with pytest.raises(tk_mlir.Error, match=r"cannot capture 'scale'.*host memory"):
        module.scale(X, 2.0)
    assert not WAITS & {*take_calls()}


@pytest.mark.parametrize(
    "call",
    [
        lambda module: module.scatter(X.copy(), ROWS, X),
        lambda module: module.several(X[:2]),
    ],
)
def test_every_failure_is_reported_and_leaks_nothing(load, call):
    before = allocations.value
    call(load())
    calls, globals = take_calls(), allocations.value - before
    failure.value = 999
    for position in range(len(calls)):
        module, before = load(), allocations.value
        countdown.value = position + 1
        with pytest.raises(tk_mlir.Error, match=r"as the test asked \(CUDA error 999"):
            call(module)
        assert contexts.value == 0
        call(module)
        assert allocations.value - before == globals, calls[position]
        take_calls()


def test_no_device_and_no_memory(load):
    module = load()
    countdown.value, failure.value = 1, 100
    with pytest.raises(tk_mlir.Error, match="cannot open a GPU"):
        module.scale(X, 2.0)
    module.scale(X, 2.0)
    take_calls()
    module.scale(X, 2.0)
    countdown.value, failure.value = take_calls().index("cuMemAllocAsync") + 1, 2
    with pytest.raises(tk_mlir.Error, match="cannot allocate 16 bytes on the GPU"):
        module.scale(X, 2.0)
