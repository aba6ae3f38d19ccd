# RUN: %python %s %t %{flags}
"""tk.gather_nd agrees with the oracle, and names the first bad index."""

import data
import numpy as np
import oracle
import regimes
from harness import Case, Suite, cover, run
from slices import Slices

variants = cover(
    8,
    {
        "dtype": [np.float32, oracle.bfloat16, np.bool_, np.uint64, np.complex64],
        "index_type": data.INDEX_TYPES,
        "axes": [(0, 0), (1, 0), (1, 1), (2, 1)],
        "ranks": [(1, 1, 1), (1, 0, 1), (2, 1, 2), (3, 0, 1), (1, 2, 0), (0, 1, 1)],
        "out_of_bounds": ["error", "skip"],
        "wrap_negative": data.BOOLS,
        "unique": [False],
    },
    required=[
        {"dtype": np.float32, "axes": (0, 0), "ranks": (1, 1, 1)},
        {"dtype": np.float32, "axes": (1, 1), "ranks": (1, 0, 1)},
    ],
)


def make_case(variant, rng, *sizes, specials, spread, bad):
    slices = Slices(variant, rng, *sizes, spread, bad)
    source = data.numbers(rng, slices.table_shape, variant.dtype, "normal")
    data.sprinkle(rng, source, specials, [np.nan, -np.inf, -0.0])

    def expect():
        return *oracle.gather_nd(source, slices.indices, slices.keywords), True

    return Case(
        f"%y = tk.gather_nd %1, %0 {slices.keywords} : ({{1}}, {{0}}) -> {{result}}",
        [slices.indices, source],
        slices.list_shape,
        None if slices.message else expect,
        slices.message,
        static_last=0,
    )


SUITE = Suite(
    make_case,
    variants,
    regimes.of_planes,
    {
        "specials": [None, "few"],
        "spread": ["uniform", "sorted", "hot"],
        "bad": [False, False, True],
    },
)

if __name__ == "__main__":
    run(SUITE)
