# RUN: %python %s %t %{run}
"""tk.gather_nd in every type; keywords and shapes take turns."""

import itertools

import numpy as np
from oracle import TYPES, Index
from patterns import SKIP, draw_elements, draw_indices
from program import Program, rng, sample

f32, i32, i64 = np.float32, np.int32, np.int64
all_keywords = itertools.cycle(["", SKIP, "wrap_negative", f"wrap_negative {SKIP}"])
# The source's shape, the axis, the batch dimensions, the positions and the depth.
layouts = itertools.cycle(
    [
        ((11,), 0, 0, (29,), 1),
        ((7, 37), 0, 0, (2, 3), 1),
        ((3, 4, 3), 0, 0, (10,), 2),
        ((5, 9), 1, 0, (19,), 1),
        ((4, 9), 1, 1, (21,), 1),
        ((2, 3, 4, 5, 18), 2, 1, (3, 2), 2),
        ((2, 3, 6, 5), 2, 2, (), 1),
    ]
)
index_types = itertools.cycle([i32, i64, i64])

with Program() as p:
    for n, dtype in enumerate(TYPES["gather_nd"][""]):
        shape, axis, batch_dims, positions, depth = next(layouts)
        keywords = f"axis({axis}) batch_dims({batch_dims}) {next(all_keywords)}"
        batch = shape[:batch_dims] + positions
        indices = draw_indices(shape[axis : axis + depth], batch, keywords)
        indices = indices.astype(next(index_types))
        p.gather_nd(draw_elements(shape, dtype), indices, keywords, dynamic=n % 3 == 1)

    # NumPy's own, with enough work for threads.
    x, picks = sample((300, 170), f32), rng.integers(170, size=(300, 500))
    p.gather_nd(x, picks[..., None].view(Index), "axis(1) batch_dims(1)").gives(
        np.take_along_axis(x, picks, 1)
    )
    p.gather_nd(x, picks[0, :, None], "axis(1)").gives(np.take(x, picks[0], 1))
    p.gather_nd(x, picks[:2, :, None], dynamic=True).gives(x[picks[:2]])

    # Signs stay, and a bad index gives +0.
    special = f32([-0.0, np.nan, -np.inf])
    p.gather_nd(special, i64([[0], [1], [2], [2**32], [-(2**63)]]), SKIP).gives(
        f32([-0.0, np.nan, -np.inf, 0, 0]), signed=True
    )

    # At depth 0, each position takes all of the source.
    p.gather_nd(i32([[1, 2], [3, 4]]), np.zeros((2, 0), i32), "axis(1)").gives(
        [[[1, 2], [1, 2]], [[3, 4], [3, 4]]]
    )
    p.gather_nd(np.array(7, i32), np.zeros(0, i32)).gives(7)
    p.gather_nd(i32([[1, 2], [3, 4]]), i32([1, 0])).gives(3)

    # No positions, no slice, and nothing to take from.
    p.gather_nd(sample((3, 2), f32), np.zeros((0, 1), i32))
    p.gather_nd(sample((3, 0), f32), i32([[2]]), dynamic=True)
    p.gather_nd(sample((0, 19), f32), i32([[0], [-1]]), f"wrap_negative {SKIP}").gives(
        np.zeros((2, 19))
    )
