"""Makes the shapes and the indices of scatters and gathers."""

import math

import data
import numpy as np


def make_indices(variant, rng, sizes, count, spread, has_bad_indices):
    """Returns the indices, and which are bad."""
    rows = math.prod(sizes)
    if variant.unique and count <= rows:
        flat = rng.choice(rows, count, replace=False)
    else:
        flat = data.positions(rng, count, rows, spread)
    indices = np.zeros((count, len(sizes)), np.int64)
    for d, size in reversed(list(enumerate(sizes))):
        flat, indices[:, d] = np.divmod(flat, max(size, 1))
    if has_bad_indices and sizes:
        d = rng.integers(len(sizes))
        data.spoil(rng, indices[:, d], sizes[d], variant.index_type)
    sizes = np.array(sizes, np.int64)
    if variant.wrap_negative:
        # -1 would wrap onto a row that `unique` has promised to another update.
        indices[indices == -1] -= sizes.max(initial=0)
        in_range = (indices >= 0) & (indices < sizes)
        indices -= sizes * (in_range & (rng.random(indices.shape) < 0.5))
    lowest = -sizes if variant.wrap_negative else 0
    return indices, np.any((indices < lowest) | (indices >= sizes), axis=1)


class Slices:
    """The table has `planes` before the axis, `rows` that the indices choose from,
    and `width` after them. Each place in the batch has `count` indices.

    A variant's `ranks` are the depth, and those of the width and of the count. Its
    `axes`, if it has any, are the axis and the batch dimensions.
    """

    def __init__(self, variant, rng, planes, rows, count, width, spread, bad):
        depth, width_rank, count_rank = variant.ranks
        axis, batch_dims = getattr(variant, "axes", (0, 0))
        before = data.factorise(rng, planes, axis)
        sizes = data.factorise(rng, rows, depth)
        after = data.factorise(rng, width, width_rank)
        self.rows = math.prod(sizes)
        if variant.unique:
            count = min(count, self.rows)
        positions = data.factorise(rng, count, count_rank)
        self.count = math.prod(positions)
        self.table_shape = before + sizes + after
        self.list_shape = before + positions + after

        batch = math.prod(before[:batch_dims])
        counts = [self.count] * batch if variant.unique else [self.count * batch]
        parts = [
            make_indices(variant, rng, sizes, n, spread, bad) for n in counts or [0]
        ]
        indices, is_bad = map(np.concatenate, zip(*parts, strict=True))
        places = before[:batch_dims] + positions
        self.indices = data.as_index_type(
            indices.reshape(*places, depth), variant.index_type
        )
        self.keywords = (
            f"axis({axis}) batch_dims({batch_dims})"
            f" out_of_bounds({variant.out_of_bounds}) "
        ) + variant.keywords("wrap_negative")

        self.message = ""
        if is_bad.any() and variant.out_of_bounds == "error":
            first = is_bad.argmax()
            place = [int(i) for i in np.unravel_index(first, places)] or ""
            self.message = (
                f"indices{place} = {indices[first].tolist()} is out of bounds"
                f" for shape {list(self.table_shape)}"
            )
