"""The segment ops of the package torch_scatter, with its signatures.

They run along the last dimension of `indptr` or `index`, whose other dimensions
broadcast to the first ones of `src`.
"""

from typing import Any

import torch
from torch import Tensor

from .. import _checks
from .._error import Error
from . import _operators
from ._indexed import gather_nd
from ._operands import (
    check_dense,
    deliver,
    expand,
    is_expanded,
    read_indices,
    read_size,
    shape_of,
)
from ._scatter import (
    Groups,
    combine,
    read_groups,
    read_reduce,
    scatter_max,
    scatter_min,
)


def segment_csr(
    src: Tensor, indptr: Any, out: Tensor | None = None, reduce: str = "sum"
) -> Tensor:
    """Combines each `src[indptr[i]:indptr[i + 1]]`, as `scatter` does."""
    return deliver(_read_groups(src, indptr).reduce(src, read_reduce(reduce)), out)


def segment_sum_csr(src: Tensor, indptr: Any, out: Tensor | None = None) -> Tensor:
    return segment_csr(src, indptr, out, "sum")


segment_add_csr = segment_sum_csr


def segment_mean_csr(src: Tensor, indptr: Any, out: Tensor | None = None) -> Tensor:
    return segment_csr(src, indptr, out, "mean")


def segment_min_csr(
    src: Tensor, indptr: Any, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """The minima and their positions, as of `scatter_min`."""
    return _extreme(src, indptr, out, "min")


def segment_max_csr(
    src: Tensor, indptr: Any, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """The maxima and their positions, as of `scatter_max`."""
    return _extreme(src, indptr, out, "max")


def gather_csr(src: Tensor, indptr: Any, out: Tensor | None = None) -> Tensor:
    """Repeats `src[i]` from `indptr[i]` to `indptr[i + 1]`."""
    indptr = _read_batched("indptr", indptr, src)
    axis = indptr.ndim - 1
    if src.shape[axis] + 1 != indptr.shape[-1]:
        raise Error(
            f"indptr must have {src.shape[axis] + 1} offsets for src, of shape "
            f"{shape_of(src)}, but has {indptr.shape[-1]}"
        )
    if out is not None:
        check_dense("out", out)
    count = read_size("indptr", None, indptr - 1) if out is None else out.shape[axis]
    rows = _operators.segment_ids(indptr, count)
    y = gather_nd(src, rows.unsqueeze(-1), axis, axis, out_of_bounds="skip")
    if out is None:
        return y
    is_inside = (rows >= 0) & (rows < src.shape[axis])
    is_inside = is_inside.reshape(shape_of(rows) + (1,) * (src.ndim - rows.ndim))
    return deliver(torch.where(is_inside, y, out), out)


def segment_coo(
    src: Tensor,
    index: Any,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """`scatter` along the last dimension of `index`, which need not be sorted."""
    index = _check_batched("index", index, src)
    groups = read_groups(src, index, index.ndim - 1, out, dim_size)
    return combine(groups._replace(rounding="trunc"), src, out, reduce)


def segment_sum_coo(
    src: Tensor, index: Any, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return segment_coo(src, index, out, dim_size, "sum")


segment_add_coo = segment_sum_coo


def segment_mean_coo(
    src: Tensor, index: Any, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return segment_coo(src, index, out, dim_size, "mean")


def segment_min_coo(
    src: Tensor, index: Any, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    index = _check_batched("index", index, src)
    return scatter_min(src, index, index.ndim - 1, out, dim_size)


def segment_max_coo(
    src: Tensor, index: Any, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    index = _check_batched("index", index, src)
    return scatter_max(src, index, index.ndim - 1, out, dim_size)


def gather_coo(src: Tensor, index: Any, out: Tensor | None = None) -> Tensor:
    """`src[index[i]]` for each i."""
    index = _read_batched("index", index, src)
    return gather_nd(src, index.unsqueeze(-1), index.ndim - 1, index.ndim - 1, out=out)


def _extreme(
    src: Tensor, indptr: Any, out: Tensor | None, reduce: str
) -> tuple[Tensor, Tensor]:
    groups = _read_groups(src, indptr)
    y = groups.reduce(src, reduce)
    return deliver(y, out), groups.find_first(src, y)


def _read_batched(name: str, index: Any, src: Tensor) -> Tensor:
    return _expand_batch(_check_batched(name, index, src), src)


def _expand_batch(index: Tensor, src: Tensor) -> Tensor:
    return expand(index, (*src.shape[: index.ndim - 1], index.shape[-1]))


def _check_batched(name: str, index: Any, src: Tensor) -> Tensor:
    check_dense("src", src)
    index = read_indices(name, index, src)
    batch = shape_of(src)[: index.ndim - 1]
    if not 0 < index.ndim <= src.ndim or (
        _checks.broadcast(shape_of(index)[:-1], batch) != batch
    ):
        raise Error(
            f"{name}, of shape {shape_of(index)}, does not broadcast to src, "
            f"of shape {shape_of(src)}, before its own last dimension"
        )
    return index


def _read_groups(src: Tensor, indptr: Any) -> Groups:
    indptr = _check_batched("indptr", indptr, src)
    axis, size = indptr.ndim - 1, torch.sym_max(indptr.shape[-1] - 1, 0)
    # A dimension that the offsets are only expanded along needs no rows of its own.
    while indptr.ndim > 1 and (indptr.shape[-2] == 1 or is_expanded(indptr, -2)):
        indptr = indptr.select(-2, 0)
    rows = _operators.segment_ids(_expand_batch(indptr, src), src.shape[axis])
    return Groups(rows, size, axis, indptr.ndim - 1, "skip", "trunc")
