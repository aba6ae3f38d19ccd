"""scatter_nd and gather_nd as functions, which compile as those of `_ops` do."""

import re
from typing import Any

from . import _meanings
from ._error import Error
from ._ir import OutOfBounds, ScatterKind
from ._messages import with_argument_names
from ._operands import read_integer, read_points, read_tensor
from ._programs import build, type_of
from ._tensors import Tensor
from ._types import TensorType


def scatter_nd(
    dest: Any,
    indices: Any,
    updates: Any,
    kind: ScatterKind = "assign",
    *,
    axis: int = 0,
    batch_dims: int = 0,
    out_of_bounds: OutOfBounds = "error",
    wrap_negative: bool = False,
    unique: bool = False,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """A copy of `dest` with `updates[p]` combined into `dest[*indices[p]]`.

    `indices`, `axis` and `batch_dims` are as in `gather_nd`, and `updates` has the
    shape of its result.
    """
    dest = read_tensor("dest", dest)
    points = _Points(
        "dest", dest, indices, axis, batch_dims, out_of_bounds, wrap_negative
    )
    updates = read_tensor("updates", updates, dest.dtype)
    points.check_updates(dest, updates)
    function = build(
        _meanings.scatter_nd,
        target,
        type_of(dest),
        points.type,
        TensorType(type_of(dest).dtype, type_of(updates).shape),
        kind,
        unique=unique,
        deterministic=deterministic,
        **points.options,
    )
    try:
        return function(dest, points.indices, updates, out=out)
    except Error as error:
        raise points.reword(error, ["dest", "indices", "updates"]) from None


def gather_nd(
    source: Any,
    indices: Any,
    axis: int = 0,
    batch_dims: int = 0,
    *,
    out_of_bounds: OutOfBounds = "error",
    wrap_negative: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """The slices `source[*indices[p]]`, for each position p.

    An index names a place from `axis` on, and each place in the first `batch_dims`
    axes has indices of its own. As in NumPy, a tuple of indices holds an array for
    each axis that it indexes.
    """
    source = read_tensor("source", source)
    points = _Points(
        "source", source, indices, axis, batch_dims, out_of_bounds, wrap_negative
    )
    function = build(
        _meanings.gather_nd, target, type_of(source), points.type, **points.options
    )
    try:
        return function(source, points.indices, out=out)
    except Error as error:
        raise points.reword(error, ["source", "indices"]) from None


class _Points:
    """Indices whose shape suits `table`, which the caller knows by `name`."""

    __slots__ = ("_is_tuple", "indices", "options", "type")

    def __init__(
        self,
        name: str,
        table: Tensor,
        indices: Any,
        axis: int,
        batch_dims: int,
        out_of_bounds: str,
        wrap_negative: bool,
    ) -> None:
        self._is_tuple = isinstance(indices, tuple)
        self.indices = read_points(indices, may_stray=out_of_bounds == "skip")
        axis, batch_dims = _read_axes(name, table.ndim, axis, batch_dims)
        self._check_depth(name, table.ndim, axis)
        shape, batch = self.indices.shape, table.shape[:batch_dims]
        if shape[:-1][:batch_dims] != batch:
            raise Error(
                f"indices must start with the batch of {name}, {batch}, "
                f"but have positions of shape {shape[:-1]}"
            )
        self.type = type_of(self.indices, shape[-1])
        self.options: dict[str, Any] = {
            "axis": axis,
            "batch_dims": batch_dims,
            "out_of_bounds": out_of_bounds,
            "wrap_negative": wrap_negative,
        }

    def _check_depth(self, name: str, rank: int, axis: int) -> None:
        shape = self.indices.shape
        if shape and shape[-1] <= rank - axis:
            return
        if self._is_tuple:
            raise Error(
                f"indices has {shape[-1]} components, but {name} has rank {rank}"
                + f" and the axis is {axis}" * bool(axis)
            )
        raise Error(
            f"the last size of indices must be at most the rank of {name}"
            f"{' less the axis' * bool(axis)}, {rank - axis}, "
            f"but indices has the shape {shape}"
        )

    def check_updates(self, dest: Tensor, updates: Tensor) -> None:
        axis, given = self.options["axis"], self.indices.shape
        positions = given[self.options["batch_dims"] : -1]
        shape = dest.shape[:axis] + positions + dest.shape[axis + given[-1] :]
        if updates.shape == shape:
            return
        if axis:
            reason = f"that of dest, with the positions of indices at axis {axis}"
        elif self._is_tuple:
            reason = "that of dest[indices]"
        else:
            reason = (
                f"the last dimension of indices, of shape {given}, holds one "
                f"position in dest, of shape {dest.shape}"
            )
        raise Error(
            f"updates must have the shape {shape}, but has {updates.shape}: {reason}"
        )

    def reword(self, error: Error, names: list[str]) -> Error:
        message = with_argument_names(str(error), names)
        if self._is_tuple:  # The caller's indices[1] is not a point, but a component.
            message = re.sub(r"indices(\[.*\]) =", r"point \1 of indices =", message)
        return Error(message)


def _read_axes(name: str, rank: int, axis: int, batch_dims: int) -> tuple[int, int]:
    """The axis may be the rank, since an index may name no dimension at all."""
    axis, batch_dims = (
        read_integer("axis", axis),
        read_integer("batch_dims", batch_dims),
    )
    if not -rank <= axis <= rank:
        raise Error(f"axis {axis} is out of range for {name}, of rank {rank}")
    if axis < 0:
        axis += rank
    if not 0 <= batch_dims <= axis:
        raise Error(
            f"batch_dims must be from 0 to the axis, {axis}, but is {batch_dims}"
        )
    return axis, batch_dims
