# RUN: %python %s %t %{run}
"""tk.scan of every kind in every type; keywords and shapes take turns."""

import itertools

import numpy as np
from oracle import TYPES
from program import Program, sample

keywords = itertools.cycle(
    ["", "exclusive", "reverse", "exclusive reverse", "deterministic"]
)
shapes = itertools.cycle([((3, 131), -1), ((2, 13, 35), 1), ((37, 3), 1)])

with Program() as p:
    for kind, types in TYPES["scan"].items():
        for dtype in types:
            shape, axis = next(shapes)
            p.scan(kind, sample(shape, dtype, kind), axis, next(keywords))

    # The identity, which is all that an exclusive scan of one element gives.
    for kind in ("min", "max"):
        for dtype in (np.int8, np.int64, np.uint8, np.uint64, np.float16):
            p.scan(kind, sample((2, 1), dtype), 1, "exclusive")
