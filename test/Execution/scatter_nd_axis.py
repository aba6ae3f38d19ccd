# RUN: %python %s %t %{run}
"""tk.scatter_nd with an axis and batch dimensions; kinds and types take turns."""

import itertools

import numpy as np
from oracle import bfloat16, slices_shape
from patterns import SKIP, draw_indices
from program import Program, rng, sample

f32, i32 = np.float32, np.int32
KINDS = [
    ("add", f32, ""),
    ("assign", np.int8, SKIP),
    ("add", bfloat16, "wrap_negative"),
    ("max", np.float64, f"wrap_negative {SKIP}"),
    ("mul", np.complex64, "deterministic"),
    ("sub", np.float16, SKIP),
    ("min", np.uint16, ""),
]
# The destination's shape, the axis, the batch dimensions, the positions and the depth.
LAYOUTS = [
    ((5, 9), 1, 0, (19,), 1),
    ((4, 9), 1, 1, (21,), 1),
    ((3, 6, 37), 1, 0, (2, 5), 1),
    ((2, 3, 4, 2, 18), 2, 1, (3, 4), 2),
    ((2, 3, 6, 5), 2, 2, (), 1),
]

with Program() as p:
    cases = zip(itertools.cycle(KINDS), LAYOUTS * 2)
    for n, ((kind, dtype, keywords), layout) in enumerate(cases):
        shape, axis, batch_dims, positions, depth = layout
        keywords += f" axis({axis}) batch_dims({batch_dims})"
        batch = shape[:batch_dims] + positions
        indices = draw_indices(shape[axis : axis + depth], batch, keywords)
        updates = sample(slices_shape(shape, indices.shape, keywords), dtype, kind)
        dest = sample(shape, dtype, kind)
        p.scatter_nd(
            kind, dest, indices, updates, keywords, dynamic=n % 3 == 1, donate=n % 2
        )

    # NumPy's own, with enough work for threads.
    dest, updates = sample((300, 70), i32), sample((300, 400), i32)
    picks = rng.integers(70, size=updates.shape)
    by_row, shared = dest.copy(), dest.copy()
    np.add.at(by_row, (np.arange(300)[:, None], picks), updates)
    np.add.at(shared, (slice(None), picks[0]), updates)
    p.scatter_nd("add", dest, picks[..., None], updates, "axis(1) batch_dims(1)").gives(
        by_row
    )
    p.scatter_nd("add", dest, picks[0, :, None], updates, "axis(1)").gives(shared)

    # Each place in the batch rounds once, by itself.
    ones, zeros = np.ones((2, 1024), bfloat16), np.zeros((2, 1024, 1), i32)
    dest = np.zeros((2, 2), bfloat16)
    p.scatter_nd("add", dest, zeros, ones, "axis(1) batch_dims(1)").gives(
        [[1024, 0], [1024, 0]]
    )

    # At depth 0, and with an empty batch.
    updates = i32([[1, 2], [3, 4]])
    p.scatter_nd("add", i32([10, 20]), np.zeros((2, 0), i32), updates, "axis(1)").gives(
        [13, 27]
    )
    empty, nowhere = np.zeros((0, 3), f32), np.zeros((0, 3, 1), i32)
    p.scatter_nd("add", empty, nowhere, empty, "axis(1) batch_dims(1)", dynamic=True)
