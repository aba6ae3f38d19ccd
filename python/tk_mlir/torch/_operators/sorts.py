"""Spares tk::sparse_matmul its sort into CSR, where COO or an adjoint comes again.

The kept sort is stable, as the kernel's is, so the product adds in the same order. It
lasts as long as the memory of the indices. A tensor's version misses writes through
NumPy and `.data`, so each call compares the indices with a copy.
"""

from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from ... import _ir as ir
from ... import _meanings
from ..._function import Function
from ..._tensors import as_array, as_tensor
from .._call import call, numpy_dtype
from .operator import Run

# A smaller product takes no sort, or is over too soon to be worth counting.
_FEWEST_ENTRIES, _FEWEST_COLUMNS = 2**15, 32
# So many calls take over ten times as long as keeping a sort does.
_CALLS_BEFORE = 128
# For one storage, which may hold the patterns of many batches.
_MOST_USES = 8


class _Sort(NamedTuple):
    copies: list[Tensor]
    offsets: Tensor
    columns: Tensor
    order: Tensor


# For each use of a pattern: its count of calls, then its sort, or None if none serves.
_uses: WeakKeyDictionary[Any, dict[Any, int | _Sort | None]] = WeakKeyDictionary()


def may_keep_sort(*arguments: Any, out_of_bounds: str = "error", **_: Any) -> bool:
    """Takes what the operator does."""
    rows, columns, values, b, form, shape, adjoint_a = arguments
    return (
        (adjoint_a or form == "coo")
        and values.numel() >= _FEWEST_ENTRIES
        and b.ndim == 2
        and b.shape[1] >= _FEWEST_COLUMNS
        and b.dtype in (torch.float32, torch.float64)
        and out_of_bounds == "error"
        and max(values.numel(), *shape, 0) < 2**31
        # A broadcast has a program of its own.
        and all(x.is_cpu and 0 not in x.stride() for x in (rows, columns, values, b))
    )


def multiply(run: Run, *arguments: Any, **keywords: Any) -> Any:
    """Gives what `run` does, to the bit, for a call that may keep its sort."""
    rows, columns, values, b, form, shape, adjoint_a = arguments
    types = [(x.dtype, x.shape) for x in (rows, columns, values, b)]
    # All that a schedule or an error depends on, but for the indices themselves.
    use = *types, form, *shape, adjoint_a, *keywords.items(), torch.get_num_threads()
    key = columns.storage_offset(), use
    uses = _uses.setdefault(columns.untyped_storage(), {})
    kept = uses.get(key, 0)
    if isinstance(kept, _Sort):
        if all(map(_are_equal, (rows, columns), kept.copies)):
            return _multiply_sorted(run, kept, values, b)
        kept = 0
    y = run(*arguments, **keywords)
    if key not in uses and len(uses) >= _MOST_USES:
        uses.clear()
    if kept is not None:
        is_due = kept >= _CALLS_BEFORE
        uses[key] = _make_sort(run, *arguments, **keywords) if is_due else kept + 1
    return y


def _multiply_sorted(run: Run, sort: _Sort, values: Tensor, b: Tensor) -> Any:
    shape = [len(sort.offsets) - 1, len(b)]
    values = reorder(values, sort.order)
    return run(sort.offsets, sort.columns, values, b, "csr", shape, False)


def _make_sort(run: Run, *arguments: Any, **keywords: Any) -> _Sort | None:
    """For a call that has passed its checks. PyTorch's modes do not reach NumPy."""
    *lists, values, b, form, shape, adjoint_a = arguments
    # After Tensor.numpy, the caller could never resize them.
    rows, columns = copies = [as_array(as_tensor(x)).astype(np.int32) for x in lists]
    if form == "csr":
        rows = np.repeat(np.arange(shape[0], dtype=np.int32), np.diff(rows))
    if adjoint_a:
        rows, columns = columns, rows
    if (rows[:-1] <= rows[1:]).all():
        return None
    # NumPy has a radix sort only for 16 bits.
    halves = [x.astype(np.uint16) for x in (rows, rows >> 16)]
    order = np.lexsort(halves).astype(np.int32)
    offsets = np.zeros(shape[adjoint_a] + 1, np.int32)
    np.cumsum(np.bincount(rows, minlength=shape[adjoint_a]), out=offsets[1:])
    csr = map(torch.from_numpy, (offsets, columns[order], order))
    sort = _Sort(list(map(torch.from_numpy, copies)), *csr)

    # Whether the kernel sorts depends on the processor. Noise shows any other order.
    values, b = _draw_noise(len(order), b)
    expected = run(*lists, values, b, form, shape, adjoint_a, **keywords)
    found = _multiply_sorted(run, sort, values, b)
    return sort if np.array_equal(found.numpy(), expected.numpy()) else None


def _draw_noise(nnz: int, b: Tensor) -> tuple[Tensor, Tensor]:
    rng, dtype = np.random.default_rng(0), numpy_dtype(b.dtype)
    values, *factors = (rng.random(size, dtype) - 0.5 for size in (nnz, *b.shape))
    return torch.from_numpy(values), torch.from_numpy(np.outer(*factors))


def _are_equal(x: Tensor, copy: Tensor) -> bool:
    return not call(_compile_comparison(x.dtype), x, copy)[0]


@cache
def _compile_comparison(dtype: torch.dtype) -> Function:
    """It gives 1 if the two lists differ."""
    program = ir.Program("differ")
    x = ir.argument(program, numpy_dtype(dtype), [None])
    copy = ir.argument(program, ir.INT32, x.shape).astype(x.dtype)
    differs = (~ir.apply("equal", x, copy)).astype(ir.INT32)
    return program.compile([ir.reduce(differs, "max", [0]).value], "cpu")


def reorder(values: Tensor, order: Tensor) -> Tensor:
    """`values[order]`, with 0 for -1. Fused, it would stall each panel of a product."""
    return call(_compile_reordering(values.dtype), values, order)[0]


@cache
def _compile_reordering(dtype: torch.dtype) -> Function:
    program = ir.Program("reorder")
    values = ir.argument(program, numpy_dtype(dtype), [None])
    order = ir.argument(program, ir.INT32, [None]).unsqueeze(1)
    gathered = _meanings.gather_nd(values, order, out_of_bounds="skip")
    return program.compile([gathered.value], "cpu")
