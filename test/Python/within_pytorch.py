# RUN: %{pytest}
"""Calls on PyTorch's behalf: its memory and its threads."""

import ctypes
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tk_mlir
import torch
from tk_mlir.torch._call import call
from torch.testing import assert_close

# Sums of integers are exact, whatever the order.
CUMSUM = """
  func.func @main(%x: tensor<64x8192xi32>) -> tensor<64x8192xi32> {
    %y = tk.scan add %x axis(1) : tensor<64x8192xi32>
    return %y : tensor<64x8192xi32>
  }"""


def matrix(dtype=torch.float32):
    return torch.arange(24).view(4, 6).to(dtype)


def assert_ordinary(tensor):
    assert type(tensor) is torch.Tensor and not tensor.requires_grad
    assert tensor.is_contiguous() and tensor.untyped_storage().resizable()


LAYOUTS = {
    "plain": lambda x: x,
    "transposed": lambda x: x.T,
    "expanded": lambda x: x[1].expand(3, 6),
    "offset": lambda x: x[1:],
    "empty": lambda x: x[:, :0],
    "negated": torch._neg_view,
    "with a gradient": lambda x: x.requires_grad_() * 2,
    "transposed, with a gradient": lambda x: x.requires_grad_().T,
    "a parameter": torch.nn.Parameter,
    "autograd's zeros": lambda x: torch._efficientzerotensor((4, 6), dtype=x.dtype),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_layouts(module, layout, dtype):
    x = LAYOUTS[layout](matrix(dtype))
    (y,) = call(module.cumsum if dtype is torch.float32 else module.cumsum_bf16, x)
    assert_ordinary(y)
    assert y.dtype == dtype
    assert y.tolist() == (x + torch.zeros(x.shape)).cumsum(1).tolist()


@pytest.mark.parametrize("last", [1j, torch.tensor(-1j).conj(), torch.tensor(1j)])
def test_numbers_and_element_types(module, last):
    results = call(module.scalars, -3, 2**40, 0.5, True, last)
    assert [y.item() for y in results] == [-3, 2**40, 0.5, True, 1j]
    dtypes = [torch.int8, torch.uint64, torch.float32, torch.bool, torch.complex64]
    assert [y.dtype for y in results] == dtypes
    assert call(module.nothing) == ()


def test_a_subclass_and_a_default_device(module):
    class Subclass(torch.Tensor):
        pass

    x = matrix()
    with torch.device("meta"):
        results = [call(module.cumsum, y)[0] for y in (x, x.as_subclass(Subclass))]
    for y in results:
        assert_ordinary(y)
        assert_close(y, x.cumsum(1))


def test_plain_tensors_are_read_natively(module, monkeypatch):
    monkeypatch.setattr(tk_mlir.Function, "_prepare_and_call", None)
    x, out = torch.nn.Parameter(matrix(), False)[1:], matrix()[1:]
    assert_close(module.cumsum(x, out=out), x.cumsum(1))
    assert_close(*call(module.cumsum, x.clone().requires_grad_()), out)


def test_inference_mode(module):
    with torch.inference_mode():
        assert call(module.cumsum, matrix())[0].is_inference()
    assert not call(module.cumsum, matrix())[0].is_inference()


def test_the_profiler_sees_results(module):
    x = torch.ones(100, 77)
    with torch.profiler.profile(profile_memory=True) as profile:
        call(module.cumsum, x)
    assert x.nbytes in [abs(event.cpu_memory_usage) for event in profile.events()]


@pytest.mark.parametrize("step", [1, 2])
def test_donation(module, step):
    dest = torch.zeros(3 * step)[::step]
    y, sums = call(module.add_and_sum, dest, torch.tensor([[1]]), torch.ones(1))
    assert dest.tolist() == y.tolist() == [0, 1, 0] and sums.tolist() == [0, 1, 1]
    assert (y.data_ptr() == dest.data_ptr()) == (step == 1)
    assert_ordinary(sums)


def test_a_result_in_new_pages(module):
    """malloc maps a block of over 32 MiB anew each time."""
    (y,) = call(module.cumsum, torch.ones(3001, 3001))
    assert torch.equal(y, torch.arange(1.0, 3002).expand_as(y))


def test_failures(module):
    x, freed = matrix(), matrix()
    part = freed[1:, ::2]
    freed.untyped_storage().resize_(0)
    for function, arguments, message in [
        (module.cumsum, [x.double()], "must be float32"),
        (module.cumsum, [x, x], "takes 1 argument, but got 2"),
        (module.cumsum, [x.to_sparse()], "pass a dense one"),
        (module.cumsum, [x.to("meta")], "not in memory"),
        (module.cumsum, [freed], "not in memory"),
        (module.cumsum, [part], "not in memory"),
        (module.no_columns, [-1], "negative size"),
        (module.add_at, [x[0], torch.tensor([[6]]), x[1, :1]], "out of bounds"),
    ]:
        with pytest.raises(tk_mlir.Error, match=message):
            call(function, *arguments)


def test_nothing_leaks(module):
    x = matrix()

    def run():
        for _ in range(300):
            results = *call(module.cumsum, x), *call(module.cumsum, x.T)
            module.cumsum(x, out=results[0])
            with pytest.raises(tk_mlir.Error):
                module.cumsum(x, out=x)
        return results[0]

    run()
    storage = x.untyped_storage()
    before = sys.getrefcount(x), sys.getrefcount(storage), x._use_count()
    assert run()._use_count() == 1
    assert (sys.getrefcount(x), sys.getrefcount(storage), x._use_count()) == before


@pytest.fixture(scope="module")
def cumsum(session_cache):
    return tk_mlir.compile(CUMSUM).main


def list_threads():
    return [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]


def in_child(check):
    """A new process has no threads, so those that it starts can be counted."""
    child = torch.multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def make_ones():
    """Without starting PyTorch's threads."""
    return torch.from_numpy(np.ones((64, 8192), np.int32))


def assert_counts(y):
    assert y[:, -1].tolist() == [8192] * 64


def test_it_follows_the_number_of_threads(cumsum):
    def check():
        for threads in 1, 3, 5:
            torch.set_num_threads(threads)
            others = len(list_threads())
            assert_counts(*call(cumsum, make_ones()))
            assert len(list_threads()) - others == min(threads - 1, 2)
        assert "tk-worker\n" not in list_threads()

    torch.set_num_threads(2)
    assert_counts(*call(cumsum, make_ones()))
    in_child(check)


def test_other_threads_and_workers(cumsum):
    def count(_):
        (y,) = call(cumsum, make_ones())
        assert "tk-worker\n" not in list_threads()
        return y

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(count, range(8)))
    loader = torch.utils.data.DataLoader(
        range(2), num_workers=1, collate_fn=count, timeout=120
    )
    for y in *results, *loader:
        assert_counts(y)


