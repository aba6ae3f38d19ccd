"""Finds the writes that keep the back end away from a graph."""

import torch
from torch import fx

from .chains import Chain
from .nodes import estimate_elements, is_tensor, name_of
from .rules import FREE, RULES, Role

aten = torch.ops.aten
_INSERTIONS = (aten.slice_scatter.default, aten.select_scatter.default)
# An update is small if its destination is this many times as large.
_SMALL_UPDATE = 4


def find_obstacle(graph: fx.Graph, chains: list[Chain], is_forward: bool) -> str | None:
    for node in graph.nodes:
        # A chain reads its inputs later than its ops did.
        if isinstance(node.target, torch._ops.OpOverload) and (
            node.target._schema.is_mutable
        ):
            return f"{name_of(node)} writes in place"
    if is_forward and _copies_outweigh(graph, chains):
        return "it updates small parts of tensors, which eager PyTorch does in place"
    return None


def _copies_outweigh(graph: fx.Graph, chains: list[Chain]) -> bool:
    """AOTAutograd turns `cache[t] = x` into a copy of all of `cache`."""
    updates = set(filter(_is_small_update, graph.nodes))
    work = {
        node
        for chain in chains
        for node, role in chain.members.items()
        if role not in FREE and is_tensor(node)
    }
    copied, fused = (sum(map(estimate_elements, x)) for x in (updates, work - updates))
    return 2 * copied > fused


def _is_small_update(node: fx.Node) -> bool:
    if node.target not in _INSERTIONS and not _has_role(node, Role.SCATTER):
        return False
    destination, *others = filter(is_tensor, node.all_input_nodes)
    size = estimate_elements(destination)
    return not _has_role(destination, Role.CONSTANT) and all(
        _SMALL_UPDATE * estimate_elements(x) <= size for x in others
    )


def _has_role(node: fx.Node, role: Role) -> bool:
    return node.target in RULES and RULES[node.target].role is role
