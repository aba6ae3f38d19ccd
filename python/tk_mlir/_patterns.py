"""Reads the sparse matrices of SciPy and PyTorch, in place where it can."""

import re
import sys
from typing import Any, NamedTuple

from ._error import Error
from ._messages import with_argument_names
from ._operands import read_indices
from ._programs import type_of
from ._pytorch import is_pytorch
from ._tensors import Tensor
from ._types import TensorType


class Pattern(NamedTuple):
    """Where the entries of a sparse matrix lie. A vector is a matrix of one row."""

    form: str
    first: Tensor
    second: Tensor
    names: tuple[str, str]

    @property
    def type(self) -> tuple[str, TensorType, TensorType]:
        return self.form, type_of(self.first), type_of(self.second)

    def reword(self, error: Error, others: list[str], matrix: str) -> Error:
        """For a call on the two lists and `others`. `matrix` describes the whole."""
        first, second = self.names
        message = re.sub(r"\b(offsets|rows)\b", first, str(error))
        message = re.sub(r"\bcolumns\b", second, message)
        message = with_argument_names(message, [first, second, *others])
        return Error(re.sub(r"for shape \[.*\]", f"for {matrix}", message))


class SparseMatrix(NamedTuple):
    pattern: Pattern
    shape: tuple[int, ...]
    values: Any
    values_name: str


def read_sparse(name: str, a: Any, needs_order: bool) -> SparseMatrix:
    """With `needs_order`, the caller lists something by the entries of `a`."""
    if hasattr(a, "tocoo"):
        return _read_scipy(name, a, needs_order)
    if is_pytorch(a) and a.layout is not sys.modules["torch"].strided:
        return _read_pytorch(name, a)
    raise Error(
        f"{name} must be a SciPy sparse matrix or a sparse tensor of PyTorch, "
        f"but is {type(a).__name__}"
    )


def read_lists(
    form: str, names: tuple[str, str], first: Any, second: Any, may_stray: bool = False
) -> Pattern:
    """`form` is csr, csc or coo."""
    return Pattern(
        form,
        read_indices(names[0], first, may_stray),
        read_indices(names[1], second, may_stray),
        names,
    )


def _read_scipy(name: str, a: Any, needs_order: bool) -> SparseMatrix:
    if a.ndim > 2:
        raise Error(f"{name} must be a matrix or a vector, but has the shape {a.shape}")
    if needs_order and a.format not in ("csr", "csc", "coo"):
        raise Error(
            f"{name} must be CSR, CSC or COO, whose entries have an order, "
            f"but is {a.format.upper()}"
        )
    if a.format == "bsr":  # Its tocoo fails on entries past indptr[-1].
        a = a.tocsr()
    if a.format in ("csr", "csc"):
        names, used = (f"{name}.indptr", f"{name}.indices"), slice(a.nnz)
        pattern = read_lists(a.format, names, a.indptr, a.indices[used])
        return SparseMatrix(pattern, a.shape, a.data[used], f"{name}.data")
    a = a.tocoo(copy=False)
    pattern = read_lists("coo", (f"{name}.row", f"{name}.col"), a.row, a.col)
    return SparseMatrix(pattern, a.shape, a.data, f"{name}.data")


def _read_pytorch(name: str, a: Any) -> SparseMatrix:
    """A dense dimension after the two sparse ones holds heads."""
    form = str(a.layout).removeprefix("torch.sparse_")
    if form not in ("csr", "csc", "coo"):
        raise Error(f"{name} must be CSR, CSC or COO, but is {a.layout}")
    if a.sparse_dim() != 2 or a.ndim != 2 + a.dense_dim():
        raise Error(
            f"{name} must have two sparse dimensions and no batch, "
            f"but has the shape {tuple(a.shape)}"
        )
    if form == "coo":
        # Unlike indices() and values(), these take duplicates, but drop the gradient.
        names, lists = (f"{name}.indices()[0]", f"{name}.indices()[1]"), a._indices()
        values = a._values().detach().requires_grad_(a.requires_grad)
    else:
        major, minor = ("row", "col") if form == "csr" else ("col", "row")
        getters = f"c{major}_indices", f"{minor}_indices"
        names = f"{name}.{getters[0]}()", f"{name}.{getters[1]}()"
        lists, values = [getattr(a, getter)() for getter in getters], a.values()
    pattern = read_lists(form, names, lists[0], lists[1])
    return SparseMatrix(pattern, tuple(a.shape[:2]), values, f"{name}.values()")
