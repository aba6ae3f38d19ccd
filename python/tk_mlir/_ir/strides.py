"""Transposes that move nothing: an op reads an argument through other strides."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from .program import Value, list_of
from .tensor import Tensor


class _Transposed(Tensor):
    """`source.view(axes)` would be a linalg op, which fuses into no kernel."""

    def __init__(self, source: Tensor, axes: Sequence[int | None]) -> None:
        super().__init__(
            source.program,
            source.dtype,
            source.view(axes).shape,
            lambda body, point: self._resolved.at(body, point),
        )
        self.source, self.axes = source, axes
        long = [i for i in axes if i is not None and source.shape[i] != 1]
        self.is_strided = long != sorted(long) and 0 not in source.shape

    @cached_property
    def _resolved(self) -> Tensor:
        # Deallocation does not see memref.transpose as a view, and would free any
        # other source too early.
        if not (self.is_strided and self.program.is_argument(self.source.value)):
            return self.source.view(self.axes)
        kept = [i for i in self.axes if i is not None]
        units = [None if i is None else kept.index(i) for i in self.axes]
        return _permute_strides(self.source, kept).view(units)

    @cached_property
    def value(self) -> Value:
        return self._resolved.value


def transpose(x: Tensor, axes: Iterable[int | None]) -> Tensor:
    """As `Tensor.view`, but with every axis. Two that cancel leave the source."""
    if isinstance(x, _Transposed):
        return _Transposed(x.source, [None if i is None else x.axes[i] for i in axes])
    return _Transposed(x, list(axes))


def is_strided(x: Tensor) -> bool:
    return isinstance(x, _Transposed) and x.is_strided


def order_in_memory(x: Tensor) -> tuple[int, ...]:
    """The axes, from the outermost to the innermost."""
    axes = x.axes if isinstance(x, _Transposed) else range(x.ndim)
    return tuple(sorted(range(x.ndim), key=lambda i: axes[i] or 0))


def row_major(x: Tensor) -> Tensor:
    """The same elements, which are moved into that order if they are in another."""
    return x.source.view(x.axes) if isinstance(x, _Transposed) else x


def _permute_strides(x: Tensor, axes: list[int]) -> Tensor:
    program, source = x.program, x.value
    strides: list[int | None] = [1]
    for size in source.type.shape[:0:-1]:
        inner = strides[0]
        strides.insert(0, None if size is None or inner is None else size * inner)
    layout = list_of("?" if strides[i] is None else strides[i] for i in axes)
    result = Value("", x.dtype, tuple(x.shape[i] for i in axes))
    plain, strided = _memref(source), _memref(result, f", strided<[{layout}]>")
    before, after = (list_of(f"d{i}" for i in dims) for dims in (range(x.ndim), axes))

    buffer = program.add(
        f"bufferization.to_buffer {source} read_only : {source.type} to {plain}"
    )
    view = program.add(
        f"memref.transpose {buffer} ({before}) -> ({after}) : {plain} to {strided}"
    )
    op = f"bufferization.to_tensor {view} restrict : {strided} to"
    return Tensor.of(program, program.value(op, x.dtype, result.shape))


def _memref(value: Value, layout: str = "") -> str:
    return f"memref{str(value.type).removeprefix('tensor')[:-1]}{layout}>"
