"""Draws the indices of scatters and gathers, and sparse patterns."""

import numpy as np
from oracle import Index
from program import rng, sample

SKIP = "out_of_bounds(skip)"
FORMS = ["pairs", "vectors", "csr"]


def draw_elements(shape, dtype, kind="add"):
    if dtype is Index:
        return sample(shape, np.int64, kind).view(Index)
    return sample(shape, dtype, kind)


def draw_indices(sizes, batch, keywords):
    """Indices into `sizes`, with all that the keywords allow."""
    if "unique" in keywords:
        flat = rng.choice(np.prod(sizes), batch, replace=False)
        return np.stack(np.unravel_index(flat, sizes), axis=-1)
    low = -np.array(sizes) if "wrap_negative" in keywords else 0
    beyond = int("skip" in keywords)
    return rng.integers(low - beyond, np.add(sizes, beyond), (*batch, len(sizes)))


def draw_pattern(form, shape, nnz, keywords):
    """Returns the op's form and index tensors, for one of `FORMS`.

    Entries come in any order, with duplicates, and leave the last row empty.
    """
    beyond = 2 * ("skip" in keywords)
    rows = rng.integers(0, shape[0] - 1, nnz)
    columns = rng.integers(-beyond, shape[1] + beyond, nnz)
    if form == "csr":
        offsets = np.searchsorted(np.sort(rows), np.arange(shape[0] + 1))
        return "csr", [offsets, columns.astype(np.int32)]
    if form == "vectors":
        return "coo", [(rows - beyond).astype(np.int32), columns.view(Index)]
    return "coo", [np.stack([rows + beyond, columns], axis=1)]
