# RUN: %python %s %t %{flags}
"""tk.segment_softmax agrees with the oracle, and refuses bad segments."""

import data
import numpy as np
import oracle
import regimes
from harness import Case, Suite, cover, run

variants = cover(
    7,
    {
        "form": ["offsets", "ids"],
        "dtype": oracle.FLOATS,
        "index_type": data.INDEX_TYPES,
        "rank": [1, 2, 3],
        "log": data.BOOLS,
        "zero_if_masked": data.BOOLS,
        "out_of_bounds": ["error", "skip"],
        "deterministic": data.BOOLS,
    },
    required=[
        {"form": "offsets", "dtype": np.float32, "rank": 2, "log": False},
        {"form": "ids", "dtype": np.float32, "rank": 2},
        {"form": "offsets", "rank": 2, "out_of_bounds": "skip"},
        {"form": "ids", "dtype": np.float32, "rank": 1, "out_of_bounds": "skip"},
    ],
)


def make_segments(variant, rng, count, entries, spread, bad):
    """Returns the offsets or the ids, and the message if they are bad."""
    ids = data.positions(rng, entries, count, spread)
    if variant.form == "offsets":
        offsets, are_bad = data.offsets(rng, ids, count, bad, variant.index_type)
        return offsets, "segment_softmax: offsets must" * are_bad
    if bad:
        data.spoil(rng, ids, count, variant.index_type)
    for first in np.flatnonzero((ids < 0) | (ids >= count))[:1]:
        return ids, f"ids[{first}] = {ids[first]} is out of bounds for {count} segments"
    return ids, ""


def make_case(variant, rng, count, entries, heads, pattern, specials, spread, bad):
    segments, message = make_segments(variant, rng, count, entries, spread, bad)
    segments = data.as_index_type(segments, variant.index_type)
    shape = entries, *data.factorise(rng, heads, variant.rank - 1)
    x = data.sprinkle(rng, data.numbers(rng, shape, variant.dtype, pattern), specials)
    keywords = f"out_of_bounds({variant.out_of_bounds}) " + variant.keywords(
        "log", "zero_if_masked", "deterministic"
    )

    def spell(count):
        return (
            f"%y = tk.segment_softmax {variant.form}(%1)"
            + f" count({count})" * (variant.form == "ids")
            + f", %2 {keywords} : ({{1}}, {{2}}) -> {{2}}"
        )

    case = Case(
        "%count = tensor.extract %0[] : {0}\n  " + spell("%count"),
        [data.as_index_type(count, "index"), segments, x],
        shape,
        lambda: oracle.segment_softmax(variant.form, segments, count, x, keywords),
        static_op=spell(count),
    )
    if message and variant.out_of_bounds == "error":
        case.expect, case.message = None, message
    return case


def get_regimes(tables, variant):
    with_columns = regimes.of_segments(tables, variant.rank > 1)
    return {name: sizes[:-1] for name, sizes in with_columns.items()}


SUITE = Suite(
    make_case,
    variants,
    get_regimes,
    {
        "pattern": ["normal", "positive", "wide", "ramp"],
        "specials": data.SPECIALS,
        "spread": ["uniform", "sorted", "skewed", "hot"],
        "bad": [False, False, True],
    },
)

if __name__ == "__main__":
    run(SUITE)
