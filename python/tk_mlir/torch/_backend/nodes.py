"""What the back end asks of the nodes of a graph of ATen ops."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import optimization_hint
from torch.utils._pytree import tree_leaves

# sympy's expression for a size.
Expression = Any


def fake(node: fx.Node) -> Any:
    """The node's value at tracing: a fake tensor, a symbolic number, or several."""
    return node.meta.get("val")


def is_tensor(node: fx.Node) -> bool:
    return isinstance(fake(node), torch.Tensor)


def tensors_of(node: fx.Node) -> list[torch.Tensor]:
    return [x for x in tree_leaves(fake(node)) if isinstance(x, torch.Tensor)]


def arguments_of(node: fx.Node) -> dict[str, Any]:
    """By name and in the order of the op's schema, with its defaults."""
    schema = node.target._schema.arguments
    given = dict(zip((x.name for x in schema), node.args, strict=False)) | node.kwargs
    return {x.name: given.get(x.name, x.default_value) for x in schema}


def expression_of(size: int | torch.SymInt) -> int | Expression:
    if isinstance(size, int):
        return size
    return int(size.node.expr) if size.node.expr.is_number else size.node.expr


def sizes_of(node: fx.Node) -> Iterator[int | torch.SymInt]:
    if isinstance(fake(node), int | torch.SymInt):
        yield fake(node)
    for tensor in tensors_of(node):
        yield from tensor.shape


def estimate_elements(node: fx.Node) -> int:
    """At the sizes of the example inputs, and with no guard on them."""
    count: int = optimization_hint(fake(node).numel())
    return count


def axes_in_memory(tensor: torch.Tensor) -> list[int]:
    """From the outermost to the innermost, with those of size 1 where they are."""
    axes = list(range(tensor.ndim))
    long = [axis for axis in axes if expression_of(tensor.shape[axis]) != 1]
    by_stride = sorted(long, key=lambda axis: -optimization_hint(tensor.stride(axis)))
    for place, axis in zip(long, by_stride, strict=True):
        axes[place] = axis
    return axes


def name_of(node: fx.Node) -> str:
    return str(getattr(node.target, "overloadpacket", node.target).__name__)
