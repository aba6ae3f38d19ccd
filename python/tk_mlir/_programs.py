"""The programs behind the single ops, compiled once for each set of options.

All sizes are dynamic. A program reshapes and widens its own operands, so that
this fuses with the op, and works on any device and with any `out`.
"""

from functools import cache
from typing import Literal, NamedTuple, get_args

import numpy as np

from ._builder import Builder, Value
from ._error import Error
from ._function import Function
from ._types import DType, TensorType

ScanKind = Literal["add", "mul", "min", "max", "logaddexp"]
ScatterKind = Literal["assign", "add", "sub", "mul", "min", "max"]
OutOfBounds = Literal["error", "skip"]

_INT8, _INT32, _INT64 = (np.dtype(name) for name in ("int8", "int32", "int64"))


def _keywords(**flags: bool) -> str:
    return " ".join(name for name, is_set in flags.items() if is_set)


def _types(*values: Value) -> str:
    return ", ".join(str(value.type) for value in values)


def _check_choice(name: str, value: str, literal: object) -> None:
    if value not in get_args(literal):
        choices = ", ".join(get_args(literal))
        raise Error(f"{name} must be one of {choices}, but is {value!r}")


def _out_of_bounds(mode: str) -> str:
    _check_choice("out_of_bounds", mode, OutOfBounds)
    return f"out_of_bounds({mode})"


@cache
def softmax(
    dtype: DType,
    rank: int,
    axis: int | None,
    log: bool,
    zero_if_masked: bool,
    target: str,
) -> Function:
    b = Builder("softmax")
    x = b.argument(dtype, rank)
    rows = b.flatten(x) if axis is None else x
    keywords = _keywords(log=log, zero_if_masked=zero_if_masked)
    y = b.tensor(f"tk.softmax {rows} axis({axis or 0}) {keywords} :", rows.type)
    return b.compile(b.unflatten(y, x) if axis is None else y, target)


@cache
def scan(
    dtype: DType,
    rank: int,
    kind: str,
    axis: int | None,
    exclusive: bool,
    reverse: bool,
    deterministic: bool,
    target: str,
) -> Function:
    _check_choice("kind", kind, ScanKind)
    b = Builder("scan")
    x = b.argument(dtype, rank)
    if axis is None:
        x = b.flatten(x)
    is_logical = dtype.kind == "b" and kind in ("min", "max")
    if dtype.kind == "b" and kind != "logaddexp":
        x = b.widen(x, _INT8 if is_logical else _INT64)
    keywords = _keywords(
        exclusive=exclusive, reverse=reverse, deterministic=deterministic
    )
    y = b.tensor(f"tk.scan {kind} {x} axis({axis or 0}) {keywords} :", x.type)
    # The lowest bit is right for the identities too, which are 127 and -128.
    return b.compile(b.cast("arith.trunci", y, dtype) if is_logical else y, target)


@cache
def segment_softmax(
    dtype: DType,
    rank: int,
    form: str,
    index_dtype: DType,
    log: bool,
    zero_if_masked: bool,
    out_of_bounds: str,
    deterministic: bool,
    target: str,
) -> Function:
    b = Builder("segment_softmax")
    x, segments = b.argument(dtype, rank), b.argument(index_dtype, 1)
    count = f"count({b.index_argument()})" if form == "ids" else ""
    keywords = _keywords(
        log=log, zero_if_masked=zero_if_masked, deterministic=deterministic
    )
    y = b.tensor(
        f"tk.segment_softmax {form}({segments}) {count}, {x}"
        f" {_out_of_bounds(out_of_bounds)} {keywords} : ({_types(segments, x)}) ->",
        x.type,
    )
    return b.compile(y, target)


class Indexing(NamedTuple):
    """What a scatter or a gather fixes of its indices when it compiles."""

    dtype: DType
    rank: int
    depth: int
    axis: int
    batch_dims: int
    out_of_bounds: str
    wrap_negative: bool

    def argument(self, b: Builder) -> Value:
        return b.argument(self.dtype, self.rank - 1, self.depth)

    def count_slice_dimensions(self, table_rank: int) -> int:
        """The rank of the updates, or of a gather's result."""
        return table_rank - self.depth + self.rank - 1 - self.batch_dims

    def keywords(self) -> str:
        return (
            f"axis({self.axis}) batch_dims({self.batch_dims})"
            f" {_out_of_bounds(self.out_of_bounds)}"
            f" {_keywords(wrap_negative=self.wrap_negative)}"
        )


