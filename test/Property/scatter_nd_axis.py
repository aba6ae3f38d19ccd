# RUN: %python %s %t %{flags}
"""The test of scatter_nd.py, with an axis and batch dimensions."""

import data
import numpy as np
import oracle
import regimes
import scatter_nd
from harness import Suite, cover, run
from slices import Slices

variants = cover(
    6,
    {
        "kind": ["add", "assign", "mul", "max"],
        "dtype": [np.float32, oracle.bfloat16, np.int8, np.complex64],
        "index_type": data.INDEX_TYPES,
        "axes": [(1, 0), (1, 1), (2, 1)],
        "ranks": [(1, 1, 1), (1, 0, 1), (2, 1, 2)],
        "out_of_bounds": ["error", "skip"],
        "wrap_negative": data.BOOLS,
        "unique": [False, False, True],
        "deterministic": data.BOOLS,
        "donated": data.BOOLS,
    },
    required=[
        {"kind": "add", "dtype": dtype, "axes": axes, "ranks": ranks, "unique": False}
        for dtype, axes, ranks in [
            (np.float32, (1, 1), (1, 0, 1)),
            (oracle.bfloat16, (2, 1), (1, 1, 1)),
        ]
    ],
    is_valid=lambda variant: variant.dtype in scatter_nd.TYPES[variant.kind],
)


def make_case(variant, rng, *sizes, spread, bad, **numbers):
    slices = Slices(variant, rng, *sizes, spread, bad)
    return scatter_nd.make_scatter(variant, rng, slices, spread, **numbers)


SUITE = Suite(make_case, variants, regimes.of_planes, scatter_nd.SUITE.data)

if __name__ == "__main__":
    run(SUITE)
