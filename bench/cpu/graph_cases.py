"""The cases of the graphs suite: chains of ops over edges, and each op alone."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, TypeVar

import numpy as np
from numpy.random import Generator

from .cases import Array, Case, Exact, Operands, Shape, draw, scale, spell, widen, words
from .graphs import Graph, Layout, adjacency, lay_out
from .row_cases import RowCase

# Of the leaky ReLU in GAT and GATv2.
SLOPE = 0.2

_Self = TypeVar("_Self", bound="_OnGraph")


@dataclass(frozen=True)
class _OnGraph:
    type: ClassVar[str] = "f32"
    graph: Graph
    layout: Layout

    @property
    def is_csr(self) -> bool:
        return self.layout == "CSR"

    def scaled(self: _Self, factor: float) -> _Self:
        return replace(self, graph=self.graph.scaled(factor))

    def operands(self, rng: Generator) -> Operands:
        operands = lay_out(self.graph, self.layout, rng)
        shapes = self._shapes(self.graph.nodes, len(operands["rows"]))
        return operands | {
            k: draw(rng, shape, self.type) for k, shape in shapes.items()
        }

    def _shapes(self, nodes: int, edges: int) -> dict[str, Shape]:
        """Those of the operands that follow the graph."""
        raise NotImplementedError

    def _name(self, op: str) -> str:
        return f"{op}, {self.layout}, {self.graph}"

    def _softmax(self, rows: Array, x: Array) -> Array:
        def of_head(x: Array) -> Array:
            largest = np.full(self.graph.nodes, -np.inf)
            np.maximum.at(largest, rows, x)
            powers: Array = np.exp(x - largest[rows])
            return np.divide(powers, np.bincount(rows, powers)[rows], out=powers)

        return np.stack([of_head(head) for head in x.T], axis=1)

    def _aggregate(self, operands: Operands, weights: Array) -> Exact:
        """The weighted sums of the neighbours' `x`, for each head."""

        def product(weights: Array, x: Array) -> Array:
            heads = zip(weights.T, x.swapaxes(0, 1), strict=True)
            sums = [adjacency(self.graph, operands, w) @ b for w, b in heads]
            return np.stack(sums, axis=1)

        x = widen(operands["x"])
        return product(weights, x), product(abs(weights), abs(x))


@dataclass(frozen=True)
class Attention(_OnGraph):
    """Each node's mean of its neighbours' `x`, by a softmax of the edges' scores.

    All dense products are made already. The score of the edge from c to r is
      GAT:    leaky_relu(query[r] + key[c]), with one number for each node and head
      GATv2:  vector · leaky_relu(query[r] + x[c])
      dot:    query[r] · key[c] / sqrt(width)
    """

    score: Literal["GAT", "GATv2", "dot"]
    heads: int
    width: int

    def __str__(self) -> str:
        return self._name(f"{self.score} attention {self.heads}x{self.width}")

    def _shapes(self, nodes: int, edges: int) -> dict[str, Shape]:
        x = nodes, self.heads, self.width
        match self.score:
            case "GAT":
                return {"query": x[:2], "key": x[:2], "x": x}
            case "GATv2":
                return {"query": x, "vector": x[1:], "x": x}
            case "dot":
                return {"query": x, "key": x, "x": x}

    def operands(self, rng: Generator) -> Operands:
        operands = super().operands(rng)
        if self.score == "GATv2":
            # So that the scores are about as large as in the other two.
            operands["vector"] /= math.sqrt(self.width)
        return operands

    def exact(self, operands: Operands) -> Exact:
        rows, columns = operands["rows"], operands["columns"]
        query, key = widen(operands["query"]), widen(operands.get("key", operands["x"]))
        match self.score:
            case "GAT":
                scores = _leaky_relu(query[rows] + key[columns])
            case "GATv2":
                hidden = _leaky_relu(query[rows] + key[columns])
                scores = np.einsum("ehd,hd->eh", hidden, widen(operands["vector"]))
            case "dot":
                scores = _dots(operands, query, key) / math.sqrt(self.width)
        return self._aggregate(operands, self._softmax(rows, scores))


@dataclass(frozen=True)
class Messages(_OnGraph):
    """Combines weight · x[c] over the edges into each node. No edges give 0."""

    kind: Literal["sum", "mean", "max"]
    width: int

    def __str__(self) -> str:
        return self._name(f"messages {self.kind} {self.width}")

    def _shapes(self, nodes: int, edges: int) -> dict[str, Shape]:
        return {"weights": (edges,), "x": (nodes, self.width)}

    def exact(self, operands: Operands) -> Exact:
        rows, columns = operands["rows"], operands["columns"]
        weights, x = widen(operands["weights"]), widen(operands["x"])
        degrees = np.bincount(rows, minlength=len(x))
        if self.kind == "max":
            y = np.full(x.shape[::-1], -np.inf)
            for largest, feature in zip(y, x.T.copy(), strict=True):
                np.maximum.at(largest, rows, weights * feature[columns])
            y[:, degrees == 0] = 0
            return y.T, abs(y.T)
        if self.kind == "mean":
            weights = weights / degrees[rows]
        a = adjacency(self.graph, operands, weights)
        return a @ x, abs(a) @ abs(x)


