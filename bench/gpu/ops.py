"""What a case can be: a program, its operands, its exact result and PyTorch's way.

Operands and exact results are PyTorch tensors, made on the device. Building a kit
needs only the programs, so PyTorch is imported where it is used.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

Tensor = Any
Shape = tuple[int, ...]
Call = Callable[[], Tensor]

_DTYPES = {"bf16": "bfloat16", "f32": "float32", "i32": "int32"}
# How many products the exact result of a sparse product holds at once.
_PRODUCTS_AT_ONCE = 2**26


@dataclass(frozen=True)
class Exact:
    """A result in float64, and what its error is relative to."""

    values: Tensor
    magnitude: Tensor | float


class Random:
    """Draws tensors on a device."""

    def __init__(self, device: str, seed: int) -> None:
        import torch

        self.torch = torch
        generator = torch.Generator(device).manual_seed(seed)
        self.options = {"device": device, "generator": generator}

    def normal(self, shape: Shape, type: str = "f32") -> Tensor:
        x = self.torch.randn(shape, **self.options)
        return (x * 100 if type == "i32" else x).to(getattr(self.torch, _DTYPES[type]))

    def order(self, size: int) -> Tensor:
        return self.torch.randperm(size, **self.options)

    def indices(self, size: int, count: int, spread: str) -> Tensor:
        """`count` numbers below `size`; skewed ones have frequency rank^-0.8."""
        if spread == "distinct":
            return self.order(size)[:count].clone()
        share = self.torch.rand(count, dtype=self.torch.float64, **self.options)
        if spread == "skewed":
            share = share**5
        return self.order(size)[(share * size).long().clamp(max=size - 1)]


class Named(Protocol):
    @property
    def name(self) -> str: ...


class Case(ABC):
    # Whether the result is written to the first operand.
    is_donated: ClassVar[bool] = False
    # Whether the op checks indices. `streams` spoils the second operand.
    is_indexed: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return " ".join(self.describe().split())

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def program(self, is_static: bool, more_flags: str = "") -> str: ...

    @abstractmethod
    def operands(self, random: Random) -> list[Tensor]: ...

    @abstractmethod
    def exact(self, operands: list[Tensor]) -> Exact: ...

    def pytorch(self, operands: list[Tensor]) -> Call | None:
        """None if PyTorch has no such op."""
        return None

    def result_type(self, operands: list[Tensor]) -> Any:
        return operands[-1].dtype

    def least_bytes(self, operands: list[Tensor], result: Tensor) -> int:
        """What any implementation must read and write."""
        return sum(tensor.nbytes for tensor in (*operands, result))


@dataclass(frozen=True)
class Softmax(Case):
    shape: Shape
    axis: int = -1
    type: str = "f32"
    flags: str = ""

    def describe(self) -> str:
        return f"softmax {self.flags} {describe_data(self.shape, self.type, self.axis)}"

    def program(self, is_static: bool, more_flags: str = "") -> str:
        type = tensor_type(self.shape, self.type, is_static)
        op = f"tk.softmax %0 axis({self.axis}) {self.flags} {more_flags}"
        return make_function([type], f"%y = {op} : {type}", type)

    def operands(self, random: Random) -> list[Tensor]:
        return [random.normal(self.shape, self.type)]

    def exact(self, operands: list[Tensor]) -> Exact:
        y = operands[0].double()
        y -= y.logsumexp(self.axis, keepdim=True)
        if self.flags == "log":
            return Exact(y, y.abs().clamp(min=1))
        return Exact(y.exp_(), y)

    def pytorch(self, operands: list[Tensor]) -> Call:
        x, axis = operands[0], self.axis
        if self.flags == "log":
            return lambda: x.log_softmax(axis)
        return lambda: x.softmax(axis)


@dataclass(frozen=True)
class Scan(Case):
    kind: str
    shape: Shape
    axis: int = -1
    type: str = "f32"
    flags: str = ""

    def describe(self) -> str:
        data = describe_data(self.shape, self.type, self.axis)
        return f"scan {self.kind} {self.flags} {data}"

    def program(self, is_static: bool, more_flags: str = "") -> str:
        type = tensor_type(self.shape, self.type, is_static)
        op = f"tk.scan {self.kind} %0 axis({self.axis}) {self.flags} {more_flags}"
        return make_function([type], f"%y = {op} : {type}", type)

    def operands(self, random: Random) -> list[Tensor]:
        x = random.normal(self.shape, self.type)
        # Factors near 1, so that no product overflows.
        return [1 + x / 64 if self.kind == "mul" else x]

    def exact(self, operands: list[Tensor]) -> Exact:
        # Along any axis but the last, PyTorch gives a line a single thread.
        x = operands[0].double().movedim(self.axis, -1).contiguous()
        y = self._scan(x, -1)
        magnitude = self._scan(x.abs(), -1) if self.kind == "add" else y.abs().clamp(1)
        return Exact(
            y.movedim(-1, self.axis),
            0 if self.type == "i32" else magnitude.movedim(-1, self.axis),
        )

    def pytorch(self, operands: list[Tensor]) -> Call:
        x, axis = operands[0], self.axis
        return lambda: self._scan(x, axis)

    def _scan(self, x: Tensor, axis: int) -> Tensor:
        is_reversed = self.flags == "reverse"
        x = x.flip(axis) if is_reversed else x
        if self.kind == "add":
            y = x.cumsum(axis, dtype=x.dtype)
        else:
            y = x.cumprod(axis) if self.kind == "mul" else x.logcumsumexp(axis)
        return y.flip(axis) if is_reversed else y


@dataclass(frozen=True)
class Recurrence(Case):
    """h[t] = a[t] * h[t - 1] + b[t] along each row, by tk.associative_scan."""

    shape: tuple[int, int]

    def describe(self) -> str:
        return f"recurrence {describe_data(self.shape, 'f32')}"

    def program(self, is_static: bool, more_flags: str = "") -> str:
        type = tensor_type(self.shape, "f32", is_static)
        body = f"""%one = arith.constant 1.0 : f32
          %zero = arith.constant 0.0 : f32
          %p, %y = tk.associative_scan ins(%0, %1 : {type}, {type})
              identity(%one, %zero : f32, f32) axis(1) {more_flags}
            (%a1: f32, %b1: f32, %a2: f32, %b2: f32) {{
              %a = arith.mulf %a1, %a2 : f32
              %b = math.fma %a2, %b1, %b2 : f32
              tk.yield %a, %b : f32, f32
            }}"""
        return make_function([type, type], body, type)

    def operands(self, random: Random) -> list[Tensor]:
        return [(random.normal(self.shape) + 3).sigmoid(), random.normal(self.shape)]

    def exact(self, operands: list[Tensor]) -> Exact:
        a, y = (operand.double() for operand in operands)
        magnitude, step = y.abs(), 1
        while step < self.shape[1]:
            for h in y, magnitude:
                h[:, step:] += a[:, step:] * h[:, :-step]
            a[:, step:] = a[:, step:] * a[:, :-step]
            step *= 2
        return Exact(y, magnitude)


@dataclass(frozen=True)
class Scatter(Case):
    """Rows into a donated matrix."""

    is_donated = True
    is_indexed = True

    kind: str
    count: int
    shape: tuple[int, int]
    spread: str = "uniform"
    type: str = "f32"
    flags: str = ""

    def describe(self) -> str:
        dest = describe_data(self.shape, self.type)
        return f"scatter {self.kind} {self.flags} {self.count} {self.spread} to {dest}"

    def program(self, is_static: bool, more_flags: str = "") -> str:
        dest = tensor_type(self.shape, self.type, is_static)
        rows = f"tensor<{self.count if is_static else '?'}x1xi64>"
        updates = tensor_type((self.count, self.shape[1]), self.type, is_static)
        body = f"""%y = tk.scatter_nd {self.kind} %0, %1, %2 {self.flags} {more_flags}
            : ({dest}, {rows}, {updates}) -> {dest}"""
        return make_function([dest + " {tk.donated}", rows, updates], body, dest)

    def operands(self, random: Random) -> list[Tensor]:
        return [
            random.normal(self.shape, self.type),
            random.indices(self.shape[0], self.count, self.spread)[:, None],
            random.normal((self.count, self.shape[1]), self.type),
        ]

    def exact(self, operands: list[Tensor]) -> Exact:
        import torch

        y, rows, updates = operands[0].double(), operands[1][:, 0], operands[2].double()
        if self.kind == "add":
            magnitude = y.abs().index_add_(0, rows, updates.abs())
            return Exact(y.index_add_(0, rows, updates), magnitude)
        if self.kind == "max":
            places = operands[1].expand_as(updates)
            return Exact(y.scatter_reduce_(0, places, updates, "amax"), 0)
        positions = torch.arange(self.count, device=rows.device)
        last = rows.new_zeros(len(y)).scatter_reduce_(0, rows, positions, "amax")
        y[rows] = updates[last[rows]]
        return Exact(y, 0)

    def pytorch(self, operands: list[Tensor]) -> Call:
        dest, rows, updates = operands[0], operands[1][:, 0], operands[2]
        if self.kind == "assign":
            return lambda: dest.index_copy_(0, rows, updates)
        if self.kind == "max":
            return lambda: dest.index_reduce_(0, rows, updates, "amax")
        if self.flags == "deterministic":  # This one sorts.
            return lambda: dest.index_put_((rows,), updates, accumulate=True)
        return lambda: dest.index_add_(0, rows, updates)

    def least_bytes(self, operands: list[Tensor], result: Tensor) -> int:
        _, rows, updates = operands
        touched = len(rows.unique()) * result[0].nbytes
        # An assignment reads one update for each row, and not the row itself.
        read = 0 if self.kind == "assign" else updates.nbytes
        return int(rows.nbytes + read + 2 * touched)


@dataclass(frozen=True)
class Sparse(Case):
    """A square matrix, times a dense one with `n` columns."""

    is_indexed = True

    format: str
    size: int
    entries: int
    n: int
    spread: str = "uniform"
    flags: str = ""

    def describe(self) -> str:
        entries = f"{self.entries} {self.spread}"
        return f"{self.format} {self.flags} {self.size}^2, {entries}, N={self.n}"

    def program(self, is_static: bool, more_flags: str = "") -> str:
        form, index = ("csr", "i32") if self.format == "CSR" else ("coo", "i64")
        dense = tensor_type((self.size, self.n), "f32", is_static)
        rows = self.size + 1 if form == "csr" else self.entries
        types = [
            tensor_type((rows,), index, is_static),
            tensor_type((self.entries,), index, is_static),
            tensor_type((self.entries,), "f32", is_static),
            dense,
        ]
        size = self.size if is_static else "%size"
        body = f"""%c0 = arith.constant 0 : index
          %size = tensor.dim %3, %c0 : {dense}
          %y = tk.sparse_matmul {form}(%0, %1, %2) shape[{size}, {size}], %3
            {self.flags} {more_flags} : ({", ".join(types)}) -> {dense}"""
        return make_function(types, body, dense)

    def operands(self, random: Random) -> list[Tensor]:
        import torch

        places = self._draw_places(random)
        while len(places) < self.entries:
            places = torch.cat([places, self._draw_places(random)]).unique()
        places = places[random.order(len(places))[: self.entries]]
        if self.format != "COO shuffled":
            places = places.sort().values
        rows, columns = places // self.size, places % self.size
        if self.format == "CSR":
            bounds = torch.arange(self.size + 1, device=rows.device)
            rows, columns = torch.searchsorted(rows, bounds).int(), columns.int()
        values, b = random.normal((self.entries,)), random.normal((self.size, self.n))
        return [rows, columns, values, b]

    def _draw_places(self, random: Random) -> Tensor:
        """Distinct positions in the matrix; usually, enough for all entries."""
        count = self.entries + self.entries // 4
        rows, columns = (random.indices(self.size, count, self.spread) for _ in "rc")
        return (rows * self.size + columns).unique()

    def exact(self, operands: list[Tensor]) -> Exact:
        import torch

        rows, columns = operands[0].long(), operands[1].long()
        values, b = operands[2].double(), operands[3].double()
        if self.format == "CSR":
            rows = torch.repeat_interleave(rows.diff())
        if self.flags == "adjoint_a":
            rows, columns = columns, rows
        y, magnitude = torch.zeros_like(b), torch.zeros_like(b)
        step = _PRODUCTS_AT_ONCE // self.n
        for start in range(0, self.entries, step):
            part = slice(start, start + step)
            terms = values[part, None] * b[columns[part]]
            y.index_add_(0, rows[part], terms)
            magnitude.index_add_(0, rows[part], terms.abs_())
        return Exact(y, magnitude)

    def pytorch(self, operands: list[Tensor]) -> Call:
        import torch

        (rows, columns, values, b), shape = operands, (self.size, self.size)
        if self.format == "CSR":
            a = torch.sparse_csr_tensor(rows, columns, values, shape)
        else:
            a = torch.sparse_coo_tensor(torch.stack([rows, columns]), values, shape)
        if self.format == "COO sorted":
            a = a.coalesce()
        return lambda: (a.t() if self.flags == "adjoint_a" else a) @ b


@dataclass(frozen=True)
class Linalg(Case):
    """`add` of two matrices, the `sum` of each row, or a `matmul` by a square one."""

    kind: str
    shape: tuple[int, int]

    def describe(self) -> str:
        return f"linalg {self.kind} {describe_data(self.shape, 'f32')}"

    def _shapes(self) -> list[Shape]:
        """The last operand has the result's shape, and is added to it."""
        rows, columns = self.shape
        if self.kind == "matmul":
            return [self.shape, (columns, columns), self.shape]
        return [self.shape, (rows,) if self.kind == "sum" else self.shape]

    def program(self, is_static: bool, more_flags: str = "") -> str:
        types = [tensor_type(shape, "f32", is_static) for shape in self._shapes()]
        first, second, result = types[0], types[1], types[-1]
        op = {
            "add": f"arith.addf %0, %1 : {result}",
            "sum": f"""linalg.reduce {{ arith.addf }} ins(%0 : {first})
                outs(%1 : {result}) dimensions = [1]""",
            "matmul": f"""linalg.matmul ins(%0, %1 : {first}, {second})
                outs(%2 : {result}) -> {result}""",
        }[self.kind]
        return make_function(types, f"%y = {op}", result)

    def operands(self, random: Random) -> list[Tensor]:
        return [random.normal(shape) for shape in self._shapes()]

    def exact(self, operands: list[Tensor]) -> Exact:
        wide = [operand.double() for operand in operands]
        return Exact(self.pytorch(wide)(), self.pytorch([x.abs() for x in wide])())

    def pytorch(self, operands: list[Tensor]) -> Call:
        x, addend = operands[0], operands[-1]
        if self.kind == "matmul":
            return lambda: addend.addmm(x, operands[1])
        if self.kind == "sum":
            return lambda: x.sum(1) + addend
        return lambda: x + addend


def tensor_type(shape: Shape, element: str, is_static: bool) -> str:
    sizes = "".join(f"{size}x" if is_static else "?x" for size in shape)
    return f"tensor<{sizes}{element}>"


def make_function(types: list[str], body: str, result: str) -> str:
    """`body` computes %y from %0, %1 and so on."""
    arguments = ", ".join(f"%{i}: {type}" for i, type in enumerate(types))
    header = f"func.func @main({arguments}) -> {result}"
    return f"{header} {{\n{body}\nreturn %y : {result}\n}}\n"


def describe_data(shape: Shape, type: str, axis: int = -1) -> str:
    return "x".join(map(str, (*shape, type))) + f", axis {axis}" * (axis != -1)
