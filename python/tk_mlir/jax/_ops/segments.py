"""The ops that run by segment: segment_softmax and the sparse products.

Their arrays may start with `batch_dims` dimensions, each item of which has a pattern
of its own. A size n that no operand shows is passed as an empty array, of n x 0.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ... import _gradients, _meanings
from ..._gradients import IR, Array, Arrays
from ..._gradients.batches import find_rows, join_ids, join_offsets, merge
from ..._ir import Pattern, Tensor, count_elements
from .._dimensions import Names, numbered
from .op import Flags, Op, Placement, Shape


@dataclass(frozen=True)
class _BySegment(Op):
    batch_dims: int = 0
    out_of_bounds: str = "error"
    deterministic: bool = False

    @property
    def _batch(self) -> list[str]:
        return numbered("batch", self.batch_dims)

    @property
    def _keywords(self) -> dict[str, Any]:
        """Those of `_ir`'s op."""
        return {k: v for k, v in vars(self).items() if k not in ("batch_dims", "form")}

    def _count_rows(self, x: Array, rows: Any) -> Any:
        """In all items of x's batch."""
        return count_elements([*x.shape[: self.batch_dims], rows])

    def _place_in_batch(self, count: int, sizes: int) -> Placement:
        """For `count` operands, and then `sizes` that are only sizes."""
        op = replace(self, batch_dims=self.batch_dims + 1)
        return Placement(op, [*[0] * count, *[None] * sizes, 0])


@dataclass(frozen=True)
class SegmentSoftmax(_BySegment):
    """Of x and offsets, or of x, ids and their count."""

    name = "segment_softmax"
    log: bool = False
    zero_if_masked: bool = False

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        features = numbered("feature", len(operands[0]) - self.batch_dims - 1)
        x = [*self._batch, "Entry", *features]
        if len(operands) == 2:
            return [x, [*self._batch, "Offset"], x]
        return [x, [*self._batch, "Entry"], ["Segment", "0"], x]

    def _join(
        self, xp: Arrays, x: Array, segments: Array, size: Array | None = None
    ) -> tuple[Array, Array, Any]:
        count = None if size is None else size.shape[0]
        if not self.batch_dims:
            return x, segments, count
        if count is None:
            entries = x.shape[self.batch_dims]
            segments = join_offsets(xp, segments, entries, self.out_of_bounds)
        else:
            segments, count = join_ids(xp, segments, count), self._count_rows(x, count)
        return merge(xp, x, self.batch_dims + 1), segments, count

    def compute(self, *operands: Tensor) -> Tensor:
        return _meanings.segment_softmax(*self._join(IR, *operands), **self._keywords)

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        y, segments, count = self._join(xp, arrays[-1], *arrays[1:-1])
        dy = xp.reshape(dy, y.shape)
        return [
            _gradients.segment_softmax(xp, dy, y, segments, count, **self._keywords)
        ]

    def find_unread(self, wanted: Flags) -> Collection[int]:
        return (0,)

    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        sizes = len(operands) - 2
        if is_batched[1]:
            return self._place_in_batch(2, sizes)
        feature = self.batch_dims + 1
        return Placement(self, [feature, None, *[None] * sizes, feature])


@dataclass(frozen=True)
class _Product(_BySegment):
    """Of two factors and a pattern's two lists, with any number of head dimensions."""

    form: str = "coo"

    def _name_pattern(self) -> list[list[str]]:
        entries = [*self._batch, "entry" if self.form == "coo" else "Entry"]
        return [entries if self.form == "coo" else [*self._batch, "Offset"], entries]

    def _join_pattern(
        self, xp: Arrays, first: Array, second: Array, shape: Shape
    ) -> Pattern:
        """`shape` is that of one item's matrix."""
        if not self.batch_dims:
            return Pattern(self.form, first, second)
        if self.form == "csr":
            first = find_rows(xp, first, second.shape[-1], self.out_of_bounds)
        rows, columns = shape
        return Pattern("coo", join_ids(xp, first, rows), join_ids(xp, second, columns))

    def _merge(self, xp: Arrays, x: Array, heads: int, columns: int | None) -> Array:
        """To rows, heads if it has any, and columns unless that is None."""
        counts = [self.batch_dims + 1, heads or None, columns]
        return merge(xp, x, *(count for count in counts if count is not None))

    def find_unread(self, wanted: Flags) -> Collection[int]:
        return [*(1 - i for i in (0, 1) if not wanted[i]), len(wanted)]

    @property
    def linear_operands(self) -> Sequence[Collection[int]]:
        return [(0,), (1,)]


