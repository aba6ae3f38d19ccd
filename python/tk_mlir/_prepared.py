"""Sparse matrices whose pattern is checked and laid out once."""

from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _checks, _ir, _meanings
from ._checks import Shape
from ._dispatch import Call, dispatch
from ._error import Error
from ._function import Function
from ._indexed import gather_nd
from ._operands import read_tensor
from ._patterns import Lists, Pattern
from ._tensors import is_on_host, plain_copy
from ._types import Array, DType

Self = TypeVar("Self", bound="Prepared")

# Layouts for rows of B that are this wide, or wider, hardly differ.
_WIDE_ROW_BYTES = 256
_LONG_ROW = 24
_CACHE_LINE_BYTES = 64


class Layout(NamedTuple):
    """The results of tk.sparse_layout."""

    words: Any
    order: Any


def _round_row_bytes(columns: int, item_size: int) -> int:
    """So that a few layouts serve a B of any width."""
    return min(1 << max(columns * item_size - 1, 0).bit_length(), _WIDE_ROW_BYTES)


def _is_csr_faster(shape: Shape, nnz: int, row_bytes: int) -> bool:
    """With short rows and a wide B, memory sets the pace, and suits CSR's order."""
    return row_bytes > _CACHE_LINE_BYTES and nnz < _LONG_ROW * shape[0]


@cache
def _compile_layout(
    form: str, first: DType, second: DType, transposed: bool
) -> Function:
    """It takes the two lists, the two sizes and the bytes in a row of B."""
    program = _ir.Program("prepare")
    lists = [_ir.argument(program, dtype, [None]) for dtype in (first, second)]
    rows, columns, row_bytes = (_ir.size_argument(program) for _ in range(3))
    results = _meanings.sparse_layout(
        _ir.Pattern(form, *lists), (rows, columns), row_bytes, transposed=transposed
    )
    return program.compile([result.value for result in results], "cpu")


def _copy(name: str, value: Any) -> Array:
    tensor = read_tensor(name, value)
    if not is_on_host(tensor):
        raise Error(f"{name} must be on the host; a GPU needs no prepared matrix")
    copy = plain_copy(tensor)
    copy.flags.writeable = False
    return copy


class Layouts:
    """A copy of a pattern, and each layout of it that has been needed."""

    def __init__(self, lists: Lists, shape: Shape) -> None:
        form, first, second, names = Pattern.read("a", lists)
        first, second = _copy(names[0], first), _copy(names[1], second)
        self.lists, self.shape = (lists[0], form, first, second), shape
        self._pattern = Pattern(form, first, second, names)
        self._made: dict[tuple[bool, int], Layout] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A layout is for this release and processor, so it is made again."""
        return Layouts, (self.lists, self.shape)

    def get(self, transposed: bool, row_bytes: int) -> Layout:
        if (transposed, row_bytes) not in self._made:
            self._made[transposed, row_bytes] = self._make(transposed, row_bytes)
        return self._made[transposed, row_bytes]

    def _make(self, transposed: bool, row_bytes: int) -> Layout:
        form, first, second, _ = self._pattern
        function = _compile_layout(form, first.dtype, second.dtype, transposed)
        try:
            layout = Layout(*function(first, second, *self.shape, row_bytes))
        except Error as error:
            message = str(error).replace("sparse_layout", "prepare")
            raise Error(self._pattern.reword(message, "a", self.shape)) from None
        # Where rows are short, the width of B makes no difference.
        for other in list(self._made.values()):
            if all(map(np.array_equal, layout, other)):
                return other
        return layout


class Prepared:
    """All of a prepared matrix that needs no SciPy."""

    def __init__(self, layouts: Layouts, values: Any, is_transposed: bool) -> None:
        self.values = _copy("values", values)
        nnz = len(layouts.lists[-1])
        if self.values.shape != (nnz,):
            raise Error(
                f"values must have the shape ({nnz},), but has {self.values.shape}"
            )
        self.dtype = self.values.dtype
        self.shape = layouts.shape[::-1] if is_transposed else layouts.shape
        self.nnz = nnz
        self._layouts, self._is_transposed = layouts, is_transposed
        # A layout's words, and the values in its slots.
        self._by_layout: dict[int, tuple[Array, Array]] = {}
        # By the shape of B, a plan and its operands.
        self._calls: dict[Shape, tuple[Any, tuple[Any, ...]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._layouts, self.values, self._is_transposed)

    def with_values(self: Self, values: Any) -> Self:
        """A matrix with the same pattern and layouts. `values` are in entry order."""
        return type(self)(self._layouts, values, self._is_transposed)

    def multiply(self, b: Any, out: Any = None) -> Any:
        """`self @ b` for a dense matrix or vector."""
        if type(b) is not np.ndarray:
            b = read_tensor("b", b)
        plan, a = self._calls.get(b.shape) or self._choose_call(b.shape)
        return dispatch(plan, out, a, b, target="cpu")

    def _choose_call(self, shape: Shape) -> tuple[Any, tuple[Any, ...]]:
        _checks.check_values("values", (self.nnz,), self.nnz, self.shape, shape)
        _checks.check_inner_size(self.shape, shape, False, False)
        columns = (*shape, 1)[1]
        (_, form, first, second), values, _ = self.split()
        row_bytes = columns * self.dtype.itemsize
        if form == "csr" and _is_csr_faster(self.shape, self.nnz, row_bytes):
            self._calls[shape] = _plan_rows, (first, second, values, self.shape)
        else:
            self._calls[shape] = _plan_product, self.lay_out_for(columns)
        return self._calls[shape]

    def lay_out_for(self, columns: int) -> tuple[Array, Array]:
        """The operands of tk.prepared_matmul, for a B of that width."""
        row_bytes = _round_row_bytes(columns, self.dtype.itemsize)
        layout = self._layouts.get(self._is_transposed, row_bytes)
        if id(layout) not in self._by_layout:
            slots = gather_nd(self.values, layout.order[:, None], out_of_bounds="skip")
            self._by_layout[id(layout)] = layout.words, slots
        return self._by_layout[id(layout)]

    def split(self) -> tuple[Lists, Any, Shape]:
        """As `split_sparse` does."""
        owner, form, first, second = self._layouts.lists
        if self._is_transposed and form == "coo":
            first, second = second, first
        elif self._is_transposed:
            form = "csc" if form == "csr" else "csr"
        return (owner, form, first, second), self.values, self.shape

    @cached_property
    def T(self: Self) -> Self:
        transpose = type(self)(self._layouts, self.values, not self._is_transposed)
        vars(transpose)["T"] = self
        return transpose

    @cached_property
    def H(self: Self) -> Self:
        if self.dtype.kind != "c":
            return self.T
        adjoint = type(self)(self._layouts, self.values.conj(), not self._is_transposed)
        vars(adjoint)["H"] = self
        return adjoint


def _plan_rows(call: Call, a: tuple[Any, ...], b: Any, target: str) -> None:
    offsets, columns, values, shape = a
    call.compile(
        _meanings.sparse_matmul,
        ("csr", call.take("offsets", offsets), call.take("columns", columns)),
        call.take("values", values),
        tuple(call.take_size("a.shape", size) for size in shape),
        call.take("b", read_tensor("b", b)),
        target=target,
    )


def _plan_product(call: Call, a: tuple[Array, Array], b: Any, target: str) -> None:
    words, slots = a
    call.compile(
        _meanings.prepared_matmul,
        call.take("the layout", words),
        call.take("values", slots),
        call.take("b", read_tensor("b", b)),
        target=target,
    )
