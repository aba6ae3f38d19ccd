"""tk::sparse_matmul and tk::sampled_matmul, whose `form` is "csr" or "coo"."""

from collections.abc import Iterator
from typing import Any, ClassVar

from torch import Tensor

from ... import _gradients, _meanings
from ..._error import Error
from ..._gradients import Array, Arrays
from ..._gradients.batches import find_rows, join_ids
from ..._ir import Pattern
from . import sorts
from .arrays import TORCH
from .autocast import to_narrow
from .operator import Mapped, Operator, Ranks, Run, Shape, Split


class _Product(Operator):
    keywords = "str out_of_bounds='error', bool deterministic=False"
    indices = ("rows", "columns")
    choices: ClassVar = {"form": ("csr", "coo")}

    autocast = staticmethod(to_narrow)

    def save(self, y: Array, *arguments: Any) -> tuple[Any, ...]:
        return arguments

    def gradient_shapes(
        self, dy: Array, rows: Array, columns: Array, left: Array, right: Array, *_: Any
    ) -> list[Shape]:
        return [left.shape, right.shape]


class SparseMatmul(_Product):
    name = "sparse_matmul"
    arguments = residuals = (
        "Tensor rows, Tensor columns, Tensor values, Tensor b, "
        "str form, SymInt[] shape, bool adjoint_a"
    )
    operands = ("values", "b")

    def ranks(self, values: Array, shape: Shape, **_: Any) -> Ranks:
        if len(shape) != 2:
            raise Error(f"shape must be that of a matrix, but is {shape}")
        return {"rows": [1], "columns": [1], "values": [1, 2], "b": [values.ndim + 1]}

    def program(self, *arguments: Any, **keywords: Any) -> Array:
        rows, columns, values, b, form, shape, adjoint_a = arguments
        pattern = Pattern(form, rows, columns)
        return _meanings.sparse_matmul(
            pattern, values, shape, b, adjoint_a=adjoint_a, **keywords
        )

    def may_reuse(self, *arguments: Any, **keywords: Any) -> bool:
        """Whether `reuse` takes a call, whatever calls came before."""
        return sorts.may_keep_sort(*arguments, **keywords)

    def reuse(self, run: Run, *arguments: Any, **keywords: Any) -> Any:
        """The product, by what is kept of the pattern."""
        return sorts.multiply(run, *arguments, **keywords)

    def wrap_forward(self, run: Run) -> Run:
        def multiply(*arguments: Any, **keywords: Any) -> Any:
            if self.may_reuse(*arguments, **keywords):
                return self.reuse(run, *arguments, **keywords)
            return run(*arguments, **keywords)

        self._run_forward = run
        return multiply

    def wrap_backward(self, run: Run) -> Run:
        def pull_back(wanted: Any, dy: Tensor, *residuals: Any, **keywords: Any) -> Any:
            *a, _, form, shape, adjoint_a = residuals
            adjoint = *a, dy, form, shape, not adjoint_a
            if wanted[1:] != [True] or not self.may_reuse(*adjoint, **keywords):
                return run(wanted, dy, *residuals, **keywords)
            db = self.reuse(self._run_forward, *adjoint, **keywords)
            if not wanted[0]:
                return [db]
            return [*run([True, False], dy, *residuals, **keywords), db]

        return pull_back

    def shape(self, *arguments: Any) -> Shape:
        *_, b, _, shape, adjoint_a = arguments
        return shape[adjoint_a], *b.shape[1:]

    def gradients(
        self, xp: Arrays, wanted: Any, dy: Array, *residuals: Any, **keywords: Any
    ) -> Any:
        rows, columns, values, b, form, shape, adjoint_a = residuals
        pattern = Pattern(form, rows, columns)
        return _gradients.sparse_matmul(
            xp, dy, pattern, values, shape, b, wanted, adjoint_a=adjoint_a, **keywords
        )

    def batch(self, *arguments: Any, **keywords: Any) -> Any:
        rows, columns, values, b, form, shape, adjoint_a = arguments
        size, rest = b.size, b.at(0).shape[2:]
        if not (rows.is_shared and columns.is_shared):
            lists = _join_patterns(rows, columns, form, shape, keywords)
            tensors = values.at(0).flatten(0, 1), b.at(0).flatten(0, 1)
            whole = [size * n for n in shape]
            y = self.forward(*lists, *tensors, "coo", whole, adjoint_a, **keywords)
            return y.unflatten(0, (size, shape[adjoint_a])), 0

        def multiply(*tensors: Tensor) -> Tensor:
            lists = rows.tensor, columns.tensor
            return self.forward(*lists, *tensors, form, shape, adjoint_a, **keywords)

        if values.is_shared:  # The batch is more columns.
            y = multiply(values.tensor, b.at(-2).flatten(-2))
            return y.unflatten(-1, (size, rest[-1])), y.ndim - 1
        y = multiply(values.at(1).flatten(1), _as_heads(b))
        return y.unflatten(1, (size, *rest[:-1])), 1

    def splits(self, rank: int, form: str, **_: Any) -> Iterator[Split]:
        yield {"b": -1, "y": -1}
        if rank == 3:
            yield {"values": 1, "b": 1, "y": 1}
        if form == "coo":
            yield {"rows": 0, "columns": 0, "values": 0}


