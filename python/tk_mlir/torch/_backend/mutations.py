"""Finds the writes that keep the back end away from a graph."""

import torch
from torch import fx
from torch._guards import TracingContext

from .nodes import estimate_elements, is_tensor, name_of
from .rules import RULES, Role

aten = torch.ops.aten
_INSERTIONS = (aten.slice_scatter.default, aten.select_scatter.default)


def find_obstacle(graph: fx.Graph, is_forward: bool) -> str | None:
    for node in graph.nodes:
        # A chain reads its inputs later than its ops did.
        is_op = isinstance(node.target, torch._ops.OpOverload)
        if is_op and node.target._schema.is_mutable:
            return f"{name_of(node)} writes in place"
    if is_forward and _updates_part_of_an_input(graph):
        return "it updates part of an input, which eager PyTorch does without a copy"
    return None


def _updates_part_of_an_input(graph: fx.Graph) -> bool:
    """As a decoder does to its cache. AOTAutograd would copy all of it twice."""
    inputs = graph.find_nodes(op="placeholder")
    metadata = TracingContext.get().fw_metadata
    # With effects, tokens come before the inputs that the indices count.
    mutated = (
        inputs[len(metadata.tokens) + i] for i in metadata.mutated_inp_runtime_indices
    )
    return any(_is_small_update(user, x) for x in mutated for user in x.users)


def _is_small_update(node: fx.Node, tensor: fx.Node) -> bool:
    is_scatter = node.target in RULES and RULES[node.target].role is Role.SCATTER
    if not (is_scatter or node.target in _INSERTIONS) or node.args[0] is not tensor:
        return False
    sources = [x for x in node.all_input_nodes if is_tensor(x) and x is not tensor]
    return all(estimate_elements(x) < estimate_elements(tensor) for x in sources)