@dataclass(frozen=True)
class SegmentSoftmax(_OnGraph):
    """By the rows as ids, or by CSR's offsets."""

    heads: int

    def __str__(self) -> str:
        return self._name(f"segment_softmax {self.heads}")

    def _shapes(self, nodes: int, edges: int) -> dict[str, Shape]:
        return {"scores": (edges, self.heads)}

    def exact(self, operands: Operands) -> Exact:
        y = self._softmax(operands["rows"], widen(operands["scores"]))
        return y, y


@dataclass(frozen=True)
class SampledMatmul(_OnGraph):
    heads: int
    width: int

    def __str__(self) -> str:
        return self._name(f"sampled_matmul {self.heads}x{self.width}")

    def _shapes(self, nodes: int, edges: int) -> dict[str, Shape]:
        return dict.fromkeys(["query", "key"], (nodes, self.heads, self.width))

    def exact(self, operands: Operands) -> Exact:
        query, key = widen(operands["query"]), widen(operands["key"])
        return _dots(operands, query, key), _dots(operands, abs(query), abs(key))


@dataclass(frozen=True)
class HeadsMatmul(_OnGraph):
    """sparse_matmul with heads."""

    heads: int
    width: int

    def __str__(self) -> str:
        return self._name(f"sparse_matmul {self.heads}x{self.width}")

    def _shapes(self, nodes: int, edges: int) -> dict[str, Shape]:
        return {"weights": (edges, self.heads), "x": (nodes, self.heads, self.width)}

    def exact(self, operands: Operands) -> Exact:
        return self._aggregate(operands, widen(operands["weights"]))


@dataclass(frozen=True)
class Indexing:
    """Gathers or adds `count` slices along one axis.

    If `batched`, each position on the earlier axes has indices of its own.
    """

    type: ClassVar[str] = "f32"
    op: Literal["gather", "scatter add"]
    count: int
    shape: Shape
    axis: int = 0
    batched: bool = False

    def __str__(self) -> str:
        return words(
            f"{self.op} {self.count}",
            "of" if self.op == "gather" else "into",
            f"{spell(self.shape)}, axis {self.axis}" + ", batched" * self.batched,
        )

    @property
    def batch_dims(self) -> int:
        return self.axis * self.batched

    @property
    def moved(self) -> Shape:
        """The shape of the updates, or of what is gathered."""
        return self._with_axis(self.count)

    def scaled(self, factor: float) -> "Indexing":
        shape = self._with_axis(scale(self.shape[self.axis], factor))
        return replace(self, shape=shape, count=scale(self.count, factor))

    def operands(self, rng: Generator) -> Operands:
        positions = *self.shape[: self.batch_dims], self.count
        indices = rng.integers(self.shape[self.axis], size=(*positions, 1))
        x = draw(rng, self.shape, self.type)
        if self.op == "gather":
            return {"x": x, "indices": indices}
        updates = draw(rng, self.moved, self.type)
        return {"dest": x, "indices": indices, "updates": updates}

    def exact(self, operands: Operands) -> Exact:
        earlier = np.ix_(*map(np.arange, self.moved[: self.axis + 1]))[:-1]
        at = *earlier, operands["indices"][..., 0]
        if self.op == "gather":
            y = widen(operands["x"][at])
            return y, np.zeros_like(y)
        y, updates = widen(operands["dest"]), widen(operands["updates"])
        magnitude = abs(y)
        np.add.at(y, at, updates)
        np.add.at(magnitude, at, abs(updates))
        return y, magnitude

    def _with_axis(self, size: int) -> Shape:
        return *self.shape[: self.axis], size, *self.shape[self.axis + 1 :]


EdgeCase = Attention | Messages | SegmentSoftmax | SampledMatmul | HeadsMatmul
GraphCase = EdgeCase | Indexing
AnyCase = Case | GraphCase | RowCase


def _leaky_relu(x: Array) -> Array:
    return np.maximum(x, SLOPE * x, out=x)


def _dots(operands: Operands, query: Array, key: Array) -> Array:
    """A few edges at a time, so that the gathered rows stay in cache."""
    parts = (np.array_split(operands[name], 512) for name in ("rows", "columns"))
    pairs = zip(*parts, strict=True)
    return np.concatenate(
        [np.einsum("ehd,ehd->eh", query[r], key[c]) for r, c in pairs]
    )
