"""Splits a joint graph so that nothing of edges x features is saved."""

from typing import Any

from torch import fx
from torch._functorch.partitioners import default_partition

from .entries import find_gathered
from .lowering import Roles
from .rules import FREE

_PASS = "partitioner_tag"


def partition(
    joint: fx.GraphModule, inputs: Any, **options: Any
) -> tuple[fx.GraphModule, fx.GraphModule]:
    """Saves what eager PyTorch would, but gives the backward pass its own gathers.

    It gets its own views and constants too, so that its rules see through them.
    """
    graph = joint.graph
    roles = Roles(graph)
    cheap = find_gathered(roles) | {x for x, role in roles.items() if role in FREE}
    repeated = {node for node in cheap if node.meta.get(_PASS) == "is_forward"}
    copies: dict[fx.Node, fx.Node] = {}

    def repeat(node: fx.Node) -> fx.Node:
        if node in repeated and node not in copies:
            copies[node] = graph.node_copy(node, repeat)
            copies[node].meta[_PASS] = "is_backward"
        return copies.get(node, node)

    for user in _list_backward_nodes(graph):
        with graph.inserting_before(user):
            for source in user.all_input_nodes:
                user.replace_input_with(source, repeat(source))
    graph.eliminate_dead_code()
    joint.recompile()
    halves: tuple[fx.GraphModule, fx.GraphModule]
    halves = default_partition(joint, inputs, **options)
    return halves


def _list_backward_nodes(graph: fx.Graph) -> list[fx.Node]:
    """As the partitioner sees it, they are those after the last forward one."""
    nodes = [node for node in graph.nodes if node.op == "call_function"]
    forward = [i for i, x in enumerate(nodes) if x.meta.get(_PASS) == "is_forward"]
    return nodes[max(forward, default=-1) + 1 :]
