"""Writes the text of a single op's program."""

import re
from dataclasses import dataclass

import numpy as np

from ._compiler import compile
from ._error import Error
from ._function import Function
from ._messages import with_numpy_names
from ._types import DType, TensorType


@dataclass(frozen=True)
class Value:
    name: str
    type: TensorType

    def __str__(self) -> str:
        return self.name


class Builder:
    """Writes a function, which is named after its one tk op."""

    def __init__(self, op: str) -> None:
        self._op = op
        self._arguments: list[str] = []
        self._lines: list[str] = []

    def argument(self, dtype: DType, rank: int, *static: int) -> Value:
        type = TensorType(dtype, (None,) * rank + static)
        name = f"%arg{len(self._arguments)}"
        self._arguments.append(f"{name}: {type}")
        return Value(name, type)

    def index_argument(self) -> str:
        name = f"%arg{len(self._arguments)}"
        self._arguments.append(f"{name}: index")
        return name

    def scalar(self, op: str) -> str:
        name = f"%{len(self._lines)}"
        self._lines.append(f"{name} = {op}")
        return name

    def tensor(self, op: str, type: TensorType) -> Value:
        """`op` lacks only the result's type."""
        return Value(self.scalar(f"{op} {type}"), type)

    def index(self, value: int) -> str:
        return self.scalar(f"arith.constant {value} : index")

    def dynamic_sizes(self, x: Value) -> list[str]:
        return [
            self.scalar(f"tensor.dim {x}, {self.index(axis)} : {x.type}")
            for axis, size in enumerate(x.type.shape)
            if size is None
        ]

    def cast(self, op: str, x: Value, dtype: DType) -> Value:
        if x.type.dtype.name == dtype.name:
            return x
        return self.tensor(f"{op} {x} : {x.type} to", TensorType(dtype, x.type.shape))

    def widen(self, x: Value, dtype: DType) -> Value:
        """Keeps the low bits of integers or bools."""
        x = self.cast("tensor.bitcast", x, _signless(x.type.dtype))
        return self.cast("arith.extui", x, dtype)

    def narrow(self, x: Value, dtype: DType) -> Value:
        """As NumPy's astype, from integers."""
        if dtype.kind != "b":
            x = self.cast("arith.trunci", x, _signless(dtype))
            return self.cast("tensor.bitcast", x, dtype)
        zero = self.scalar(f"arith.constant 0 : i{8 * x.type.dtype.itemsize}")
        sizes = ", ".join(self.dynamic_sizes(x))
        zeros = self.tensor(
            f"tensor.splat {zero}{f'[{sizes}]' * bool(sizes)} :", x.type
        )
        name = self.scalar(f"arith.cmpi ne, {x}, {zeros} : {x.type}")
        return Value(name, TensorType(dtype, x.type.shape))

    def collapse(self, x: Value, rank: int) -> Value:
        """To a vector, or from one element to rank 0."""
        groups = [list(range(len(x.type.shape)))] * rank
        type = TensorType(x.type.dtype, (None,) * rank)
        return self.tensor(f"tensor.collapse_shape {x} {groups} : {x.type} into", type)

    def expand(self, x: Value, *sizes: str | int) -> Value:
        """From a vector, or from rank 0 to one element."""
        groups = [list(range(len(sizes)))] * len(x.type.shape)
        shape = tuple(size if isinstance(size, int) else None for size in sizes)
        return self.tensor(
            f"tensor.expand_shape {x} {groups}"
            f" output_shape [{', '.join(map(str, sizes))}] : {x.type} into",
            TensorType(x.type.dtype, shape),
        )

    def flatten(self, x: Value) -> Value:
        rank = len(x.type.shape)
        return x if rank == 1 else self.collapse(x, 1) if rank else self.expand(x, 1)

    def unflatten(self, x: Value, like: Value) -> Value:
        sizes = self.dynamic_sizes(like)
        if len(sizes) == 1:
            return x
        return self.expand(x, *sizes) if sizes else self.collapse(x, 0)

    def compile(self, result: Value, target: str) -> Function:
        lines = [
            f"func.func @{self._op}({', '.join(self._arguments)}) -> {result.type} {{",
            *self._lines,
            f"return {result} : {result.type} }}",
        ]
        try:
            return compile("\n".join(lines), target)[self._op]
        except Error as error:
            # The caller never saw the program that the verifier quotes.
            pattern = rf"'tk\.{self._op}' op (?:\([CG]\d+\) )?(.*)"
            if refusal := re.search(pattern, str(error)):
                raise Error(f"{self._op}: {with_numpy_names(refusal[1])}") from None
            raise


def _signless(dtype: DType) -> DType:
    return np.dtype(f"i{dtype.itemsize}") if dtype.kind == "u" else dtype
