"""The scatters of the package torch_scatter, with its signatures."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .. import _checks
from .._error import Error
from . import _operators
from ._operands import (
    check_dense,
    check_out,
    expand,
    is_expanded,
    read_indices,
    read_size,
    shape_of,
)
from ._operators.arrays import TORCH
from ._operators.scatter import locate
from ._ops import segment_softmax


class Groups(NamedTuple):
    """Which elements of a tensor go together, in the terms of tk::scatter."""

    places: Tensor
    size: Any
    axis: int
    batch_dims: int
    out_of_bounds: str = "error"
    rounding: str = "floor"
    """That of a mean of integers."""

    def reduce(self, src: Tensor, reduce: str) -> Tensor:
        if src.dtype == torch.bool:
            if reduce == "mean":
                raise Error("src must be numbers for a mean, but is torch.bool")
            logic = "max" if reduce == "sum" else reduce
            return self.reduce(src.to(torch.int8), logic).bool()
        if reduce == "mean" and not (src.is_floating_point() or src.is_complex()):
            return self.divide(self.reduce(src, "sum"))
        return _operators.scatter(
            src,
            self.places,
            self.size,
            reduce,
            self.axis,
            self.batch_dims,
            out_of_bounds=self.out_of_bounds,
        )

    def find_first(self, src: Tensor, extremes: Tensor) -> Tensor:
        if src.dtype == torch.bool:
            src, extremes = src.to(torch.int8), extremes.to(torch.int8)
        return _operators.scatter_argument(
            src.detach(),
            self.places,
            extremes.detach(),
            self.axis,
            self.batch_dims,
            out_of_bounds=self.out_of_bounds,
        )

    def gather(self, y: Tensor) -> Tensor:
        """For each element, what `y` has for its group."""
        axes = self.axis, self.batch_dims
        return locate(TORCH, self.places, *axes, self.out_of_bounds).gather(y)

    def count_members(self, rank: int) -> Tensor:
        """The elements of each group, in a shape that broadcasts to a result's."""
        ones = torch.ones_like(self.places, dtype=torch.int64)
        return self.spread(
            self._replace(axis=self.batch_dims).reduce(ones, "sum"), rank
        )

    def divide(self, sums: Tensor) -> Tensor:
        """By the number of elements in each group."""
        counts = self.count_members(sums.ndim).clamp(min=1)
        if sums.is_floating_point() or sums.is_complex():
            return (TORCH.widen(sums) / counts).to(sums.dtype)
        return sums.div(counts, rounding_mode=self.rounding).to(sums.dtype)

    def spread(self, x: Tensor, rank: int) -> Tensor:
        """From the dimensions that `places` has, to all."""
        shape = list(x.shape)
        shape[self.batch_dims : self.batch_dims] = [1] * (self.axis - self.batch_dims)
        return x.reshape(shape + [1] * (rank - len(shape)))


def read_reduce(reduce: str) -> str:
    choices = ("sum", "add", "mean", "mul", "min", "max")
    if reduce not in choices:
        raise Error(f"reduce must be one of {', '.join(choices)}, but is {reduce!r}")
    return "sum" if reduce == "add" else reduce


def read_groups(
    src: Tensor, index: Any, dim: int, out: Tensor | None, dim_size: int | None
) -> Groups:
    check_dense("src", src)
    axis = _checks.check_axis(dim, src.ndim)
    given = read_indices("index", index, src)
    index, batch_dims = _drop_broadcasts(given, src, axis)
    if out is None:
        return Groups(index, read_size("dim_size", dim_size, given), axis, batch_dims)
    check_dense("out", out)
    size = out.shape[axis] if out.ndim == src.ndim else 0
    check_out(out, (*src.shape[:axis], size, *src.shape[axis + 1 :]), src.dtype)
    return Groups(index, size, axis, batch_dims)


