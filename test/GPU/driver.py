# RUN: mkdir -p %t.lib
# RUN: cc -shared -fPIC -I%{source}/runtime %S/Inputs/libcuda.c -o %t.lib/libcuda.so.1
# RUN: tk-compile %S/Inputs/calls.mlir --target=cuda --no-header -o %t.lib/calls.so
# RUN: env LD_LIBRARY_PATH=%t.lib %{pytest}
"""What the cuda target asks of the driver, seen from a stand-in for libcuda."""

import numpy as np
import pytest
import tk_mlir
from stand_ins import WAITS, capture, cupy, driver, take_calls, take_names

X, ROWS = np.ones(4, np.float32), np.zeros((4, 1), np.int64)
on_device = cupy.asarray


def test_the_module_is_loaded_once_and_only_when_needed(load):
    module = load()
    assert take_calls() == []
    module.scale(X, 2.0)
    module.scatter(X.copy(), ROWS, X)
    calls = take_calls()
    assert calls.count("cuModuleLoadDataEx") == 1
    assert calls.count("cuDevicePrimaryCtxRetain") == 1


def test_libraries_share_one_pool(load):
    with cupy.cuda.Device(5):
        for _ in range(2):
            load().scale(X, 2.0, out=on_device(X))
    assert take_names().count("cuMemPoolCreate") == 1


def test_device_tensors_take_only_launches_on_the_current_stream(load):
    module = load()
    with cupy.cuda.Stream() as stream:
        for _ in range(2):
            take_calls()
            module.scale(on_device(X), 2.0, out=on_device(X))
    assert take_calls() == [
        "cuInit",
        "cuCtxPushCurrent_v2",
        "cuThreadExchangeStreamCaptureMode",
        f"cuStreamIsCapturing@{stream.ptr:x}",
        f"cuLaunchKernel@{stream.ptr:x}",
        "cuThreadExchangeStreamCaptureMode",
        "cuCtxPopCurrent_v2",
    ]


def test_result_shapes_move_no_data(load):
    assert load().scale.result_shapes(X, 2.0) == ((4,),)
    assert not {*WAITS, "cuLaunchKernel"} & {*take_calls()}


def test_a_bounds_check_waits_once_unless_deferred(load):
    module, tensors = load(), [on_device(array) for array in (X, ROWS, X)]
    module.scatter(*tensors)
    assert take_names().count("cuStreamSynchronize") == 1
    with tk_mlir.DeferredErrors() as errors:
        module.scatter(*tensors)
        take_calls()
        module.scatter(*tensors)
        assert not WAITS & {*take_names()}
    errors.wait()
    assert "cuStreamSynchronize" in take_calls()


def test_a_capture_that_would_wait_is_refused(load):
    module = load()
    module.scale(X, 2.0)
    with capture(cupy.cuda.Stream()):
        with pytest.raises(tk_mlir.Error, match=r"cannot capture 'scatter'.*deferred"):
            module.scatter(*(on_device(array) for array in (X, ROWS, X)))
        with pytest.raises(tk_mlir.Error, match=r"cannot capture 'scale'.*host memory"):
            module.scale(X, 2.0, out=on_device(X))
        with pytest.raises(tk_mlir.Error, match=r"cannot capture 'several'.*constant"):
            module.several(on_device(X[:2]))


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
