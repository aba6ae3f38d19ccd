"""The sparse products, on the BCOO and BCSR matrices of jax.experimental.sparse.

JAX pads those with entries that are out of bounds, so such an entry is skipped.
"""

from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental import sparse

from .. import _checks
from .._error import Error
from .._ir import OutOfBounds
from .._prepared import Prepared
from ._operands import promote, read_array, read_indices
from ._ops import SampledMatmul, SparseMatmul
from ._prepared import PreparedMatmul, read_pattern
from ._primitives import outline, run


def sparse_matmul(
    a: Any,
    b: Any,
    *,
    values: Any = None,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    deterministic: bool = False,
) -> jax.Array:
    """`a @ b` for a sparse array and a dense one, each a matrix or a vector.

    `values` stand in for `a.data`. If they are nse x H, then `b` is K x H x N, and
    the result M x H x N.
    """
    if isinstance(a, Prepared):
        return _multiply_prepared(a, b, values, adjoint_a, adjoint_b, deterministic)
    form, shape, first, second = _read_sparse("a", a)
    name, values = ("a.data", a.data) if values is None else ("values", values)
    values, b = promote(read_array(name, values), read_array("b", b))
    _checks.check_values(name, values.shape, second.shape[0], shape, b.shape)
    _checks.check_inner_size(shape, b.shape, adjoint_a, adjoint_b)
    if adjoint_b:
        b = b.swapaxes(0, -1).conj()
    is_row = len(shape) == 1
    if is_row and adjoint_a:  # A vector stays a row.
        values, adjoint_a = values.conj(), False
    rows = outline([1 if is_row else shape[bool(adjoint_a)]])
    op = SparseMatmul(0, "skip", deterministic, form, adjoint_a)
    c = run(op, values, b, first, second, rows)
    return c.squeeze(0) if is_row else c


def _multiply_prepared(
    a: Prepared,
    b: Any,
    values: Any,
    adjoint_a: bool,
    adjoint_b: bool,
    deterministic: bool,
) -> jax.Array:
    b = read_array("b", b)
    if values is None:
        dtype = jax.dtypes.canonicalize_dtype(a.dtype)
        b, given = b.astype(jnp.result_type(dtype, b)), []
    else:
        b, *given = promote(b, read_array("values", values))
    shape = given[0].shape if given else (a.nnz,)
    _checks.check_values("values", shape, a.nnz, a.shape, b.shape)
    _checks.check_inner_size(a.shape, b.shape, adjoint_a, adjoint_b)
    if adjoint_b:
        b = b.swapaxes(0, -1).conj()
    if adjoint_a:
        a, given = a.H, [x.conj() for x in given]
    op = PreparedMatmul(a, values is not None, deterministic)
    return run(op, b, outline(a.shape[:1]), *given)


def sampled_matmul(
    pattern: Any,
    a: Any,
    b: Any,
    *,
    out_of_bounds: OutOfBounds = "error",
    deterministic: bool = False,
) -> jax.Array:
    """`(a @ b.T)[r, c]` for each entry (r, c) of `pattern`, in the entries' order.

    `pattern` is a sparse matrix, whose padding gives 0, or a tuple of rows and
    columns. If `a` is M x H x D and `b` is K x H x D, the result is nse x H.
    """
    a, b = promote(read_array("a", a), read_array("b", b))
    product = _checks.check_factors(a.shape, b.shape)
    if isinstance(pattern, tuple):
        _checks.check_pair(pattern)
        form, (first, second) = "coo", map(read_indices, ("rows", "columns"), pattern)
        _checks.check_rows_and_columns(first.shape, second.shape)
    elif isinstance(pattern, Prepared):
        _checks.check_pattern(pattern.shape, product)
        (form, first, second), is_transposed = read_pattern(pattern)
        a, b = (b, a) if is_transposed else (a, b)
    else:
        form, shape, first, second = _read_sparse("pattern", pattern)
        _checks.check_pattern(shape, product)
        out_of_bounds = "skip"
    return run(
        SampledMatmul(0, out_of_bounds, deterministic, form), a, b, first, second
    )


def _read_sparse(name: str, a: Any) -> tuple[str, _checks.Shape, jax.Array, jax.Array]:
    """The form, the shape and the two lists. A dense dimension holds heads."""
    if not isinstance(a, sparse.BCOO | sparse.BCSR):
        raise Error(
            f"{name} must be a BCOO or a BCSR of jax.experimental.sparse, "
            f"but is {type(a).__name__}"
        )
    if a.n_batch or a.n_sparse not in (1, 2):
        raise Error(
            f"{name} must have one or two sparse dimensions and no batch, which is "
            f"for jax.vmap, but has n_sparse={a.n_sparse} and n_batch={a.n_batch}"
        )
    shape, indices = a.shape[: a.n_sparse], read_indices(f"{name}.indices", a.indices)
    if isinstance(a, sparse.BCSR):
        return "csr", shape, read_indices(f"{name}.indptr", a.indptr), indices
    # To JAX, a negative index counts from the end.
    *rows, columns = (
        jnp.where(x < 0, x + size, x) for x, size in zip(indices.T, shape, strict=True)
    )
    return "coo", shape, rows[0] if rows else jnp.zeros_like(columns), columns
