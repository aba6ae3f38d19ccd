"""gather_nd and scatter_nd. Each takes what its namesake in tk_mlir does."""

from typing import Any

import torch
from torch import Tensor

from .. import _checks
from .._error import Error
from .._indexed import scatter_nd as _scatter_in_place
from .._ir import OutOfBounds, ScatterKind
from . import _operators
from ._operands import (
    check_dense,
    choose_axis,
    deliver,
    expand,
    in_memory_order,
    read_beside,
    read_indices,
    shape_of,
)
from ._operators.autocast import is_autocast, to_widest
from ._operators.registration import is_recorded


def gather_nd(
    source: Tensor,
    indices: Any,
    axis: int = 0,
    batch_dims: int = 0,
    *,
    dim: Any = ...,
    out_of_bounds: OutOfBounds = "error",
    wrap_negative: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """The slices `source[*indices[p]]`, for each position p.

    An index names a place from `axis` on, and each place in the first `batch_dims`
    axes has indices of its own. A tuple has a tensor for each axis that it indexes.
    """
    points, axis, batch_dims = _read_points(
        "source", source, indices, choose_axis(axis, dim, 0), batch_dims
    )

    def compute(source: Tensor, axis: int) -> Tensor:
        return _operators.gather_nd(
            source,
            points,
            axis,
            batch_dims,
            out_of_bounds=out_of_bounds,
            wrap_negative=wrap_negative,
        )

    if batch_dims == 0 and points.ndim == 2 and points.shape[1] == 1:
        return deliver(in_memory_order(compute, axis, source), out)
    return deliver(compute(source, axis), out)


def scatter_nd(
    dest: Tensor,
    indices: Any,
    updates: Any,
    kind: ScatterKind = "assign",
    *,
    axis: int = 0,
    dim: Any = ...,
    batch_dims: int = 0,
    out_of_bounds: OutOfBounds = "error",
    wrap_negative: bool = False,
    unique: bool = False,
    deterministic: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """A copy of `dest` with `updates[p]` combined into `dest[*indices[p]]`.

    `indices`, `axis` and `batch_dims` are as in `gather_nd`, and `updates` broadcasts
    to the shape of its result.
    """
    points, axis, batch_dims = _read_points(
        "dest", dest, indices, choose_axis(axis, dim, 0), batch_dims
    )
    updates = read_beside("updates", updates, dest)
    if updates.dtype != dest.dtype and is_autocast(dest):
        dest, updates = to_widest([dest, updates])
    if updates.dtype != dest.dtype:
        raise Error(f"updates must be {dest.dtype}, but are {updates.dtype}")
    shape = _checks.check_updates(
        shape_of(dest),
        shape_of(points),
        shape_of(updates),
        axis,
        batch_dims,
        isinstance(indices, tuple),
    )
    keywords: dict[str, Any] = {
        "out_of_bounds": out_of_bounds,
        "wrap_negative": wrap_negative,
        "unique": unique,
        "deterministic": deterministic,
    }
    if out is dest and _can_bypass_operator(dest, points, updates):
        table = dest.detach()
        keywords |= {"axis": axis, "batch_dims": batch_dims, "out": table}
        _scatter_in_place(table, points, updates.detach(), kind, **keywords)
        return dest
    if out is dest and kind in ("mul", "min", "max"):
        dest = dest.clone()  # The gradients need its old elements.
    tensors = dest, points, expand(updates, shape)
    return deliver(
        _operators.scatter_nd(*tensors, kind, axis, batch_dims, **keywords), out
    )


def _can_bypass_operator(*tensors: Tensor) -> bool:
    """Whether nothing traces, transforms or differentiates a call."""
    return not (
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack()
        or torch.are_deterministic_algorithms_enabled()
        or is_recorded(tensors)
        or any(
            type(x) not in (Tensor, torch.nn.Parameter) or x.is_meta for x in tensors
        )
    )


def _read_points(
    name: str, table: Tensor, indices: Any, axis: int, batch_dims: int
) -> tuple[Tensor, int, int]:
    check_dense(name, table)
    is_tuple = isinstance(indices, tuple)
    points = (
        _stack(indices, table) if is_tuple else read_indices("indices", indices, table)
    )
    axis, batch_dims = _checks.check_indices(
        name, shape_of(table), shape_of(points), axis, batch_dims, is_tuple
    )
    return points, axis, batch_dims


def _stack(indices: tuple[Any, ...], table: Tensor) -> Tensor:
    components = [
        read_indices(f"indices[{i}]", x, table) for i, x in enumerate(indices)
    ]
    shape = _checks.stack_shapes([shape_of(x) for x in components])
    if not components:
        return table.new_empty(shape, dtype=torch.int64)
    if len(components) == 1:
        return components[0].unsqueeze(-1)
    return torch.stack([expand(x, shape[:-1]) for x in components], -1)
