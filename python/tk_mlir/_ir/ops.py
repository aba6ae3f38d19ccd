"""tk's ops on tensors. The op reference gives the meaning of each keyword."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, get_args

from .._error import Error
from .._types import DType
from .linalg import declare
from .program import (
    DynamicSize,
    Program,
    Shape,
    Size,
    Value,
    list_of,
    type_of,
    types_of,
)
from .reductions import widen
from .scalars import INT32, Body, Number, Scalar, element_type, kind_of, spell_constant
from .tensor import Tensor, apply

ScanKind = Literal["add", "mul", "min", "max", "logaddexp"]
ScatterKind = Literal["assign", "add", "sub", "mul", "min", "max"]
OutOfBounds = Literal["error", "skip"]

_WORDS = type_of(INT32, [None])


def _choice(name: str, value: str, literal: object) -> str:
    if value not in get_args(literal):
        choices = ", ".join(get_args(literal))
        raise Error(f"{name} must be one of {choices}, but is {value!r}")
    return value


def _keywords(out_of_bounds: str | None = None, **flags: bool) -> str:
    words = [name for name, is_set in flags.items() if is_set]
    if out_of_bounds is not None:
        mode = _choice("out_of_bounds", out_of_bounds, OutOfBounds)
        words.append(f"out_of_bounds({mode})")
    return " ".join(words)


def _signature(*operands: Tensor) -> str:
    return f": ({types_of(x.value for x in operands)}) ->"


def _result(op: str, like: Tensor, shape: Shape | None = None) -> Tensor:
    shape = like.shape if shape is None else shape
    return Tensor.of(like.program, like.program.value(op, like.dtype, shape))


def softmax(
    x: Tensor, axis: int, *, log: bool = False, zero_if_masked: bool = False
) -> Tensor:
    keywords = _keywords(log=log, zero_if_masked=zero_if_masked)
    return _result(f"tk.softmax {x.value} axis({axis}) {keywords} :", x)


def segment_softmax(
    x: Tensor,
    segments: Tensor,
    count: Size | None,
    *,
    log: bool = False,
    zero_if_masked: bool = False,
    out_of_bounds: str = "error",
    deterministic: bool = False,
) -> Tensor:
    """`segments` are ids if there is a `count`, and offsets if not."""
    form = f"offsets({segments.value})"
    if count is not None:
        form = f"ids({segments.value}) count({count})"
    keywords = _keywords(
        out_of_bounds,
        log=log,
        zero_if_masked=zero_if_masked,
        deterministic=deterministic,
    )
    op = f"tk.segment_softmax {form}, {x.value} {keywords} {_signature(segments, x)}"
    return _result(op, x)


def scan(
    x: Tensor,
    kind: str,
    axis: int,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
) -> Tensor:
    # A scan of a flipped tensor runs backwards instead, and leaves the flip to the
    # next reader, which often flips again.
    places = x.coordinates_along(axis % x.ndim) if x.ndim else set()
    is_flipped = bool(places) and all(p.mirrored_in is not None for p in places)
    x = x.flip(axis) if is_flipped else x
    reverse = not reverse if is_flipped else reverse
    keywords = _keywords(
        exclusive=exclusive, reverse=reverse, deterministic=deterministic
    )
    kind = _choice("kind", kind, ScanKind)
    y = _result(f"tk.scan {kind} {x.value} axis({axis}) {keywords} :", x)
    return y.flip(axis) if is_flipped else y


def associative_scan(
    inputs: Sequence[Tensor],
    combine: Callable[..., Sequence[Tensor]],
    identity: Sequence[Number],
    axis: int,
    *,
    initial: Sequence[Tensor | Number] | None = None,
    exclusive: bool = False,
    reverse: bool = False,
    deterministic: bool = False,
) -> list[Tensor]:
    """`combine` takes the earlier tuple and then the later, as tensors of rank 0.

    No input is unsigned.
    """
    program, values = inputs[0].program, [x.value for x in inputs]
    dtypes = [x.dtype for x in inputs]

    def state(x: Tensor | Number, dtype: DType) -> tuple[object, object]:
        if not isinstance(x, Tensor):
            return program.add(spell_constant(x, dtype)), element_type(dtype)
        return (x.scalar, element_type(dtype)) if x.scalar else (x.value, x.value.type)

    def states(given: Sequence[Tensor | Number]) -> str:
        return " : ".join(map(list_of, zip(*map(state, given, dtypes), strict=True)))

    keywords = _keywords(
        exclusive=exclusive, reverse=reverse, deterministic=deterministic
    )
    name = program.add(
        f"tk.associative_scan ins({list_of(values)} : {types_of(values)})"
        f" identity({states(identity)}) axis({axis})"
        + (f" initial({states(initial)})" if initial else "")
        + f" {keywords} {_write_combiner(program, combine, dtypes)}",
        len(inputs),
    )
    return [
        Tensor.of(program, Value(f"{name}#{i}", x.dtype, x.shape))
        for i, x in enumerate(inputs)
    ]


def _write_combiner(
    program: Program, combine: Callable[..., Sequence[Tensor]], dtypes: list[DType]
) -> str:
    def as_tensor(x: Scalar) -> Tensor:
        return Tensor(program, x.dtype, (), lambda body, point: x)

    body = Body()
    operands = [Scalar(f"%in{i}", dtype) for i, dtype in enumerate(dtypes * 2)]
    results = [x.at(body, ()) for x in combine(*map(as_tensor, operands))]
    terminator = f"  tk.yield {list_of(results)} : {list_of(map(element_type, dtypes))}"
    return "\n".join((f"({declare(operands)}) {{", *body.lines, terminator, "}"))


def linear_recurrence(
    a: Tensor,
    b: Tensor,
    axis: int,
    *,
    initial: Tensor | None = None,
    reverse: bool = False,
    deterministic: bool = False,
) -> Tensor:
    """h[t] = a[t] * h[t - 1] + b[t]. `initial` has their shape without the axis."""

    def compose(a1: Tensor, b1: Tensor, a2: Tensor, b2: Tensor) -> list[Tensor]:
        is_float = kind_of(a2.dtype) == "f"
        return [a1 * a2, apply("fma", a2, b1, b2) if is_float else a2 * b1 + b2]

    _, h = associative_scan(
        [widen(a), widen(b)],
        compose,
        [1, 0],
        axis,
        initial=None if initial is None else [1, widen(initial)],
        reverse=reverse,
        deterministic=deterministic,
    )
    return h.astype(b.dtype)


def gather_nd(
    source: Tensor,
    indices: Tensor,
    axis: int = 0,
    batch_dims: int = 0,
    *,
    out_of_bounds: str = "error",
    wrap_negative: bool = False,
) -> Tensor:
    op = (
        f"tk.gather_nd {source.value}, {indices.value} axis({axis})"
        f" batch_dims({batch_dims})"
        f" {_keywords(out_of_bounds, wrap_negative=wrap_negative)}"
        f" {_signature(source, indices)}"
    )
    return _result(op, source, shape_of_slices(source, indices, axis, batch_dims))


def shape_of_slices(
    table: Tensor, indices: Tensor, axis: int = 0, batch_dims: int = 0
) -> Shape:
    """That of a gather's result, and of a scatter's updates."""
    *positions, depth = indices.shape[batch_dims:]
    assert not isinstance(depth, DynamicSize)
    return (*table.shape[:axis], *positions, *table.shape[axis + depth :])


def scatter_nd(
    dest: Tensor,
    indices: Tensor,
    updates: Tensor,
    kind: str,
    axis: int = 0,
    batch_dims: int = 0,
    *,
    out_of_bounds: str = "error",
    wrap_negative: bool = False,
    unique: bool = False,
    deterministic: bool = False,
) -> Tensor:
    keywords = _keywords(
        out_of_bounds,
        wrap_negative=wrap_negative,
        unique=unique,
        deterministic=deterministic,
    )
    op = (
        f"tk.scatter_nd {_choice('kind', kind, ScatterKind)} {dest.value},"
        f" {indices.value}, {updates.value} axis({axis}) batch_dims({batch_dims})"
        f" {keywords} {_signature(dest, indices, updates)}"
    )
    return _result(op, dest)


class Pattern(NamedTuple):
    """Where the entries of a sparse matrix lie: "csr" or "coo", and its two lists."""

    form: str
    first: Tensor
    second: Tensor

    def __str__(self) -> str:
        return f"{self.first.value}, {self.second.value}"


def sparse_matmul(
    pattern: Pattern,
    values: Tensor,
    shape: tuple[Size, Size],
    b: Tensor,
    *,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    out_of_bounds: str = "error",
    deterministic: bool = False,
) -> Tensor:
    keywords = _keywords(
        out_of_bounds,
        adjoint_a=adjoint_a,
        adjoint_b=adjoint_b,
        deterministic=deterministic,
    )
    op = (
        f"tk.sparse_matmul {pattern.form}({pattern}, {values.value})"
        f" shape[{list_of(shape)}], {b.value} {keywords}"
        f" {_signature(pattern.first, pattern.second, values, b)}"
    )
    columns = b.shape[0 if adjoint_b else -1]
    return _result(
        op, values, (shape[1 if adjoint_a else 0], *values.shape[1:], columns)
    )


def sparse_layout(
    pattern: Pattern, shape: tuple[Size, Size], row_bytes: Size, *, transposed: bool
) -> tuple[Tensor, Tensor]:
    """The layout and the order."""
    program = pattern.first.program
    results = program.add(
        f"tk.sparse_layout {pattern.form}({pattern}) shape[{list_of(shape)}]"
        f" {_keywords(transposed=transposed)} row_bytes({program.index(row_bytes)})"
        f" {_signature(pattern.first, pattern.second)} ({_WORDS}, {_WORDS})",
        results=2,
    )
    layout, order = (_measure(program, f"{results}#{i}", INT32) for i in range(2))
    return layout, order


def prepared_matmul(layout: Tensor, values: Tensor, b: Tensor) -> Tensor:
    name = b.program.add(
        f"tk.prepared_matmul {layout.value}, {values.value}, {b.value}"
        f" {_signature(layout, values, b)} {type_of(b.dtype, (None, b.shape[1]))}"
    )
    return _measure(b.program, name, b.dtype, b.shape[1])


def _measure(program: Program, name: str, dtype: DType, *rest: Size) -> Tensor:
    """A result whose first size only the op knows."""
    type = type_of(dtype, (None, *rest))
    size = program.size(f"tensor.dim {name}, {program.index(0)} : {type}")
    return Tensor.of(program, Value(name, dtype, (size, *rest)))


def sampled_matmul(
    pattern: Pattern,
    a: Tensor,
    b: Tensor,
    *,
    out_of_bounds: str = "error",
    deterministic: bool = False,
) -> Tensor:
    op = (
        f"tk.sampled_matmul {pattern.form}({pattern}), {a.value}, {b.value}"
        f" {_keywords(out_of_bounds, deterministic=deterministic)}"
        f" {_signature(pattern.first, pattern.second, a, b)}"
    )
    return _result(op, a, (*pattern.second.shape, *a.shape[1:-1]))
