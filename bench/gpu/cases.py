"""The cases: a program, its operands, its exact result and PyTorch's way.

The kit's machine has no SciPy, so these are not the CPU benchmark's classes.
"""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Call = Callable[[], Any]

DTYPES: dict[str, Any] = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
    "i32": np.int32,
}
# The most multiplications that checking a sparse product may take.
_CHECKED_PRODUCTS = 2**26


@dataclass(frozen=True)
class Exact:
    """`result[where]` in float64, and what its error is relative to."""

    values: Array
    magnitude: Array
    where: Any = ...


@dataclass(frozen=True)
class Softmax:
    shape: Shape
    axis: int = -1
    type: str = "f32"
    flags: str = ""

    def __str__(self) -> str:
        return f"softmax {self.flags} {_describe(self.shape, self.type, self.axis)}"

    def program(self) -> str:
        op = f"tk.softmax %0 axis({self.axis}) {self.flags}"
        return _unary(op, _tensor(len(self.shape), self.type))

    def operands(self, rng: Generator) -> list[Array]:
        return [_random(rng, self.shape, self.type)]

    def exact(self, operands: list[Array]) -> Exact:
        y = operands[0].astype(np.float64)
        y -= y.max(self.axis, keepdims=True)
        y -= np.log(np.exp(y).sum(self.axis, keepdims=True))
        if self.flags == "log":
            return Exact(y, np.maximum(1, abs(y)))
        return Exact(np.exp(y, out=y), y)

    def pytorch(self, torch: Any, tensors: list[Any]) -> Call:
        function = torch.log_softmax if self.flags == "log" else torch.softmax
        return lambda: function(tensors[0], self.axis)


@dataclass(frozen=True)
class Scan:
    kind: str
    shape: Shape
    axis: int = -1
    type: str = "f32"
    flags: str = ""

    def __str__(self) -> str:
        data = _describe(self.shape, self.type, self.axis)
        return f"scan {self.kind} {self.flags} {data}"

    def program(self) -> str:
        op = f"tk.scan {self.kind} %0 axis({self.axis}) {self.flags}"
        return _unary(op, _tensor(len(self.shape), self.type))

    def operands(self, rng: Generator) -> list[Array]:
        x = _random(rng, self.shape, self.type)
        # Factors near 1, so that no product overflows.
        return [1 + x / 64 if self.kind == "mul" else x]

    def exact(self, operands: list[Array]) -> Exact:
        flipped = (self.axis,) * (self.flags == "reverse")
        ufunc = getattr(np, "multiply" if self.kind == "mul" else self.kind)
        x = np.flip(operands[0].astype(np.float64), flipped)
        y = ufunc.accumulate(x, self.axis)
        magnitude = abs(x).cumsum(self.axis) if ufunc is np.add else abs(y).clip(1)
        return Exact(np.flip(y, flipped), np.flip(magnitude, flipped))

    def pytorch(self, torch: Any, tensors: list[Any]) -> Call:
        x, axis = tensors[0], self.axis
        if self.kind == "logaddexp":
            return lambda: torch.logcumsumexp(x, axis)
        scan = torch.cumsum if self.kind == "add" else torch.cumprod
        if self.flags == "reverse":
            return lambda: scan(x.flip(axis), axis).flip(axis)
        return lambda: scan(x, axis, dtype=x.dtype)


