"""The sparse products as functions, which compile as those of `_ops` do."""

from typing import Any

from . import _meanings
from ._error import Error
from ._ir import OutOfBounds
from ._operands import read_tensor
from ._patterns import Pattern, read_lists, read_sparse
from ._programs import SIZE, build, type_of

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
    function = build(
        _meanings.sparse_matmul,
        target,
        pattern.type,
        type_of(values),
        (SIZE,) * len(shape),
        type_of(b),
        adjoint_a=adjoint_a,
        adjoint_b=adjoint_b,
        deterministic=deterministic,
    )
    try:
        return function(pattern.first, pattern.second, values, *shape, b, out=out)
    except Error as error:
        others = [name, *["a.shape"] * len(shape), "b"]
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
    function = build(
        _meanings.sampled_matmul,
        target,
        lists.type,
        type_of(a),
        type_of(b),
        out_of_bounds=out_of_bounds,
        deterministic=deterministic,
    )
    try:
        return function(lists.first, lists.second, a, b, out=out)
    except Error as error:
        raise lists.reword(error, ["a", "b"], f"a @ b.T, of shape {shape}") from None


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
