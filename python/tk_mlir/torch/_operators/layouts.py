"""Keeps the layout of a pattern that tk::sparse_matmul would sort in each call.

A layout lasts as long as the memory of its indices. A tensor's version misses writes
through NumPy, through `.data` and by compiled code, so each call compares the indices
with a copy.
"""

from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from ... import _ir as ir
from ... import _meanings
from ..._error import Error
from ..._function import Function
from ..._prepared import (
    CACHE_LINE_BYTES,
    FEWEST_ENTRIES,
    compile_layout,
    round_row_bytes,
)
from .._call import call, numpy_dtype

_SAMPLES = 32
# A layout costs what it saves in about so many calls. A mini-batch never gets one.
_CALLS_BEFORE = 16
# Of one storage, which may hold the patterns of many batches.
_MOST_KEPT = 8


class _Kept(NamedTuple):
    rows: Tensor
    columns: Tensor
    words: Tensor
    order: Tensor


# For each use of a pattern, its layout, or until then the number of its calls.
_kept: WeakKeyDictionary[Any, dict[Any, _Kept | int]] = WeakKeyDictionary()


def multiply_by_layout(
    *arguments: Any, deterministic: bool = False, **_: Any
) -> Tensor | None:
    """Takes those of tk::sparse_matmul. Gives None if a layout would not pay, or if
    the op has something to refuse or to skip.
    """
    rows, columns, values, b, form, shape, adjoint_a = arguments
    if not (
        b.ndim == len(shape) == 2
        # Narrower rows take no sort.
        and b.shape[1] * b.element_size() > CACHE_LINE_BYTES
        and values.shape == columns.shape
        and len(values) >= max(FEWEST_ENTRIES, shape[adjoint_a])
        and all(x.is_cpu for x in (rows, columns, values, b))
        and values.dtype == b.dtype
        and rows.ndim == columns.ndim == 1
        and {rows.dtype, columns.dtype} <= {torch.int32, torch.int64}
    ):
        return None
    # A layout adds in another order, so the first call with one changes the last bits.
    if deterministic or torch.are_deterministic_algorithms_enabled():
        return None
    if form == "csr" and not adjoint_a:
        return None
    if form == "coo" and _seems_sorted(columns if adjoint_a else rows):
        return None
    row_bytes = round_row_bytes(b.shape[1], b.element_size())
    try:
        kept = _find_layout(rows, columns, form, shape, adjoint_a, row_bytes)
        if kept is None:
            return None
        (slots,) = call(_compile_gather(b.dtype, adjoint_a), kept.order, values)
        return call(_compile_product(b.dtype), kept.words, slots, b)[0]
    except Error:
        return None


def _seems_sorted(rows: Tensor) -> bool:
    samples = rows[:: max(len(rows) // _SAMPLES, 1)].tolist()
    return bool(samples == sorted(samples))


def _find_layout(
    rows: Tensor,
    columns: Tensor,
    form: str,
    shape: list[int],
    transposed: bool,
    row_bytes: int,
) -> _Kept | None:
    layouts = _kept.setdefault(columns.untyped_storage(), {})
    key = columns.storage_offset(), form, *shape, transposed, row_bytes
    kept = layouts.pop(key, 0)
    if isinstance(kept, _Kept) and not (
        _are_equal(rows, kept.rows) and _are_equal(columns, kept.columns)
    ):
        kept = 0
    if kept == _CALLS_BEFORE:
        types = numpy_dtype(rows.dtype), numpy_dtype(columns.dtype)
        function = compile_layout(form, *types, transposed)
        layout = call(function, rows, columns, *shape, row_bytes)
        # The layout has shown that they fit.
        kept = _Kept(*(x.to(torch.int32, copy=True) for x in (rows, columns)), *layout)
    if len(layouts) >= _MOST_KEPT:
        layouts.clear()
    layouts[key] = kept if isinstance(kept, _Kept) else kept + 1
    return kept if isinstance(kept, _Kept) else None


def _are_equal(x: Tensor, copy: Tensor) -> bool:
    return x.shape == copy.shape and not call(_compile_test(x.dtype), x, copy)[0]


@cache
def _compile_test(dtype: torch.dtype) -> Function:
    """It gives 1 if the two lists differ."""
    program = ir.Program("differ")
    x = _meanings.as_indices(ir.argument(program, numpy_dtype(dtype), [None]))
    copy = ir.argument(program, ir.INT32, x.shape).astype(x.dtype)
    differs = (~ir.apply("equal", x, copy)).astype(ir.INT32)
    return program.compile([ir.reduce(differs, "max", [0]).value], "cpu")


@cache
def _compile_gather(dtype: torch.dtype, conjugates: bool) -> Function:
    """Fused into the product, it would wait for each value, once for each panel."""
    program = ir.Program("place")
    order = ir.argument(program, ir.INT32, [None])
    values = ir.argument(program, numpy_dtype(dtype), [None])
    slots = ir.gather_nd(values, order.unsqueeze(1), out_of_bounds="skip")
    slots = _meanings.conjugate(slots) if conjugates else slots
    return program.compile([slots.value], "cpu")


@cache
def _compile_product(dtype: torch.dtype) -> Function:
    program = ir.Program("sparse_matmul")
    words = ir.argument(program, ir.INT32, [None])
    slots = ir.argument(program, numpy_dtype(dtype), [None])
    b = ir.argument(program, slots.dtype, [None, None])
    return program.compile([_meanings.prepared_matmul(words, slots, b).value], "cpu")
