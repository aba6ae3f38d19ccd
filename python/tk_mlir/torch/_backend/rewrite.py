"""Replaces the chains of a graph by calls."""

import operator
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import CallMethodKey
from torch.utils._pytree import SequenceKey

from .calls import ChainCall, list_dynamic_sizes
from .chains import Chain, reads_only_a_size
from .lowering import Roles
from .nodes import Expression, expression_of, fake


def replace_chains(graph: fx.Graph, roles: Roles, chains: list[Chain]) -> fx.Graph:
    """A new graph, with what tk could take only where PyTorch's ops need it."""
    rewriter = _Rewriter(roles, chains)
    for node in graph.nodes:
        if node not in roles and not reads_only_a_size(node):
            rewriter.copy(node)
    return rewriter.graph


class _Rewriter:
    def __init__(self, roles: Roles, chains: list[Chain]) -> None:
        self.graph = fx.Graph()
        self._roles = roles
        self._chains = {node: chain for chain in chains for node in chain.outputs}
        self._copies: dict[fx.Node, Any] = {}

    def copy(self, root: fx.Node) -> None:
        """With a stack of its own, since a run of elementwise ops can be long."""
        pending = [root]
        while pending:
            node = pending[-1]
            if missing := [x for x in self._needs(node) if x not in self._copies]:
                pending += reversed(missing)
            elif pending.pop() not in self._copies:
                self._add(node)

    def _is_size_of_member(self, node: fx.Node) -> bool:
        """The tensor may never exist, so its size comes from the graph's inputs."""
        return reads_only_a_size(node) and node.args[0] in self._roles

    def _needs(self, node: fx.Node) -> list[fx.Node]:
        if node in self._chains:
            return self._chains[node].inputs
        return [] if self._is_size_of_member(node) else list(node.all_input_nodes)

    def _add(self, node: fx.Node) -> None:
        if node in self._chains:
            self._add_call(self._chains[node])
        elif self._is_size_of_member(node):
            (self._copies[node],) = self.graph.materialize_symints([fake(node)])
        else:
            self._copies[node] = self.graph.node_copy(node, self._copies.__getitem__)
            self._copies[node].meta["unbacked_bindings"] = _locate_symbols(fake(node))

    def _add_call(self, chain: Chain) -> None:
        graph, inputs = self.graph, [self._copies[node] for node in chain.inputs]
        dimensions = {
            expression_of(size): (tensor, axis)
            for node, tensor in zip(chain.inputs, inputs, strict=True)
            for axis, size in enumerate(fake(node).shape)
        }
        sizes = [
            graph.call_method("size", dimensions[expression])
            if expression in dimensions
            else graph.materialize_symints([size])[0]
            for expression, size in list_dynamic_sizes(chain).items()
        ]
        results = graph.call_function(ChainCall(chain), (*inputs, *sizes))
        for i, node in enumerate(chain.outputs):
            self._copies[node] = graph.call_function(operator.getitem, (results, i))
            self._copies[node].meta["val"] = fake(node)


def _locate_symbols(value: Any) -> dict[Expression, tuple[Any, ...]]:
    """Tells `materialize_symints` where to read sizes that depend on data."""
    paths: list[tuple[Any, tuple[Any, ...]]] = [(value, ())]
    if isinstance(value, torch.Tensor) and not value.is_nested:
        method = CallMethodKey("size")
        paths = [(n, (method, SequenceKey(i))) for i, n in enumerate(value.shape)]
    return {
        size.node.expr: path
        for size, path in paths
        if isinstance(size, torch.SymInt) and size.node.expr.is_Symbol
    }
