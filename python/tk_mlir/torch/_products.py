"""The sparse products. Each takes what its namesake in tk_mlir does."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._functorch.pyfunctorch import temporarily_clear_interpreter_stack

from .. import _checks
from .._error import Error
from .._ir import OutOfBounds
from .._prepared import Prepared
from . import _operators
from ._operands import (
    cast,
    check_dense,
    deliver,
    read_indices,
    shape_of,
)
from ._operators.autocast import is_autocast, to_narrow
from ._operators.sharding import beside
from ._sparse_values import StoredValues, find_parts


class Sparse(NamedTuple):
    """A sparse matrix as dense tensors, which torch.compile, vmap and DTensor take.

    `form` is "csr", "csc" or "coo". `first` and `second` are offsets and columns,
    offsets and rows, or rows and columns.
    """

    form: str
    first: Tensor
    second: Tensor
    values: Tensor
    shape: tuple[int, int]

    @staticmethod
    def of(a: Tensor) -> "Sparse":
        """The parts of a sparse tensor, in its memory. Their gradient flows back."""
        parts: Sparse = _unpack("a", a, needs_values=True)
        return parts


def sparse_matmul(
    a: Tensor | Sparse | Prepared,
    b: Tensor,
    *,
    values: Tensor | None = None,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    deterministic: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """`a @ b` for a sparse matrix, and a dense matrix or vector.

    `values` stand in for those of `a`, in the order of its entries. If they are
    nnz x H, then `b` is K x H x N, and the result M x H x N.
    """
    # torch.compile gives up on a function that has a sparse tensor, so no more is here.
    matrix = a if isinstance(a, Sparse | Prepared) else _unpack("a", a, values is None)
    return _multiply(matrix, b, values, adjoint_a, adjoint_b, deterministic, out)


def _multiply(
    a: Sparse | Prepared,
    b: Tensor,
    values: Tensor | None,
    adjoint_a: bool,
    adjoint_b: bool,
    deterministic: bool,
    out: Tensor | None,
) -> Tensor:
    check_dense("b", b)
    form, first, second, stored, shape = _read_sparse("a", a, b)
    name, values = ("a.values", stored) if values is None else ("values", values)
    check_dense(name, values)
    _checks.check_values(name, shape_of(values), second.shape[0], shape, shape_of(b))
    _checks.check_inner_size(shape, shape_of(b), adjoint_a, adjoint_b)
    values, b = _promote(beside(b, values), b)
    if form == "csc":  # That is CSR of the transpose.
        form, shape, adjoint_a = "csr", (shape[1], shape[0]), not adjoint_a
        values = values.conj()
    if adjoint_b:
        b = b.transpose(0, -1).conj()
    operator, keywords = _operators.sparse_matmul, {"deterministic": deterministic}
    # An exported program leaves the matrix behind, and with it the layouts.
    if isinstance(a, Prepared) and not torch.compiler.is_exporting():
        operator = _operators.sparse_matmul_by_layout
        keywords["has_new_values"] = values is not stored
    c = operator(
        first,
        second,
        values,
        b.unsqueeze(1) if b.ndim == 1 else b,
        form,
        shape,
        adjoint_a,
        **keywords,
    )
    return deliver(c.squeeze(1) if b.ndim == 1 else c, out)


def sampled_matmul(
    pattern: Tensor | Sparse | Prepared | tuple[Any, Any],
    a: Tensor,
    b: Tensor,
    *,
    out_of_bounds: OutOfBounds = "error",
    deterministic: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """`(a @ b.T)[r, c]` for each entry (r, c) of `pattern`, in the entries' order.

    `pattern` is a sparse matrix, whose values are ignored, or a tuple of rows and
    columns. If `a` is M x H x D and `b` is K x H x D, the result is nnz x H.
    """
    if not isinstance(pattern, tuple | Prepared):
        pattern = _unpack("pattern", pattern, False)
    return _sample(pattern, a, b, out_of_bounds, deterministic, out)


def _sample(
    pattern: tuple[Any, ...] | Prepared,
    a: Tensor,
    b: Tensor,
    out_of_bounds: str,
    deterministic: bool,
    out: Tensor | None,
) -> Tensor:
    check_dense("a", a)
    check_dense("b", b)
    product = _checks.check_factors(shape_of(a), shape_of(b))
    if not isinstance(pattern, Sparse | Prepared):
        _checks.check_pair(pattern)
        pattern = Sparse("coo", pattern[0], pattern[1], None, (product[0], product[1]))
    form, first, second, _, shape = _read_sparse("pattern", pattern, a)
    _checks.check_pattern(shape, product)
    a, b = _promote(a, b)
    if form == "csc":
        form, a, b = "csr", b, a
    y = _operators.sampled_matmul(
        first,
        second,
        a,
        b,
        form,
        out_of_bounds=out_of_bounds,
        deterministic=deterministic,
    )
    return deliver(y, out)


def _promote(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    if is_autocast(b):  # Ahead of the operator, so that nothing is widened first.
        a, b = to_narrow([a, b])
    dtype = torch.promote_types(a.dtype, b.dtype)
    return cast(a, dtype), cast(b, dtype)


def _read_sparse(name: str, a: Sparse | Prepared, like: Tensor) -> Sparse:
    if isinstance(a, Prepared):
        first, second, values = (beside(like, x) for x in a._tensors)
        return Sparse(a.lists[1], first, second, values, (a.shape[0], a.shape[1]))
    if a.form not in ("csr", "csc", "coo"):
        raise Error(f"{name}.form must be csr, csc or coo, but is {a.form!r}")
    if len(a.shape) != 2:
        raise Error(f"{name} must be a matrix, but has the shape {a.shape}")
    names = {"csr": "offsets columns", "csc": "offsets rows", "coo": "rows columns"}
    first_name, second_name = names[a.form].split()
    first = read_indices(first_name, a.first, like)
    second = read_indices(second_name, a.second, like)
    if a.form == "coo":
        _checks.check_rows_and_columns(shape_of(first), shape_of(second))
    else:
        _checks.check_vector(first_name, shape_of(first))
        _checks.check_vector(second_name, shape_of(second))
    return Sparse(a.form, first, second, a.values, (a.shape[0], a.shape[1]))


@torch.compiler.disable  # type: ignore[misc]
def _unpack(name: str, a: Any, needs_values: bool) -> Sparse:
    layouts = (torch.sparse_csr, torch.sparse_csc, torch.sparse_coo)
    if not isinstance(a, Tensor) or a.layout not in layouts:
        what = a.layout if isinstance(a, Tensor) else type(a).__name__
        raise Error(f"{name} must be a CSR, CSC or COO tensor, but is {what}")
    if a.is_sparse:
        return _take_apart(name, a, needs_values)
    # torch.func can wrap only COO, but would try with any operand.
    with temporarily_clear_interpreter_stack():
        return _take_apart(name, a, needs_values)


def _take_apart(name: str, a: Tensor, needs_values: bool) -> Sparse:
    """A dense dimension after the two sparse ones holds heads."""
    if a.sparse_dim() != 2 or a.ndim != 2 + a.dense_dim():
        raise Error(
            f"{name} must have two sparse dimensions and no batch, "
            f"but has the shape {shape_of(a)}"
        )
    form, first, second, values = find_parts(a)
    if needs_values and a.requires_grad and torch.is_grad_enabled():
        values = StoredValues.apply(a)
    return Sparse(form, first, second, values, (a.shape[0], a.shape[1]))
