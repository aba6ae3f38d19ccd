"""Tells tensors that have a row for each index, such as edges x features."""

from collections.abc import Mapping

from torch import fx

from .nodes import (
    Expression,
    arguments_of,
    estimate_elements,
    expression_of,
    fake,
    is_tensor,
)
from .rules import Role


def find_gathered(roles: Mapping[fx.Node, Role]) -> set[fx.Node]:
    """Gathers that enlarge their tables, and elementwise work on them."""
    gathered: set[fx.Node] = set()
    for node, role in roles.items():
        if role is Role.GATHER:
            is_gathered = estimate_elements(node) >= estimate_elements(node.args[0])
        else:
            reads_one = not gathered.isdisjoint(node.all_input_nodes)
            is_gathered = reads_one and role in (Role.ELEMENTWISE, Role.VIEW)
        if is_gathered:
            gathered.add(node)
    return gathered


def find_feature_symbols(roles: Mapping[fx.Node, Role]) -> set[Expression]:
    """The symbols that only say how large the slices of gathers and scatters are."""
    within, across = set(), set()
    for node, role in roles.items():
        if role in (Role.GATHER, Role.SCATTER):
            table = node.args[0] if role is Role.GATHER else node
            end = _count_leading_axes(node, fake(table).ndim)
            within |= _symbols_of(fake(table).shape[end:])
            across |= _symbols_of(fake(table).shape[:end])
            for source in filter(is_tensor, node.all_input_nodes):
                across |= _symbols_of(fake(source).shape[:1])
    return within - across


def _count_leading_axes(node: fx.Node, rank: int) -> int:
    """Those up to the last that is indexed."""
    arguments = arguments_of(node)
    if isinstance(arguments.get("indices"), list):
        return len(arguments["indices"])
    return int(arguments.get("dim", 0) % rank + 1)


def _symbols_of(shape: tuple[object, ...]) -> set[Expression]:
    sizes = [size for size in map(expression_of, shape) if not isinstance(size, int)]
    return {symbol for size in sizes for symbol in size.free_symbols}