def _drop_broadcasts(index: Tensor, src: Tensor, axis: int) -> tuple[Tensor, int]:
    """The index that tk::scatter takes, and its batch_dims.

    A vector lies along the axis, and any other index starts at dimension 0.
    """
    if shape_of(index) == (src.shape[axis],):
        return index, 0
    sizes = [1] * (axis if index.ndim == 1 else 0) + list(index.shape)
    sizes += [1] * (src.ndim - len(sizes))
    if _checks.broadcast(tuple(sizes), shape_of(src)) != shape_of(src):
        raise Error(
            f"index, of shape {shape_of(index)}, does not broadcast to src, "
            f"of shape {shape_of(src)}, along dim {axis}"
        )
    index = index.reshape(sizes)
    varies = [i for i in range(src.ndim) if sizes[i] != 1 and not is_expanded(index, i)]
    batch_dims = max([i + 1 for i in varies if i < axis], default=0)
    kept = [*range(batch_dims), *range(axis, max([axis, *varies]) + 1)]
    index = index[tuple(slice(None) if i in kept else 0 for i in range(src.ndim))]
    return expand(index, tuple(src.shape[i] for i in kept)), batch_dims


def scatter(
    src: Tensor,
    index: Any,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """Combines the elements of `src` that have the same index, along `dim`.

    `reduce` is sum (or add), mean, mul, min or max. A place that nothing goes to is 0,
    or 1 in a product. `dim_size` defaults to the largest index plus one. The elements
    of `out` take part, but do not count towards a mean.
    """
    return combine(read_groups(src, index, dim, out, dim_size), src, out, reduce)


def combine(groups: Groups, src: Tensor, out: Tensor | None, reduce: str) -> Tensor:
    reduce = read_reduce(reduce)
    if out is None:
        return groups.reduce(src, reduce)
    if reduce in ("min", "max"):
        return _extreme(groups, src, out, reduce)[0]
    if reduce == "mul":
        return out.mul_(groups.reduce(src, "mul"))
    sums = groups.reduce(src, "sum")
    return out.add_(sums) if reduce == "sum" else out.copy_(groups.divide(out + sums))


def scatter_sum(
    src: Tensor,
    index: Any,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "sum")


scatter_add = scatter_sum


def scatter_mean(
    src: Tensor,
    index: Any,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "mean")


def scatter_mul(
    src: Tensor,
    index: Any,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "mul")


def scatter_min(
    src: Tensor,
    index: Any,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> tuple[Tensor, Tensor]:
    """The minima, and the first position of each in `src`, or else `src.size(dim)`."""
    return _extreme(read_groups(src, index, dim, out, dim_size), src, out, "min")


def scatter_max(
    src: Tensor,
    index: Any,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> tuple[Tensor, Tensor]:
    """The maxima, and the first position of each in `src`, or else `src.size(dim)`."""
    return _extreme(read_groups(src, index, dim, out, dim_size), src, out, "max")


def _extreme(
    groups: Groups, src: Tensor, out: Tensor | None, reduce: str
) -> tuple[Tensor, Tensor]:
    y = groups.reduce(src, reduce)
    first, none = groups.find_first(src, y), src.shape[groups.axis]
    if out is None:
        return y, first
    wins = (first < none) & ((y < out if reduce == "min" else y > out) | y.isnan())
    return out.copy_(torch.where(wins, y, out)), torch.where(wins, first, none)


def scatter_softmax(
    src: Tensor, index: Any, dim: int = -1, dim_size: int | None = None
) -> Tensor:
    """Softmax over the elements of `src` that have the same index, along `dim`."""
    return _softmax(src, read_groups(src, index, dim, None, dim_size), log=False)


def scatter_log_softmax(
    src: Tensor,
    index: Any,
    dim: int = -1,
    eps: float = 1e-12,
    dim_size: int | None = None,
) -> Tensor:
    """Its logarithm. `eps` is ignored, since no sum here is under 1."""
    return _softmax(src, read_groups(src, index, dim, None, dim_size), log=True)


def _softmax(src: Tensor, groups: Groups, log: bool) -> Tensor:
    """The dimensions in which the index varies become one list of entries."""
    ids, count, axis, batch_dims, *_ = groups
    dims = [*range(batch_dims), *range(axis, src.ndim)][: ids.ndim]
    front = list(range(ids.ndim))
    if ids.ndim > 1:
        lines = [1 if i == batch_dims else n for i, n in enumerate(ids.shape)]
        total = math.prod(lines)
        # An id that is out of bounds stays so.
        ids = ids.long().clamp(-1, count) * total
        ids, count = ids + TORCH.arange(ids, total).reshape(lines), count * total
    entries = src.movedim(dims, front)
    y = segment_softmax(entries.flatten(0, ids.ndim - 1), ids.flatten(), count, log=log)
    return y.reshape(entries.shape).movedim(front, dims)
