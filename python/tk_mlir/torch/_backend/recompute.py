"""Splits a joint graph so that nothing of edges x features is saved."""

from typing import Any

import torch
from torch import fx
from torch._functorch.partitioners import default_partition
from torch.utils._pytree import tree_leaves

from .entries import find_gathered, without_views
from .lowering import Roles
from .nodes import fake
from .rules import FREE

_PASS, _FORWARD = "partitioner_tag", "is_forward"


def partition(
    joint: fx.GraphModule, inputs: Any, **options: Any
) -> tuple[fx.GraphModule, fx.GraphModule]:
    """Saves what eager PyTorch would, but gives the backward pass its own gathers.

    It gets its own views and constants too, so that its rules see through them.
    """
    graph, backward = joint.graph, _list_backward_nodes(joint.graph)
    roles = Roles(graph)
    free = {node for node, role in roles.items() if role in FREE}
    repeated = {x for x in find_gathered(roles) | free if x.meta.get(_PASS) == _FORWARD}
    # Eager PyTorch saves no table, so a model may update one before its backward pass.
    given = zip(graph.find_nodes(op="placeholder"), tree_leaves(inputs), strict=False)
    updatable = {node for node, x in given if getattr(x, "is_leaf", False)}
    updatable -= {without_views(x, roles) for y in backward for x in y.all_input_nodes}
    copies: dict[fx.Node, fx.Node] = {}

    def repeat(node: fx.Node) -> fx.Node:
        if node in repeated and node not in copies:
            copies[node] = graph.node_copy(node, repeat)
            copies[node].meta[_PASS] = "is_backward"
        elif node in updatable and node not in copies:
            copies[node] = _take_snapshot(node)
        return copies.get(node, node)

    for user in backward:
        with graph.inserting_before(user):
            for source in user.all_input_nodes:
                user.replace_input_with(source, repeat(source))
    graph.eliminate_dead_code()
    joint.recompile()
    halves: tuple[fx.GraphModule, fx.GraphModule]
    halves = default_partition(joint, inputs, **options)
    return halves


def _take_snapshot(tensor: fx.Node) -> fx.Node:
    """A copy that the forward pass makes before all else."""
    graph = tensor.graph
    with graph.inserting_after(graph.find_nodes(op="placeholder")[-1]):
        copy = graph.call_function(torch.ops.aten.clone.default, (tensor,))
    with fake(tensor).fake_mode:
        copy.meta.update({"val": fake(tensor).clone(), _PASS: _FORWARD})
    return copy


def _list_backward_nodes(graph: fx.Graph) -> list[fx.Node]:
    """As the partitioner sees it, they are those after the last forward one."""
    nodes = [node for node in graph.nodes if node.op == "call_function"]
    forward = [i for i, x in enumerate(nodes) if x.meta.get(_PASS) == _FORWARD]
    return nodes[max(forward, default=-1) + 1 :]
