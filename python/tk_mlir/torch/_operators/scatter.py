"""tk::scatter and tk::scatter_argument, the reductions of torch_scatter.

With S the shape of `src`, that of `index` is S[:batch_dims] + S[axis : axis + depth].
It names a place along the axis for each element or, at depth 1, for each whole row.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

from ... import _gradients, _ir
from ..._error import Error
from ..._gradients import IR, Array, Arrays, Places, as_column, attains
from .arguments import type_name
from .indexed import batch_indices
from .operator import Mapped, Operator, Ranks, Shape, Split


class _ByIndex(Operator):
    keywords = "str out_of_bounds='error', bool deterministic=False"
    indices = ("index",)

    def ranks(self, src: Array, axis: int, batch_dims: int, **others: Any) -> Ranks:
        if others.get("reduce") == "mean" and "int" in type_name(src):
            raise Error(f"src must be floats for a mean, but is {type_name(src)}")
        return {"index": range(batch_dims + 1, batch_dims + 1 + src.ndim - axis)}


class Scatter(_ByIndex):
    name = "scatter"
    arguments = (
        "Tensor src, Tensor index, SymInt dim_size, "
        "str reduce, int axis, int batch_dims"
    )
    choices: ClassVar = {"reduce": ("sum", "mean", "mul", "min", "max")}
    operands = ("src",)
    residuals = (
        "Tensor? src, Tensor index, Tensor? y, str reduce, int axis, int batch_dims"
    )

    def program(self, *arguments: Any, **keywords: Any) -> Array:
        src, index, _, reduce, *axes = arguments
        places, shape = locate(IR, index, *axes, **keywords), self.shape(*arguments)
        kind = "add" if reduce in ("sum", "mean") else reduce
        terms = _ir.widen(src) if reduce == "mean" else src
        start = IR.full(terms, shape, _ir.identity(kind, terms.dtype))
        y = places.scatter(start, terms, kind)
        if reduce == "mean":
            return _divide_by_count(places, y).astype(src.dtype)
        if reduce in ("min", "max"):
            return _ir.where(_count(places, shape) > 0, y, 0)
        return y

    def shape(
        self, src: Array, index: Array, size: Any, reduce: str, axis: int, _: int
    ) -> Shape:
        return *src.shape[:axis], size, *src.shape[axis + 1 :]

    def save(self, y: Array, *arguments: Any) -> tuple[Any, ...]:
        src, index, _, reduce, *axes = arguments
        src = None if reduce in ("sum", "mean") else src
        return src, index, y if reduce in ("min", "max") else None, reduce, *axes

    def gradients(
        self, xp: Arrays, wanted: Any, dy: Array, *residuals: Any, **keywords: Any
    ) -> list[Array]:
        src, index, y, reduce, *axes = residuals
        places = locate(xp, index, *axes, **keywords)
        if reduce == "sum":
            return [places.gather(dy)]
        if reduce == "mean":
            return [places.gather(xp.cast(_divide_by_count(places, xp.widen(dy)), dy))]
        if reduce == "mul":
            saved = [xp.full(dy, dy.shape, 1), places.indices, src, None, "mul", *axes]
            _, d_src = _gradients.scatter_nd(
                xp, dy, *saved, **keywords | {"wanted": [False, True]}
            )
            return [d_src]
        first = places.gather(_find_first(places, src, y))
        return [xp.where(xp.equal(first, _number(places, src)), places.gather(dy), 0)]

    def gradient_shapes(self, dy: Array, *residuals: Any) -> list[Shape]:
        _, index, _, _, axis, batch_dims = residuals
        return [(*dy.shape[:axis], index.shape[batch_dims], *dy.shape[axis + 1 :])]

    def batch(self, *arguments: Any, **keywords: Any) -> Any:
        src, index, size, reduce, *axes = arguments
        dim, index, *axes = batch_indices(index, *axes)
        return self.forward(src.at(dim), index, size, reduce, *axes, **keywords), dim

    def splits(
        self, rank: int, index: Array, axis: int, batch_dims: int, **others: Any
    ) -> Iterator[Split]:
        yield from _split_features(("src", "y"), rank, index, axis, batch_dims)
        if others["reduce"] == "sum":
            yield {"src": axis, "index": batch_dims}


class ScatterArgument(_ByIndex):
    """The first position along the axis that attains an extreme, or else its length."""

    name = "scatter_argument"
    arguments = "Tensor src, Tensor index, Tensor extremes, int axis, int batch_dims"

    def program(
        self, src: Array, index: Array, extremes: Array, *axes: Any, **keywords: Any
    ) -> Array:
        return _find_first(locate(IR, index, *axes, **keywords), src, extremes)

    def shape(self, src: Array, index: Array, extremes: Array, *_: Any) -> Any:
        return extremes.shape

    def batch(
        self, src: Mapped, index: Mapped, extremes: Mapped, *axes: int, **keywords: Any
    ) -> Any:
        dim, points, *others = batch_indices(index, *axes)
        tensors = src.at(dim), points, extremes.at(dim)
        return self.forward(*tensors, *others, **keywords), dim

    def splits(
        self, rank: int, index: Array, axis: int, batch_dims: int, **_: Any
    ) -> Iterator[Split]:
        return _split_features(("src", "extremes", "y"), rank, index, axis, batch_dims)


def _split_features(
    names: tuple[str, ...], rank: int, index: Array, axis: int, batch_dims: int
) -> Iterator[Split]:
    indexed = [*range(batch_dims), *range(axis, rank)][: index.ndim]
    for dim in range(rank):
        if dim != axis:
            own = {"index": indexed.index(dim)} if dim in indexed else {}
            yield dict.fromkeys(names, dim) | own


def locate(
    xp: Arrays,
    index: Array,
    axis: int,
    batch_dims: int,
    out_of_bounds: str = "error",
    deterministic: bool = False,
) -> Places:
    """An element keeps its position in the dimensions after the axis."""
    components = [index] + [
        xp.cast(as_column(xp, xp.arange(index, size), index.ndim - dim), index)
        for dim, size in enumerate(index.shape)
        if dim > batch_dims
    ]
    points = xp.stack(components)
    return Places(xp, points, axis, batch_dims, out_of_bounds, False, deterministic)


def _count(places: Places, shape: Shape) -> Array:
    """How many terms each element of a result has, in a shape that broadcasts."""
    xp, axis, batch_dims = places.xp, places.axis, places.batch_dims
    *positions, depth = places.indices.shape
    batch, indexed = shape[:batch_dims], shape[axis : axis + depth]
    integer = xp.arange(places.indices, 1)
    count = replace(places, axis=batch_dims).scatter(
        xp.full(integer, (*batch, *indexed), 0), xp.full(integer, positions, 1), "add"
    )
    between, after = [1] * (axis - batch_dims), [1] * (len(shape) - axis - depth)
    return xp.reshape(count, (*batch, *between, *indexed, *after))


def _divide_by_count(places: Places, x: Array) -> Array:
    count = _count(places, x.shape)
    return x / places.xp.cast(places.xp.where(count > 0, count, 1), x)


def _number(places: Places, src: Array) -> Array:
    """Each element's position along the axis."""
    numbers = places.xp.arange(src, src.shape[places.axis])
    return as_column(places.xp, numbers, src.ndim - places.axis)


def _find_first(places: Places, src: Array, extremes: Array) -> Array:
    xp, numbers, none = places.xp, _number(places, src), src.shape[places.axis]
    is_extreme = attains(xp, src, places.gather(extremes))
    candidates = xp.where(is_extreme, numbers, xp.full(numbers, (), none))
    return places.scatter(xp.full(numbers, extremes.shape, none), candidates, "min")
