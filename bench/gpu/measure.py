"""Checks and times one case."""

import importlib
import statistics
import time
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tk_mlir

from .cases import Array, Call, Case, Exact, Scan, Scatter, Softmax, library_name


@dataclass
class Outcome:
    """Times are in milliseconds."""

    device: str = ""
    # The largest error, as a fraction of its bound.
    error: float | None = None
    tk: float | None = None
    pytorch: float | None = None
    copy: float | None = None
    problem: str = ""
    has_passed: bool = False


class Host:
    """NumPy arrays, which the simulator takes."""

    name = "the simulator, whose times mean nothing"
    torch: Any = None

    def put(self, array: Array) -> Any:
        return array.copy()

    def get(self, tensor: Any) -> Array:
        return np.asarray(tensor)

    def time(self, call: Call) -> float:
        start = time.perf_counter()
        call()
        return (time.perf_counter() - start) * 1e3


class PyTorchHost(Host):
    """PyTorch's tensors without a GPU."""

    place = "cpu"

    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        # It calls sparse tensors and index_reduce a beta.
        warnings.simplefilter("ignore", UserWarning)

    def put(self, array: Array) -> Any:
        raw = self.torch.from_numpy(array.view(f"i{array.itemsize}"))
        return raw.to(self.place, copy=True).view(getattr(self.torch, array.dtype.name))

    def get(self, tensor: Any) -> Array:
        if isinstance(tensor, np.ndarray):
            return tensor
        raw: Array = tensor.cpu().view(self.torch.uint8).numpy()
        return raw.view(str(tensor.dtype).removeprefix("torch."))


class Gpu(PyTorchHost):
    place = "cuda"

    def __init__(self) -> None:
        super().__init__()
        self.ballast = self.torch.zeros(2**26, device=self.place)
        self.name = (
            f"{self.torch.cuda.get_device_name()}, PyTorch {self.torch.__version__}"
        )

    def time(self, call: Call) -> float:
        once = min(self._time_batch(call, 1) for _ in range(2))
        if once > 100:
            return once
        return statistics.median(self._time_batch(call, 10) for _ in range(5))

    def _time_batch(self, call: Call, count: int) -> float:
        start, end = (self.torch.cuda.Event(enable_timing=True) for _ in range(2))
        # The device stays busy while Python queues the calls.
        for _ in range(2 * count):
            self.ballast.add_(1)
        start.record()
        for _ in range(count):
            call()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / count


def relative_error(result: Array, exact: Exact) -> float:
    """NaN if the result has one."""
    actual = result[exact.where].astype(np.float64)
    if result.dtype.kind == "i":
        return 0 if np.array_equal(actual, exact.values) else np.inf
    bound = 1e-5 * exact.magnitude + 1e-37
    if result.itemsize == 2:
        last_place = 2**-10 if result.dtype == np.float16 else 2**-7
        bound += last_place * abs(exact.values)
    return float(np.max(abs(actual - exact.values) / bound))


def measure(case: Case, kit: Path, kind: type[Host], should_time: bool) -> Outcome:
    device = kind()
    main = tk_mlir.load(kit / "lib" / f"{library_name(case)}.so").main
    operands = case.operands(np.random.default_rng(0))
    tensors = [device.put(operand) for operand in operands]
    result = main(*tensors)
    error = relative_error(device.get(result), case.exact(operands))
    outcome = Outcome(device.name, error, has_passed=error <= 1)
    if not outcome.has_passed:
        outcome.problem = "wrong result"
    if not should_time:
        return outcome

    # PyTorch does not wait for its bounds checks either.
    out = None if isinstance(case, Scatter) else result
    with tk_mlir.DeferredErrors() as errors:
        outcome.tk = device.time(partial(main, *tensors, out=out))
    errors.wait()
    if not device.torch:
        return outcome
    if isinstance(case, Softmax | Scan):
        outcome.copy = device.time(partial(tensors[0].clone().copy_, tensors[0]))
    try:
        outcome.pytorch = device.time(case.pytorch(device.torch, tensors))
    except RuntimeError as failure:
        outcome.problem = outcome.problem or f"PyTorch: {failure}"
    return outcome
