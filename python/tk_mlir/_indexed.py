"""scatter_nd and gather_nd as functions. `_dispatch` says what a plan is."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _checks, _ir, _layouts
from ._dispatch import Call, dispatch
from ._error import Error
from ._ir import OutOfBounds, ScatterKind
from ._operands import may_overlap, native_dtype, read_indices, read_tensor
from ._tensors import Tensor, is_on_host, plain_copy

_NO_COMPONENTS = np.empty(0, np.int64)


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

    `indices`, `axis` and `batch_dims` are as in `gather_nd`, and `updates`
    broadcasts to the shape of its result. If `out` is `dest`, that is updated in place.
    """
    return dispatch(
        _plan_scatter_nd,
        out,
        dest,
        indices,
        updates,
        kind=kind,
        axis=axis,
        batch_dims=batch_dims,
        out_of_bounds=out_of_bounds,
        wrap_negative=wrap_negative,
        unique=unique,
        deterministic=deterministic,
        target=target,
    )


def _plan_scatter_nd(
    call: Call,
    dest: Any,
    indices: Any,
    updates: Any,
    *,
    axis: Any,
    batch_dims: Any,
    **options: Any,
) -> None:
    out = call.out if call.writes_to("dest", dest) else None
    dest = read_tensor("dest", dest) if out is None else out
    points = _Points(indices, options["out_of_bounds"])
    axis, batch_dims = _checks.check_indices(
        "dest", dest.shape, points.shape, axis, batch_dims, points.is_tuple
    )
    updates = read_tensor("updates", updates, native_dtype(dest))
    shape = _checks.check_updates(
        dest.shape, points.shape, updates.shape, axis, batch_dims, points.is_tuple
    )
    if native_dtype(updates) != native_dtype(dest):
        raise Error(
            f"updates must be {dest.dtype} like dest, "
            f"but is {updates.dtype} of shape {updates.shape}"
        )

    def apart(x: Tensor) -> Tensor:
        if out is None or not may_overlap(x, out):
            return x
        return read_tensor(
            "a copy", dispatch(_plan_copy, None, x, target=options["target"])
        )

    in_place = out is not None and (call.is_dense(out) or not is_on_host(out))
    if out is not None and not in_place:
        dest = plain_copy(out)
    call.compile(
        _layouts.scatter_nd,
        call.take_out() if in_place else call.take("dest", dest),
        points.pass_to(call, apart),
        call.take_broadcast("updates", apart(updates), shape),
        axis=axis,
        batch_dims=batch_dims,
        in_place=in_place,
        **options,
    )


def _plan_copy(call: Call, x: Tensor, *, target: str) -> None:
    call.compile(_copy, call.take("x", x), target=target)


def _copy(x: _ir.Tensor) -> _ir.Tensor:
    return x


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
    return dispatch(
        _plan_gather_nd,
        out,
        source,
        indices,
        axis=axis,
        batch_dims=batch_dims,
        out_of_bounds=out_of_bounds,
        wrap_negative=wrap_negative,
        target=target,
    )


def _plan_gather_nd(
    call: Call, source: Any, indices: Any, *, axis: Any, batch_dims: Any, **options: Any
) -> None:
    source = read_tensor("source", source)
    points = _Points(indices, options["out_of_bounds"])
    axis, batch_dims = _checks.check_indices(
        "source", source.shape, points.shape, axis, batch_dims, points.is_tuple
    )
    call.compile(
        _layouts.gather_nd,
        call.take("source", source),
        points.pass_to(call),
        axis=axis,
        batch_dims=batch_dims,
        **options,
    )


class _Points:
    """A tuple has a tensor for each component; others have them in the last axis."""

    def __init__(self, indices: Any, out_of_bounds: str) -> None:
        self.is_tuple = isinstance(indices, tuple)
        given = {"indices": indices}
        if self.is_tuple:
            given = {f"indices[{i}]": x for i, x in enumerate(indices)}
        self._tensors = {
            name: read_indices(name, x, may_stray=out_of_bounds == "skip")
            for name, x in given.items()
        }
        shapes = [x.shape for x in self._tensors.values()]
        self.shape = _checks.stack_shapes(shapes) if self.is_tuple else shapes[0]

    def pass_to(
        self, call: Call, prepare: Callable[[Tensor], Tensor] = lambda x: x
    ) -> object:
        tensors = {name: prepare(x) for name, x in self._tensors.items()}
        if not (self.is_tuple and tensors):
            stacked = tensors.get("indices", _NO_COMPONENTS)
            return call.take("indices", stacked, self.shape[-1])
        call.reword = _name_the_point
        return tuple(
            call.take_broadcast(name, x, self.shape[:-1]) for name, x in tensors.items()
        )


def _name_the_point(message: str) -> str:
    """In a tuple, the caller's indices[1] is not a point, but a component."""
    return re.sub(r"indices(\[.*\]) =", r"point \1 of indices =", message)
