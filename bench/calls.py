"""Times calls on tiny tensors, PageRank, and softmax on a transpose or after a matmul.

usage: PYTHONPATH=build/python build/venv/bin/python -m bench.calls [GRAPH.mtx ...]
"""

import operator
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import tk_mlir
import torch
from ml_dtypes import bfloat16
from tk_mlir.torch._call import call

from .cpu.graphs import FileGraph, Graph, RandomGraph, adjacency, lay_out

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
    "`tk_mlir.cumsum`": "tk_mlir.cumsum(x)",
    "`tk_mlir.scatter_nd`, in place": "tk_mlir.scatter_nd(y, at, x, 'add', out=y)",
    "`tk_mlir.sparse_matmul` of SciPy's CSR": "tk_mlir.sparse_matmul(a, b)",
}

# As large as two networks of citations that are often used.
_GRAPHS = [RandomGraph("skewed", 2708, 13264), RandomGraph("skewed", 19717, 88651)]


def _make_operands(convert: Callable[[Any], Any]) -> dict[str, Any]:
    arrays = {
        "x": np.ones(4, np.float32),
        "y": np.zeros(4, np.float32),
        "b": np.ones((4, 1), np.float32),
        "at": np.zeros((4, 1), np.int64),
        "offsets": np.arange(5),
        "columns": np.arange(4),
    }
    a = scipy.sparse.csr_array(np.eye(4, dtype=np.float32))
    return {name: convert(array) for name, array in arrays.items()} | {"a": a}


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


def _time_in_turns(*forms: Callable[[], object]) -> str:
    """The median time of each, in milliseconds, as cells of a table."""
    rounds = [[timeit.timeit(form, number=1) for form in forms] for _ in range(12)]
    return " | ".join(f"{median * 1e3:.2f}" for median in np.median(rounds[1:], 0))


def _rank_pages(multiply: Callable[[Any, Any], Any], links: Any) -> None:
    nodes = links.shape[0]
    ranks = np.full(nodes, 1 / nodes, links.dtype)
    for _ in range(200):
        ranks = 0.85 * multiply(links, ranks) + 0.15 / nodes


def _time_pagerank(graphs: list[Graph]) -> None:
    print("\n| 200 steps of PageRank, ms | form | type | tk | SciPy |")
    print("|---|---|---|---|---|")
    for graph in graphs:
        edges = lay_out(graph, "CSR", np.random.default_rng(0))
        degrees = np.bincount(edges["columns"])[edges["columns"]]
        for form in "csr", "csc", "coo":
            for dtype in "float64", "float32":
                links = adjacency(graph, edges, 1 / degrees.astype(dtype)).asformat(
                    form
                )
                times = _time_in_turns(
                    partial(_rank_pages, tk_mlir.sparse_matmul, links),
                    partial(_rank_pages, operator.matmul, links),
                )
                print(f"| {graph} | {form.upper()} | {dtype} | {times} |")


def _time_transposes() -> None:
    x = np.random.default_rng(0).random((2048, 2048), np.float32)
    print("\n| softmax of 2048x2048, ms | of `x.T` | of `x`, on the other axis |")
    print("|---|---|---|")
    for axis in 0, 1:
        times = _time_in_turns(
            partial(tk_mlir.softmax, x.T, axis), partial(tk_mlir.softmax, x, 1 - axis)
        )
        print(f"| axis {axis} | {times} |")


def _read_graph(file: str) -> Graph:
    return FileGraph.read(Path(file)) or sys.exit(f"{file}: not square, or empty")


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
    _time_pagerank(list(map(_read_graph, sys.argv[1:])) or list(_GRAPHS))
    _time_transposes()
    _time_after_a_matmul(module)


if __name__ == "__main__":
    main()
