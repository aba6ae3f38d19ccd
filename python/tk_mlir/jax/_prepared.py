"""Products with a prepared matrix.

The matrix is a parameter of the primitive, and its arrays become constants only as that
is lowered. As operands, a batched cond would select among the layouts of its branches.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from .. import _meanings
from .._gradients import IR, Array, Arrays
from .._gradients.batches import merge
from .._ir import Pattern, Tensor
from .._prepared import Prepared
from ._dimensions import Names, numbered
from ._operands import read_indices
from ._ops import GatherNd, Op, SampledMatmul, SparseMatmul
from ._ops.op import Flags, Placement, Shape
from ._primitives import call, outline


def read_pattern(matrix: Prepared) -> tuple[Pattern, bool]:
    """As the ops take it, and whether it is then the transpose's: CSC is its CSR."""
    _, form, *lists = matrix.lists
    first, second = (read_indices("a", x) for x in lists)
    return Pattern("csr" if form == "csc" else form, first, second), form == "csc"


@dataclass(frozen=True)
class PreparedMatmul(Op):
    """Of b, the result's count of rows, and any new values.

    Those may have any number of dimensions for heads, and b for its columns.
    """

    name = "sparse_matmul"
    matrix: Prepared
    has_new_values: bool
    deterministic: bool

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        b, _, *values = operands
        heads = numbered("head", len(values[0]) - 1 if values else 0)
        rest = [*heads, *numbered("column", len(b) - len(heads) - 1)]
        entries = [["Entry", *heads] for _ in values]
        return [["Inner", *rest], ["Row", "0"], *entries, ["Row", *rest]]

    def compute(self, *operands: Tensor) -> Tensor:
        raise AssertionError("it has a stand-in")

    def find_stand_in(self, may_lay_out: bool) -> Callable[..., Array] | None:
        return partial(self._multiply, may_lay_out)

    def _multiply(
        self, may_lay_out: bool, b: jax.Array, rows: jax.Array, values: Any = None
    ) -> jax.Array:
        layout, is_new = None, self.has_new_values
        if may_lay_out and not (is_new and values.ndim > 1):
            row_bytes = math.prod(b.shape[1:]) * b.dtype.itemsize
            layout = self.matrix.choose_layout(row_bytes, is_new)
        if layout is None:
            (form, *lists), is_transposed = read_pattern(self.matrix)
            values = values if is_new else jnp.asarray(self.matrix.values, b.dtype)
            op = SparseMatmul(0, "error", self.deterministic, form, is_transposed)
            return call(op, values.conj() if is_transposed else values, b, *lists, rows)
        if is_new:
            order = jnp.asarray(layout.order[:, None])
            slots = call(GatherNd(out_of_bounds="skip"), values, order)
        else:
            slots = jnp.asarray(self.matrix.fill(layout)[1], b.dtype)
        return call(_ByLayout(**vars(self)), b, rows, slots, jnp.asarray(layout.words))

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        b, _, *values = arrays[:-1]
        db = d_values = None
        if wanted[0]:
            adjoint = replace(self, matrix=self.matrix.H)
            db = call(adjoint, dy, outline(b.shape[:1]), *map(jnp.conj, values))
        if values and wanted[2]:
            (form, *lists), is_transposed = read_pattern(self.matrix)
            counts = *[1] * values[0].ndim, b.ndim - values[0].ndim
            factors = [merge(xp, x, *counts) for x in (dy, b.conj())]
            op = SampledMatmul(0, "error", self.deterministic, form)
            d_values = call(op, *(factors[::-1] if is_transposed else factors), *lists)
        return db, None, d_values

    def find_unread(self, wanted: Flags) -> Collection[int]:
        if not self.has_new_values:
            return [0, len(wanted)]
        # Each of b and the values is read only for the other's gradient.
        unread = [one for one, other in ((2, 0), (0, 2)) if not wanted[other]]
        return [*unread, len(wanted)]

    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        if any(is_batched[2:]):
            return Placement(self, [1, None, 1, 1])
        column = max(map(len, operands[2:]), default=1)
        return Placement(self, [column, *[None] * (len(operands) - 1), column])

    @property
    def linear_operands(self) -> Sequence[Collection[int]]:
        return [(0,), (2,)] if self.has_new_values else [(0,)]

    @property
    def fuses_gradient(self) -> bool:
        return False


class _ByLayout(PreparedMatmul):
    """Of b, the count of rows, the slots and the words. It is only ever lowered."""

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        *names, result = super().name_dimensions(*operands[:3])
        return [*names, ["Word"], result]

    def compute(self, *operands: Tensor) -> Tensor:
        b, _, slots, words = operands
        return _meanings.prepared_matmul(words, slots, merge(IR, b, 1, b.ndim - 1))

    def find_stand_in(self, may_lay_out: bool) -> None:
        return None
