"""Products with a matrix that a traced function closes over, which is laid out once."""

import math
import weakref
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from jax.experimental import sparse

from .. import _meanings
from .._gradients import IR, Array, Arrays
from .._gradients.batches import merge
from .._ir import Tensor
from .._prepared import FEWEST_ENTRIES, MAX_SIZE, Layouts, Prepared, is_csr_faster
from ._dimensions import Names, numbered
from ._ops import Op
from ._ops.op import Flags, Placement, Shape
from ._primitives import call, outline

# By the identities of a matrix's arrays, which cannot change, and its shape.
_prepared: dict[Any, Prepared | None] = {}


@dataclass(frozen=True)
class PreparedMatmul(Op):
    """Of b, the layout and the slots of A, those of its adjoint, and A's rows."""

    name = "sparse_matmul"

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        columns = numbered("column", len(operands[0]) - 1)
        lists = [["Word0"], ["Slot0"], ["Word1"], ["Slot1"]]
        return [["Inner", *columns], *lists, ["Row", "0"], ["Row", *columns]]

    def compute(self, *operands: Tensor) -> Tensor:
        b, words, slots, *_ = operands
        return _meanings.prepared_matmul(words, slots, merge(IR, b, 1, b.ndim - 1))

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        inner = outline(arrays[0].shape[:1])
        return [call(self, dy, *arrays[3:5], *arrays[1:3], inner)]

    def find_unread(self, wanted: Flags) -> Collection[int]:
        return [0, len(wanted)]

    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        return Placement(self, [1, *[None] * 5, 1])

    @property
    def linear_operands(self) -> Sequence[Collection[int]]:
        return [(0,)]

    @property
    def fuses_gradient(self) -> bool:
        return False


def multiply_constant(
    a: Any, values: Any, b: jax.Array, adjoint_a: bool
) -> jax.Array | None:
    """None, unless only `b` is traced and the product is one for a layout."""
    arrays = values, a.indices, *([a.indptr] if isinstance(a, sparse.BCSR) else [])
    if not (
        isinstance(b, jax.core.Tracer)
        and all(map(_is_constant, arrays))
        and jax.default_backend() == "cpu"
        and (a.n_sparse, values.ndim, values.dtype) == (2, 1, b.dtype)
        and len(values) >= FEWEST_ENTRIES
        and max(len(values), *a.shape) <= min(MAX_SIZE, 4 * len(values))
    ):
        return None
    columns = math.prod(b.shape[1:])
    # Those of an exported function may be symbols.
    columns = columns if isinstance(columns, int) else MAX_SIZE
    is_csr = isinstance(a, sparse.BCSR) and not adjoint_a
    if is_csr and is_csr_faster(a.shape, len(values), columns * b.dtype.itemsize):
        return None
    key = (a.shape, *map(id, arrays))
    if key not in _prepared:
        _prepared[key] = _prepare(a.shape[:2], *map(np.asarray, arrays))
        for x in arrays:
            weakref.finalize(x, _prepared.pop, key, None)
    if (matrix := _prepared[key]) is None:
        return None
    pair = (matrix.H, matrix) if adjoint_a else (matrix, matrix.H)
    lists = [x for m in pair for x in m.lay_out_for(columns)]
    rows = outline(pair[0].shape[:1])
    return call(PreparedMatmul(), b, *map(jax.numpy.asarray, lists), rows)


def _is_constant(x: Any) -> bool:
    return (
        isinstance(x, jax.Array)
        and not isinstance(x, jax.core.Tracer)
        and x.is_fully_addressable
    )


def _prepare(
    shape: tuple[int, int], values: Any, indices: Any, offsets: Any = None
) -> Prepared | None:
    """Without the padding. Offsets that are not those of CSR are left to the op."""
    if offsets is None:
        signed = indices.astype(np.int64)
        rows, columns = np.where(signed < 0, signed + shape, signed).T
    elif offsets[0] or offsets[-1] > len(values) or (offsets[1:] < offsets[:-1]).any():
        return None
    else:
        rows = np.repeat(np.arange(shape[0]), np.diff(offsets.astype(np.int64)))
        columns, values = indices[: len(rows)], values[: len(rows)]
    kept = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
    lists = (x[kept].astype(np.int32) for x in (rows, columns))
    return Prepared(Layouts(("tuple", "coo", *lists), shape), values[kept], False)
