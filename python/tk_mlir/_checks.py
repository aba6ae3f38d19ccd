"""What the single ops ask of their arguments' shapes, whoever's tensors they are."""

import operator
from collections.abc import Sequence
from typing import Any

from ._error import Error

Shape = tuple[int, ...]


def read_integer(name: str, value: Any, or_else: str = "") -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise Error(f"{name} must be an integer{or_else}, but is {value!r}") from None


def check_axis(axis: Any, rank: int, or_else: str = "") -> int:
    """The axis, counted from the start."""
    number = read_integer("axis", axis, or_else)
    if not -rank <= number < rank:
        raise Error(f"axis {axis} is out of range for a tensor of rank {rank}")
    return number % rank


def check_optional_axis(axis: Any, rank: int) -> int | None:
    return None if axis is None else check_axis(axis, rank, " or None")


def broadcast(*shapes: Shape) -> Shape | None:
    """None if they disagree."""
    common = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, size in enumerate(shape, len(common) - len(shape)):
            if common[axis] == 1:
                common[axis] = size
            elif size not in (1, common[axis]):
                return None
    return tuple(common)


def choose_segments(ids: Any, offsets: Any, count: Any) -> tuple[str, Any]:
    """The name and the value of the one that was given."""
    if (ids is None) == (offsets is None):
        raise Error("pass either ids or offsets")
    if ids is None and count is not None:
        raise Error("offsets take no count")
    return ("offsets", offsets) if ids is None else ("ids", ids)


def check_vector(name: str, shape: Shape) -> None:
    if len(shape) != 1:
        raise Error(f"{name} must be a vector, but has the shape {shape}")


def check_recurrence(
    a: Shape, b: Shape, initial: Shape | None, axis: Any
) -> tuple[Shape, int]:
    """The shape of the result, and the axis, counted from the start."""
    shape = broadcast(a, b)
    if shape is None:
        raise Error(f"a and b have the shapes {a} and {b}, which disagree")
    number = check_axis(axis, len(shape))
    step = shape[:number] + shape[number + 1 :]
    if initial is not None and broadcast(initial, step) != step:
        raise Error(
            f"initial must broadcast to {step}, the shape of the result without "
            f"axis {axis}, but has the shape {initial}"
        )
    return shape, number


def stack_shapes(components: Sequence[Shape]) -> Shape:
    """The shape that a tuple of indices would have as one tensor."""
    positions = broadcast(*components)
    if positions is None:
        raise Error(f"indices have the shapes {list(components)}, which disagree")
    return (*positions, len(components))


def check_indices(
    name: str, table: Shape, indices: Shape, axis: Any, batch_dims: Any, is_tuple: bool
) -> tuple[int, int]:
    """The axis, counted from the start, and batch_dims. `name` is the table's."""
    rank = len(table)
    axis = read_integer("axis", axis)
    batch_dims = read_integer("batch_dims", batch_dims)
    # The axis may be the rank, since an index may name no dimension at all.
    if not -rank <= axis <= rank:
        raise Error(f"axis {axis} is out of range for {name}, of rank {rank}")
    if axis < 0:
        axis += rank
    if not 0 <= batch_dims <= axis:
        raise Error(
            f"batch_dims must be from 0 to the axis, {axis}, but is {batch_dims}"
        )
    if is_tuple and indices[-1] > rank - axis:
        raise Error(
            f"indices has {indices[-1]} components, but {name} has rank {rank}"
            + f" and the axis is {axis}" * bool(axis)
        )
    if not indices or indices[-1] > rank - axis:
        raise Error(
            f"the last size of indices must be at most the rank of {name}"
            f"{' less the axis' * bool(axis)}, {rank - axis}, "
            f"but indices has the shape {indices}"
        )
    if indices[:-1][:batch_dims] != table[:batch_dims]:
        raise Error(
            f"indices must start with the batch of {name}, {table[:batch_dims]}, "
            f"but have positions of shape {indices[:-1]}"
        )
    return axis, batch_dims


def check_updates(
    dest: Shape,
    indices: Shape,
    updates: Shape,
    axis: int,
    batch_dims: int,
    is_tuple: bool,
) -> Shape:
    """The shape that the updates broadcast to."""
    shape = dest[:axis] + indices[batch_dims:-1] + dest[axis + indices[-1] :]
    if updates == shape or broadcast(updates, shape) == shape:
        return shape
    if axis:
        reason = f"that of dest, with the positions of indices at axis {axis}"
    elif is_tuple:
        reason = "that of dest[indices]"
    else:
        reason = (
            f"the last dimension of indices, of shape {indices}, holds one "
            f"position in dest, of shape {dest}"
        )
    raise Error(f"updates must have the shape {shape}, but has {updates}: {reason}")


def check_values(name: str, values: Shape, nnz: int, a: Shape, b: Shape) -> None:
    """Of a sparse matrix `a`, which is multiplied by `b`."""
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


def check_inner_size(a: Shape, b: Shape, adjoint_a: bool, adjoint_b: bool) -> None:
    if a[0 if adjoint_a else -1] != b[-1 if adjoint_b else 0]:
        adjoint = "the adjoint of "
        raise Error(
            f"cannot multiply {adjoint if adjoint_a else ''}a, of shape {a}, "
            f"by {adjoint if adjoint_b else ''}b, of shape {b}"
        )


def check_factors(a: Shape, b: Shape) -> Shape:
    """Of sampled_matmul. Gives the shape of a @ b.T."""
    if len(a) not in (2, 3):
        raise Error(f"a must be M x D or M x H x D, but has the shape {a}")
    if a[1:] != b[1:]:
        raise Error(
            f"a and b must agree but for their first size, "
            f"but have the shapes {a} and {b}"
        )
    return a[0], b[0]


def check_pattern(pattern: Shape, product: Shape) -> None:
    if pattern != product:
        raise Error(
            f"pattern must have the shape of a @ b.T, {product}, but has {pattern}"
        )


def check_pair(pattern: Sequence[Any]) -> None:
    if len(pattern) != 2:
        raise Error(f"pattern must be (rows, columns), but has {len(pattern)} items")


def check_rows_and_columns(rows: Shape, columns: Shape) -> None:
    if len(rows) != 1 or rows != columns:
        raise Error(
            f"rows and columns must be vectors of one size, "
            f"but have the shapes {rows} and {columns}"
        )