@dataclass(frozen=True)
class SparseMatmul(_Product):
    """Of values, b, a pattern and the result's count of rows.

    b may have any number of dimensions for its columns.
    """

    name = "sparse_matmul"
    adjoint_a: bool = False

    def _count_dimensions(self, values: Shape, b: Shape) -> tuple[int, int]:
        """Those of heads, and of columns."""
        return len(values) - self.batch_dims - 1, len(b) - len(values)

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        counts = self._count_dimensions(operands[0], operands[1])
        heads, columns = map(numbered, ("head", "column"), counts)
        first, second = self._name_pattern()
        b, c = ([*self._batch, rows, *heads, *columns] for rows in ("Inner", "Row"))
        return [[*second, *heads], b, first, second, ["Row", "0"], c]

    def _join(
        self, xp: Arrays, operands: Sequence[Array]
    ) -> tuple[Pattern, Array, tuple[Any, Any], Array]:
        values, b, first, second, size = operands
        heads, columns = self._count_dimensions(values.shape, b.shape)
        rows, inner = size.shape[0], b.shape[self.batch_dims]
        shape = (inner, rows) if self.adjoint_a else (rows, inner)
        return (
            self._join_pattern(xp, first, second, shape),
            self._merge(xp, values, heads, None),
            (self._count_rows(b, shape[0]), self._count_rows(b, shape[1])),
            self._merge(xp, b, heads, columns),
        )

    def compute(self, *operands: Tensor) -> Tensor:
        return _meanings.sparse_matmul(*self._join(IR, operands), **self._keywords)

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        counts = self._count_dimensions(arrays[0].shape, arrays[1].shape)
        dy, operands = self._merge(xp, dy, *counts), self._join(xp, arrays[:-1])
        return _gradients.sparse_matmul(xp, dy, *operands, wanted, **self._keywords)

    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        if is_batched[2] or is_batched[3]:
            return self._place_in_batch(4, 1)
        if is_batched[0]:
            head = self.batch_dims + 1
            return Placement(self, [head, head, None, None, None, head])
        column = len(operands[0])
        return Placement(self, [None, column, None, None, None, column])


@dataclass(frozen=True)
class SampledMatmul(_Product):
    """Of a, b and a pattern."""

    name = "sampled_matmul"

    def _count_heads(self, a: Shape) -> int:
        return len(a) - self.batch_dims - 2

    def name_dimensions(self, *operands: Shape) -> list[Names]:
        heads = numbered("head", self._count_heads(operands[0]))
        first, second = self._name_pattern()
        a, b = ([*self._batch, rows, *heads, "term"] for rows in ("Row", "Column"))
        return [a, b, first, second, [*second, *heads]]

    def _join(
        self, xp: Arrays, operands: Sequence[Array]
    ) -> tuple[Pattern, Array, Array]:
        a, b, first, second = operands
        shape = a.shape[self.batch_dims], b.shape[self.batch_dims]
        a, b = (self._merge(xp, x, self._count_heads(x.shape), 1) for x in (a, b))
        return self._join_pattern(xp, first, second, shape), a, b

    def compute(self, *operands: Tensor) -> Tensor:
        return _meanings.sampled_matmul(*self._join(IR, operands), **self._keywords)

    def pull_back(
        self, xp: Arrays, dy: Array, arrays: Sequence[Array], wanted: Flags
    ) -> Sequence[Array | None]:
        dy = self._merge(xp, dy, self._count_heads(arrays[0].shape), None)
        operands = self._join(xp, arrays[:-1])
        return _gradients.sampled_matmul(xp, dy, *operands, wanted, **self._keywords)

    def place_batch(self, is_batched: Flags, *operands: Shape) -> Placement:
        if is_batched[2] or is_batched[3]:
            return self._place_in_batch(4, 0)
        head = self.batch_dims + 1
        return Placement(self, [head, head, None, None, head])
