"""Finds the chains of a graph: the parts that each become one tk program.

A *root* is a node whose tensor is written in any case: a scatter, softmax, a scan, a
reduction, or whatever an op of PyTorch needs. Other nodes belong to each root that
reads them, so a gather is never written only because two chains share it.

Roots join a chain, in the graph's order, until an op of PyTorch needs one of its
results. So PyTorch's ops keep their order, and draw the same random numbers.
"""

from dataclasses import dataclass, field

import torch
from torch import fx

from .lowering import Roles
from .nodes import estimate_elements, is_tensor
from .rules import ANCHORS, FREE, Role

_ALWAYS_WRITTEN = (Role.SCATTER, Role.KERNEL, Role.REDUCTION)
# In elements. To write and read that many takes several times as long as a call.
_LARGE_TENSOR = 2**17
# In ops. Each chain that reads a formula repeats it, so a long one is cut by a root.
_DEEPEST_FORMULA = 16


@dataclass
class Chain:
    """Members, inputs and outputs are in the graph's order."""

    members: dict[fx.Node, Role]
    roots: set[fx.Node]
    inputs: list[fx.Node]
    outputs: list[fx.Node]


def reads_only_a_size(node: fx.Node) -> bool:
    aten = torch.ops.aten
    return node.target in (aten.sym_size.int, aten.sym_numel.default)


@dataclass(eq=False)
class _Group:
    members: set[fx.Node] = field(default_factory=set)
    # The roots and the tensors of PyTorch at which the members' formulas end.
    sources: set[fx.Node] = field(default_factory=set)


class _Finder:
    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self.roots: set[fx.Node] = set()
        depths: dict[fx.Node, int] = {}
        for node in roles:
            depth = 1 + max((depths.get(x, 0) for x in node.all_input_nodes), default=0)
            if self._is_root(node, depth):
                self.roots.add(node)
            else:
                depths[node] = depth
        self._open: list[_Group] = []
        self.groups: list[_Group] = []
        self.needed_by_pytorch: set[fx.Node] = set()

    def _is_root(self, node: fx.Node, depth: int) -> bool:
        role = self._roles[node]
        if role in FREE or not is_tensor(node):
            return False
        is_deep = depth > _DEEPEST_FORMULA
        return role in _ALWAYS_WRITTEN or is_deep or self._reaches_pytorch(node)

    def _reaches_pytorch(self, node: fx.Node) -> bool:
        return any(
            self._roles[user] is Role.VIEW and self._reaches_pytorch(user)
            if user in self._roles
            else not reads_only_a_size(user)
            for user in node.users
        )

    def _collect(self, node: fx.Node) -> _Group:
        group, pending = _Group({node}), [node]
        while pending:
            for source in pending.pop().all_input_nodes:
                if source in self.roots or source not in self._roles:
                    group.sources.add(source)
                elif source not in group.members:
                    group.members.add(source)
                    pending.append(source)
        return group

    def visit(self, node: fx.Node) -> None:
        if node in self.roots:
            self._join(self._collect(node))
        elif node not in self._roles and not reads_only_a_size(node):
            needed = self._collect(node).sources
            self.needed_by_pytorch |= needed
            self._open = [x for x in self._open if x.members.isdisjoint(needed)]

    def _join(self, group: _Group) -> None:
        work = {x for x in group.members if self._roles[x] not in FREE}
        shared = work | group.sources
        for other in [x for x in self._open if not x.members.isdisjoint(shared)]:
            group.members |= other.members
            group.sources |= other.sources
            self._open.remove(other)
            self.groups.remove(other)
        group.sources -= group.members
        self._open.append(group)
        self.groups.append(group)


def find_chains(graph: fx.Graph, roles: Roles) -> list[Chain]:
    finder = _Finder(roles)
    for node in graph.nodes:
        finder.visit(node)
    needed = finder.needed_by_pytorch.union(*(x.sources for x in finder.groups))
    chains = []
    for group in finder.groups:
        members = {node: roles[node] for node in sorted(group.members)}
        outputs = [node for node in members if node in needed]
        inputs = [node for node in sorted(group.sources) if is_tensor(node)]
        chain = Chain(members, group.members & finder.roots, inputs, outputs)
        if outputs and _is_worth_a_program(chain):
            chains.append(chain)
    return chains


def _is_worth_a_program(chain: Chain) -> bool:
    """A graph break often parts neighbours from their gather. They count if fusing
    them saves a large tensor, as it does within PyTorch's product for dropout."""
    dropout = torch.ops.aten.native_dropout_backward.default
    return not ANCHORS.isdisjoint(chain.members.values()) or any(
        role is Role.ELEMENTWISE
        and (node not in chain.outputs or node.target is dropout)
        and estimate_elements(node) >= _LARGE_TENSOR
        for node, role in chain.members.items()
    )
