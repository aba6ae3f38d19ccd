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

# Work on gathered rows is repeated for this many ops. A recurrence would go on.
_LONGEST_REPEAT = 8


def find_gathered(roles: Mapping[fx.Node, Role]) -> set[fx.Node]:
    """Gathers that enlarge their tables, and elementwise work that needs nothing else
    of their size."""
    depths: dict[fx.Node, int] = {}
    for node, role in roles.items():
        if role is Role.GATHER:
            if estimate_elements(node) >= estimate_elements(node.args[0]):
                depths[node] = 0
        elif role in (Role.ELEMENTWISE, Role.VIEW):
            sources = [depths[x] for x in node.all_input_nodes if x in depths]
            others = [x for x in node.all_input_nodes if x not in depths]
            depth = max(sources, default=_LONGEST_REPEAT + 1) + (role is not Role.VIEW)
            if depth <= _LONGEST_REPEAT and not any(
                _is_as_large(x, node, roles) for x in others
            ):
                depths[node] = depth
    return set(depths)


def without_views(node: fx.Node, roles: Mapping[fx.Node, Role]) -> fx.Node:
    while roles.get(node) is Role.VIEW:
        node = node.args[0]
    return node


def _is_as_large(x: fx.Node, node: fx.Node, roles: Mapping[fx.Node, Role]) -> bool:
    x = without_views(x, roles)
    if roles.get(x) is Role.CONSTANT or not (is_tensor(x) and is_tensor(node)):
        return False
    is_narrower = fake(x).element_size() < fake(node).element_size()
    return not is_narrower and estimate_elements(x) >= estimate_elements(node)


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