@dataclass(frozen=True)
class Scatter:
    """Rows into a donated matrix, with the default bounds check."""

    kind: str
    count: int
    shape: tuple[int, int]
    spread: str = "uniform"
    type: str = "f32"
    flags: str = ""

    def __str__(self) -> str:
        rows = f"{self.count} {self.spread} rows"
        dest = _describe(self.shape, self.type)
        return f"scatter {self.kind} {self.flags} {rows} into {dest}"

    def program(self) -> str:
        matrix = _tensor(2, self.type)
        types = [matrix, "tensor<?x1xi64>", matrix]
        op = f"tk.scatter_nd {self.kind} %0, %1, %2 {self.flags}"
        op += f" : ({', '.join(types)}) -> {matrix}"
        return _function([matrix + " {tk.donated}", *types[1:]], op, matrix)

    def operands(self, rng: Generator) -> list[Array]:
        return [
            _random(rng, self.shape, self.type),
            _pick(rng, self.shape[0], self.count, self.spread)[:, None].copy(),
            _random(rng, (self.count, self.shape[1]), self.type),
        ]

    def exact(self, operands: list[Array]) -> Exact:
        dest, rows, updates = operands
        y, updates = dest.astype(np.float64), updates.astype(np.float64).ravel()
        at = (rows * self.shape[1] + np.arange(self.shape[1])).ravel()
        magnitude = np.zeros_like(y)
        if self.kind == "assign":
            y.ravel()[at] = updates
        elif self.kind == "max":
            np.maximum.at(y.ravel(), at, updates)
        else:
            magnitude = abs(y) + np.bincount(at, abs(updates), y.size).reshape(y.shape)
            y += np.bincount(at, updates, y.size).reshape(y.shape)
        return Exact(y, magnitude)

    def pytorch(self, torch: Any, tensors: list[Any]) -> Call:
        dest, rows, updates = tensors[0], tensors[1][:, 0], tensors[2]
        if self.kind == "assign":
            return lambda: dest.index_copy_(0, rows, updates)
        if self.kind == "max":
            return lambda: dest.index_reduce_(0, rows, updates, "amax")
        if self.flags == "deterministic":  # This one sorts.
            return lambda: dest.index_put_((rows,), updates, accumulate=True)
        return lambda: dest.index_add_(0, rows, updates)


