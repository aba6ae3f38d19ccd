"""Reads the sparse matrices of SciPy and PyTorch, in place where it can."""

import re
import sys
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._checks import Shape
from ._dispatch import Call
from ._error import Error
from ._operands import read_indices
from ._pytorch import is_pytorch
from ._tensors import Tensor

# Whose matrix it is, its form, and the two lists that say where its entries lie.
Lists = tuple[str, str, Any, Any]

# What the two lists and the values are called, with {} for the matrix.
_NAMES = {
    ("scipy", "csr"): ("{}.indptr", "{}.indices", "{}.data"),
    ("scipy", "csc"): ("{}.indptr", "{}.indices", "{}.data"),
    ("scipy", "coo"): ("{}.row", "{}.col", "{}.data"),
    ("torch", "csr"): ("{}.crow_indices()", "{}.col_indices()", "{}.values()"),
    ("torch", "csc"): ("{}.ccol_indices()", "{}.row_indices()", "{}.values()"),
    ("torch", "coo"): ("{}.indices()[0]", "{}.indices()[1]", "{}.values()"),
    ("tuple", "coo"): ("rows", "columns", ""),
}

# Each of SciPy's classes has one.
_scipy_formats: dict[type, str] = {}


def split_sparse(name: str, a: Any, needs_order: bool) -> tuple[Lists, Any, Shape]:
    """The lists, the values and the shape. A vector is a matrix of one row.

    With `needs_order`, the caller lists something by the entries of `a`. Every call
    comes through here, so the usual forms do little.
    """
    form = _scipy_formats.get(type(a))
    if form is None:
        if not hasattr(a, "tocoo"):
            return _split_pytorch(name, a)
        form = _scipy_formats[type(a)] = a.format
    shape = a.shape
    if form == "csr" or form == "csc":
        offsets, indices, values = a.indptr, a.indices, a.data
        # SciPy's nnz is slow, and reading CuPy's offsets would wait for the GPU.
        nnz = offsets.item(-1) if type(offsets) is np.ndarray else a.nnz
        if not len(indices) == len(values) == nnz:
            indices, values = indices[:nnz], values[:nnz]
        return ("scipy", form, offsets, indices), values, shape
    if len(shape) > 2:
        raise Error(f"{name} must be a matrix or a vector, but has the shape {shape}")
    if form == "coo":
        # `row` and `col` take long, but a vector or an older SciPy has nothing else.
        coords: Any = getattr(a, "coords", ())
        rows, columns = coords if len(coords) == 2 else (a.row, a.col)
        return ("scipy", form, rows, columns), a.data, shape
    if needs_order:
        raise Error(
            f"{name} must be CSR, CSC or COO, whose entries have an order, "
            f"but is {form.upper()}"
        )
    # The tocoo of BSR fails on entries past indptr[-1].
    return split_sparse(name, a.tocsr() if form == "bsr" else a.tocoo(), needs_order)


def _split_pytorch(name: str, a: Any) -> tuple[Lists, Any, Shape]:
    """A dense dimension after the two sparse ones holds heads."""
    if not is_pytorch(a) or a.layout is sys.modules["torch"].strided:
        raise Error(
            f"{name} must be a SciPy sparse matrix or a sparse tensor of PyTorch, "
            f"but is {type(a).__name__}"
        )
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
        first, second = a._indices()
        values = a._values().detach().requires_grad_(a.requires_grad)
    elif form == "csr":
        first, second, values = a.crow_indices(), a.col_indices(), a.values()
    else:
        first, second, values = a.ccol_indices(), a.row_indices(), a.values()
    return ("torch", form, first, second), values, tuple(a.shape[:2])


class Pattern(NamedTuple):
    """Lists that have been read, and the caller's names for them and the values."""

    form: str
    first: Tensor
    second: Tensor
    names: list[str]

    @staticmethod
    def read(name: str, lists: Lists, may_stray: bool = False) -> "Pattern":
        owner, form, first, second = lists
        names = [part.format(name) for part in _NAMES[owner, form]]
        first = read_indices(names[0], first, may_stray)
        return Pattern(form, first, read_indices(names[1], second, may_stray), names)

    def reword(self, message: str, matrix: str, shape: Shape) -> str:
        """So that it speaks of the `matrix`, which has the `shape`."""
        message = re.sub(r"\b(offsets|rows)\b", self.names[0], message)
        message = re.sub(r"\bcolumns\b", self.names[1], message)
        return re.sub(r"for shape \[.*\]", f"for {matrix}, of shape {shape}", message)

    def pass_to(self, call: Call, matrix: str, shape: Shape) -> tuple[object, ...]:
        first, second, _ = self.names
        call.reword = partial(self.reword, matrix=matrix, shape=shape)
        return self.form, call.take(first, self.first), call.take(second, self.second)
