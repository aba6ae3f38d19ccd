"""PyTorch's and CuPy's tensors, streams and graphs, behind one interface."""

import contextlib
import importlib
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .ops import Call, Tensor
from .worker import NotRunError

Replay = Callable[[], object]


class Library:
    """NumPy. It stands in on the simulator, where a graph is a call that is kept."""

    # The elements that a stream works through to fall behind the host.
    ballast = 1

    def stream(self) -> AbstractContextManager[Any]:
        """Makes a new stream current, which does not wait for the default one."""
        return contextlib.nullcontext()

    def device(self, ordinal: int) -> AbstractContextManager[Any]:
        return contextlib.nullcontext()

    def put(self, array: NDArray[Any]) -> Tensor:
        return array.copy()

    def get(self, tensor: Tensor) -> NDArray[Any]:
        return np.asarray(tensor)

    def zeros(self, count: int) -> Tensor:
        return np.zeros(count, np.float32)

    def capture(self, call: Call) -> Replay:
        return call

    def fall_behind(self) -> None:
        ballast = self.zeros(self.ballast)
        for _ in range(100):
            ballast += 1


class PyTorch(Library):
    ballast = 2**26

    def stream(self) -> AbstractContextManager[Any]:
        context: AbstractContextManager[Any] = torch.cuda.stream(torch.cuda.Stream())
        return context

    def device(self, ordinal: int) -> AbstractContextManager[Any]:
        context: AbstractContextManager[Any] = torch.cuda.device(ordinal)
        return context

    def put(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).cuda()

    def get(self, tensor: Tensor) -> NDArray[Any]:
        return np.asarray(tensor.cpu())

    def zeros(self, count: int) -> Tensor:
        return torch.zeros(count, device="cuda")

    def capture(self, call: Call) -> Replay:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            call()
        return lambda: graph.replay()


class CuPy(Library):
    ballast = 2**26

    def __init__(self) -> None:
        self.cupy = importlib.import_module("cupy")

    def stream(self) -> AbstractContextManager[Any]:
        context: AbstractContextManager[Any] = self.cupy.cuda.Stream(non_blocking=True)
        return context

    def device(self, ordinal: int) -> AbstractContextManager[Any]:
        context: AbstractContextManager[Any] = self.cupy.cuda.Device(ordinal)
        return context

    def put(self, array: NDArray[Any]) -> Tensor:
        return self.cupy.asarray(array)

    def get(self, tensor: Tensor) -> NDArray[Any]:
        with tensor.device:
            return np.asarray(tensor.get())

    def zeros(self, count: int) -> Tensor:
        return self.cupy.zeros(count, np.float32)

    def capture(self, call: Call) -> Replay:
        stream = self.cupy.cuda.get_current_stream()
        # CuPy's default mode would let an illegal call pass.
        stream.begin_capture(self.cupy.cuda.runtime.streamCaptureModeGlobal)
        try:
            call()
        finally:
            graph = stream.end_capture()
        return lambda: graph.launch()


def import_jax(place: str) -> Any:
    # By default, JAX would take most of the GPU's memory.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = importlib.import_module("jax")
    if place != "cpu" and jax.default_backend() != "gpu":
        raise NotRunError("this JAX has no GPU")
    return jax
