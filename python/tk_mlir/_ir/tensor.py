"""Tensors as formulas, which become linalg ops only where a value is needed."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from .._types import DType
from .linalg import write_elementwise
from .program import DynamicSize, Program, Shape, Size, Value, type_of
from .scalars import (
    INT64,
    Body,
    Coordinate,
    Number,
    Point,
    Scalar,
    element_type,
    kind_of,
    result_type,
    signless,
)

Formula = Callable[[Body, Point], Scalar]


class Tensor:
    """A formula for the element at any point.

    Operators and views only build formulas, so each op that reads the result computes
    it again, and `stored` says not to. Operands broadcast as in NumPy, where a size
    is the constant 1. They have one element type, which a Python number takes.
    """

    def __init__(
        self, program: Program, dtype: DType, shape: Iterable[Size], formula: Formula
    ) -> None:
        self.program, self.dtype, self.shape = program, dtype, tuple(shape)
        self._formula = formula

    @staticmethod
    def of(program: Program, value: Value) -> "Tensor":
        def read(body: Body, point: Point) -> Scalar:
            return body.read(tensor.signless_value, point, value.dtype)

        tensor = Tensor(program, value.dtype, value.shape, read)
        tensor.value = value
        return tensor

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def at(self, body: Body, point: Point) -> Scalar:
        """`point` may have more dimensions, and larger ones, as a broadcast has."""
        own = zip(self.shape, point[len(point) - self.ndim :], strict=True)
        point = tuple(None if size == 1 else place for size, place in own)
        if (self, point) not in body.known:
            body.known[self, point] = self._formula(body, point)
        return body.known[self, point]

    @cached_property
    def _trace(self) -> tuple[Body, Scalar]:
        body = Body()
        return body, self.at(body, tuple(map(Coordinate, range(self.ndim))))

    @cached_property
    def value(self) -> Value:
        value = write_elementwise(self.program, self.shape, *self._trace)
        return _cast(self.program, value, self.dtype)

    @property
    def signless_value(self) -> Value:
        return _cast(self.program, self.value, signless(self.dtype))

    @property
    def scalar(self) -> Scalar | None:
        """The argument that every element is, if there is one."""
        body, element = self._trace
        return None if body.inputs or body.lines else element

    def stored(self) -> "Tensor":
        return Tensor.of(self.program, self.value)

    def coordinates_along(self, axis: int) -> set[Coordinate]:
        """How the formula uses the position on an axis: in a broadcast, not at all."""
        return {place for place in self._trace[0].coordinates if place.loop == axis}

    def view(self, axes: Sequence[int | None]) -> "Tensor":
        """Dimension i is this one's `axes[i]`, or a new one of size 1 for None.

        A dimension that is left out is read at 0.
        """

        def formula(body: Body, point: Point) -> Scalar:
            places = dict(zip(axes, point, strict=True))
            return self.at(body, tuple(map(places.get, range(self.ndim))))

        if list(axes) == list(range(self.ndim)):
            return self
        shape = (1 if axis is None else self.shape[axis] for axis in axes)
        return Tensor(self.program, self.dtype, shape, formula)

    def spread(self, axes: Sequence[int], rank: int) -> "Tensor":
        """Undoes `view`: dimension i becomes `axes[i]`, and the others have size 1."""
        return self.view([axes.index(i) if i in axes else None for i in range(rank)])

    def unsqueeze(self, axis: int) -> "Tensor":
        axes: list[int | None] = list(range(self.ndim))
        axes.insert(axis % (self.ndim + 1), None)
        return self.view(axes)

    def moveaxis(self, source: int, destination: int) -> "Tensor":
        axes = list(range(self.ndim))
        axes.insert(destination % self.ndim, axes.pop(source))
        return self.view(axes)

    def broadcast_to(self, shape: Iterable[Size]) -> "Tensor":
        shape = tuple(shape)
        if shape == self.shape:
            return self
        return Tensor(self.program, self.dtype, shape, self.at)

    def flip(self, axis: int) -> "Tensor":
        def formula(body: Body, point: Point) -> Scalar:
            places = list(point)
            if place := point[axis]:
                size = self.shape[axis] if place.mirrored_in is None else None
                places[axis] = Coordinate(place.loop, size)
            return self.at(body, tuple(places))

        return Tensor(self.program, self.dtype, self.shape, formula)

    def astype(self, dtype: DType) -> "Tensor":
        if dtype == self.dtype:
            return self
        return _combine(lambda body, x: body.convert(x, dtype), dtype, self)

    def __add__(self, other: "Operand") -> "Tensor":
        return apply("add", self, other)

    def __sub__(self, other: "Operand") -> "Tensor":
        return apply("sub", self, other)

    def __rsub__(self, other: "Operand") -> "Tensor":
        return apply("sub", other, self)

    def __mul__(self, other: "Operand") -> "Tensor":
        return apply("mul", self, other)

    def __truediv__(self, other: "Operand") -> "Tensor":
        return apply("div", self, other)

    def __rtruediv__(self, other: "Operand") -> "Tensor":
        return apply("div", other, self)

    def __neg__(self) -> "Tensor":
        return apply("neg", self) if kind_of(self.dtype) in "fc" else 0 - self

    def __lt__(self, other: "Operand") -> "Tensor":
        return apply("less", self, other)

    def __le__(self, other: "Operand") -> "Tensor":
        return apply("less_equal", self, other)

    def __gt__(self, other: "Operand") -> "Tensor":
        return apply("less", other, self)

    def __ge__(self, other: "Operand") -> "Tensor":
        return apply("less_equal", other, self)

    def __and__(self, other: "Operand") -> "Tensor":
        return apply("and", self, other)

    def __or__(self, other: "Operand") -> "Tensor":
        return apply("or", self, other)

    def __invert__(self) -> "Tensor":
        return apply("xor", self, -1)

    __radd__, __rmul__ = __add__, __mul__


Operand = Tensor | Number | DynamicSize


def argument(
    program: Program,
    dtype: DType,
    shape: Iterable[Size | None],
    *,
    donated: bool = False,
) -> Tensor:
    """The program's next argument. None is a dynamic size that is not yet known."""
    shape = tuple(shape)
    type = type_of(dtype, shape)
    name = program.add_argument(type, donated)
    sizes = (
        program.size(f"tensor.dim {name}, {program.index(axis)} : {type}")
        if size is None
        else size
        for axis, size in enumerate(shape)
    )
    return Tensor.of(program, Value(name, dtype, tuple(sizes)))


