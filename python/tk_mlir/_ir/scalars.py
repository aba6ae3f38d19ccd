"""Arithmetic on elements, as the body of a linalg op or of a combiner spells it."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from .._error import Error
from .._types import NUMPY_NAMES, DType
from .program import Size, Value, list_of

Number = bool | int | float | complex

BOOL, INT32, INT64 = map(np.dtype, ("bool", "int32", "int64"))
FLOAT32, FLOAT64 = map(np.dtype, ("float32", "float64"))

_MLIR_NAMES = {numpy: mlir for mlir, numpy in NUMPY_NAMES.items()}


def kind_of(dtype: DType) -> str:
    """NumPy's kind, but with bfloat16 among the floats."""
    return "f" if dtype.kind == "V" else dtype.kind


def signless(dtype: DType) -> DType:
    """What arith computes in, where the op has the sign and the type has none."""
    return np.dtype(f"i{dtype.itemsize}") if dtype.kind == "u" else dtype


def element_type(dtype: DType) -> str:
    return _MLIR_NAMES[signless(dtype).name]


def _part_of(complex_type: DType) -> DType:
    return np.dtype(f"f{complex_type.itemsize // 2}")


def _literal(number: Number, dtype: DType) -> str:
    if kind_of(dtype) == "f":
        with np.errstate(over="ignore"):
            rounded = np.array(number, FLOAT64).astype(dtype)
        bits = hex(int(rounded.view(f"u{dtype.itemsize}")))
    elif dtype.kind == "b":
        bits = str(int(bool(number)))
    else:
        bits = str(int(number.real) % 2 ** (8 * dtype.itemsize))
    return f"{bits} : {element_type(dtype)}"


def spell_constant(number: Number, dtype: DType) -> str:
    if dtype.kind != "c":
        return f"arith.constant {_literal(number, dtype)}"
    parts = (_literal(x, _part_of(dtype)) for x in (number.real, number.imag))
    return f"complex.constant [{list_of(parts)}] : {element_type(dtype)}"


def _by_kind(**ops: str) -> dict[str, str]:
    return {kind: op for kinds, op in ops.items() for kind in kinds}


def _comparison(floats: str, integers: str, has_sign: bool = True) -> dict[str, str]:
    return _by_kind(
        f=f"arith.cmpf {floats},",
        i=f"arith.cmpi {'s' * has_sign}{integers},",
        ub=f"arith.cmpi {'u' * has_sign}{integers},",
    )


_COMPARISONS = {
    "equal": _comparison("oeq", "eq", has_sign=False) | {"c": "complex.eq"},
    "not_equal": _comparison("une", "ne", has_sign=False) | {"c": "complex.neq"},
    "less": _comparison("olt", "lt"),
    "less_equal": _comparison("ole", "le"),
}
_OPERATIONS = {
    "add": _by_kind(f="arith.addf", iu="arith.addi", b="arith.ori", c="complex.add"),
    "sub": _by_kind(f="arith.subf", iu="arith.subi", c="complex.sub"),
    "mul": _by_kind(f="arith.mulf", iu="arith.muli", b="arith.andi", c="complex.mul"),
    "div": _by_kind(f="arith.divf", c="complex.div"),
    "max": _by_kind(f="arith.maximumf", i="arith.maxsi", ub="arith.maxui"),
    "min": _by_kind(f="arith.minimumf", i="arith.minsi", ub="arith.minui"),
    "and": _by_kind(iub="arith.andi"),
    "or": _by_kind(iub="arith.ori"),
    "xor": _by_kind(iub="arith.xori"),
    "neg": _by_kind(f="arith.negf", c="complex.neg"),
    "abs": _by_kind(f="math.absf", i="math.absi"),
    "conj": _by_kind(c="complex.conj"),
    **_COMPARISONS,
}


class Scalar(NamedTuple):
    name: str
    dtype: DType

    def __str__(self) -> str:
        return self.name


class Coordinate(NamedTuple):
    """A position in one dimension: the counter of a loop, or its mirror image."""

    loop: int
    mirrored_in: Size | None = None


# None is the one position of a dimension of size 1.
Point = tuple[Coordinate | None, ...]