@cache
def scatter_nd(
    dtype: DType,
    rank: int,
    indexing: Indexing,
    kind: str,
    unique: bool,
    deterministic: bool,
    target: str,
) -> Function:
    _check_choice("kind", kind, ScatterKind)
    b = Builder("scatter_nd")
    dest, indices = b.argument(dtype, rank), indexing.argument(b)
    updates = b.argument(dtype, indexing.count_slice_dimensions(rank))
    y = b.tensor(
        f"tk.scatter_nd {kind} {dest}, {indices}, {updates} {indexing.keywords()}"
        f" {_keywords(unique=unique, deterministic=deterministic)}"
        f" : ({_types(dest, indices, updates)}) ->",
        dest.type,
    )
    return b.compile(y, target)


@cache
def gather_nd(dtype: DType, rank: int, indexing: Indexing, target: str) -> Function:
    b = Builder("gather_nd")
    source, indices = b.argument(dtype, rank), indexing.argument(b)
    y = b.tensor(
        f"tk.gather_nd {source}, {indices} {indexing.keywords()}"
        f" : ({_types(source, indices)}) ->",
        TensorType(dtype, (None,) * indexing.count_slice_dimensions(rank)),
    )
    return b.compile(y, target)


def _widen_factor(b: Builder, x: Value) -> Value:
    """Integers wrap, so the low bits of a wider product are the narrow product."""
    dtype = x.type.dtype
    if dtype.kind not in "biu":
        return x
    return b.widen(x, _INT64 if dtype.kind == "b" or dtype.itemsize == 8 else _INT32)


def _narrow_product(b: Builder, x: Value, dtype: DType) -> Value:
    return b.narrow(x, dtype) if dtype.kind in "biu" else x


@cache
def sparse_matmul(
    dtype: DType,
    form: str,
    first_dtype: DType,
    second_dtype: DType,
    a_rank: int,
    b_rank: int,
    adjoint_a: bool,
    adjoint_b: bool,
    deterministic: bool,
    target: str,
) -> Function:
    b = Builder("sparse_matmul")
    first, second = b.argument(first_dtype, 1), b.argument(second_dtype, 1)
    heads = (None,) * (b_rank == 3)
    values, shape = b.argument(dtype, 1 + len(heads)), b.argument(_INT64, 0, 2)
    dense = b.argument(dtype, b_rank)

    sizes = []
    for axis in range(2):
        size = b.scalar(f"tensor.extract {shape}[{b.index(axis)}] : {shape.type}")
        sizes.append(b.scalar(f"arith.index_cast {size} : i64 to index"))
    if b_rank == 1:
        (k,) = b.dynamic_sizes(dense)
        dense = b.expand(dense, 1, k) if adjoint_b else b.expand(dense, k, 1)
    values, dense = _widen_factor(b, values), _widen_factor(b, dense)

    keywords = _keywords(
        adjoint_a=adjoint_a, adjoint_b=adjoint_b, deterministic=deterministic
    )
    rows, columns = (1 if rank == 1 else None for rank in (a_rank, b_rank))
    c_shape = (rows, *heads, columns)
    c = b.tensor(
        f"tk.sparse_matmul {form}({first}, {second}, {values})"
        f" shape[{', '.join(sizes)}], {dense} {keywords}"
        f" : ({_types(first, second, values, dense)}) ->",
        TensorType(values.type.dtype, c_shape),
    )
    c = _narrow_product(b, c, dtype)
    if 1 in c_shape:
        c = b.collapse(c, c_shape.count(None))
    return b.compile(c, target)


@cache
def sampled_matmul(
    dtype: DType,
    form: str,
    first_dtype: DType,
    second_dtype: DType,
    rank: int,
    out_of_bounds: str,
    deterministic: bool,
    target: str,
) -> Function:
    b = Builder("sampled_matmul")
    first, second = b.argument(first_dtype, 1), b.argument(second_dtype, 1)
    lhs, rhs = (_widen_factor(b, b.argument(dtype, rank)) for _ in range(2))
    y = b.tensor(
        f"tk.sampled_matmul {form}({first}, {second}), {lhs}, {rhs}"
        f" {_out_of_bounds(out_of_bounds)} {_keywords(deterministic=deterministic)}"
        f" : ({_types(first, second, lhs, rhs)}) ->",
        TensorType(lhs.type.dtype, (None,) * (rank - 1)),
    )
    return b.compile(_narrow_product(b, y, dtype), target)