def scalar_argument(program: Program, dtype: DType) -> Tensor:
    """The program's next argument, a number that is not unsigned."""
    scalar = Scalar(program.add_argument(element_type(dtype)), dtype)
    return Tensor(program, dtype, (), lambda body, point: scalar)


def as_size(x: Tensor) -> DynamicSize:
    """The value of an int64 of rank 0."""
    element = x.program.add(f"tensor.extract {x.value}[] : {x.value.type}")
    return x.program.size(f"arith.index_cast {element} : i64 to index")


def size_argument(program: Program) -> DynamicSize:
    """The program's next argument, an integer."""
    return DynamicSize(program, program.add_argument("index"))


def full(program: Program, shape: Shape, fill: Number | Size, dtype: DType) -> Tensor:
    def formula(body: Body, point: Point) -> Scalar:
        if isinstance(fill, DynamicSize):
            return body.convert(body.integer(fill), dtype)
        return body.constant(fill, dtype)

    return Tensor(program, dtype, shape, formula)


def positions(program: Program, shape: Shape, axis: int) -> Tensor:
    """Each element's position on `axis`, as int64."""

    def formula(body: Body, point: Point) -> Scalar:
        return body.integer(body.position(point[axis]))

    return Tensor(program, INT64, shape, formula)


def apply(operation: str, *operands: Operand) -> Tensor:
    """An elementwise operation of `Body.apply`, such as "max" or "exp"."""
    tensors = _as_tensors(operands)
    dtype = result_type(operation, tensors[0].dtype)
    return _combine(lambda body, *x: body.apply(operation, *x), dtype, *tensors)


def where(condition: Tensor, x: Operand, y: Operand) -> Tensor:
    """At least one of `x` and `y` is a tensor."""
    choices = _as_tensors((x, y))
    return _combine(Body.select, choices[0].dtype, condition, *choices)


def _as_tensors(operands: Sequence[Operand]) -> list[Tensor]:
    tensors = [x for x in operands if isinstance(x, Tensor)]
    (dtype,) = {x.dtype for x in tensors}
    return [
        x if isinstance(x, Tensor) else full(tensors[0].program, (), x, dtype)
        for x in operands
    ]


def _combine(compute: Callable[..., Scalar], dtype: DType, *tensors: Tensor) -> Tensor:
    def formula(body: Body, point: Point) -> Scalar:
        return compute(body, *(x.at(body, point) for x in tensors))

    return Tensor(tensors[0].program, dtype, broadcast_shapes(*tensors), formula)


def broadcast_shapes(*tensors: Tensor) -> Shape:
    """A static size wins over a dynamic one, with which the call checks it."""
    shape: list[Size] = [1] * max(x.ndim for x in tensors)
    for x in tensors:
        for axis, size in enumerate(x.shape, len(shape) - x.ndim):
            if shape[axis] == 1 or (isinstance(size, int) and size != 1):
                shape[axis] = size
    return tuple(shape)


def _cast(program: Program, value: Value, dtype: DType) -> Value:
    """Between an unsigned type and its signless twin."""
    if value.dtype == dtype:
        return value
    op = f"tensor.bitcast {value} : {value.type} to"
    return program.value(op, dtype, value.shape)
