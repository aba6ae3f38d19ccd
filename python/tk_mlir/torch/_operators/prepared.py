"""tk::sparse_matmul_by_layout, for tensors in the memory of a prepared matrix.

Their addresses lead to its layouts, so no rule may split or slice them. Any other
pattern, or one that has outlived its matrix, is laid out anew, and gives the same bits.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor

from ... import _ir as ir
from ... import _meanings
from ..._function import Function
from ..._gradients import IR, Array, Arrays
from ..._prepared import OWNERS, Layouts, Prepared, observe_matrices
from ..._types import Array as NumPyArray
from ..._types import DType
from .._call import call, numpy_dtype
from .arrays import sparse_matmul_by
from .operator import Run, Split
from .products import SparseMatmul
from .sorts import reorder


class SparseMatmulByLayout(SparseMatmul):
    name = "sparse_matmul_by_layout"
    keywords = "bool deterministic=False, bool has_new_values=False"
    may_be_inlined = False

    def program(self, *arguments: Any, **keywords: Any) -> Array:
        keywords.pop("has_new_values", None)
        return super().program(*arguments, **keywords)

    def gradients(self, xp: Arrays, *arguments: Any, **keywords: Any) -> Any:
        is_new = keywords.pop("has_new_values", False)
        if xp is not IR:
            multiply = partial(sparse_matmul_by, self.forward, has_new_values=is_new)
            xp = replace(xp, sparse_matmul=multiply)
        return super().gradients(xp, *arguments, **keywords)

    def may_reuse(self, *arguments: Any, **_: Any) -> bool:
        rows, columns, values, b, form, shape, _adjoint_a = arguments
        return (
            b.ndim == len(shape) == 2
            and (values.shape, values.dtype) == (columns.shape, b.dtype)
            and form in self.choices["form"]
            and all(x.is_cpu for x in (rows, columns, values, b))
        )

    def reuse(self, run: Run, *arguments: Any, **keywords: Any) -> Any:
        rows, columns, values, b, form, shape, adjoint_a = arguments
        layouts, is_transposed = _find_layouts(rows, columns, form, shape)
        row_bytes = b.shape[1] * b.element_size()
        is_new = keywords.get("has_new_values", False)
        layout = layouts.choose(adjoint_a != is_transposed, row_bytes, is_new)
        if layout is None:
            return run(*arguments, **keywords)
        matrix = None if is_new else OWNERS.get(values.data_ptr())
        if isinstance(matrix, Prepared) and matrix._layouts is layouts:
            slots = _share(matrix.fill(layout)[1])
        else:
            slots = reorder(values, _share(layout.order))
        slots = slots.conj() if adjoint_a else slots
        return call(_compile_product(b.dtype), _share(layout.words), slots, b)[0]

    def splits(self, rank: int, form: str, **_: Any) -> Iterator[Split]:
        return (x for x in super().splits(rank, form) if "rows" not in x)


def _find_layouts(
    rows: Tensor, columns: Tensor, form: str, shape: list[int]
) -> tuple[Layouts, bool]:
    """Also whether the operator has the transpose of their matrix."""
    layouts = OWNERS.get(columns.data_ptr())
    if not isinstance(layouts, Layouts):
        return Layouts(("torch", form, rows, columns), tuple(shape)), False
    _, own_form, own_rows, _ = layouts.lists
    return layouts, own_form == "csc" or own_rows.ctypes.data == columns.data_ptr()


@cache
def _compile_product(dtype: torch.dtype) -> Function:
    program = ir.Program("sparse_matmul")
    words = ir.argument(program, ir.INT32, [None])
    slots = ir.argument(program, numpy_dtype(dtype), [None])
    b = ir.argument(program, slots.dtype, [None, None])
    return program.compile([_meanings.prepared_matmul(words, slots, b).value], "cpu")


@cache
def _find_dtype(dtype: DType) -> torch.dtype | None:
    return getattr(torch, dtype.name, None)


def _share(x: NumPyArray) -> Any:
    """Unlike torch.from_numpy, it takes bfloat16, and no tracer wraps its result."""
    if (dtype := _find_dtype(x.dtype)) is None:
        return None
    if not x.size:
        return torch.empty(0, dtype=dtype, device="cpu")
    return torch.frombuffer(x.view("u1"), dtype=dtype)


def _add_tensors(matrix: Prepared) -> None:
    """Ahead of any call, so that torch.compile finds them, and takes them as inputs."""
    with torch.inference_mode(False):
        matrix._tensors = tuple(map(_share, (*matrix.lists[2:], matrix.values.base)))


observe_matrices(_add_tensors)
