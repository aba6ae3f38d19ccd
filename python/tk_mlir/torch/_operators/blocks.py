"""Makes one long list of a batch of indices, each for its own block of a table."""

import torch
from torch import Tensor

from ..._gradients import rows_of_entries
from .arrays import TORCH


def join_indices(indices: Tensor, size: int) -> Tensor:
    """The batch comes first. What is outside its own block stays out of bounds."""
    starts = TORCH.arange(indices, indices.shape[0]).unsqueeze(1) * size
    is_inside = (indices >= 0) & (indices < size)
    return torch.where(is_inside, indices + starts, -1).flatten()


def rows_of_batches(offsets: Tensor, nnz: int, out_of_bounds: str) -> Tensor:
    """For each row of `offsets`, the row of each entry, or else a row past the ends."""
    count, length = offsets.shape
    offsets = offsets.long()
    if out_of_bounds == "skip":
        offsets = offsets.clamp(0, nnz)
    else:  # Wrong ends must not be made good by a neighbour's.
        is_whole = (offsets[:, :1] == 0) & (offsets[:, -1:] == nnz)
        offsets = torch.where(is_whole, offsets, -1 - count * nnz)
    blocks = TORCH.arange(offsets, count).unsqueeze(1)
    joined = torch.cat([offsets.new_zeros(1), (offsets + blocks * nnz).flatten()])
    rows = rows_of_entries(TORCH, joined, count * nnz, out_of_bounds)
    return rows.reshape(count, nnz) - 1 - blocks * length
