"""Finds a segment softmax that is spelled out, as graph libraries do:

    wide = ids.view(-1, 1).expand_as(x)
    high = x.new_zeros(shape).scatter_reduce_(0, wide, x, "amax", include_self=False)
    e = (x - high.index_select(0, ids)).exp()
    total = e.new_zeros(shape).scatter_add_(0, wide, e) + 1e-16
    y = e / total.index_select(0, ids)

It works on Dynamo's graph, before autograd would derive a gradient for each step.
"""

import copy
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import statically_known_true, sym_eq

from .. import segment_softmax


class _Mismatch(Exception):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _Mismatch


def _example(node: Any) -> Any:
    return node.meta.get("example_value") if isinstance(node, fx.Node) else None


def _name_of(node: Any) -> str | None:
    """That of a method of tensors, or of a function of torch or of an operator."""
    if not isinstance(node, fx.Node):
        return None
    if node.op == "call_method":
        return str(node.target)
    module = getattr(node.target, "__module__", None)
    is_known = node.op == "call_function" and module in ("torch", "_operator")
    return node.target.__name__ if is_known else None


class _Match:
    """Raises _Mismatch unless `y` ends the pattern."""

    def __init__(self, y: fx.Node) -> None:
        self._nodes: set[fx.Node] = set()
        e, totals = self._call(y, "truediv", "div", count=2)
        total, self.ids = self._gather(totals)
        (shifted,) = self._call(e, "exp", count=1)
        self.x, highs = self._call(shifted, "sub", count=2)
        high, ids = self._gather(highs)
        dtype = _example(y).dtype
        _require(ids is self.ids and dtype in (torch.float32, torch.float64))
        _require(getattr(_example(self.x), "dtype", None) == dtype)
        _require(_are_equal(_example(ids).shape, _example(self.x).shape[:1]))

        if _name_of(total) == "add":
            total, epsilon = self._call(total, "add", count=2)
            # A total is 1 or more, so this must round away.
            _require(isinstance(epsilon, float))
            _require(0 <= epsilon < torch.finfo(dtype).eps / 2)
        self.zeros, terms = self._scatter(total, "scatter_add")
        zeros, x = self._scatter(
            high, "scatter_reduce", reduce="amax", include_self=False
        )
        _require(terms is e and self._without(x, "detach") is self.x)
        _require(_are_equal(_example(zeros).shape, _example(self.zeros).shape))
        self._check_nothing_intervenes(y)

    def _call(self, node: Any, *names: str, count: int, **keywords: Any) -> Any:
        _require(_name_of(node) in names)
        _require(len(node.args) == count and node.kwargs == keywords)
        self._nodes.add(node)
        return node.args

    def _without(self, node: Any, *views: str) -> Any:
        while _name_of(node) in views and node not in (self.x, self.ids):
            self._nodes.add(node)
            node = node.args[0]
        return node

    def _gather(self, node: Any) -> tuple[Any, fx.Node]:
        table, axis, ids = self._call(node, "index_select", count=3)
        _require(axis == 0 and _example(ids).ndim == 1)
        return table, ids

    def _scatter(self, node: Any, name: str, **keywords: Any) -> tuple[fx.Node, Any]:
        zeros, axis, index, updates = self._call(
            node, name, f"{name}_", count=4, **keywords
        )
        self._call(zeros, "new_zeros", count=2)
        _require(axis == 0 and len(zeros.users) == 1)
        _require(_are_equal(_example(zeros).shape[1:], _example(self.x).shape[1:]))
        self._call(index, "expand_as", count=2)
        column = _example(index.args[0]).shape
        _require(_are_equal(column[1:], [1] * (_example(self.x).ndim - 1)))
        _require(_are_equal(_example(index).shape, _example(self.x).shape))
        _require(self._without(index.args[0], "view", "unsqueeze") is self.ids)
        return zeros, updates

    def _check_nothing_intervenes(self, y: fx.Node) -> None:
        """Such as a write in place, or a change of the gradient mode."""
        node = min(self._nodes)
        while node is not y:
            is_size = isinstance(_example(node), torch.Size | torch.SymInt | int)
            _require(node in self._nodes or is_size)
            node = node.next


def _are_equal(a: Any, b: Any) -> bool:
    return bool(statically_known_true(sym_eq(tuple(a), tuple(b))))


def raise_segment_softmaxes(module: fx.GraphModule) -> fx.GraphModule:
    """Returns the module as it was. AOTAutograd deletes the steps that stay behind."""
    graph, unchanged = module.graph, module
    for y in list(graph.nodes):
        try:
            match = _Match(y)
        except _Mismatch:
            continue
        if unchanged is module:
            unchanged = fx.GraphModule(module, copy.deepcopy(graph))
        with graph.inserting_before(y):
            count = graph.call_method("size", (match.zeros, 0))
            softmax = graph.call_function(segment_softmax, (match.x, match.ids, count))
            # The gradient needs the result, to which the model is free to write.
            own = graph.call_method("clone", (softmax,))
        y.replace_all_uses_with(own, propagate_meta=True)
        module.recompile()
    return unchanged
