"""The text of one MLIR function, and the sizes and tensors that it names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._compiler import compile
from .._error import Error
from .._function import Function
from .._messages import with_numpy_names
from .._types import DType, TensorType


@dataclass(frozen=True)
class DynamicSize:
    """A value of type index. Two are equal if they are known to be."""

    program: "Program"
    name: str

    def __str__(self) -> str:
        return self.name

    def combine(self, op: str, other: "Size") -> "DynamicSize":
        operands = f"{self}, {self.program.index(other)}"
        return self.program.size(f"arith.{op} {operands} : index")

    def __add__(self, other: "Size") -> "DynamicSize":
        return self if other == 0 else self.combine("addi", other)

    def __mul__(self, other: "Size") -> "DynamicSize":
        return self if other == 1 else self.combine("muli", other)

    def __sub__(self, other: "Size") -> "DynamicSize":
        return self if other == 0 else self.combine("subi", other)

    def __rsub__(self, other: int) -> "DynamicSize":
        return self.program.index(other) - self

    def __floordiv__(self, other: "Size") -> "DynamicSize":
        return self if other == 1 else self.combine("floordivsi", other)

    __radd__, __rmul__ = __add__, __mul__


Size = int | DynamicSize
Shape = tuple[Size, ...]


def type_of(dtype: DType, shape: Iterable[Size | None]) -> TensorType:
    return TensorType(dtype, tuple(n if isinstance(n, int) else None for n in shape))


@dataclass(frozen=True)
class Value:
    """An argument, or the result of an op."""

    name: str
    dtype: DType
    shape: Shape

    def __str__(self) -> str:
        return self.name

    @property
    def type(self) -> TensorType:
        return type_of(self.dtype, self.shape)


def list_of(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def types_of(values: Iterable[Value]) -> str:
    return list_of(value.type for value in values)


class Program:
    """A function that is being written. An op that it has already is not repeated."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._arguments: list[str] = []
        self._names: dict[str, str] = {}
        self._lines: list[str] = []

    def add_argument(self, type: object, is_donated: bool = False) -> str:
        name = f"%arg{len(self._arguments)}"
        self._arguments.append(f"{name}: {type}{' {tk.donated}' * is_donated}")
        return name

    def is_argument(self, value: Value) -> bool:
        return value.name.startswith("%arg")

    def add(self, op: str, results: int = 1) -> str:
        """The name of the op's result, or of the group of its results."""
        if op not in self._names:
            name = self._names[op] = f"%{len(self._lines)}"
            self._lines.append(f"{name}{f':{results}' * (results > 1)} = {op}")
        return self._names[op]

    def size(self, op: str) -> DynamicSize:
        return DynamicSize(self, self.add(op))

    def index(self, size: Size) -> DynamicSize:
        if isinstance(size, DynamicSize):
            return size
        return self.size(f"arith.constant {size} : index")

    def require_equal(self, x: Size, y: Size, message: str) -> None:
        """Fails the call unless the two sizes are equal."""
        equal = self.add(f"arith.cmpi eq, {self.index(x)}, {self.index(y)} : index")
        self._lines.append(f'cf.assert {equal}, "{message}"')

    def value(self, op: str, dtype: DType, shape: Shape) -> Value:
        """`op` lacks only the result's type."""
        return Value(self.add(f"{op} {type_of(dtype, shape)}"), dtype, shape)

    def empty(self, dtype: DType, shape: Shape) -> Value:
        sizes = list_of(size for size in shape if isinstance(size, DynamicSize))
        return self.value(f"tensor.empty({sizes}) :", dtype, shape)

    def text(self, results: Sequence[Value]) -> str:
        types = types_of(results)
        return "\n".join(
            (
                f"func.func @{self._name}({list_of(self._arguments)}) -> ({types}) {{",
                *self._lines,
                f"return {list_of(results)} : {types}",
                "}",
            )
        )

    def compile(self, results: Sequence[Value], target: str) -> Function:
        return compile_function(self.text(results), target)


def compile_function(text: str, target: str) -> Function:
    """Takes what `Program.text` gives."""
    name = text[text.find("@") + 1 : text.find("(")]
    try:
        return compile(text, target)[name]
    except Error as error:
        # The caller never saw the program that the verifier quotes.
        pattern = r"'tk\.\w+' op (?:\([CG]\d+\) )?(.*)"
        if refusal := re.search(pattern, str(error)):
            raise Error(f"{name}: {with_numpy_names(refusal[1])}") from None
        raise
