"""PyTorch Geometric's layers, without their dense products, and its utilities."""

from functools import partial
from typing import Any

import torch

from ...pyg import torch_geometric
from ..cases import Operands
from ..graph_cases import SLOPE, AnyCase, Attention, Messages, SegmentSoftmax
from . import Forms
from .pytorch import to_numpy
from .pytorch_graphs import Tensors, wrap

__all__ = ["VERSION", "forms", "to_numpy"]
VERSION = torch_geometric.__version__


def _attention(case: Attention, edges: Any, t: Tensors) -> Any:
    sizes, x = (1, case.width, case.heads), t["x"]
    if case.score == "dot":
        layer = torch_geometric.nn.TransformerConv(*sizes).eval()
        inputs = {"query": t["query"], "key": t["key"], "value": x}
        return partial(layer.propagate, edges, **inputs, edge_attr=None)
    if case.score == "GAT":
        layer = torch_geometric.nn.GATConv(*sizes, negative_slope=SLOPE).eval()
        ends = {"alpha": (t["key"], t["query"])}
    else:
        layer = torch_geometric.nn.GATv2Conv(*sizes, negative_slope=SLOPE).eval()
        layer.att.copy_(t["vector"])
        ends = {"x": (x, t["query"])}
    return lambda: layer.propagate(
        edges, x=(x, x), alpha=layer.edge_updater(edges, **ends, edge_attr=None)
    )


def forms(case: AnyCase, operands: Operands) -> Forms:
    if not isinstance(case, Attention | Messages | SegmentSoftmax):
        return
    t, nodes = wrap(operands), case.graph.nodes
    edges = torch.stack([t["columns"].long(), t["rows"]])
    match case:
        case Attention():
            yield "layer", _attention(case, edges, t)
        case Messages():
            layer = torch_geometric.nn.SimpleConv(aggr=case.kind)
            yield "layer", partial(layer, t["x"], edges, t["weights"])
        case SegmentSoftmax():
            softmax = partial(torch_geometric.utils.softmax, t["scores"].squeeze(1))
            yield "by index", partial(softmax, t["rows"], num_nodes=nodes)
            if case.is_csr:
                yield "by ptr", partial(softmax, ptr=t["offsets"].long())
