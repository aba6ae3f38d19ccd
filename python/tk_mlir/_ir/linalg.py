"""Writes a body as a linalg op, or as a reshape if it computes nothing."""

from collections.abc import Collection, Iterable
from itertools import pairwise

from .program import Program, Shape, Value, list_of, type_of, types_of
from .scalars import Body, Coordinate, Point, Scalar, element_type, signless

ACCUMULATOR = "%out"


def write_elementwise(
    program: Program, shape: Shape, body: Body, result: Scalar
) -> Value:
    if body.inputs and not body.lines:
        ((source, point),) = body.inputs
        loops = [place.loop for place in point if place]
        if loops == _long_axes(shape) and len(loops) == len(_long_axes(source.shape)):
            return _change_unit_dimensions(program, source, shape)
    output = program.empty(signless(result.dtype), shape)
    return write_generic(program, output, body, result)


def write_generic(
    program: Program,
    output: Value,
    body: Body,
    result: Scalar,
    reduced: Collection[int] = (),
) -> Value:
    """`output` lacks the `reduced` loops, and the body reads it as ACCUMULATOR."""
    loops = range(len(output.shape) + len(reduced))
    written = tuple(Coordinate(loop) for loop in loops if loop not in reduced)
    inputs = [value for value, _ in body.inputs]
    points = [*(point for _, point in body.inputs), written]
    maps = list_of(_affine_map(loops, point) for point in points)
    kinds = list_of('"reduction"' if i in reduced else '"parallel"' for i in loops)
    scalars = [*body.inputs.values(), Scalar(ACCUMULATOR, output.dtype)]
    lines = (
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}",
        f"    ins({list_of(inputs)} : {types_of(inputs)})" * bool(inputs)
        + f" outs({output} : {output.type}) {{",
        f"^bb0({declare(scalars)}):",
        *body.lines,
        f"  linalg.yield {result} : {element_type(result.dtype)}",
        "} ->",
    )
    return program.value("\n".join(lines), output.dtype, output.shape)


def declare(scalars: Iterable[Scalar]) -> str:
    return list_of(f"{x}: {element_type(x.dtype)}" for x in scalars)


def _affine_map(loops: range, point: Point) -> str:
    results = list_of(f"d{place.loop}" if place else 0 for place in point)
    return f"affine_map<({list_of(f'd{loop}' for loop in loops)}) -> ({results})>"


def collapse(program: Program, x: Value, groups: list[list[int]], to: Shape) -> Value:
    if len(to) == len(x.shape):
        return x
    op = f"tensor.collapse_shape {x} {groups} : {x.type} into"
    return program.value(op, x.dtype, to)


def expand(program: Program, x: Value, groups: list[list[int]], to: Shape) -> Value:
    if len(to) == len(x.shape):
        return x
    op = f"tensor.expand_shape {x} {groups} output_shape [{list_of(to)}]"
    return program.value(f"{op} : {x.type} into", x.dtype, to)


def cast(program: Program, x: Value, to: Shape) -> Value:
    """To the same sizes, of which others are static."""
    if x.type == type_of(x.dtype, to):
        return Value(x.name, x.dtype, to)
    return program.value(f"tensor.cast {x} : {x.type} to", x.dtype, to)


def _long_axes(shape: Shape) -> list[int]:
    return [axis for axis, size in enumerate(shape) if size != 1]


def _change_unit_dimensions(program: Program, x: Value, to: Shape) -> Value:
    def squeeze(shape: Shape) -> Shape:
        return tuple(size for size in shape if size != 1)

    if list(map(_is_unit, x.shape)) == list(map(_is_unit, to)):
        return cast(program, x, to)
    x = collapse(program, x, _group_units(x.shape), squeeze(x.shape))
    return expand(program, cast(program, x, squeeze(to)), _group_units(to), to)


def _is_unit(size: object) -> bool:
    return size == 1


def _group_units(shape: Shape) -> list[list[int]]:
    """1 x m x 1 x n gives [[0, 1, 2], [3]]."""
    groups = pairwise([0, *_long_axes(shape)[1:], len(shape)])
    return [list(range(*group)) for group in groups] if _long_axes(shape) else []
