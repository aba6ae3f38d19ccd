# RUN: %python %s %t %{flags}
"""tk.associative_scan agrees with the oracle, for combiners that do not commute.

One result is returned. Execution/associative_scan.py returns them all.
"""

import re
import sys

import combiners
import data
import numpy as np
import oracle
import regimes
from harness import Case, cover, run

COMBINERS = {
    "recurrence": combiners.recurrence(np.float32),
    "wrapping recurrence": combiners.recurrence(np.int32),
    "narrow recurrence": combiners.recurrence(oracle.bfloat16),
    "segmented sum": combiners.segmented_sum(np.float64),
    "argmax": combiners.argmax(),
    "matrices": combiners.matrix_product(np.int16, 2),
}

variants = cover(
    len(COMBINERS),
    {
        "combiner": list(COMBINERS),
        "rank_and_axis": [(3, 1), (2, -1), (4, -3)],
        "initial": data.BOOLS,
        "exclusive": data.BOOLS,
        "reverse": data.BOOLS,
        "deterministic": data.BOOLS,
    },
    required=[
        {"combiner": name, "rank_and_axis": (3, 1), "initial": True}
        | {"reverse": flag, "deterministic": not flag}
        for name, flag in [("recurrence", False), ("wrapping recurrence", True)]
    ],
)


# oneDNN has no scan, so that target runs the code of `cpu`.
if "--target=onednn" in sys.argv:
    del variants[1:]


def make_case(variant, rng, outer, length, inner, rounds):
    combiner = COMBINERS[variant.combiner]
    rank, axis = variant.rank_and_axis
    shape = data.shape_around(rng, rank, axis, outer, length, inner)
    inputs = combiner.sample(rng, shape)
    initial = combiner.sample(rng, np.delete(shape, axis)) * variant.initial
    keywords = variant.keywords("exclusive", "reverse", "deterministic")

    # Only data that rounds can show that the bits do not depend on threads.
    rounds &= variant.combiner == "recurrence"
    if rounds:
        inputs[0] *= rng.uniform(0.9, 1, shape)

    def expect():
        def scan(change):
            arrays = [list(map(change, group)) for group in (inputs, initial)]
            return combiner.scan(arrays[0], axis, keywords, arrays[1])[-1]

        return scan(np.asarray), 1e-5 * scan(abs) if rounds else 0

    names = [(f"%{n}", f"<{n}>") for n in range(len(initial + inputs))]
    count = len(initial)
    op = combiner.text("%all", names[count:], axis, keywords, names[:count])
    op += f"\n%y = tensor.cast %all#{len(inputs) - 1} : <result> to <result>"
    op = op.replace("{", "{{").replace("}", "}}")
    op = re.sub(r"<(\w+)>", r"{\1}", op)
    return Case(op, initial + inputs, shape, expect)


run(
    make_case,
    variants,
    lambda tables, variant: regimes.of_lines(tables, *variant.rank_and_axis),
    rounds=[True, False],
)
