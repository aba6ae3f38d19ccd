"""What each single op means in Python, as a function of the array language's tensors.

Here is all that NumPy and SciPy take and the op does not: an axis of None, bools and
narrow integers, mixed types, vectors, broadcasts and any integer as an index. A program
does this itself, so that it fuses with the op, and works on any device and with any
`out`. The caller has checked shapes and axes, and `keywords` are those of `_ir`'s op.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _ir
from ._error import Error
from ._ir import BOOL, FLOAT32, INT32, INT64, Pattern, Size, Tensor
from ._types import DType

_INT8 = np.dtype(np.int8)


def softmax(x: Tensor, axis: int | None, **keywords: Any) -> Tensor:
    if axis is None:
        return _ir.reshape(_ir.softmax(_ir.flatten(x), 0, **keywords), x.shape)
    return _ir.softmax(x, axis, **keywords)


def segment_softmax(
    x: Tensor, segments: Tensor, count: Size | None = None, **keywords: Any
) -> Tensor:
    """`segments` are ids if there is a `count`, and offsets if not."""
    return _ir.segment_softmax(x, as_indices(segments), count, **keywords)


def scan(x: Tensor, kind: str, axis: int | None, **keywords: Any) -> Tensor:
    if axis is None:
        x, axis = _ir.flatten(x), 0
    if x.dtype == BOOL and kind in ("min", "max"):
        # Of the identities, 127 must be true and -128 false.
        return _ir.scan(x.astype(_INT8), kind, axis, **keywords) > 0
    if x.dtype == BOOL and kind != "logaddexp":
        x = x.astype(INT64)
    return _ir.scan(x, kind, axis, **keywords)


def linear_recurrence(
    a: Tensor, b: Tensor, initial: Tensor | None = None, *, axis: int, **keywords: Any
) -> Tensor:
    """`a` and `b` broadcast together, and `initial` to that without the axis."""
    dtype = find_common_type("a", a.dtype, "b", b.dtype)
    shape = _ir.broadcast_shapes(a, b)
    axis %= len(shape)
    if initial is not None:
        dtype = find_common_type("a * b", dtype, "initial", initial.dtype)
    wide = _ir.signless(dtype)
    if initial is not None:
        initial = initial.astype(dtype).astype(wide)
        initial = initial.broadcast_to(shape[:axis] + shape[axis + 1 :])
    a, b = (x.astype(dtype).astype(wide).broadcast_to(shape) for x in (a, b))
    return _ir.linear_recurrence(a, b, axis, initial=initial, **keywords).astype(dtype)


def gather_nd(
    source: Tensor,
    indices: Tensor | Sequence[Tensor],
    axis: int = 0,
    batch_dims: int = 0,
    **keywords: Any,
) -> Tensor:
    return _ir.gather_nd(source, as_points(indices), axis, batch_dims, **keywords)


def scatter_nd(
    dest: Tensor,
    indices: Tensor | Sequence[Tensor],
    updates: Tensor,
    kind: str,
    axis: int = 0,
    batch_dims: int = 0,
    **keywords: Any,
) -> Tensor:
    """`updates` has the element type of `dest`, and broadcasts."""
    points = as_points(indices)
    shape = _ir.shape_of_slices(dest, points, axis, batch_dims)
    if updates.ndim < len(shape) or 1 in updates.shape:
        updates = updates.broadcast_to(shape)
    return _ir.scatter_nd(dest, points, updates, kind, axis, batch_dims, **keywords)


def sparse_matmul(
    pattern: Pattern,
    values: Tensor,
    shape: Sequence[Size],
    b: Tensor,
    *,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    **keywords: Any,
) -> Tensor:
    """The pattern may also be "csc". That of a vector is a matrix's of one row."""
    dtype = find_product_type(values.dtype, b.dtype)
    is_row, is_column = len(shape) == 1, b.ndim == 1
    rows, columns = (1, *shape)[-2:]
    pattern, is_transposed = _read_pattern(pattern)
    adjoint_a = bool(adjoint_a)
    # The op transposes only with a conjugate, and a vector stays a row.
    transposes = (adjoint_a and not is_row) != is_transposed
    if transposes != adjoint_a:
        values = conjugate(values)
    if is_column:
        b = b.unsqueeze(0 if adjoint_b else 1)
    c = _ir.sparse_matmul(
        pattern,
        _as_factor(values, dtype),
        (columns, rows) if is_transposed else (rows, columns),
        _as_factor(b, dtype),
        adjoint_a=transposes,
        adjoint_b=adjoint_b,
        **keywords,
    )
    return c.view(range(is_row, c.ndim - is_column)).astype(dtype)


