"""A program as its own framework runs it and exports it."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cpu.peers import Call


@dataclass(frozen=True)
class Program:
    """`export` may fail through the framework's fault, and `convert` through tk's."""

    run: Call
    inputs: list[NDArray[Any]]
    expected: list[NDArray[Any]]
    export: Callable[[], str]
    convert: Callable[[str], str] = str


def _from_pytorch(module: Any, inputs: Sequence[Any]) -> Program:
    import torch
    from torch_mlir import fx

    def to_numpy(tensors: Any) -> list[NDArray[Any]]:
        return [tensor.numpy() for tensor in torch.utils._pytree.tree_leaves(tensors)]

    def export() -> str:
        return str(
            fx.export_and_import(module, *inputs, output_type="linalg-on-tensors")
        )

    torch.set_grad_enabled(False)
    return Program(
        lambda: module(*inputs), to_numpy(inputs), to_numpy(module(*inputs)), export
    )


def _from_jax(function: Any, inputs: Sequence[Any]) -> Program:
    import jax
    from tk_mlir import stablehlo

    def to_numpy(arrays: Any) -> list[NDArray[Any]]:
        return [np.asarray(array) for array in jax.tree.leaves(arrays)]

    def run() -> Any:
        return jax.block_until_ready(jitted(*arrays))

    jax.config.update("jax_cpu_enable_async_dispatch", False)
    jitted, arrays = jax.jit(function, keep_unused=True), jax.device_put(inputs)
    return Program(
        run,
        to_numpy(arrays),
        to_numpy(run()),
        lambda: jitted.lower(*arrays).as_text(),
        stablehlo.to_tk,
    )


def adopt(function: Any, inputs: Sequence[Any]) -> Program:
    """PyTorch runs eagerly, and JAX under jit."""
    torch = sys.modules.get("torch")
    if torch and isinstance(function, torch.nn.Module):
        return _from_pytorch(function, inputs)
    return _from_jax(function, inputs)
