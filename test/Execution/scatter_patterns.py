# RUN: %python %s %t %{run}
"""Many single elements, at indices that are regular or that repeat."""

import numpy as np
from program import Program, rng

COUNT, ROWS = 20_003, 2_500
anywhere = rng.integers(0, ROWS, COUNT)
PATTERNS = [
    anywhere // 1024 * 1024,
    np.sort(anywhere % 16) * 150,
    np.where(rng.random(COUNT) < 0.9, ROWS - 1, anywhere),
    np.sort(anywhere),
]


def whole(size, dtype):
    """Sums of these are exact in any order."""
    return rng.integers(-4, 5, size).astype(dtype)


with Program() as p:
    kinds = ("add", np.float32), ("sub", np.int8), ("add", np.complex64), ("max", float)
    for at, (kind, dtype) in zip(PATTERNS, kinds, strict=True):
        p.scatter_nd(kind, whole(ROWS, dtype), at[:, None], whole(COUNT, dtype))

    # Fewer updates than rows.
    at = PATTERNS[0][:, None] * 16
    p.scatter_nd("add", whole(16 * ROWS, np.float32), at, whole(COUNT, np.float32))

    # The low 32 bits of a bad index may be those of the frequent one.
    at = PATTERNS[2] + (rng.random(COUNT) < 0.5) * 2**32
    dest, updates = whole(ROWS, np.int32), whole(COUNT, np.int32)
    p.scatter_nd("add", dest, at[:, None], updates, "out_of_bounds(skip)", dynamic=True)
