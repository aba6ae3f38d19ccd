"""The gradients of the sparse products, which are sparse products again."""

from collections.abc import Sequence
from typing import Any

from .._ir import Pattern
from .arrays import Array, Arrays, as_column


def sparse_matmul(
    xp: Arrays,
    dy: Array,
    pattern: Pattern,
    values: Array,
    shape: tuple[Any, Any],
    b: Array,
    wanted: Sequence[bool],
    *,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    **keywords: Any,
) -> tuple[Array | None, Array | None]:
    """Those of `values` and `b`. No entry may be in several rows."""
    d_values = db = None
    if wanted[0]:
        right = xp.conj(xp.swap_ends(b)) if adjoint_b else b
        factors = (right, xp.conj(dy)) if adjoint_a else (dy, xp.conj(right))
        d_values = xp.sampled_matmul(pattern, *factors, **keywords)
    if wanted[1]:
        db = xp.sparse_matmul(
            pattern, values, shape, dy, adjoint_a=not adjoint_a, **keywords
        )
        db = xp.conj(xp.swap_ends(db)) if adjoint_b else db
    return d_values, db


def sampled_matmul(
    xp: Arrays,
    dy: Array,
    pattern: Pattern,
    a: Array,
    b: Array,
    wanted: Sequence[bool],
    *,
    out_of_bounds: str = "error",
    deterministic: bool = False,
) -> tuple[Array | None, Array | None]:
    """Those of `a` and `b`."""
    if pattern.form == "csr" and out_of_bounds == "skip":
        # An entry in several rows counts only in the last.
        rows = rows_of_entries(xp, pattern.first, dy.shape[0], out_of_bounds)
        pattern = Pattern("coo", rows, pattern.second)

    def multiply(values: Array, dense: Array, adjoint: bool) -> Array:
        return xp.sparse_matmul(
            pattern,
            values,
            (a.shape[0], b.shape[0]),
            xp.conj(dense),
            adjoint_a=adjoint,
            out_of_bounds=out_of_bounds,
            deterministic=deterministic,
        )

    return (
        multiply(dy, b, False) if wanted[0] else None,
        multiply(xp.conj(dy), a, True) if wanted[1] else None,
    )


def rows_of_entries(xp: Arrays, offsets: Array, nnz: Any, out_of_bounds: str) -> Array:
    """The row that CSR's offsets give each entry, or -1 if there is none."""
    numbers = as_column(xp, xp.arange(offsets, offsets.shape[0] - 1) + 1)
    pattern = Pattern("csr", offsets, xp.full(offsets, (nnz,), 0))
    one = xp.full(numbers, (1, 1), 1)
    return xp.sampled_matmul(pattern, numbers, one, out_of_bounds=out_of_bounds) - 1
