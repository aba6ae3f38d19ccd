"""The graphs suite in PyTorch: with plain ops on edges, and with its CSR ops."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from ..cases import Operands, Shape
from ..graph_cases import (
    SLOPE,
    Attention,
    EdgeCase,
    GraphCase,
    HeadsMatmul,
    Indexing,
    Messages,
    SampledMatmul,
    SegmentSoftmax,
)
from . import Forms

Tensors = dict[str, Tensor]


def wrap(operands: Operands) -> Tensors:
    """Scatters take only int64."""
    tensors = {name: torch.from_numpy(array) for name, array in operands.items()}
    if "rows" in tensors:
        tensors["rows"] = tensors["rows"].long()
    return tensors


def bag(offsets: Tensor, columns: Tensor, values: Tensor | None, b: Tensor) -> Tensor:
    """A weighted embedding bag is a CSR product, and often the quickest."""
    return functional.embedding_bag(
        columns,
        b,
        offsets,
        mode="sum",
        per_sample_weights=values,
        include_last_offset=True,
    )


def _spread(indices: Tensor, shape: Shape, axis: int = 0) -> Tensor:
    """Expands indices whose last dimension lies along `axis`."""
    return indices[(..., *[None] * (len(shape) - axis - 1))].expand(shape)


def _stack_heads(heads: Iterable[Tensor]) -> Tensor:
    first, *rest = heads
    return torch.stack([first, *rest], 1) if rest else first[:, None]


@dataclass
class Edges:
    """Gathers and scatters, as PyG does."""

    nodes: int
    rows: Tensor
    columns: Tensor

    def at_rows(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.rows)

    def at_columns(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.columns)

    def sum(self, x: Tensor) -> Tensor:
        y = x.new_zeros(self.nodes, *x.shape[1:])
        return y.scatter_add_(0, _spread(self.rows, x.shape), x)

    def max(self, x: Tensor) -> Tensor:
        y = x.new_zeros(self.nodes, *x.shape[1:])
        rows = _spread(self.rows, x.shape)
        return y.scatter_reduce_(0, rows, x, "amax", include_self=False)

    def softmax(self, x: Tensor) -> Tensor:
        # One head is quicker without its dimension.
        flat = x.squeeze(1)
        powers = (flat - self.at_rows(self.max(flat))).exp_()
        return powers.div_(self.at_rows(self.sum(powers))).view_as(x)

    def dots(self, query: Tensor, key: Tensor) -> Tensor:
        return self.at_rows(query).mul_(self.at_columns(key)).sum(-1)

    def aggregate(self, weights: Tensor, x: Tensor) -> Tensor:
        return self.sum(self.at_columns(x).mul_(weights[..., None]))


@dataclass
class Csr(Edges):
    """Segment reductions, and CSR products head by head."""

    offsets: Tensor

    def sum(self, x: Tensor) -> Tensor:
        return torch.segment_reduce(x, "sum", offsets=self.offsets, unsafe=True)

    def max(self, x: Tensor) -> Tensor:
        return torch.segment_reduce(x, "max", offsets=self.offsets, unsafe=True)

    def dots(self, query: Tensor, key: Tensor) -> Tensor:
        pattern = self._matrix(query.new_zeros(len(self.columns)))
        return _stack_heads(
            torch.sparse.sampled_addmm(pattern, q, k.T, beta=0).values()
            for q, k in zip(query.unbind(1), key.unbind(1), strict=True)
        )

    def aggregate(self, weights: Tensor, x: Tensor) -> Tensor:
        return _stack_heads(
            self._multiply(w, b.contiguous())
            for w, b in zip(weights.T.contiguous(), x.unbind(1), strict=True)
        )

    def _matrix(self, values: Tensor) -> Tensor:
        shape = self.nodes, self.nodes
        return torch.sparse_csr_tensor(self.offsets, self.columns, values, shape)

    def _multiply(self, values: Tensor, b: Tensor) -> Tensor:
        return torch.sparse.mm(self._matrix(values), b, "sum")


class Bags(Csr):
    def _multiply(self, values: Tensor, b: Tensor) -> Tensor:
        return bag(self.offsets, self.columns, values, b)


class ScatteredBags(Bags):
    """With few heads, scatters may beat segment reductions."""

    sum, max = Edges.sum, Edges.max


class CompiledBags(ScatteredBags):
    """Inductor takes no sparse tensor, but fuses the gathers into the dot products."""

    dots = Edges.dots

    def sum(self, x: Tensor) -> Tensor:
        entries = torch.arange(len(x), dtype=self.offsets.dtype)
        sums = bag(self.offsets, entries, None, x.view(len(x), -1))
        return sums.view(-1, *x.shape[1:])


def _compute(case: EdgeCase, edges: Edges, t: Tensors) -> Tensor:
    match case:
        case SegmentSoftmax():
            return edges.softmax(t["scores"])
        case SampledMatmul():
            return edges.dots(t["query"], t["key"])
        case HeadsMatmul():
            return edges.aggregate(t["weights"], t["x"])
        case Messages(kind="max"):
            return edges.max(edges.at_columns(t["x"]).mul_(t["weights"][:, None]))
        case Messages():
            y = edges.aggregate(t["weights"], t["x"])
            if case.kind == "mean":
                degrees = edges.sum(torch.ones_like(t["weights"]))
                y /= degrees.clamp_(min=1)[:, None]
            return y
        case Attention():
            return edges.aggregate(edges.softmax(_scores(case, edges, t)), t["x"])


def _scores(case: Attention, edges: Edges, t: Tensors) -> Tensor:
    if case.score == "dot":
        return edges.dots(t["query"], t["key"]).mul_(1 / math.sqrt(case.width))
    sums = edges.at_rows(t["query"]).add_(edges.at_columns(t.get("key", t["x"])))
    hidden = functional.leaky_relu_(sums, SLOPE)
    return hidden if case.score == "GAT" else hidden.mul_(t["vector"]).sum(-1)


def _run(case: EdgeCase, way: type[Edges], t: Tensors) -> Tensor:
    """Sorts an edge list first, if this way needs CSR."""
    nodes = case.graph.nodes
    if not issubclass(way, Csr):
        return _compute(case, way(nodes, t["rows"], t["columns"]), t)
    if case.is_csr:
        return _compute(case, way(nodes, t["rows"], t["columns"], t["offsets"]), t)
    rows, order = t["rows"].sort()
    offsets = torch._convert_indices_from_coo_to_csr(rows, nodes)
    if "weights" in t:
        t = t | {"weights": t["weights"].index_select(0, order)}
    y = _compute(case, way(nodes, rows, t["columns"][order], offsets), t)
    if isinstance(case, SampledMatmul):
        return torch.empty_like(y).index_copy_(0, order, y)
    return y


def functions(
    case: EdgeCase, is_compiled: bool
) -> dict[str, Callable[[Tensors], Tensor]]:
    """The ways that differ on this case. Messages are compared on edge lists only."""
    ways: list[type[Edges]] = []
    match case:
        case Attention():
            ways = [CompiledBags] if is_compiled else [Bags, ScatteredBags, Csr]
        case HeadsMatmul():
            ways = [Bags] if is_compiled else [Bags, Csr]
        case SegmentSoftmax(layout="CSR"):
            ways = [CompiledBags] if is_compiled else [Csr]
        case SampledMatmul() if not is_compiled:
            ways = [Csr]
    return {way.__name__: partial(_run, case, way) for way in [*ways, Edges]}


def _indexing(case: Indexing, indices: Tensor, **t: Tensor) -> Forms:
    axis, indices = case.axis, indices[..., 0]
    each = _spread(indices, case.moved, axis)
    if case.op == "gather":
        yield "gather", partial(t["x"].gather, axis, each)
        if not case.batched:
            yield "index_select", partial(t["x"].index_select, axis, indices)
        return
    dest, updates = t["dest"], t["updates"]
    yield "scatter_add", partial(dest.clone().scatter_add_, axis, each, updates)
    if not case.batched:
        yield "index_add", partial(dest.clone().index_add_, axis, indices, updates)


def forms(case: GraphCase, operands: Operands) -> Forms:
    t = wrap(operands)
    if isinstance(case, Indexing):
        yield from _indexing(case, **t)
        return
    for name, function in functions(case, is_compiled=False).items():
        yield name, partial(function, t)
