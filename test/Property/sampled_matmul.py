# RUN: %python %s %t %{flags}
"""tk.sampled_matmul agrees with the oracle, and refuses a bad pattern."""

import data
import numpy as np
import oracle
import regimes
import sparse_matmul
from harness import Case, Suite, cover, run

variants = cover(
    6,
    {
        "form": ["csr", "coo", "coo_vectors"],
        "dtype": [np.float32, np.float16, np.float64, np.complex64, np.int32],
        "row_type": data.INDEX_TYPES,
        "column_type": data.INDEX_TYPES,
        "has_heads": data.BOOLS,
        "out_of_bounds": ["error", "skip"],
        "deterministic": data.BOOLS,
    },
    required=[
        {"form": "csr", "dtype": np.float32, "has_heads": True},
        {"form": "coo", "dtype": np.float32, "has_heads": False},
        {"form": "csr", "out_of_bounds": "skip"},
    ],
    is_valid=lambda v: v.form != "coo" or v.row_type == v.column_type,
)


def make_case(variant, rng, m, nnz, heads, terms, pattern, specials, spread, bad):
    shape, heads = (m, data.size_near(rng, m)), (heads,) * variant.has_heads
    structure, message = sparse_matmul.make_structure(
        variant, rng, shape, nnz, spread, bad
    )
    a, b = (
        data.numbers(rng, (n, *heads, terms), variant.dtype, pattern) for n in shape
    )
    # Which part of a complex product an infinity spoils is not specified.
    data.sprinkle(rng, b, specials, *[[np.nan]] * (b.dtype.kind == "c"))

    form = variant.form[:3]
    keywords = f"out_of_bounds({variant.out_of_bounds}) "
    keywords += variant.keywords("deterministic")

    def expect():
        expected = oracle.sampled_matmul(form, structure, a, b, keywords)
        return data.exactly(expected, b.dtype) if pattern == "whole" else expected

    operands = [*structure, a, b]
    names = [f"%{i}" for i in range(len(operands))]
    types = ", ".join(f"{{{i}}}" for i in range(len(operands)))
    op = (
        f"%y = tk.sampled_matmul {form}({', '.join(names[:-2])}),"
        f" {', '.join(names[-2:])} {keywords} : ({types}) -> {{result}}"
    )
    case = Case(op, operands, (nnz, *heads), expect)
    if message and variant.out_of_bounds == "error":
        case.expect, case.message = None, message
    return case


SUITE = Suite(
    make_case,
    variants,
    lambda tables, variant: regimes.of_segments(tables, variant.has_heads),
    sparse_matmul.SUITE.data,
)

if __name__ == "__main__":
    run(SUITE)
