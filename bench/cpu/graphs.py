"""The graphs and attention patterns. An edge at (r, c) goes from node c to node r."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import scipy.sparse
from numpy.random import Generator

from .cases import Array, Operands, pick, scale
from .matrix_market import read_matrix

Layout = Literal["edge list", "CSR"]


@dataclass(frozen=True)
class RandomGraph:
    """In a skewed one, degrees follow a power law, and a hub hears every node."""

    spread: Literal["uniform", "skewed"]
    nodes: int
    edges: int

    def __str__(self) -> str:
        return f"{self.spread} {self.nodes} nodes, {self.edges} edges"

    def scaled(self, factor: float) -> "RandomGraph":
        nodes = scale(self.nodes, factor)
        return replace(
            self, nodes=nodes, edges=min(scale(self.edges, factor), nodes**2)
        )

    def positions(self, rng: Generator) -> Array:
        n = self.nodes
        if self.spread == "uniform":
            return pick(rng, n * n, self.edges, "distinct")
        # Twice as many as needed, since some coincide.
        rows, columns = (pick(rng, n, 2 * self.edges, "skewed") for _ in range(2))
        hub = n // 2
        others = rng.permutation(np.unique((rows * n + columns)[rows != hub]))
        places: Array = np.concatenate([hub * n + np.arange(n), others])
        return places[: self.edges]


@dataclass(frozen=True)
class FileGraph:
    """Each entry of a Matrix Market file is an edge, whatever its value."""

    name: str
    nodes: int
    places: Array = field(compare=False)

    def __str__(self) -> str:
        return f"{self.name} {self.nodes} nodes, {len(self.places)} edges"

    @staticmethod
    def read(file: Path) -> "FileGraph | None":
        """None unless the matrix is square and has entries."""
        a = read_matrix(file)
        if a.shape[0] != a.shape[1] or not a.nnz:
            return None
        places = np.unique(np.ravel_multi_index(a.coords, a.shape))
        return FileGraph(file.name, a.shape[0], places)

    def scaled(self, factor: float) -> "FileGraph":
        return self

    def positions(self, rng: Generator) -> Array:
        return self.places


@dataclass(frozen=True)
class Window:
    """Each token hears those that are at most `radius` away."""

    nodes: int
    radius: int

    def __str__(self) -> str:
        return f"{self.nodes} tokens, window of {2 * self.radius + 1}"

    def scaled(self, factor: float) -> "Window":
        return replace(self, nodes=scale(self.nodes, factor))

    def positions(self, rng: Generator) -> Array:
        rows = np.arange(self.nodes)[:, np.newaxis]
        columns = rows + np.arange(-self.radius, self.radius + 1)
        places: Array = rows * self.nodes + columns
        return np.extract((columns >= 0) & (columns < self.nodes), places)


@dataclass(frozen=True)
class Blocks:
    """Each block of tokens hears `heard` blocks: itself, and others at random."""

    blocks: int
    size: int
    heard: int

    def __str__(self) -> str:
        return f"{self.nodes} tokens, {self.heard} blocks of {self.size}"

    @property
    def nodes(self) -> int:
        return self.blocks * self.size

    def scaled(self, factor: float) -> "Blocks":
        return replace(self, blocks=max(self.heard, scale(self.blocks, factor)))

    def positions(self, rng: Generator) -> Array:
        lots = rng.random((self.blocks, self.blocks)) - np.eye(self.blocks)
        is_heard = lots.argsort().argsort() < self.heard
        return np.flatnonzero(is_heard.repeat(self.size, 0).repeat(self.size, 1))


# `positions` gives each edge once, as its row-major position in the adjacency matrix.
Graph = RandomGraph | FileGraph | Window | Blocks


def lay_out(graph: Graph, layout: Layout, rng: Generator) -> Operands:
    """An edge list is shuffled. CSR comes with the row of each entry too."""
    positions = graph.positions(rng)
    if layout == "edge list":
        rows, columns = np.divmod(rng.permutation(positions), graph.nodes)
        return {"rows": rows, "columns": columns}
    rows, columns = np.divmod(np.sort(positions), graph.nodes)
    offsets = np.searchsorted(rows, np.arange(graph.nodes + 1))
    parts = {"offsets": offsets, "rows": rows, "columns": columns}
    return {name: part.astype(np.int32) for name, part in parts.items()}


def adjacency(graph: Graph, operands: Operands, values: Array) -> Any:
    at = operands["rows"], operands["columns"]
    return scipy.sparse.coo_array((values, at), (graph.nodes, graph.nodes))
