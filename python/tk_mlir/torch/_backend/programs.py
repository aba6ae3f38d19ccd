"""Writes a chain's tk program."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import optimization_hint

from ... import _ir as ir
from ..._function import Function
from .._call import numpy_dtype, target_of
from .chains import Chain
from .entries import find_gathered
from .lowering import Lowering
from .nodes import (
    Expression,
    axes_in_memory,
    estimate_elements,
    expression_of,
    fake,
    is_tensor,
)
from .rules import Role

# Gathered rows of this many elements are computed again by each of their readers.
# Narrower ones, such as a score for each head, are cheaper to store.
_WIDE_ROW = 16


class ChainFunction(NamedTuple):
    """`function` takes the chain's inputs, and then the values of `sizes`."""

    function: Function
    sizes: list[Expression]


def stored_axes(tensor: torch.Tensor) -> list[int]:
    """A program sees a tensor as it lies in memory, without what is broadcast."""
    return [
        axis
        for axis in axes_in_memory(tensor)
        if expression_of(tensor.stride(axis)) != 0
    ]


def compile_chain(
    chain: Chain, sizes: list[Expression], constants: Mapping[Expression, int]
) -> ChainFunction:
    """Of the chain's `sizes`, those in `constants` are static."""
    lowering = Lowering()
    lowering.sizes.update(constants)
    arguments = [_declare(lowering, fake(node)) for node in chain.inputs]
    passed = [size for size in sizes if size not in lowering.sizes]
    lowering.sizes.update((size, ir.size_argument(lowering.program)) for size in passed)
    for node, argument in zip(chain.inputs, arguments, strict=True):
        axes, shape = stored_axes(fake(node)), lowering.result(fake(node)).shape
        lowering.values[node] = argument.spread(axes, len(shape)).broadcast_to(shape)

    gathered = find_gathered(chain.members)
    for node in chain.members:
        lowering.lower(node)
        if node in chain.roots or _is_worth_storing(node, chain, gathered):
            lowering.values[node] = _store(lowering.values[node], fake(node))

    results = [
        lowering.values[node].view(axes_in_memory(fake(node))).value
        for node in chain.outputs
    ]
    target = target_of(fake(chain.outputs[0]).device)
    return ChainFunction(lowering.program.compile(results, target), passed)


def _declare(lowering: Lowering, tensor: torch.Tensor) -> ir.Tensor:
    sizes = [expression_of(tensor.shape[axis]) for axis in stored_axes(tensor)]
    known = [n if isinstance(n, int) else lowering.sizes.get(n) for n in sizes]
    argument = ir.argument(lowering.program, numpy_dtype(tensor.dtype), known)
    for size, value in zip(sizes, argument.shape, strict=True):
        lowering.sizes.setdefault(size, value)
    return argument


def _is_worth_storing(node: fx.Node, chain: Chain, gathered: set[fx.Node]) -> bool:
    """The compiler still fuses what is stored, if all its readers become one op."""
    if chain.members[node] is not Role.ELEMENTWISE:
        return False
    readers, size = _list_readers(node, chain), estimate_elements(node)
    if any(is_tensor(x) and estimate_elements(x) > size for x in readers):
        return True
    if len(readers) < 2:
        return False
    if node not in gathered or not fake(node).ndim:
        return True
    return bool(size < _WIDE_ROW * optimization_hint(fake(node).shape[0]))


def _list_readers(node: fx.Node, chain: Chain) -> list[fx.Node]:
    readers = []
    for user in filter(chain.members.__contains__, node.users):
        is_view = chain.members[user] is Role.VIEW
        readers += _list_readers(user, chain) if is_view else [user]
    return readers


def _store(x: ir.Tensor, like: torch.Tensor) -> ir.Tensor:
    """In PyTorch's layout. What is only a broadcast stays one."""
    axes = [axis for axis in axes_in_memory(like) if x.coordinates_along(axis)]
    return x.view(axes).stored().spread(axes, x.ndim).broadcast_to(x.shape)
