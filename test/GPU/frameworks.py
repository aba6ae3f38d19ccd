# RUN: rm -rf %t.lib && mkdir %t.lib
# RUN: cc -shared -fPIC -I%{source}/runtime %S/Inputs/libcuda.c -o %t.lib/libcuda.so.1
# RUN: tk-compile %S/Inputs/calls.mlir --target=cuda -o %t.lib/calls.so
# RUN: cc -shared -fPIC -I%t.lib %S/Inputs/no_allocator.c -L%t.lib -l:calls.so \
# RUN:   -o %t.lib/no_allocator.so
# RUN: env PYTHONPATH=%{source}/bench:%{build}/python:%S/../Support \
# RUN:   TK_CACHE_DIR=%t.cache LD_LIBRARY_PATH=%t.lib %{pytest}
"""The order of what tk asks of the driver and of the frameworks, on stand-ins."""

import contextvars
import functools
import gc
import threading
from types import SimpleNamespace

import numpy as np
import pytest
import stand_ins
import tk_mlir
import torch
from device_arrays import MANAGED
from gpu import streams
from gpu.kit import Kit
from gpu.ops import Scatter, Softmax
from gpu.trial import Trial
from stand_ins import XlaArray, capture, cupy, driver, take_calls, take_work
from tk_mlir.torch._call import call as call_for_pytorch

X, ROWS = np.ones(4, np.float32), np.zeros((4, 1), np.int64)
CUPY = SimpleNamespace(
    name="cupy", put=cupy.asarray, Stream=cupy.cuda.Stream, Device=cupy.cuda.Device
)
PYTORCH = SimpleNamespace(
    name="torch",
    put=lambda array: torch.from_numpy(array).cuda(),
    Stream=lambda: torch.cuda.Stream(),
    Device=lambda id: torch.cuda.device(id),
)
each_framework = pytest.mark.parametrize("ours", [CUPY, PYTORCH], ids=["cupy", "torch"])


@pytest.fixture
def module(load, monkeypatch):
    """It has run before, also beside another library's stream."""
    stand_ins.give_gpus(torch, monkeypatch)
    module = load()
    module.scale(XlaArray(X), 2.0, out=cupy.asarray(X))
    take_calls()
    return module


def on(stream, *names):
    return [f"{name}@{stream.ptr:x}" for name in names]


def waiting(stream):
    return on(stream, "cuMemcpyDtoHAsync_v2", "cuStreamSynchronize")


def scatter(module, framework):
    return module.scatter(*map(framework.put, (X, ROWS, X)))


@each_framework
def test_the_framework_allocates_results(module, ours):
    x = ours.put(X)
    with ours.Stream() as stream:
        y = module.scale(x, 2.0)
    assert take_work() == on(stream, f"{ours.name}.empty", "cuLaunchKernel")
    assert (type(y), y.shape) == (type(x), (4,))
    with capture(stream):
        del y
    assert take_calls() == []


@each_framework
def test_results_that_are_copies_or_donors(module, ours):
    x = ours.put(np.float32([1, 2]))
    *results, _ = module.several(x)
    values = [each.get() if ours is CUPY else each.cpu() for each in results]
    assert [each.tolist() for each in values] == [[1, 2], [1, 2], [7, 8]]
    assert take_work().count(f"{ours.name}.empty") == 3
    assert module.scatter(x, ours.put(ROWS), ours.put(X)) is x
    assert f"{ours.name}.empty" not in take_work()


