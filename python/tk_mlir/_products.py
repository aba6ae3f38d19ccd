"""The sparse products as functions, which compile as those of `_ops` do."""

from functools import cache
from typing import Any

import numpy as np

from . import _programs
from ._dlpack import Imported
from ._error import Error
from ._operands import promote, read_tensor
from ._patterns import Pattern, read_lists, read_sparse
from ._programs import OutOfBounds
from ._tensors import Tensor, as_array, as_tensor, is_on_host
from ._types import DType

Shape = tuple[int, ...]


def sparse_matmul(
    a: Any,
    b: Any,
    *,
    values: Any = None,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """`a @ b` for a sparse array and a dense one, each a matrix or a vector.

    `values` stand in for those of `a`, in the order of its entries. If they are
    nnz x H, then `b` is K x H x N, and the result M x H x N.

    The result has SciPy's type. CSR, CSC and COO are read in place; other formats
    are converted on each call.
    """
    pattern, shape, stored, name = read_sparse("a", a, needs_order=values is not None)
    if values is not None:
        stored, name = values, "values"
    values, b = read_tensor(name, stored), read_tensor("b", b)
    _check_values(name, values.shape, pattern.second.shape[0], shape, b.shape)
    _check_inner_size(shape, b.shape, adjoint_a, adjoint_b)
    dtype = _find_product_type(values.dtype, b.dtype)

    # The op transposes only with a conjugate, and a vector stays a row.
    transposes = (adjoint_a and len(shape) == 2) != pattern.is_transposed
    if transposes != adjoint_a and values.dtype.kind == "c":
        values = _conjugate(values)
    function = _programs.sparse_matmul(
        dtype,
        pattern.form,
        pattern.first.dtype,
        pattern.second.dtype,
        len(shape),
        b.ndim,
        transposes,
        adjoint_b,
        deterministic,
        target,
    )
    values, b = promote(name, values, dtype), promote("b", b, dtype)
    sizes = (1, *shape)[-2:]
    listed = np.array(sizes[::-1] if pattern.is_transposed else sizes, np.int64)
    try:
        return function(pattern.first, pattern.second, values, listed, b, out=out)
    except Error as error:
        others = [name, "a.shape", "b"]
        raise pattern.reword(error, others, f"a, of shape {shape}") from None


def sampled_matmul(
    pattern: Any,
    a: Any,
    b: Any,
    *,
    out_of_bounds: OutOfBounds = "error",
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """`(a @ b.T)[r, c]` for each entry (r, c) of `pattern`, in the entries' order.

    `pattern` is a sparse matrix, whose values are ignored, or a tuple of rows and
    columns. If `a` is M x H x D and `b` is K x H x D, the result is nnz x H.
    """
    a, b = read_tensor("a", a), read_tensor("b", b)
    if a.ndim not in (2, 3):
        raise Error(f"a must be M x D or M x H x D, but has the shape {a.shape}")
    if a.shape[1:] != b.shape[1:]:
        raise Error(
            f"a and b must agree but for their first size, "
            f"but have the shapes {a.shape} and {b.shape}"
        )
    shape = a.shape[0], b.shape[0]
    lists = _read_pattern(pattern, shape, may_stray=out_of_bounds == "skip")
    dtype = _find_common_type(a.dtype, b.dtype)
    function = _programs.sampled_matmul(
        dtype,
        lists.form,
        lists.first.dtype,
        lists.second.dtype,
        a.ndim,
        out_of_bounds,
        deterministic,
        target,
    )
    factors = {"a": promote("a", a, dtype), "b": promote("b", b, dtype)}
    order = ["b", "a"] if lists.is_transposed else ["a", "b"]
    try:
        return function(lists.first, lists.second, *map(factors.get, order), out=out)
    except Error as error:
        raise lists.reword(error, order, f"a @ b.T, of shape {shape}") from None


def _read_pattern(pattern: Any, shape: Shape, may_stray: bool) -> Pattern:
    if not isinstance(pattern, tuple):
        matrix = read_sparse("pattern", pattern, needs_order=True)
        if matrix.shape != shape:
            raise Error(
                f"pattern must have the shape of a @ b.T, {shape}, "
                f"but has {matrix.shape}"
            )
        return matrix.pattern
    if len(pattern) != 2:
        raise Error(f"pattern must be (rows, columns), but has {len(pattern)} items")
    lists = read_lists("coo", ("rows", "columns"), pattern[0], pattern[1], may_stray)
    if lists.first.ndim != 1 or lists.first.shape != lists.second.shape:
        raise Error(
            f"rows and columns must be vectors of one size, "
            f"but have the shapes {lists.first.shape} and {lists.second.shape}"
        )
    return lists


def _check_values(name: str, values: Shape, nnz: int, a: Shape, b: Shape) -> None:
    if len(values) not in (1, 2) or values[0] != nnz:
        raise Error(
            f"{name} must have the shape ({nnz},) or ({nnz}, H), but has {values}"
        )
    if len(values) == 1:
        if len(b) not in (1, 2):
            raise Error(f"b must be a matrix or a vector, but has the shape {b}")
    elif len(a) != 2:
        raise Error(f"with heads, a must be a matrix, but has the shape {a}")
    elif b[1:-1] != values[1:]:
        raise Error(
            f"b must have the {values[1]} heads of {name} between its two dimensions, "
            f"but has the shape {b}"
        )


def _check_inner_size(a: Shape, b: Shape, adjoint_a: bool, adjoint_b: bool) -> None:
    if a[0 if adjoint_a else -1] != b[-1 if adjoint_b else 0]:
        adjoint = "the adjoint of "
        raise Error(
            f"cannot multiply {adjoint if adjoint_a else ''}a, of shape {a}, "
            f"by {adjoint if adjoint_b else ''}b, of shape {b}"
        )


def _conjugate(values: Tensor) -> Tensor:
    if isinstance(values, Imported) and not is_on_host(values):
        return as_tensor(values.producer.conj())
    return as_array(values).conj()


@cache
def _find_common_type(a: DType, b: DType) -> DType:
    try:
        return np.promote_types(a, b)
    except TypeError:
        raise Error(f"a holds {a} and b {b}, which have no common type") from None


@cache
def _find_product_type(a: DType, b: DType) -> DType:
    """SciPy's type for a @ b."""
    dtype = _find_common_type(a, b)
    # SciPy takes float16 only in b, and does not compute in it.
    is_widened = dtype == np.float16 and a != dtype
    return np.dtype(np.float32) if is_widened else dtype
