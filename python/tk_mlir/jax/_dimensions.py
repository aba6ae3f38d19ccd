"""Which dimensions of a call's arrays are one and the same, much as in einsum.

A name in lower case is that of an *independent* dimension: devices may each take a
part of it, and their results are added if they lack it. One in upper case is needed
whole, and a number is a size that is compiled into the program.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
from jax.core import ShapedArray
from jax.sharding import NamedSharding, PartitionSpec

Names = Sequence[str]
T = TypeVar("T")


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{i}" for i in range(count)]


def is_independent(name: str) -> bool:
    return name.islower()


class Dimensions(NamedTuple):
    operands: Sequence[Names]
    results: Sequence[Names]

    def __str__(self) -> str:
        return "->".join(",".join(map(" ".join, side)) for side in self)

    @staticmethod
    def parse(text: str) -> "Dimensions":
        sides = ([x.split() for x in side.split(",")] for side in text.split("->"))
        return Dimensions(*sides)

    def without_sums(self) -> "Dimensions":
        """Needs each dimension whole that some result lacks."""

        def rename(names: Names) -> Names:
            return [
                name if all(name in x for x in self.results) else name.capitalize()
                for name in names
            ]

        return Dimensions(*(list(map(rename, side)) for side in self))

    def by_name(self, lists: Iterable[Iterable[T]]) -> dict[str, T]:
        """`lists` has an item for each dimension of each operand."""
        return {
            name: item
            for names, items in zip(self.operands, lists, strict=True)
            for name, item in zip(names, items, strict=True)
        }

    def find_results(
        self, operands: Sequence[ShapedArray], like: ShapedArray
    ) -> list[ShapedArray]:
        """For aligned operands. All but shapes and shardings is as in `like`."""
        sizes = self.by_name(x.shape for x in operands)
        return [
            like.update(
                shape=tuple(sizes[name] for name in names),
                sharding=self._find_sharding(names, operands),
                weak_type=False,
            )
            for names in self.results
        ]

    def align(self, operands: Sequence[jax.Array]) -> list[jax.Array]:
        """Broadcasts sizes of 1, and makes the types agree on their use of a mesh.

        Were a broadcast made first and split later, its gradient would be gathered.
        """
        types = list(map(jax.typeof, operands))
        varying = frozenset().union(*(x.manual_axis_type.varying for x in types))
        sizes = {
            name: size
            for names, x in zip(self.operands, operands, strict=True)
            for name, size in zip(names, x.shape, strict=True)
            if size != 1
        }
        aligned = []
        for x, type, names in zip(operands, types, self.operands, strict=True):
            if missing := varying - type.manual_axis_type.varying:
                x = jax.lax.pcast(x, tuple(missing), to="varying")
            shape = tuple(sizes.get(name, 1) for name in names)
            sharding = self._find_sharding(names, types)
            if sharding.spec == type.sharding.spec:
                x = jnp.broadcast_to(x, shape)
            elif shape == x.shape:
                x = jax.reshard(x, sharding)
            else:
                x = jnp.broadcast_to(x, shape, out_sharding=sharding)
            aligned.append(x)
        return aligned

    def _find_sharding(
        self, wanted: Names, operands: Sequence[ShapedArray]
    ) -> NamedSharding:
        """A mesh's explicit axis goes to the first dimension that it splits."""
        mesh, taken = operands[0].sharding.mesh, set[Any]()
        splits: dict[str, Any] = {}
        for names, x in zip(self.operands, operands, strict=True):
            mesh = x.sharding.mesh if mesh.empty else mesh
            for name, split in zip(names, x.sharding.spec, strict=True):
                axes = split if isinstance(split, tuple) else (split,)
                is_free = name not in splits and taken.isdisjoint(axes)
                if split and is_free and is_independent(name):
                    splits[name] = split
                    taken.update(axes)
        return NamedSharding(mesh, PartitionSpec(*map(splits.get, wanted)))