@pytest.mark.parametrize(
    ("raised", "seen"),
    [(MemoryError, tk_mlir.Error), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_an_allocator_that_raises(module, monkeypatch, raised, seen):
    def empty(shape, dtype):
        raise raised("no room")

    monkeypatch.setattr(cupy, "empty", empty)
    with pytest.raises(seen, match="no room"):
        module.scale(cupy.asarray(X), 2.0)
    assert (take_work(), driver.contexts) == ([], 0)


def test_an_older_library_keeps_no_result(module, load):
    with cupy.cuda.Stream() as stream:
        y = load("no_allocator.so").scale(cupy.asarray(X), 2.0)
    assert take_work() == on(
        stream,
        *("cuMemAllocFromPoolAsync", "cuLaunchKernel"),
        *("cupy.empty", "cupy.assign", "cuMemFreeAsync"),
    )
    assert y.shape == (4,)


@each_framework
def test_an_unknown_stream_comes_first_and_the_call_waits(module, ours):
    with ours.Stream() as stream:
        y = module.scale(XlaArray(X), 2.0, out=ours.put(X))
    assert take_work() == on(stream, "__dlpack__", "cuLaunchKernel") + waiting(stream)
    with capture(stream), pytest.raises(tk_mlir.Error, match=r"capture.*XlaArray"):
        module.scale(XlaArray(X), 2.0, out=y)
    assert take_work() == []


def test_unknown_streams_alone_use_the_legacy_stream(module):
    module.scale(XlaArray(X), 2.0, out=X.copy())
    work = take_work()
    assert (work[0], work[-1]) == ("__dlpack__@1", "cuStreamSynchronize")


def test_a_call_that_fails_still_waits(module):
    x, out = XlaArray(X), cupy.asarray(X[:3])
    with cupy.cuda.Stream() as stream, pytest.raises(tk_mlir.Error, match="output 0"):
        module.scale(x, 2.0, out=out)
    assert take_work()[-2:] == waiting(stream)


def test_two_frameworks_wait_only_if_their_streams_differ(module):
    x, out = PYTORCH.put(X), CUPY.put(X)
    module.scale(x, 2.0, out=out)
    assert take_work() == ["cuLaunchKernel"]
    with torch.cuda.Stream() as stream:
        module.scale(x, 2.0, out=out)
    assert take_work() == on(stream, "__dlpack__", "cuLaunchKernel") + waiting(stream)


@each_framework
@pytest.mark.parametrize("step", [1, 2])
def test_a_device_that_is_not_current(module, ours, step):
    with ours.Device(1):
        x, stream = ours.put(X), ours.Stream()
    x = type(x)(x.host[::step], x.label) if ours is CUPY else x[::step]
    with stream:
        y = module.scale(x, 2.0)
    assert take_work() == on(stream, f"{ours.name}.empty", "cuLaunchKernel")
    assert (driver.last_device, y.device) == (1, x.device)


def test_managed_memory(module):
    with cupy.cuda.using_allocator(MANAGED), cupy.cuda.Device(1):
        x = cupy.asarray(X)
    assert module.scale(x, 2.0).device.id == driver.last_device == 1
    take_calls()
    module.scale(x, 2.0, out=cupy.asarray(X))
    assert driver.last_device == 0
    assert take_work()[0] == "__dlpack__@1"


@each_framework
def test_errors_start_and_end_during_a_capture(module, ours):
    with ours.Stream() as stream, tk_mlir.DeferredErrors() as errors:
        scatter(module, ours)
    take_calls()
    with capture(stream):
        del errors
        gc.collect()
        assert take_calls() == []
        with tk_mlir.DeferredErrors() as errors:
            scatter(module, ours)
        with pytest.raises(tk_mlir.Error, match="being captured"):
            errors.wait()
        del errors
    assert not {*waiting(stream)} & {*take_work()}

    # The first record is reused once its stream has finished; the graph's never is.
    with tk_mlir.DeferredErrors():
        scatter(module, ours)
        work = take_work()
        assert work.index(waiting(stream)[1]) < work.index("cuStreamCreate")
        assert "cuMemAlloc_v2" not in work


def test_errors_keep_their_stream_and_wait_for_it(module):
    with cupy.cuda.Stream() as stream, tk_mlir.DeferredErrors() as errors:
        scatter(module, CUPY)
    expected = [*waiting(stream), "cuMemcpyDtoHAsync_v2", "cuStreamSynchronize"]
    del stream
    take_calls()
    errors.wait()
    assert take_work() == expected


def test_errors_serve_two_devices(module):
    with tk_mlir.DeferredErrors() as errors:
        for device in 0, 1:
            with cupy.cuda.Device(device):
                scatter(module, CUPY)
    take_calls()
    errors.wait()
    assert take_work().count("cuStreamSynchronize") == 2


def test_errors_reach_the_threads_of_autograd(module):
    """Only a GPU has such a thread, so this one gets what PyTorch would give it."""
    stashed = []

    def work():
        torch._C._stash_obj_in_tls("context", stashed[0])
        scatter(module, PYTORCH)
        torch._C._remove_obj_from_tls("context")

    x = torch.ones((), requires_grad=True)
    x.register_hook(lambda _: stashed.append(torch._C._get_obj_in_tls("context")))
    with tk_mlir.DeferredErrors():
        scatter(module, PYTORCH)
        x.backward()
    assert isinstance(stashed[0], contextvars.Context)
    take_calls()
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    work_done = take_work()
    assert "cuLaunchKernel" in work_done
    assert "cuStreamSynchronize" not in work_done


def test_registered_operators_use_the_current_stream_and_can_be_captured(module):
    with torch.cuda.device(1):
        x, stream = PYTORCH.put(X), torch.cuda.Stream()
    call_for_pytorch(module.scale, x, 2.0)
    take_calls()
    with capture(stream):
        (y,) = call_for_pytorch(module.scale, x[::2], 2.0)
    assert take_work() == on(stream, "torch.empty", "cuLaunchKernel")
    assert (y.device, y.shape) == (x.device, (2,))


@functools.cache
def compile_case(case):
    return tk_mlir.compile(case.program(is_static=False), "cuda").main


# Without kernels, no index is found to be bad.
KIT_CHECKS = [
    pytest.param(case, name, id=f"{case.name}: {name}")
    for case in (Softmax((2, 5)), Scatter("add", 7, (5, 3)))
    for name in streams.list_checks(Kit("cuda", "sm_80", [], []), case)
    if "bad index" not in name
]


@pytest.mark.parametrize(("case", "name"), KIT_CHECKS)
def test_the_kit_does_nothing_illegal(module, monkeypatch, case, name):
    class Lazy(XlaArray):
        def __add__(self, other):
            return self

    jax = SimpleNamespace(device_put=Lazy, numpy=np)
    monkeypatch.setattr(streams, "import_jax", lambda place: jax)
    monkeypatch.setattr(Trial, "measure_error", lambda self, result: 0)
    for library in streams.PyTorch, streams.CuPy:
        monkeypatch.setattr(library, "ballast", 1)
    streams.run_check(compile_case(case), case, name)
    assert any("cuLaunchKernel@" in call for call in take_calls())
