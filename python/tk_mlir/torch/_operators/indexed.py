"""tk::gather_nd and tk::scatter_nd."""

from collections.abc import Iterator
from typing import Any, ClassVar, get_args

from ... import _gradients, _ir
from ..._gradients import Array, Arrays
from .autocast import to_widest
from .operator import Mapped, Operator, Ranks, Shape, Split

_KEYWORDS = "str out_of_bounds='error', bool wrap_negative=False"


def _split_slices(
    names: tuple[str, ...], axis: int, batch_dims: int, trailing: int
) -> Iterator[Split]:
    """In each dimension that the table and its slices have in common."""
    for dim in (*range(axis), *range(-trailing, 0)):
        indices = ("indices",) if 0 <= dim < batch_dims else ()
        yield dict.fromkeys(names + indices, dim)


class _Indexed(Operator):
    indices = ("indices",)
    may_have_no_axis = True

    def ranks(self, indices: Array, batch_dims: int, **_: Any) -> Ranks:
        return {"indices": [max(indices.ndim, batch_dims + 1)]}


class GatherNd(_Indexed):
    """`deterministic` is for the gradient, and `sizes` are those that are indexed."""

    name = "gather_nd"
    arguments = "Tensor source, Tensor indices, int axis, int batch_dims"
    keywords = f"{_KEYWORDS}, bool deterministic=False"
    operands = ("source",)
    residuals = "Tensor indices, SymInt[] sizes, int axis, int batch_dims"

    shape = staticmethod(_ir.shape_of_slices)

    def program(
        self,
        source: Array,
        indices: Array,
        axis: int,
        batch_dims: int,
        deterministic: bool = False,
        **keywords: Any,
    ) -> Any:
        return _ir.gather_nd(source, indices, axis, batch_dims, **keywords)

    def save(
        self, y: Array, source: Array, indices: Array, axis: int, batch_dims: int
    ) -> tuple[Any, ...]:
        sizes = source.shape[axis : axis + int(indices.shape[-1])]
        return indices, sizes, axis, batch_dims

    def gradients(
        self,
        xp: Arrays,
        _: Any,
        dy: Array,
        indices: Array,
        sizes: Shape,
        *axes: int,
        **keywords: Any,
    ) -> list[Array]:
        (shape,) = self.gradient_shapes(dy, indices, sizes, *axes)
        return [_gradients.gather_nd(xp, dy, indices, shape, *axes, **keywords)]

    def gradient_shapes(
        self, dy: Array, indices: Array, sizes: Shape, axis: int, batch_dims: int
    ) -> list[Shape]:
        end = axis + indices.ndim - 1 - batch_dims
        return [(*dy.shape[:axis], *sizes, *dy.shape[end:])]

    def batch(
        self,
        source: Mapped,
        indices: Mapped,
        axis: int,
        batch_dims: int,
        **keywords: Any,
    ) -> Any:
        if source.is_shared:  # The batch is more positions.
            tensors = source.tensor, indices.at(batch_dims)
            return self.forward(*tensors, axis, batch_dims, **keywords), axis
        dim, points, *axes = batch_indices(indices, axis, batch_dims)
        return self.forward(source.at(dim), points, *axes, **keywords), dim

    def splits(
        self, rank: int, indices: Array, axis: int, batch_dims: int, **_: Any
    ) -> Iterator[Split]:
        positions = indices.ndim - 1 - batch_dims
        trailing = rank - axis - positions
        yield from _split_slices(("source", "y"), axis, batch_dims, trailing)
        for i in range(positions):
            yield {"indices": batch_dims + i, "y": axis + i}


class ScatterNd(_Indexed):
    name = "scatter_nd"
    arguments = (
        "Tensor dest, Tensor indices, Tensor updates, "
        "str kind, int axis, int batch_dims"
    )
    keywords = f"{_KEYWORDS}, bool unique=False, bool deterministic=False"
    choices: ClassVar = {"kind": get_args(_ir.ScatterKind)}
    operands = ("dest", "updates")
    residuals = (
        "Tensor? dest, Tensor indices, Tensor? updates, Tensor? y, "
        "str kind, int axis, int batch_dims"
    )

    program = staticmethod(_ir.scatter_nd)
    autocast = staticmethod(to_widest)

    def save(
        self,
        y: Array,
        dest: Array,
        indices: Array,
        updates: Array,
        kind: str,
        *axes: int,
    ) -> tuple[Any, ...]:
        if kind in ("assign", "add", "sub"):
            return None, indices, None, None, kind, *axes
        return dest, indices, updates, None if kind == "mul" else y, kind, *axes

    def pull_back(self, wanted: list[bool], *arguments: Any, **keywords: Any) -> Any:
        dy, *_, kind, _, _ = arguments
        if not wanted[0] or kind not in ("add", "sub"):
            return super().pull_back(wanted, *arguments, **keywords)
        # An operator would have to copy dy to return it.
        if not wanted[1]:
            return [dy]
        return [dy, *super().pull_back([False, True], *arguments, **keywords)]

    def gradients(
        self, xp: Arrays, wanted: Any, dy: Array, *residuals: Any, **keywords: Any
    ) -> Any:
        return _gradients.scatter_nd(
            xp, dy, *residuals, **keywords | {"wanted": wanted}
        )

    def gradient_shapes(
        self, dy: Array, dest: Array, indices: Array, *others: Any
    ) -> list[Shape]:
        *_, axis, batch_dims = others
        return [dy.shape, _ir.shape_of_slices(dy, indices, axis, batch_dims)]

    def batch(
        self,
        dest: Mapped,
        indices: Mapped,
        updates: Mapped,
        kind: str,
        axis: int,
        batch_dims: int,
        **keywords: Any,
    ) -> Any:
        dim, points, *axes = batch_indices(indices, axis, batch_dims)
        tensors = dest.at(dim), points, updates.at(dim)
        return self.forward(*tensors, kind, *axes, **keywords), dim

    def splits(
        self, rank: int, indices: Array, axis: int, batch_dims: int, **_: Any
    ) -> Iterator[Split]:
        trailing = rank - axis - indices.shape[-1]
        return _split_slices(("dest", "updates", "y"), axis, batch_dims, trailing)


def batch_indices(
    indices: Mapped, axis: int, batch_dims: int
) -> tuple[int, Any, int, int]:
    """Where the other tensors' batch goes, and the new indices, axis and batch_dims."""
    if indices.is_shared:
        return batch_dims, indices.tensor, axis + 1, batch_dims
    return 0, indices.at(0), axis + 1, batch_dims + 1
