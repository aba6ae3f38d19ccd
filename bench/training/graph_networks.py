"""Two-layer networks of PyG's own layers, which classify a graph's nodes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn import Linear, ReLU, Sequential
from torch.nn.functional import cross_entropy, dropout, elu, relu

from ..cpu.graphs import lay_out
from ..pyg import torch_geometric
from .cases import CLASSES, FEATURES, Data, Step
from .pytorch import compile_for, train

gnn = torch_geometric.nn


class TwoLayers(torch.nn.Module):  # type: ignore[misc]
    def __init__(
        self, first: Any, second: Any, activation: Any = relu, dropped: float = 0
    ) -> None:
        super().__init__()
        self.first, self.second = first, second
        self.activation, self.dropped = activation, dropped

    def forward(self, x: Any, edges: Any) -> Any:
        x = self.activation(self.first(self._drop(x), edges))
        return self.second(self._drop(x), edges)

    def _drop(self, x: Any) -> Any:
        return dropout(x, self.dropped, self.training) if self.dropped else x


class DenseFirst(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, dense: Any, network: Any) -> None:
        super().__init__()
        self.dense, self.network = dense, network

    def forward(self, x: Any, edges: Any) -> Any:
        return self.network(self.dense(x), edges)


def _mlp(inputs: int, outputs: int) -> Any:
    return Sequential(Linear(inputs, 64), ReLU(), Linear(64, outputs))


def _attention(layer: Any, dropped: float = 0) -> TwoLayers:
    first = layer(FEATURES, 8, heads=8, dropout=dropped)
    return TwoLayers(first, layer(64, CLASSES, dropout=dropped), elu, dropped)


def _convolution(layer: Any, **options: str) -> TwoLayers:
    return TwoLayers(layer(FEATURES, 128, **options), layer(128, CLASSES, **options))


NETWORKS: dict[str, Callable[[], Any]] = {
    "GAT": lambda: _attention(gnn.GATConv),
    "GCN": lambda: _convolution(gnn.GCNConv),
    "GraphSAGE": lambda: _convolution(gnn.SAGEConv),
    "GAT with dropout": lambda: _attention(gnn.GATConv, 0.6),
    "GraphSAGE by max": lambda: _convolution(gnn.SAGEConv, aggr="max"),
    "GATv2": lambda: _attention(gnn.GATv2Conv),
    "TransformerConv": lambda: _attention(gnn.TransformerConv),
    "GIN": lambda: TwoLayers(
        gnn.GINConv(_mlp(FEATURES, 64)), gnn.GINConv(_mlp(64, CLASSES))
    ),
    # It runs its network on each edge, so it is given few features.
    "EdgeConv": lambda: DenseFirst(
        Linear(FEATURES, 32),
        TwoLayers(gnn.EdgeConv(_mlp(64, 32)), gnn.EdgeConv(_mlp(64, CLASSES))),
    ),
    "APPNP": lambda: DenseFirst(_mlp(FEATURES, CLASSES), gnn.APPNP(K=10, alpha=0.1)),
}


def make(name: str, contestant: str, data: Data) -> Step:
    torch.manual_seed(0)
    ends = lay_out(data.graph, "edge list", np.random.default_rng(0))
    edges = torch.from_numpy(np.stack([ends["columns"], ends["rows"]]))
    # By source, which is PyG's default order.
    edges = torch_geometric.utils.sort_edge_index(edges)
    x = torch.randn(data.graph.nodes, FEATURES)
    labels = torch.randint(CLASSES, (data.graph.nodes,))
    model = compile_for(contestant, NETWORKS[name]())
    return train(model, [x, edges], lambda scores: cross_entropy(scores, labels))