class Body:
    """The ops that compute an element, and what they read from outside."""

    def __init__(self) -> None:
        self.inputs: dict[tuple[Value, Point], Scalar] = {}
        self.coordinates: set[Coordinate] = set()
        self.known: dict[Hashable, Scalar] = {}
        self._names: dict[str, str] = {}

    @property
    def lines(self) -> list[str]:
        return [f"  {name} = {op}" for op, name in self._names.items()]

    def _add(self, op: str) -> str:
        return self._names.setdefault(op, f"%s{len(self._names)}")

    def constant(self, number: Number, dtype: DType) -> Scalar:
        return Scalar(self._add(spell_constant(number, dtype)), dtype)

    def integer(self, index: object) -> Scalar:
        """An int64, from the name of an index."""
        return Scalar(self._add(f"arith.index_cast {index} : index to i64"), INT64)

    def _index(self, size: Size) -> str:
        is_static = isinstance(size, int)
        return self._add(f"arith.constant {size} : index") if is_static else str(size)

    def position(self, coordinate: Coordinate | None) -> str:
        """The name of an index."""
        if coordinate is None:
            return self._index(0)
        self.coordinates.add(coordinate)
        counter = self._add(f"linalg.index {coordinate.loop} : index")
        if coordinate.mirrored_in is None:
            return counter
        last = self._index(coordinate.mirrored_in - 1)
        return self._add(f"arith.subi {last}, {counter} : index")

    def read(self, value: Value, point: Point, dtype: DType) -> Scalar:
        coordinates = [coordinate for coordinate in point if coordinate]
        self.coordinates.update(coordinates)
        if any(coordinate.mirrored_in is not None for coordinate in coordinates):
            indices = list_of(map(self.position, point))
            op = f"tensor.extract {value}[{indices}] : {value.type}"
            return Scalar(self._add(op), dtype)
        name = f"%in{len(self.inputs)}"
        return self.inputs.setdefault((value, point), Scalar(name, dtype))

    def apply(self, name: str, *operands: Scalar) -> Scalar:
        """One of the operations above, or else an op of the math dialect."""
        dtype = operands[0].dtype
        op = _OPERATIONS.get(name, {"f": f"math.{name}"}).get(kind_of(dtype))
        if op is None:
            raise Error(f"cannot compute {name} in {dtype}")
        result = self._add(f"{op} {list_of(operands)} : {element_type(dtype)}")
        return Scalar(result, result_type(name, dtype))

    def select(self, condition: Scalar, x: Scalar, y: Scalar) -> Scalar:
        op = f"arith.select {condition}, {x}, {y} : {element_type(x.dtype)}"
        return Scalar(self._add(op), x.dtype)

    def convert(self, x: Scalar, dtype: DType) -> Scalar:
        """As NumPy's astype."""
        source, target = kind_of(x.dtype), kind_of(dtype)
        if element_type(x.dtype) == element_type(dtype):
            return Scalar(x.name, dtype)
        if target == "b":
            return self.apply("not_equal", x, self.constant(0, x.dtype))
        if "c" in (source, target):
            return self._convert_complex(x, dtype)
        if source == target == "f" and x.dtype.itemsize == dtype.itemsize:
            return self.convert(self.convert(x, FLOAT32), dtype)
        widens = source == "b" or x.dtype.itemsize < dtype.itemsize
        if source == "f":
            op = {"i": "fptosi", "u": "fptoui"}.get(target)
            op = op or ("extf" if widens else "truncf")
        elif target == "f":
            op = "sitofp" if source == "i" else "uitofp"
        else:
            op = ("extsi" if source == "i" else "extui") if widens else "trunci"
        types = f"{element_type(x.dtype)} to {element_type(dtype)}"
        return Scalar(self._add(f"arith.{op} {x} : {types}"), dtype)

    def _convert_complex(self, x: Scalar, dtype: DType) -> Scalar:
        if x.dtype.kind == "c":
            part, type = _part_of(x.dtype), element_type(x.dtype)
            parts = [
                Scalar(self._add(f"complex.{name} {x} : {type}"), part)
                for name in ("re", "im")
            ]
        else:
            parts = [x, self.constant(0, x.dtype)]
        if dtype.kind != "c":
            return self.convert(parts[0], dtype)
        operands = list_of(self.convert(x, _part_of(dtype)) for x in parts)
        op = f"complex.create {operands} : {element_type(dtype)}"
        return Scalar(self._add(op), dtype)


def result_type(operation: str, dtype: DType) -> DType:
    return BOOL if operation in _COMPARISONS else dtype
