"""Runs layer.mlir on a graph, checks it against SciPy in float64, and times it."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.sparse
from matrix_market import read_matrix
from numpy.typing import ArrayLike, NDArray

HERE = Path(__file__).resolve().parent
# As in layer.mlir.
FEATURES, HEADS, WIDTH, SLOPE = 64, 8, 8, 0.2
TOLERANCE = 2e-5


class Graph(NamedTuple):
    """Edge e goes from node columns[e] to node rows[e]."""

    nodes: int
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]


class Operands(NamedTuple):
    """The layer's arguments after the edges."""

    input: NDArray[np.float32]
    weights: NDArray[np.float32]
    to_query: NDArray[np.float32]
    to_key: NDArray[np.float32]
    bias: NDArray[np.float32]


def make_graph(rng: np.random.Generator) -> Graph:
    """A few nodes have thousands of edges and most have a few, as in real graphs."""
    nodes, count = 50_000, 500_000
    popularity = rng.permutation(np.arange(1, nodes + 1) ** -0.8)
    return Graph(nodes, *rng.choice(nodes, (2, count), p=popularity / popularity.sum()))


def read_graph(path: Path) -> Graph:
    """Each entry is an edge, whatever its value."""
    matrix = read_matrix(path)
    rows, columns = matrix.shape[0], matrix.shape[-1]
    if rows != columns:
        raise ValueError(f"a graph needs a square matrix, not {rows} x {columns}")
    return Graph(rows, *np.array(matrix.coords, np.int64))


def make_operands(nodes: int, rng: np.random.Generator) -> Operands:
    """Scaled so that features and scores have a variance of about 1."""

    def draw(shape: tuple[int, int], terms: int = 1) -> NDArray[np.float32]:
        return rng.standard_normal(shape, np.float32) / np.float32(terms**0.5)

    return Operands(
        input=draw((nodes, FEATURES)),
        weights=draw((FEATURES, HEADS * WIDTH), FEATURES),
        to_query=draw((HEADS, WIDTH), WIDTH),
        to_key=draw((HEADS, WIDTH), WIDTH),
        bias=draw((HEADS, WIDTH)),
    )


def run_scipy(graph: Graph, operands: Operands) -> NDArray[np.float64]:
    """The layer's result, in float64."""
    nodes, rows, columns = graph
    product = operands.input.astype(np.float64) @ operands.weights
    features = product.reshape(nodes, HEADS, WIDTH)
    means = np.empty_like(features)
    for head in range(HEADS):
        x = features[:, head]
        queries, keys = x @ operands.to_query[head], x @ operands.to_key[head]
        sums = queries[rows] + keys[columns]
        # The scores are far too small to overflow in float64.
        powers = np.exp(np.maximum(sums, SLOPE * sums))
        attention = powers / np.bincount(rows, powers)[rows]
        matrix = scipy.sparse.coo_array((attention, (rows, columns)), (nodes, nodes))
        means[:, head] = matrix @ x
    biased = means + operands.bias
    return np.where(biased > 0, biased, np.expm1(biased))


def run_tk(command: list[str], folder: Path) -> tuple[NDArray[np.float32], float]:
    """The layer's result, and its median time in milliseconds."""
    output = folder / "output.npy"
    report = subprocess.check_output([*command, f"--output={output}"], text=True)
    (median,) = re.findall(r"median (\S+) ms", report)
    return np.load(output), float(median)


def compare_targets(graph: Graph, tk_run: Path, repeat: int, folder: Path) -> bool:
    """Prints a line for each target, and returns whether all agree with SciPy."""
    operands = make_operands(graph.nodes, np.random.default_rng(1))
    expected = run_scipy(graph, operands)

    command = [str(tk_run), str(HERE / "layer.mlir"), f"--repeat={repeat}"]
    arrays: list[ArrayLike] = [graph.rows, graph.columns, *operands]
    for number, array in enumerate(arrays):
        path = folder / f"input{number}.npy"
        np.save(path, array)
        command.append(f"--input={path}")

    print(f"{'target':<10} {'time':>12} {'speed':>7}  largest error")
    times, all_agree = {}, True
    for target in ("reference", "cpu"):
        result, times[target] = run_tk([*command, f"--target={target}"], folder)
        error = np.abs(result - expected).max(initial=0)
        agrees = bool(error <= TOLERANCE)
        all_agree &= agrees
        print(
            f"{target:<10} {times[target]:9.3f} ms"
            f" {times['reference'] / times[target]:6.1f}x  {error:.1e},",
            "agrees with SciPy" if agrees else f"OVER THE LIMIT OF {TOLERANCE}",
            flush=True,
        )
    return all_agree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "graph", nargs="?", type=Path, help="a Matrix Market file; by default, made up"
    )
    parser.add_argument("--repeat", type=int, default=10, help="timed calls")
    parser.add_argument(
        "--tk-run", type=Path, default=HERE.parents[1] / "build/bin/tk-run"
    )
    args = parser.parse_args()
    if args.repeat < 1:
        parser.error("--repeat must be at least 1")

    try:
        rng = np.random.default_rng(0)
        graph = read_graph(args.graph) if args.graph else make_graph(rng)
    except (OSError, ValueError, MemoryError) as error:
        sys.exit(f"error: cannot use {args.graph}: {error}")
    print(
        f"A graph-attention layer on {graph.nodes:,} nodes and",
        f"{len(graph.rows):,} edges, {FEATURES} features to {HEADS} heads of {WIDTH}",
    )

    try:
        with tempfile.TemporaryDirectory() as folder:
            agree = compare_targets(graph, args.tk_run, args.repeat, Path(folder))
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: tk-run ended with status {error.returncode}")
    except (OSError, MemoryError) as error:
        sys.exit(f"error: {error}")
    sys.exit(0 if agree else 1)


if __name__ == "__main__":
    main()
