"""Times calls on tiny tensors, and a softmax right after a matmul of PyTorch's.

usage: PYTHONPATH=build/python build/venv/bin/python bench/calls.py
"""

import statistics
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import tk_mlir
import torch
from ml_dtypes import bfloat16
from tk_mlir.torch._call import call

_PROGRAM = """
!v = tensor<?xf32>
func.func @cumsum(%x: !v) -> !v {
  %y = tk.scan add %x axis(0) : !v
  return %y : !v
}
func.func @cumsum_bf16(%x: tensor<?xbf16>) -> tensor<?xbf16> {
  %y = tk.scan add %x axis(0) : tensor<?xbf16>
  return %y : tensor<?xbf16>
}
func.func @add_at(%dest: !v {tk.donated}, %at: tensor<?x1xi64>, %x: !v) -> !v {
  %y = tk.scatter_nd add %dest, %at, %x : (!v, tensor<?x1xi64>, !v) -> !v
  return %y : !v
}
func.func @product(%offsets: tensor<?xi64>, %columns: tensor<?xi64>, %values: !v,
                   %m: index, %k: index, %b: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %y = tk.sparse_matmul csr(%offsets, %columns, %values) shape[%m, %k], %b
    : (tensor<?xi64>, tensor<?xi64>, !v, tensor<?x1xf32>) -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}
func.func @softmax(%x: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %y = tk.softmax %x axis(2) : tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}"""

_CALLS = {
    "one argument": "cumsum(x)",
    "in bf16": "cumsum_bf16(x16)",
    "with `out`": "cumsum(x, out=y)",
    "three arguments, one donated": "add_at(y, at, x)",
    "four tensors and two integers": "product(offsets, columns, x, 4, 4, b)",
}


def _make_operands(convert: Callable[[Any], Any]) -> dict[str, Any]:
    arrays = {
        "x": np.ones(4, np.float32),
        "y": np.zeros(4, np.float32),
        "b": np.ones((4, 1), np.float32),
        "at": np.zeros((4, 1), np.int64),
        "offsets": np.arange(5),
        "columns": np.arange(4),
    }
    return {name: convert(array) for name, array in arrays.items()}


def _time_statement(statement: str, names: dict[str, Any]) -> float:
    """The shortest time, in microseconds."""
    count = 1000
    runs = timeit.repeat(statement, globals=names, number=count, repeat=30)
    return min(runs) / count * 1e6


def _time_small_calls(module: tk_mlir.Module) -> None:
    in_numpy = _make_operands(np.asarray) | {"x16": np.ones(4, bfloat16)}
    in_pytorch = _make_operands(torch.tensor) | {"x16": torch.ones(4).bfloat16()}
    functions = {name: module[name] for name in module} | {"tk_mlir": tk_mlir}
    print("| call, µs | NumPy | PyTorch |\n|---|---|---|")
    for title, statement in _CALLS.items():
        times = [
            _time_statement(statement, functions | operands)
            for operands in (in_numpy, in_pytorch)
        ]
        print(f"| {title} | {times[0]:.2f} | {times[1]:.2f} |")


def _time_after_a_matmul(module: tk_mlir.Module) -> None:
    q, k = torch.randn(12, 256, 64), torch.randn(12, 64, 256)
    forms: dict[str, Callable[[torch.Tensor], object]] = {
        "PyTorch": lambda x: x.softmax(-1),
        "a compiled function": module.softmax,
        "the same, into PyTorch's memory": lambda x: call(module.softmax, x),
    }
    times: dict[str, list[float]] = {title: [] for title in forms}
    for _ in range(10):
        for title, form in forms.items():
            for _ in range(30):
                scores = q @ k
                start = time.perf_counter()
                weights = form(scores)
                times[title].append(time.perf_counter() - start)
                del scores, weights
    print("\n| softmax of 12x256x256 after a matmul | median, ms |\n|---|---|")
    for title, samples in times.items():
        print(f"| {title} | {statistics.median(samples) * 1e3:.3f} |")


def main() -> None:
    module = tk_mlir.compile(_PROGRAM)
    _time_small_calls(module)
    _time_after_a_matmul(module)


if __name__ == "__main__":
    main()