class SampledMatmul(_Product):
    name = "sampled_matmul"
    arguments = residuals = "Tensor rows, Tensor columns, Tensor a, Tensor b, str form"
    operands = ("a", "b")

    def ranks(self, a: Array, **_: Any) -> Ranks:
        return {"rows": [1], "columns": [1], "a": [2, 3], "b": [a.ndim]}

    def program(self, *arguments: Any, **keywords: Any) -> Array:
        rows, columns, a, b, form = arguments
        return _meanings.sampled_matmul(Pattern(form, rows, columns), a, b, **keywords)

    def shape(self, rows: Array, columns: Array, a: Array, *_: Any) -> Shape:
        return *columns.shape, *a.shape[1:-1]

    def gradients(
        self, xp: Arrays, wanted: Any, dy: Array, *residuals: Any, **keywords: Any
    ) -> Any:
        rows, columns, a, b, form = residuals
        pattern = Pattern(form, rows, columns)
        return _gradients.sampled_matmul(xp, dy, pattern, a, b, wanted, **keywords)

    def batch(self, *arguments: Any, **keywords: Any) -> Any:
        rows, columns, a, b, form = arguments
        if rows.is_shared and columns.is_shared:
            tensors = rows.tensor, columns.tensor, _as_heads(a), _as_heads(b)
            y = self.forward(*tensors, form, **keywords)
            return y.unflatten(1, a.at(1).shape[1:-1]), 1
        factors = a.at(0), b.at(0)
        shape = [x.shape[1] for x in factors]
        lists = _join_patterns(rows, columns, form, shape, keywords)
        y = self.forward(*lists, *(x.flatten(0, 1) for x in factors), "coo", **keywords)
        return y.unflatten(0, columns.at(0).shape), 0

    def splits(self, rank: int, form: str, **_: Any) -> Iterator[Split]:
        yield {"a": -1, "b": -1}
        if rank == 2:
            yield {"a": 1, "b": 1, "y": 1}
        if form == "coo":
            yield {"rows": 0, "columns": 0, "y": 0}


def _as_heads(dense: Mapped) -> Tensor:
    return dense.at(1).flatten(1, -2)


def _join_patterns(
    rows: Mapped, columns: Mapped, form: str, shape: Shape, keywords: dict[str, Any]
) -> list[Tensor]:
    """The rows and columns of a matrix with the batch's along its diagonal."""
    first, second = rows.at(0), columns.at(0)
    if form == "csr":
        if first.shape[1] != shape[0] + 1:
            raise Error(
                f"a matrix of {shape[0]} rows must have {shape[0] + 1} offsets, "
                f"but has {first.shape[1]}"
            )
        mode = keywords.get("out_of_bounds", "error")
        first = find_rows(TORCH, first, second.shape[1], mode)
    return [join_ids(TORCH, first, shape[0]), join_ids(TORCH, second, shape[1])]
