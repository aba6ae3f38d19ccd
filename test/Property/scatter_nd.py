# RUN: %python %s %t %{flags}
"""tk.scatter_nd agrees with the oracle, and names the first bad index."""

import data
import numpy as np
import oracle
import regimes
from harness import Case, Suite, cover, run
from slices import Slices

TYPES = oracle.TYPES["scatter_nd"]

variants = cover(
    24,
    {
        "kind": list(TYPES),
        "dtype": [dtype for dtype in TYPES["assign"] if dtype is not oracle.Index],
        "index_type": data.INDEX_TYPES,
        # The depth, the rank of a slice, and the rank of the batch.
        "ranks": [(1, 1, 1), (1, 0, 1), (2, 1, 2), (3, 0, 1), (1, 2, 0), (0, 1, 1)],
        "out_of_bounds": ["error", "skip"],
        "wrap_negative": data.BOOLS,
        "unique": [False, False, True],
        "deterministic": data.BOOLS,
        "donated": data.BOOLS,
    },
    required=[
        {"kind": kind, "dtype": dtype, "ranks": (1, 1, 1), "unique": False}
        for kind, dtype in [
            ("add", np.float32),
            ("add", oracle.bfloat16),
            ("mul", np.float16),
            ("max", np.float32),
            ("assign", np.float32),
        ]
    ],
    is_valid=lambda variant: variant.dtype in TYPES[variant.kind],
)


def make_case(variant, rng, rows, count, width, *, spread, bad, **numbers):
    slices = Slices(variant, rng, 1, rows, count, width, spread, bad)
    return make_scatter(variant, rng, slices, spread, **numbers)


def make_scatter(variant, rng, slices, spread, pattern, specials):
    kind, dtype = variant.kind, variant.dtype

    def make(shape):
        if kind != "mul":
            return data.sprinkle(
                rng, data.numbers(rng, shape, dtype, pattern), specials
            )
        sharers = max(slices.rows, 1) if spread == "uniform" else 1
        return data.factors(rng, shape, dtype, slices.count / sharers)

    dest, updates = make(slices.table_shape), make(slices.list_shape)
    is_sum = kind in ("add", "sub") and not oracle.is_exact(dtype)
    if is_sum and pattern == "zeros":
        dest = -np.zeros_like(dest)
        updates = -np.zeros_like(updates) if kind == "add" else np.zeros_like(updates)
        updates.reshape(-1)[::97] *= -1
    keywords = f"{slices.keywords} {variant.keywords('unique', 'deterministic')}"

    def expect():
        expected = oracle.scatter_nd(kind, dest, slices.indices, updates, keywords)
        if is_sum and pattern == "zeros":
            return *expected, True
        is_whole = kind in ("add", "sub") and pattern == "whole"
        return data.exactly(expected, dtype) if is_whole else expected

    op = f"%y = tk.scatter_nd {kind} %0, %1, %2 {keywords}"
    op += " : ({0}, {1}, {2}) -> {0}"
    return Case(
        op,
        [dest, slices.indices, updates],
        dest.shape,
        None if slices.message else expect,
        slices.message,
        donates=variant.donated,
        static_last=1,
    )


SUITE = Suite(
    make_case,
    variants,
    lambda tables, variant: regimes.of_scatter(tables, *variant.ranks),
    {
        "pattern": ["whole", "normal", "positive", "zeros"],
        "specials": [None, "few"],
        "spread": ["uniform", "sorted", "skewed", "hot"],
        "bad": [False, False, True],
    },
)

if __name__ == "__main__":
    run(SUITE)
