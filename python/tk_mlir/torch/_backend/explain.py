"""Says what the back end took from a graph, and what it left."""

from collections import Counter
from collections.abc import Iterator

from torch import fx

from .chains import Chain
from .lowering import Roles
from .nodes import expression_of, fake, name_of
from .rules import ANCHORS, FREE, RULES


def explain(title: str, roles: Roles, chains: list[Chain]) -> Iterator[str]:
    for chain in chains:
        names = Counter(
            name_of(node)
            for node, role in chain.members.items()
            if role not in FREE and node.target in RULES
        )
        ops = ", ".join(f"{n} {name}" if n > 1 else name for name, n in names.items())
        results = ", ".join(map(_describe, chain.outputs))
        yield f"tk: {title}: one program computes {results} by {ops}"
    for node, reason in roles.refusals.items():
        if RULES[node.target].role in ANCHORS:
            yield f"tk: {title}: {name_of(node)} is left to PyTorch, since {reason}"


def _describe(node: fx.Node) -> str:
    sizes = ", ".join(str(expression_of(size)) for size in fake(node).shape)
    return f"{str(fake(node).dtype).removeprefix('torch.')}[{sizes}]"
