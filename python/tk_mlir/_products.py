"""The sparse products as functions. `_dispatch` says what a plan is."""

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _checks, _ir, _meanings
from ._checks import Shape
from ._dispatch import Call, dispatch
from ._error import Error
from ._ir import OutOfBounds
from ._operands import read_tensor
from ._patterns import Lists, Pattern, split_sparse
from ._prepared import Layouts, Prepared

if TYPE_CHECKING:
    from ._linear_operator import PreparedMatrix


def prepare(a: Any, *, columns: int = 1) -> "PreparedMatrix":
    """A copy of a sparse matrix, checked and laid out for many products `m @ b`.

    It is laid out now for a `b` with so many `columns`, and for others on first use.
    """
    from ._linear_operator import PreparedMatrix

    lists, values, shape = _split("a", a, False)
    if len(shape) != 2:
        raise Error(f"a must be a matrix, but has the shape {shape}")
    columns = _checks.read_integer("columns", columns)
    matrix = PreparedMatrix(Layouts(lists, shape), values, False)
    matrix.lay_out_for(columns)
    return matrix


def _split(name: str, a: Any, needs_order: bool) -> tuple[Lists, Any, Shape]:
    if isinstance(a, Prepared):
        return a.lists, a.values, a.shape
    return split_sparse(name, a, needs_order)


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
    has_values = values is not None
    if not isinstance(a, Prepared):
        lists, stored, shape = split_sparse("a", a, has_values)
    elif target != "cpu" or adjoint_b or (has_values and np.ndim(values) != 1):
        lists, stored, shape = a.lists, a.values, a.shape
    else:
        a = a.with_values(values) if has_values else a
        return (a.H if adjoint_a else a).multiply(b, out)
    return dispatch(
        _plan_sparse_matmul,
        out,
        lists,
        values if has_values else stored,
        shape,
        b,
        has_values=has_values,
        adjoint_a=adjoint_a,
        adjoint_b=adjoint_b,
        deterministic=deterministic,
        target=target,
    )


def _plan_sparse_matmul(
    call: Call,
    lists: Lists,
    values: Any,
    shape: Shape,
    b: Any,
    *,
    has_values: bool,
    **options: Any,
) -> None:
    pattern = Pattern.read("a", lists)
    name = "values" if has_values else pattern.names[-1]
    values, b = read_tensor(name, values), read_tensor("b", b)
    _checks.check_values(name, values.shape, pattern.second.shape[0], shape, b.shape)
    _checks.check_inner_size(shape, b.shape, options["adjoint_a"], options["adjoint_b"])
    call.compile(
        _meanings.sparse_matmul,
        pattern.pass_to(call, "a", shape),
        call.take(name, values),
        tuple(call.take_size("a.shape", size) for size in shape),
        call.take("b", b),
        **options,
    )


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
    if isinstance(pattern, tuple):
        _checks.check_pair(pattern)
        lists, shape = ("tuple", "coo", pattern[0], pattern[1]), None
    else:
        lists, _, shape = _split("pattern", pattern, True)
    return dispatch(
        _plan_sampled_matmul,
        out,
        lists,
        shape,
        a,
        b,
        out_of_bounds=out_of_bounds,
        deterministic=deterministic,
        target=target,
    )


def _plan_sampled_matmul(
    call: Call, lists: Lists, shape: Shape | None, a: Any, b: Any, **options: Any
) -> None:
    a, b = read_tensor("a", a), read_tensor("b", b)
    product = _checks.check_factors(a.shape, b.shape)
    pattern = Pattern.read("pattern", lists, options["out_of_bounds"] == "skip")
    if shape is None:
        _checks.check_rows_and_columns(pattern.first.shape, pattern.second.shape)
    else:
        _checks.check_pattern(shape, product)
    call.compile(
        _sampled_matmul,
        pattern.pass_to(call, "a @ b.T", product),
        tuple(call.take_size("pattern.shape", size) for size in shape or ()),
        call.take("a", a),
        call.take("b", b),
        packs=call.is_permuted and pattern.second.shape[0] > max(product),
        **options,
    )


def _sampled_matmul(
    pattern: _ir.Pattern,
    shape: _ir.Shape,
    a: _ir.Tensor,
    b: _ir.Tensor,
    *,
    packs: bool,
    **keywords: Any,
) -> _ir.Tensor:
    """Where rows are read several times, it pays to bring each one together first."""
    for size, factor in zip(shape, (a, b), strict=False):
        a.program.require_equal(size, factor.shape[0], "the pattern has another shape")
    if packs:
        a, b = _ir.row_major(a), _ir.row_major(b)
    return _meanings.sampled_matmul(pattern, a, b, **keywords)
