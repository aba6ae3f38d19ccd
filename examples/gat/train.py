"""Trains a graph attention network to find the communities of a random graph.

This is an ordinary script for PyTorch Geometric, but for the line with torch.compile.
"""

import argparse
import statistics
import time

import torch
from torch.nn.functional import cross_entropy, elu, one_hot

# PyG 2.8.1 calls torch.jit.script on import, which PyTorch 2.16 no longer has.
vars(torch.jit).setdefault("script", lambda scripted: scripted)

from torch_geometric.data import Data  # noqa: E402
from torch_geometric.nn import GATConv  # noqa: E402
from torch_geometric.utils import to_undirected  # noqa: E402

COMMUNITIES, FEATURES, EDGES_PER_NODE = 4, 64, 5


class GAT(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.first = GATConv(FEATURES, 8, heads=8)
        self.second = GATConv(64, COMMUNITIES)

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        return self.second(elu(self.first(x, edge_index)), edge_index)


def make_graph(nodes: int) -> Data:
    """Most edges stay within a community. A node's own features only hint at it."""
    labels = torch.arange(nodes) % COMMUNITIES
    sources, targets = torch.randint(nodes, (2, EDGES_PER_NODE * nodes))
    fellows = (targets - labels[targets] + labels[sources]) % nodes
    targets = torch.where(torch.rand(len(targets)) < 0.8, fellows, targets)
    return Data(
        x=one_hot(labels, FEATURES) + torch.randn(nodes, FEATURES),
        edge_index=to_undirected(torch.stack([sources, targets])),
        y=labels,
        train_mask=torch.rand(nodes) < 0.5,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=20000)
    parser.add_argument("--steps", type=int, default=50)
    options = parser.parse_args()
    if options.nodes < 10 or options.steps < 1:
        parser.error("it takes at least 10 nodes and one step")

    torch.manual_seed(0)
    graph = make_graph(options.nodes)
    model = GAT()
    model = torch.compile(model, backend="tk")
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)

    seconds = []
    for step in range(1, options.steps + 1):
        start = time.perf_counter()
        optimizer.zero_grad()
        scores = model(graph.x, graph.edge_index)
        loss = cross_entropy(scores[graph.train_mask], graph.y[graph.train_mask])
        loss.backward()
        optimizer.step()
        seconds.append(time.perf_counter() - start)
        if step == 1 or step % 10 == 0:
            is_right = (scores.argmax(1) == graph.y)[~graph.train_mask]
            accuracy = is_right.float().mean()
            print(f"step {step}: loss {loss:.3f}, test accuracy {accuracy:.1%}")
    print(
        f"A step takes {statistics.median(seconds) * 1e3:.1f} ms. "
        f"The first, which compiles, took {seconds[0]:.1f} s."
    )


if __name__ == "__main__":
    main()