@dataclass(frozen=True)
class Sparse:
    """A square matrix, times a dense one with `n` columns."""

    format: str
    size: int
    entries: int
    n: int
    spread: str = "uniform"
    flags: str = ""

    def __str__(self) -> str:
        entries = f"{self.entries} {self.spread} entries"
        return f"{self.format} {self.flags} {self.size}^2, {entries}, N={self.n}"

    def program(self) -> str:
        form, index = ("csr", "i32") if self.format == "CSR" else ("coo", "i64")
        matrix = _tensor(2, "f32")
        types = [_tensor(1, index), _tensor(1, index), _tensor(1, "f32"), matrix]
        op = f"""tk.sparse_matmul {form}(%0, %1, %2) shape[%size, %size], %3
            {self.flags} : ({", ".join(types)}) -> {matrix}"""
        size = f"%c0 = arith.constant 0 : index\n%size = tensor.dim %3, %c0 : {matrix}"
        return _function(types, op, matrix, size)

    def operands(self, rng: Generator) -> list[Array]:
        rows, columns = (_pick(rng, self.size, self.entries, self.spread) for _ in "rc")
        flat = np.unique(rows * self.size + columns)
        if self.format == "COO shuffled":
            rng.shuffle(flat)
        rows, columns = np.divmod(flat, self.size)
        if self.format == "CSR":
            rows = np.searchsorted(rows, np.arange(self.size + 1)).astype(np.int32)
            columns = columns.astype(np.int32)
        values = _random(rng, flat.shape, "f32")
        return [rows, columns, values, _random(rng, (self.size, self.n), "f32")]

    def exact(self, operands: list[Array]) -> Exact:
        rows, columns, values, b = operands
        if self.format == "CSR":
            rows = np.repeat(np.arange(self.size), np.diff(rows))
        if self.flags == "adjoint_a":
            rows, columns = columns, rows
        count = min(self.n, max(2, _CHECKED_PRODUCTS // values.size))
        sample = np.linspace(0, self.n - 1, count).round().astype(int)
        y, magnitude = np.empty((2, self.size, count))
        for i, column in enumerate(sample):
            terms = values * b[:, column].astype(np.float64)[columns]
            y[:, i] = np.bincount(rows, terms, self.size)
            magnitude[:, i] = np.bincount(rows, abs(terms), self.size)
        return Exact(y, magnitude, np.s_[:, sample])

    def pytorch(self, torch: Any, tensors: list[Any]) -> Call:
        (rows, columns, values, b), shape = tensors, (self.size, self.size)
        if self.format == "CSR":
            a = torch.sparse_csr_tensor(rows, columns, values, shape)
        else:
            a = torch.sparse_coo_tensor(torch.stack([rows, columns]), values, shape)
        if self.format == "COO sorted":
            a = a.coalesce()
        return lambda: (a.t() if self.flags == "adjoint_a" else a) @ b


Case = Softmax | Scan | Scatter | Sparse


def make_cases(is_small: bool) -> list[Case]:
    """Large cases hold several times as much as the 50 MB L2 cache of an H100."""

    def n(size: int) -> int:
        return max(3, size // 1024) if is_small else size

    return [
        Softmax((n(2**17), 512)),
        Softmax((n(2**13), 8192)),
        Softmax((n(512), 128256)),
        Softmax((1, n(2**26))),
        Softmax((n(2**22), 10)),
        Softmax((n(2**16), 1021)),
        Softmax((n(2**17), 1024), type="bf16"),
        Softmax((n(2**14), 4096), flags="log"),
        Softmax((21, n(2**21)), axis=0),
        Scan("add", (1, n(2**26))),
        Scan("add", (n(2**16), 1024)),
        Scan("add", (1, n(2**26)), type="i32"),
        Scan("add", (1, n(2**26)), flags="deterministic"),
        Scan("add", (n(2**13), 8192), axis=0),
        Scan("add", (n(2**25), 2), axis=0),
        Scan("mul", (n(2**18), 192), flags="reverse"),
        Scan("logaddexp", (n(2**14), 2048)),
        Scatter("add", n(2**19), (n(500_000), 128), "skewed"),
        Scatter("add", n(2**24), (n(2**20), 1)),
        Scatter("add", 32, (64, n(2**20))),
        Scatter("add", n(2**19), (n(500_000), 128), "skewed", "bf16"),
        Scatter("add", n(2**19), (n(500_000), 128), "skewed", flags="deterministic"),
        Scatter("assign", n(2**18), (n(2**19), 128), "distinct"),
        Scatter("max", n(2**21), (n(200_000), 32), "skewed"),
        Sparse("CSR", n(2**14), n(2**22), 1024),
        Sparse("CSR", n(10**6), n(10**7), 64, "skewed"),
        Sparse("CSR", n(10**6), n(2 * 10**7), 1),
        Sparse("COO sorted", n(2**18), n(2**23), 32),
        Sparse("COO shuffled", n(2**18), n(2**23), 32),
        Sparse("COO sorted", n(2**17), n(2**22), 128, flags="adjoint_a"),
    ]


def library_name(case: Case) -> str:
    """Programs have dynamic sizes, so several cases share one."""
    digest = hashlib.sha256(case.program().encode()).hexdigest()
    return f"{type(case).__name__.lower()}_{digest[:8]}"


def _tensor(rank: int, element: str) -> str:
    return f"tensor<{'?x' * rank}{element}>"


def _function(types: list[str], op: str, result: str, prologue: str = "") -> str:
    arguments = ", ".join(f"%{i}: {type}" for i, type in enumerate(types))
    body = f"{prologue}\n%y = {op}\nreturn %y : {result}"
    return f"func.func @main({arguments}) -> {result} {{\n{body}\n}}\n"


def _unary(op: str, type: str) -> str:
    return _function([type], f"{op} : {type}", type)


def _describe(shape: Shape, type: str, axis: int = -1) -> str:
    return "x".join(map(str, (*shape, type))) + f", axis {axis}" * (axis != -1)


def _random(rng: Generator, shape: Shape, type: str) -> Array:
    x: Array = rng.standard_normal(math.prod(shape), np.float32).reshape(shape)
    return (x * 100 if type == "i32" else x).astype(DTYPES[type], copy=False)


def _pick(rng: Generator, size: int, count: int, spread: str) -> Array:
    """`count` numbers below `size`; skewed ones have frequency rank^-0.8."""
    if spread != "skewed":
        return rng.choice(size, count, replace=spread != "distinct")
    frequency = rng.permutation(np.arange(1, size + 1) ** -0.8)
    counts = rng.multinomial(count, frequency / frequency.sum())
    return rng.permutation(np.repeat(np.arange(size), counts))
