"""Reshapes, slices and joins, which need a tensor's value."""

import math
from collections.abc import Iterable, Sequence

from .linalg import cast, collapse, expand
from .program import Shape, Size, list_of, types_of
from .tensor import Tensor, broadcast_shapes


def count_elements(shape: Iterable[Size]) -> Size:
    """Dynamic if any size is, as the type of a collapsed dimension must be."""
    return math.prod(shape)


def reshape(x: Tensor, shape: Iterable[Size]) -> Tensor:
    shape = tuple(shape)
    x = x.view([axis for axis, size in enumerate(x.shape) if size != 1])
    long = tuple(size for size in shape if size != 1)
    if x.shape != long:
        x = _regroup(x if x.ndim else x.unsqueeze(0), long or (1,))
    axes = iter(range(len(long)))
    return x.view([None if size == 1 else next(axes) for size in shape])


def _regroup(x: Tensor, shape: Shape) -> Tensor:
    """Merges the dimensions between those that stay, and splits them again."""
    most, head, tail = min(x.ndim, len(shape)) - 1, 0, 0
    while head < most and x.shape[head] == shape[head]:
        head += 1
    while head + tail < most and x.shape[-1 - tail] == shape[-1 - tail]:
        tail += 1

    def merge(shape: Shape) -> tuple[list[list[int]], Shape]:
        end = len(shape) - tail
        groups = [[axis] for axis in range(len(shape))]
        groups[head:end] = [list(range(head, end))]
        return groups, (*shape[:head], count_elements(shape[head:end]), *shape[end:])

    merged = collapse(x.program, x.value, *merge(x.shape))
    groups, sizes = merge(shape)
    split = expand(x.program, cast(x.program, merged, sizes), groups, shape)
    return Tensor.of(x.program, split)


def flatten(x: Tensor) -> Tensor:
    return reshape(x, [count_elements(x.shape)])


def narrow(x: Tensor, axis: int, start: Size, length: Size, step: int = 1) -> Tensor:
    """`length` elements of `axis`, from `start` on."""
    if (start, length, step) == (0, x.shape[axis], 1):
        return x
    starts: list[Size] = [0] * x.ndim
    shape, steps = list(x.shape), [1] * x.ndim
    starts[axis], shape[axis], steps[axis] = start, length, step
    op = (
        f"tensor.extract_slice {x.value}[{list_of(starts)}] [{list_of(shape)}]"
        f" [{list_of(steps)}] : {x.value.type} to"
    )
    return Tensor.of(x.program, x.program.value(op, x.dtype, tuple(shape)))


def concatenate(tensors: Sequence[Tensor], axis: int) -> Tensor:
    first = tensors[0]
    if len(tensors) == 1:
        return first
    axis %= first.ndim
    shape, values = list(first.shape), [x.value for x in tensors]
    shape[axis] = sum(x.shape[axis] for x in tensors)
    op = f"tensor.concat dim({axis}) {list_of(values)} : ({types_of(values)}) ->"
    return Tensor.of(first.program, first.program.value(op, first.dtype, tuple(shape)))


def stack(components: Sequence[Tensor]) -> Tensor:
    """Broadcasts tensors together, and joins them along a new last axis."""
    shape = broadcast_shapes(*components)
    return concatenate([x.broadcast_to(shape).unsqueeze(-1) for x in components], -1)