def test_within_a_parallel_region(cumsum):
    torch.set_num_threads(2)
    results, size = [], ctypes.c_int64

    @ctypes.CFUNCTYPE(None, size, size, ctypes.c_void_p)
    def body(*_):
        results.extend(call(cumsum, make_ones()))

    parallel_for = ctypes.CDLL(torch._C.__file__).torch_parallel_for
    assert parallel_for(size(0), size(2), size(1), body, None) == 0
    assert len(results) == 2
    for y in results:
        assert_counts(y)


def test_plain_calls_share_the_threads_until_a_fork(cumsum):
    def check():
        assert_counts(cumsum(make_ones()))
        assert ("tk-worker\n" in list_threads()) == (len(os.sched_getaffinity(0)) > 1)
        assert make_ones().cumsum(1).sum() == 64 * 8192 * 8193 // 2

    torch.set_num_threads(2)
    for x in make_ones(), make_ones().T.contiguous().T:
        assert_counts(cumsum(x))
    assert "tk-worker\n" not in list_threads()
    in_child(check)


def test_the_setting_gives_plain_calls_their_own_threads(cumsum, python):
    code = """if True:
        import pathlib, sys, tk_mlir, torch
        from tk_mlir.torch._call import call
        main, x = tk_mlir.compile(sys.argv[1]).main, torch.ones(64, 8192).int()
        for run in lambda: call(main, x), lambda: main(x):
            run()
            names = pathlib.Path("/proc/self/task").glob("*/comm")
            print(sum(name.read_text() == "tk-worker\\n" for name in names))"""
    process = python(code, CUMSUM, env=os.environ | {"TK_NUM_THREADS": "3"})
    assert process.communicate()[0].split() == ["0", "2"]
