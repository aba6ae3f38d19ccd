"""softmax, scan, scatter_nd and sparse_matmul as functions.

Each compiles a program with dynamic sizes when it first meets a combination of
element types, ranks and options. None changes its arguments.
"""

import operator
import re
from functools import cache
from typing import Any, Literal, get_args

import numpy as np

from ._compiler import compile
from ._error import Error
from ._function import Function
from ._tensors import Tensor, as_array, as_tensor, as_writable
from ._types import DType, TensorType

ScanKind = Literal["add", "mul", "min", "max", "logaddexp"]
ScatterKind = Literal["assign", "add", "sub", "mul", "min", "max"]
OutOfBounds = Literal["error", "skip"]

_INDEX_TYPES = (np.dtype(np.int64), np.dtype(np.int32))


def softmax(
    x: Any,
    axis: int = -1,
    *,
    log: bool = False,
    zero_if_masked: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """Softmax or log-softmax along `axis`. A list is read as float64."""
    x = as_tensor(x, np.dtype(np.float64))
    axis = _resolve_axis(axis, x)
    return _softmax(x.dtype, x.ndim, axis, log, zero_if_masked, target)(x, out=out)


def scan(
    x: Any,
    kind: ScanKind = "add",
    axis: int = -1,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """Running sum, product, extreme or log-sum-exp along `axis`, in x's type."""
    x = as_tensor(x)
    axis = _resolve_axis(axis, x)
    function = _scan(
        x.dtype, x.ndim, kind, axis, exclusive, reverse, deterministic, target
    )
    return function(x, out=out)


def cumsum(
    x: Any,
    axis: int = -1,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """Running sum along `axis`, in x's type."""
    return scan(
        x,
        "add",
        axis,
        exclusive=exclusive,
        reverse=reverse,
        deterministic=deterministic,
        out=out,
        target=target,
    )


def scatter_nd(
    dest: Any,
    indices: Any,
    updates: Any,
    kind: ScatterKind = "assign",
    *,
    out_of_bounds: OutOfBounds = "error",
    wrap_negative: bool = False,
    unique: bool = False,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """A copy of `dest` with `updates[p]` combined into `dest[*indices[p]]`."""
    dest, indices = as_tensor(dest), _as_indices(indices)
    if indices.ndim == 0 or indices.shape[-1] > dest.ndim:
        raise Error(
            f"the last size of indices must be at most the rank of dest, "
            f"{dest.ndim}, but indices has the shape {indices.shape}"
        )
    function = _scatter_nd(
        dest.dtype,
        dest.ndim,
        indices.dtype,
        indices.ndim - 1,
        indices.shape[-1],
        kind,
        out_of_bounds,
        wrap_negative,
        unique,
        deterministic,
        target,
    )
    try:
        return function(dest, indices, updates, out=out)
    except Error:
        _check_updates(dest, indices, as_tensor(updates, dest.dtype))
        raise


def sparse_matmul(
    a: Any,
    b: Any,
    *,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    deterministic: bool = False,
    out: Any = None,
    target: str = "cpu",
) -> Any:
    """`a @ b` for a SciPy sparse matrix and a dense matrix or vector.

    Different element types are promoted, as SciPy does. CSR, CSC and COO are
    read in place; other formats are converted on each call.
    """
    if not hasattr(a, "tocoo") or a.ndim != 2:
        raise Error(
            f"a must be a SciPy sparse matrix of rank 2, but is {type(a).__name__}"
        )
    b = as_tensor(b)
    if b.ndim == 1 and not adjoint_b:
        column = sparse_matmul(
            a,
            as_array(b)[:, None],
            adjoint_a=adjoint_a,
            deterministic=deterministic,
            out=None if out is None else as_array(as_writable(out))[..., None],
            target=target,
        )
        return column[:, 0] if out is None else out

    shape = a.shape
    if a.format in ("csr", "csc"):
        form, first, second, values = "csr", a.indptr, a.indices, a.data
        if a.format == "csc":  # The CSR form of the transpose.
            shape, adjoint_a, values = shape[::-1], not adjoint_a, values.conj()
    else:
        a = a.tocoo(copy=False)
        form, first, second, values = "coo", a.row, a.col, a.data
    if values.dtype != b.dtype:
        try:
            dtype = np.promote_types(values.dtype, b.dtype)
        except TypeError:
            raise Error(
                f"a holds {values.dtype} and b {b.dtype}, which have no common type"
            ) from None
        values = values.astype(dtype, copy=False)
        b = b if b.dtype == dtype else as_array(b).astype(dtype)

    function = _sparse_matmul(
        b.dtype,
        form,
        first.dtype,
        second.dtype,
        adjoint_a,
        adjoint_b,
        deterministic,
        target,
    )
    return function(first, second, values, np.array(shape, np.int64), b, out=out)


def _resolve_axis(axis: int, x: Tensor) -> int:
    if not -x.ndim <= operator.index(axis) < x.ndim:
        raise Error(f"axis {axis} is out of range for a tensor of rank {x.ndim}")
    return operator.index(axis) % x.ndim


def _as_indices(value: Any) -> Tensor:
    indices = as_tensor(value, _INDEX_TYPES[0])
    if indices.dtype in _INDEX_TYPES:
        return indices
    if indices.dtype.kind not in "iu":
        raise Error(f"indices must be integers, but are {indices.dtype}")
    array = as_array(indices)
    if array.dtype.name == "uint64":  # Out of range must not turn negative.
        array = np.minimum(array, np.uint64(2**63 - 1))
    return array.astype(np.int64)


def _check_updates(dest: Tensor, indices: Tensor, updates: Tensor) -> None:
    shape = indices.shape[:-1] + dest.shape[indices.shape[-1] :]
    if updates.shape != shape:
        raise Error(
            f"updates must have the shape {shape}, but has {updates.shape}: the last "
            f"dimension of indices, of shape {indices.shape}, holds one position in "
            f"dest, of shape {dest.shape}"
        ) from None


def _dynamic(dtype: DType, rank: int, *static: int) -> TensorType:
    return TensorType(dtype, (None,) * rank + static)


def _keywords(**flags: bool) -> str:
    return " ".join(name for name, is_set in flags.items() if is_set)


def _check_choice(name: str, value: str, literal: object) -> None:
    if value not in get_args(literal):
        choices = ", ".join(get_args(literal))
        raise Error(f"{name} must be one of {choices}, but is {value!r}")


def _compile(op: str, program: str, target: str) -> Function:
    try:
        return compile(program, target)[op]
    except Error as error:
        # The caller never saw the program that the verifier quotes.
        if refusal := re.search(rf"'tk\.{op}' op (?:\(C\d+\) )?(.*)", str(error)):
            raise Error(f"{op}: {refusal[1]}") from None
        raise


@cache
def _softmax(
    dtype: DType, rank: int, axis: int, log: bool, zero_if_masked: bool, target: str
) -> Function:
    x = _dynamic(dtype, rank)
    keywords = _keywords(log=log, zero_if_masked=zero_if_masked)
    program = f"""
        func.func @softmax(%x: {x}) -> {x} {{
          %y = tk.softmax %x axis({axis}) {keywords} : {x}
          return %y : {x}
        }}"""
    return _compile("softmax", program, target)


@cache
def _scan(
    dtype: DType,
    rank: int,
    kind: str,
    axis: int,
    exclusive: bool,
    reverse: bool,
    deterministic: bool,
    target: str,
) -> Function:
    _check_choice("kind", kind, ScanKind)
    x = _dynamic(dtype, rank)
    keywords = _keywords(
        exclusive=exclusive, reverse=reverse, deterministic=deterministic
    )
    program = f"""
        func.func @scan(%x: {x}) -> {x} {{
          %y = tk.scan {kind} %x axis({axis}) {keywords} : {x}
          return %y : {x}
        }}"""
    return _compile("scan", program, target)


@cache
def _scatter_nd(
    dtype: DType,
    rank: int,
    index_dtype: DType,
    batch_rank: int,
    depth: int,
    kind: str,
    out_of_bounds: str,
    wrap_negative: bool,
    unique: bool,
    deterministic: bool,
    target: str,
) -> Function:
    _check_choice("kind", kind, ScatterKind)
    _check_choice("out_of_bounds", out_of_bounds, OutOfBounds)
    dest = _dynamic(dtype, rank)
    indices = _dynamic(index_dtype, batch_rank, depth)
    updates = _dynamic(dtype, batch_rank + rank - depth)
    keywords = _keywords(
        wrap_negative=wrap_negative, unique=unique, deterministic=deterministic
    )
    program = f"""
        func.func @scatter_nd(%dest: {dest}, %indices: {indices}, %updates: {updates})
            -> {dest} {{
          %y = tk.scatter_nd {kind} %dest, %indices, %updates
            out_of_bounds({out_of_bounds}) {keywords}
            : ({dest}, {indices}, {updates}) -> {dest}
          return %y : {dest}
        }}"""
    return _compile("scatter_nd", program, target)


@cache
def _sparse_matmul(
    dtype: DType,
    form: str,
    first_dtype: DType,
    second_dtype: DType,
    adjoint_a: bool,
    adjoint_b: bool,
    deterministic: bool,
    target: str,
) -> Function:
    first, second = _dynamic(first_dtype, 1), _dynamic(second_dtype, 1)
    values, matrix = _dynamic(dtype, 1), _dynamic(dtype, 2)
    keywords = _keywords(
        adjoint_a=adjoint_a, adjoint_b=adjoint_b, deterministic=deterministic
    )
    program = f"""
        func.func @sparse_matmul(%first: {first}, %second: {second}, %values: {values},
            %shape: tensor<2xindex>, %b: {matrix}) -> {matrix} {{
          %0 = arith.constant 0 : index
          %1 = arith.constant 1 : index
          %m = tensor.extract %shape[%0] : tensor<2xindex>
          %k = tensor.extract %shape[%1] : tensor<2xindex>
          %c = tk.sparse_matmul {form}(%first, %second, %values) shape[%m, %k], %b
            {keywords} : ({first}, {second}, {values}, {matrix}) -> {matrix}
          return %c : {matrix}
        }}"""
    return _compile("sparse_matmul", program, target)
