"""Sparse matrices whose pattern is checked and laid out once."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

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

# By the address of the copy that each holds. An operator of PyTorch gets only tensors.
OWNERS: "WeakValueDictionary[int, Layouts | Prepared]" = WeakValueDictionary()
_observers: list[Callable[["Prepared"], None]] = []


class Layout(NamedTuple):
    """The results of tk.sparse_layout."""

    words: Any
    order: Any


def _round_row_bytes(row_bytes: int) -> int:
    """So that a few layouts serve a B of any width."""
    return min(1 << max(row_bytes - 1, 0).bit_length(), _WIDE_ROW_BYTES)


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
    return plain_copy(tensor)


def _copy_indices(name: str, value: Any) -> Array:
    """In int32 or int64, which are all that PyTorch's operators take."""
    copy = _copy(name, value)
    dtype = np.int32 if np.can_cast(copy.dtype, np.int32) else np.int64
    return copy.astype(dtype, copy=False)


class Layouts:
    """A copy of a pattern, and each layout of it that has been needed."""

    def __init__(self, lists: Lists, shape: Shape) -> None:
        form, first, second, names = Pattern.read("a", lists)
        first, second = _copy_indices(names[0], first), _copy_indices(names[1], second)
        self.lists, self.shape = (lists[0], form, first, second), shape
        self._pattern = Pattern(form, first, second, names)
        self._made: dict[tuple[bool, int], Layout] = {}
        OWNERS[first.ctypes.data] = OWNERS[second.ctypes.data] = self

    def __reduce__(self) -> tuple[Any, ...]:
        """A layout is for this release and processor, so it is made again."""
        return Layouts, (self.lists, self.shape)

    def get(self, transposed: bool, row_bytes: int) -> Layout:
        key = transposed, _round_row_bytes(row_bytes)
        return self._made.get(key) or self._made.setdefault(key, self._make(*key))

    def choose(
        self, transposed: bool, row_bytes: int, has_new_values: bool = False
    ) -> Layout | None:
        """None where the pattern is faster as it came."""
        is_wide = row_bytes > _CACHE_LINE_BYTES
        if self._pattern.form == ("csc" if transposed else "csr"):
            # With short rows and a wide B, memory sets the pace, and suits CSR's order.
            if is_wide and len(self.lists[-1]) < _LONG_ROW * self.shape[transposed]:
                return None
            is_wide = row_bytes >= _WIDE_ROW_BYTES
        # Bringing values to their slots takes about as long as a narrow product.
        if has_new_values and not is_wide:
            return None
        return self.get(transposed, row_bytes)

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

    # Its lists and values as PyTorch's tensors, once tk_mlir.torch is imported.
    _tensors: tuple[Any, ...]

    def __init__(self, layouts: Layouts, values: Any, is_transposed: bool) -> None:
        self.values = _copy("values", values).view()
        self.values.flags.writeable = False
        nnz = len(layouts.lists[-1])
        if self.values.shape != (nnz,):
            raise Error(
                f"values must have the shape ({nnz},), but has {self.values.shape}"
            )
        self.dtype = self.values.dtype
        self.shape = layouts.shape[::-1] if is_transposed else layouts.shape
        self.nnz = nnz
        self._layouts, self._is_transposed = layouts, is_transposed
        # By the identity of a layout's words, those and the values in its slots.
        self._by_layout: dict[int, tuple[Array, Array]] = {}
        # By the shape of B, a plan and its operands.
        self._calls: dict[Shape, tuple[Any, tuple[Any, ...]]] = {}
        OWNERS[self.values.ctypes.data] = self
        for observe in _observers:
            observe(self)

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
        if layout := self.choose_layout((*shape, 1)[1] * self.dtype.itemsize):
            self._calls[shape] = _plan_product, self.fill(layout)
        else:
            self._calls[shape] = _plan_rows, (*self.lists[2:], self.values, self.shape)
        return self._calls[shape]

    def choose_layout(
        self, row_bytes: int, has_new_values: bool = False
    ) -> Layout | None:
        return self._layouts.choose(self._is_transposed, row_bytes, has_new_values)

    def lay_out_for(self, columns: int) -> tuple[Array, Array]:
        row_bytes = columns * self.dtype.itemsize
        return self.fill(self._layouts.get(self._is_transposed, row_bytes))

    def fill(self, layout: Layout) -> tuple[Array, Array]:
        """The operands of tk.prepared_matmul: the words, and the values by slot."""
        words, order = layout
        if id(words) not in self._by_layout:
            slots = gather_nd(self.values, order[:, None], out_of_bounds="skip")
            self._by_layout[id(words)] = words, slots
        return self._by_layout[id(words)]

    @property
    def lists(self) -> Lists:
        owner, form, first, second = self._layouts.lists
        if self._is_transposed and form == "coo":
            first, second = second, first
        elif self._is_transposed:
            form = "csc" if form == "csr" else "csr"
        return owner, form, first, second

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


def observe_matrices(observe: Callable[[Prepared], None]) -> None:
    """Calls it on each matrix that there is, and on each later one."""
    _observers.append(observe)
    for reference in OWNERS.valuerefs():
        if isinstance(owner := reference(), Prepared):
            observe(owner)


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
