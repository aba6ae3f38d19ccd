"""The values of a sparse tensor, with their gradient."""

from typing import Any

import torch
from torch import Tensor

from .._error import Error


def find_parts(a: Tensor) -> tuple[str, Tensor, Tensor, Tensor]:
    """The form, the two lists and the values, as they are stored."""
    if a.layout == torch.sparse_csr:
        return "csr", a.crow_indices(), a.col_indices(), a.values().detach()
    if a.layout == torch.sparse_csc:
        return "csc", a.ccol_indices(), a.row_indices(), a.values().detach()
    return "coo", a._indices()[0], a._indices()[1], a._values().detach()


class StoredValues(torch.autograd.Function):  # type: ignore[misc]
    """They share the matrix's memory, and serve for any number of backward passes.

    `a.values()` serves for one, needs COO sorted, and is a view that torch.compile
    fails on.
    """

    @staticmethod
    def forward(a: Tensor) -> Tensor:
        return find_parts(a)[-1]

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor], output: Tensor) -> None:
        (ctx.matrix,), ctx.values = inputs, output.detach()
        ctx.version = ctx.matrix._version
        ctx.set_materialize_grads(False)

    @staticmethod
    def vmap(*_: Any) -> None:
        """Without this, vmap would refuse even a matrix that the batch shares."""
        raise Error("vmap cannot split a sparse tensor; pass a Sparse")

    @staticmethod
    def backward(ctx: Any, dy: Tensor | None) -> Tensor | None:
        if dy is None:
            return None
        a = ctx.matrix
        _, first, second, values = find_parts(a)
        if a._version != ctx.version and not values.is_set_to(ctx.values):
            raise Error(
                "an update has moved the sparse tensor's values since it was taken "
                "apart; call Sparse.of in each step"
            )
        if not a.is_sparse:
            return torch.sparse_compressed_tensor(
                first, second, dy, a.shape, layout=a.layout, check_invariants=False
            )

        def with_values(values: Tensor, indices: Tensor, is_sorted: bool) -> Tensor:
            return torch.sparse_coo_tensor(
                indices, values, a.shape, check_invariants=False, is_coalesced=is_sorted
            )

        if a.is_coalesced():
            return with_values(dy, a._indices(), True)
        # Each duplicate has the whole gradient of its place, which must count once.
        sums, counts = (
            with_values(x, a._indices(), False).coalesce()
            for x in (dy, torch.ones_like(dy))
        )
        return with_values(sums.values() / counts.values(), sums.indices(), True)
