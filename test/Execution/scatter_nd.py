# RUN: %python %s %t %{run}
"""tk.scatter_nd of every kind in every type; keywords and shapes take turns."""

import itertools

import numpy as np
from oracle import TYPES
from patterns import draw_elements, draw_indices
from program import Program

all_keywords = itertools.cycle(
    [
        "",
        "out_of_bounds(skip)",
        "wrap_negative deterministic",
        "unique",
        "wrap_negative out_of_bounds(skip)",
    ]
)
# The destination's shape, the batch's, and the depth.
layouts = itertools.cycle(
    [((11,), (9,), 1), ((7, 37), (2, 3), 1), ((3, 4, 3), (10,), 2)]
)
index_types = itertools.cycle([np.int32, np.int64])

with Program() as p:
    for kind, types in TYPES["scatter_nd"].items():
        for n, dtype in enumerate(types):
            (shape, batch, depth), keywords = next(layouts), next(all_keywords)
            indices = draw_indices(shape[:depth], batch, keywords)
            p.scatter_nd(
                kind,
                draw_elements(shape, dtype, kind),
                indices.astype(next(index_types)),
                draw_elements(batch + shape[depth:], dtype, kind),
                keywords,
                donate=n % 4 < 2,
            )