def sparse_layout(
    pattern: Pattern, shape: tuple[Size, Size], row_bytes: Size, *, transposed: bool
) -> tuple[Tensor, Tensor]:
    """The pattern may also be "csc"."""
    pattern, is_transposed = _read_pattern(pattern)
    shape = (shape[1], shape[0]) if is_transposed else shape
    return _ir.sparse_layout(
        pattern, shape, row_bytes, transposed=transposed != is_transposed
    )


def prepared_matmul(layout: Tensor, values: Tensor, b: Tensor) -> Tensor:
    """`values` are by slot, and `b` may be a vector."""
    dtype = find_product_type(values.dtype, b.dtype)
    matrix = b.unsqueeze(1) if b.ndim == 1 else b
    c = _ir.prepared_matmul(
        layout, _as_factor(values, dtype), _as_factor(matrix, dtype)
    )
    return c.view(range(b.ndim)).astype(dtype)


def sampled_matmul(pattern: Pattern, a: Tensor, b: Tensor, **keywords: Any) -> Tensor:
    """The pattern may also be "csc"."""
    dtype = find_common_type("a", a.dtype, "b", b.dtype)
    pattern, is_transposed = _read_pattern(pattern)
    a, b = (_as_factor(x, dtype) for x in ((b, a) if is_transposed else (a, b)))
    return _ir.sampled_matmul(pattern, a, b, **keywords).astype(dtype)


def as_indices(x: Tensor) -> Tensor:
    """In int32 or int64. What int64 cannot hold stays out of bounds."""
    if x.dtype == np.uint64:
        x = _ir.apply("min", x, np.iinfo(INT64).max)
    return x.astype(INT32 if np.can_cast(x.dtype, INT32) else INT64)


def as_points(indices: Tensor | Sequence[Tensor]) -> Tensor:
    """A sequence has a tensor for each component, and they broadcast."""
    if isinstance(indices, Tensor):
        return as_indices(indices)
    components = list(map(as_indices, indices))
    dtype = np.result_type(*(x.dtype for x in components))
    return _ir.stack([x.astype(dtype) for x in components])


def conjugate(x: Tensor) -> Tensor:
    return _ir.apply("conj", x) if x.dtype.kind == "c" else x


def find_common_type(a_name: str, a: DType, b_name: str, b: DType) -> DType:
    try:
        return np.promote_types(a, b)
    except TypeError:
        raise Error(
            f"{a_name} holds {a} and {b_name} {b}, which have no common type"
        ) from None


def find_product_type(a: DType, b: DType) -> DType:
    """SciPy's type for a @ b."""
    dtype = find_common_type("a", a, "b", b)
    # SciPy takes float16 only in b, and does not compute in it.
    return FLOAT32 if dtype == np.float16 and a != dtype else dtype


def _as_factor(x: Tensor, dtype: DType) -> Tensor:
    """Integers wrap, so the low bits of a wider product are the narrow product."""
    x = x.astype(dtype)
    if dtype.kind not in "biu":
        return x
    return x.astype(INT64 if dtype == BOOL or dtype.itemsize == 8 else INT32)


def _read_pattern(pattern: Pattern) -> tuple[Pattern, bool]:
    """As the op takes it, and whether it is then the transpose's: CSC is its CSR."""
    form, first, second = pattern
    lists = as_indices(first), as_indices(second)
    return Pattern("csr" if form == "csc" else form, *lists), form == "csc"
