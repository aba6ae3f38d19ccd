"""What a case is: one op with its sizes, its seeded operands and its exact result."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import ml_dtypes
import numpy as np
import scipy.sparse
import scipy.special
from numpy.random import Generator
from numpy.typing import NDArray

from .matrix_market import read_matrix

Array = NDArray[Any]
Shape = tuple[int, ...]
# By name, in the order of the tk function's arguments.
Operands = dict[str, Array]
# The result in double precision, and the magnitude that its error is relative to.
Exact = tuple[Array, Array]

DTYPES: dict[str, Any] = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
    "i32": np.int32,
    "i64": np.int64,
    "complex<f32>": np.complex64,
}
UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "mul": np.multiply,
    "max": np.maximum,
    "logaddexp": np.logaddexp,
}
LOGIT_SCALE = 0.125


@dataclass(frozen=True)
class Softmax:
    shape: Shape
    axis: int = -1
    type: str = "f32"
    log: bool = False
    # The input is x * LOGIT_SCALE + mask, with a mask over the last two axes.
    masked: bool = False

    def __str__(self) -> str:
        return words(
            "log" * self.log,
            "softmax(x * s + mask)" if self.masked else "softmax",
            _type(self.type),
            spell(self.shape) + _axis(self.axis),
        )

    def scaled(self, factor: float) -> "Softmax":
        return replace(self, shape=scale_largest(self.shape, factor))

    def operands(self, rng: Generator) -> Operands:
        operands = {"x": draw(rng, self.shape, self.type)}
        if self.masked:
            operands["mask"] = draw(rng, self.shape[-2:], self.type)
        return operands

    def exact(self, operands: Operands) -> Exact:
        x = widen(operands["x"])
        if self.masked:
            x = x * LOGIT_SCALE + widen(operands["mask"])
        if self.log:
            y = scipy.special.log_softmax(x, self.axis)
            return y, np.maximum(1, abs(y))
        y = scipy.special.softmax(x, self.axis)
        return y, y


@dataclass(frozen=True)
class Scan:
    kind: Literal["add", "mul", "max", "logaddexp"]
    shape: Shape
    axis: int = -1
    type: str = "f32"
    # Of `add` only.
    exclusive: bool = False
    reverse: bool = False

    def __str__(self) -> str:
        return words(
            f"scan {self.kind}",
            _type(self.type),
            "exclusive" * self.exclusive,
            "reverse" * self.reverse,
            spell(self.shape) + _axis(self.axis),
        )

    def scaled(self, factor: float) -> "Scan":
        return replace(self, shape=scale_largest(self.shape, factor))

    def operands(self, rng: Generator) -> Operands:
        x = draw(rng, self.shape, self.type)
        # Factors near 1, so that no product overflows or turns subnormal.
        return {"x": 1 + x / 64 if self.kind == "mul" else x}

    def exact(self, operands: Operands) -> Exact:
        def scan(x: Array) -> Array:
            flipped = (self.axis,) * self.reverse
            y = UFUNCS[self.kind].accumulate(np.flip(x, flipped), self.axis)
            return np.flip(y, flipped)

        x = widen(operands["x"])
        y = scan(x) - x if self.exclusive else scan(x)
        return y, scan(abs(x)) if self.kind == "add" else np.maximum(1, abs(y))


@dataclass(frozen=True)
class Recurrence:
    """h[t] = a[t] * h[t - 1] + x[t], as in a state-space model."""

    shape: Shape
    axis: int = -1
    type: str = "f32"

    def __str__(self) -> str:
        sizes = spell(self.shape) + _axis(self.axis)
        return words("linear recurrence", _type(self.type), sizes)

    def scaled(self, factor: float) -> "Recurrence":
        return replace(self, shape=scale_largest(self.shape, factor))

    def operands(self, rng: Generator) -> Operands:
        a: Array = rng.uniform(0.9, 1, self.shape)
        if self.type.startswith("complex"):
            a = a * np.exp(1j * rng.uniform(0, np.pi, self.shape))
        x = draw(rng, self.shape, self.type)
        return {"a": a.astype(x.dtype), "x": x}

    def exact(self, operands: Operands) -> Exact:
        a, x = (np.moveaxis(widen(operands[name]), self.axis, 0) for name in "ax")
        y, magnitude = _recur(a, x), _recur(abs(a), abs(x))
        return np.moveaxis(y, 0, self.axis), np.moveaxis(magnitude, 0, self.axis)


@dataclass(frozen=True)
class Scatter:
    kind: Literal["add", "max", "assign"]
    count: int
    shape: Shape
    depth: int = 1
    type: str = "f32"
    spread: Literal["uniform", "skewed", "distinct", "hot"] = "uniform"

    def __str__(self) -> str:
        spread = self.spread * (self.spread in ("skewed", "distinct"))
        return words(
            f"scatter {self.kind}",
            _type(self.type),
            f"{self.count}",
            spread,
            f"{'rows' if self.slice else 'scalars'} into {spell(self.shape)}"
            + f", depth {self.depth}" * (1 < self.depth < len(self.shape))
            + ", 90% on one" * (self.spread == "hot"),
        )

    @property
    def indexed(self) -> Shape:
        return self.shape[: self.depth]

    @property
    def slice(self) -> Shape:
        return self.shape[self.depth :]

    def scaled(self, factor: float) -> "Scatter":
        shape = scale_largest(self.shape, factor)
        growth = math.prod(shape[: self.depth]) / math.prod(self.indexed)
        return replace(self, shape=shape, count=scale(self.count, growth))

    def operands(self, rng: Generator) -> Operands:
        rows = pick(rng, math.prod(self.indexed), self.count, self.spread)
        return {
            "dest": draw(rng, self.shape, self.type),
            "indices": np.stack(np.unravel_index(rows, self.indexed), axis=1),
            "updates": draw(rng, (self.count, *self.slice), self.type),
        }

    def exact(self, operands: Operands) -> Exact:
        y, updates = widen(operands["dest"]), widen(operands["updates"])
        at, magnitude = tuple(operands["indices"].T), abs(y)
        if self.kind == "assign":
            y[at] = updates
        else:
            UFUNCS[self.kind].at(y, at, updates)
        np.add.at(magnitude, at, abs(updates))
        return y, magnitude


@dataclass(frozen=True)
class Sparse:
    format: Literal["CSR", "COO sorted", "COO shuffled"]
    shape: tuple[int, int]
    entries: int
    n: int
    type: str = "f32"
    spread: Literal["uniform", "skewed", "hub"] = "uniform"
    adjoint: bool = False
    # The result is relu(A·B + bias), with a bias for each column.
    relu: bool = False
    # A Matrix Market file that holds A, which is otherwise random.
    file: Path | None = None
    # tk may lay out A, which is CSR, ahead of the timed calls.
    prepared: bool = False

    def __str__(self) -> str:
        return words(
            "relu(A·B + bias)" * self.relu,
            "prepared" * self.prepared,
            self.format,
            _type(self.type),
            "adjoint" * self.adjoint,
            str(self.file or ""),
            f"{spell(self.shape)}, {self.entries}",
            "skewed" * (self.spread == "skewed"),
            "entries" + " in one row" * (self.spread == "hub") + f", N={self.n}",
        )

    @staticmethod
    def from_file(file: Path, n: int) -> "Sparse":
        a = _read_matrix(file)
        type = "complex<f32>" if a.dtype.kind == "c" else "f32"
        return Sparse("CSR", a.shape, a.nnz, n, type, file=file)

    @property
    def is_csr(self) -> bool:
        return self.format == "CSR"

    @property
    def result_shape(self) -> tuple[int, int]:
        return self.shape[self.adjoint], self.n

    def scaled(self, factor: float) -> "Sparse":
        if self.file:
            return self
        m, k = (scale(size, factor) for size in self.shape)
        entries = min(scale(self.entries, factor), m * k)
        return replace(self, shape=(m, k), entries=entries)

    def operands(self, rng: Generator) -> Operands:
        a = _read_matrix(self.file) if self.file else self._random_matrix(rng)
        if self.is_csr:
            operands = {
                "offsets": a.indptr.astype(np.int32),
                "columns": a.indices.astype(np.int32),
                "values": a.data,
            }
        else:
            shuffled = self.format == "COO shuffled"
            order = rng.permutation(a.nnz) if shuffled else np.arange(a.nnz)
            indices = np.stack(a.tocoo().coords, axis=1).astype(np.int64)
            operands = {"indices": indices[order], "values": a.data[order]}
        operands["values"] = operands["values"].astype(DTYPES[self.type])
        operands["b"] = draw(rng, (self.shape[not self.adjoint], self.n), self.type)
        if self.relu:
            operands["bias"] = draw(rng, (self.n,), self.type)
        return operands

    def exact(self, operands: Operands) -> Exact:
        a = self.to_scipy(operands, widen(operands["values"]))
        a, b = a.T if self.adjoint else a, widen(operands["b"])
        y, magnitude = a @ b, abs(a) @ abs(b)
        if self.relu:
            bias = widen(operands["bias"])
            return np.maximum(y + bias, 0), magnitude + abs(bias)
        return y, magnitude

    def to_scipy(self, operands: Operands, values: Array) -> Any:
        """A in its own format, with these values."""
        if self.is_csr:
            parts = values, operands["columns"], operands["offsets"]
            return scipy.sparse.csr_array(parts, self.shape)
        rows, columns = operands["indices"].T.astype(np.int32, order="C")
        return scipy.sparse.coo_array((values, (rows, columns)), self.shape)

    def _random_matrix(self, rng: Generator) -> Any:
        m, k = self.shape
        if self.spread == "uniform":
            flat = pick(rng, m * k, self.entries, "distinct")
        elif self.spread == "hub":
            flat = m // 2 * k + pick(rng, k, self.entries, "distinct")
        else:
            # Twice as many as needed, since some coincide.
            rows, columns = (pick(rng, s, 2 * self.entries, "skewed") for s in (m, k))
            flat = rng.permutation(np.unique(rows * k + columns))[: self.entries]
        values = widen(draw(rng, flat.shape, self.type))
        return scipy.sparse.csr_array((values, np.divmod(flat, k)), self.shape)


Case = Softmax | Scan | Recurrence | Scatter | Sparse


def _recur(a: Array, x: Array) -> Array:
    """Solves for the odd steps first, two at a time."""
    h = x.copy()
    if len(x) > 1:
        h[1::2] = _recur(a[1::2] * a[:-1:2], a[1::2] * x[:-1:2] + x[1::2])
        h[2::2] += a[2::2] * h[1:-1:2]
    return h


def _read_matrix(file: Path) -> Any:
    return scipy.sparse.csr_array(read_matrix(file))


def draw(rng: Generator, shape: Shape, type: str) -> Array:
    if type.startswith("i"):
        return rng.integers(-100, 100, shape, DTYPES[type])
    x: Array = rng.standard_normal(shape, np.float32)
    if type.startswith("complex"):
        x = x + 1j * rng.standard_normal(shape, np.float32)
    return x.astype(DTYPES[type], copy=False)


def pick(rng: Generator, size: int, count: int, spread: str) -> Array:
    """`count` numbers below `size`."""
    if spread == "skewed":
        frequency = rng.permutation(np.arange(1, size + 1) ** -0.8)
        counts = rng.multinomial(count, frequency / frequency.sum())
        return rng.permutation(np.repeat(np.arange(size), counts))
    picks = rng.choice(size, count, replace=spread != "distinct")
    if spread == "hot":
        picks[rng.random(count) < 0.9] = size // 2
    return picks


def widen(x: Array) -> Array:
    return x.astype({"i": np.int64, "c": np.complex128}.get(x.dtype.kind, np.float64))


def scale(size: int, factor: float) -> int:
    return max(1, round(size * factor))


def scale_largest(shape: Shape, factor: float) -> Shape:
    i = shape.index(max(shape))
    return *shape[:i], scale(shape[i], factor), *shape[i + 1 :]


def words(*words: str) -> str:
    return " ".join(filter(None, words))


def spell(shape: Shape) -> str:
    return "x".join(map(str, shape))


def _type(type: str) -> str:
    return type * (type != "f32")


def _axis(axis: int) -> str:
    return f", axis {axis}" * (axis != -1)
