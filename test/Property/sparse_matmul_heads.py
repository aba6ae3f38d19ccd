# RUN: %python %s %t %{flags}
"""The test of sparse_matmul.py, with heads."""

import data
import numpy as np
import oracle
import sparse_matmul
from harness import Suite, cover, run

variants = cover(
    6,
    {
        "form": ["csr", "coo", "coo_vectors"],
        "dtype": [np.float32, oracle.bfloat16, np.complex128, np.int64],
        "row_type": data.INDEX_TYPES,
        "column_type": data.INDEX_TYPES,
        "adjoint_a": data.BOOLS,
        "adjoint_b": data.BOOLS,
        "out_of_bounds": ["error", "skip"],
        "deterministic": data.BOOLS,
    },
    required=[
        {"form": "csr", "dtype": np.float32, "adjoint_a": False, "adjoint_b": False},
        {"form": "coo", "dtype": np.float32, "adjoint_a": False},
        {"form": "csr", "adjoint_a": True, "out_of_bounds": "error"},
        {"form": "csr", "adjoint_a": False, "out_of_bounds": "skip"},
    ],
    is_valid=lambda v: v.form != "coo" or v.row_type == v.column_type,
)


def make_case(variant, rng, m, nnz, heads, n, **choices):
    k = data.size_near(rng, m)
    return sparse_matmul.make_case(variant, rng, m, k, nnz, n, heads=[heads], **choices)


SUITE = Suite(
    make_case,
    variants,
    lambda tables, variant: tables.segments,
    sparse_matmul.SUITE.data,
)

if __name__ == "__main__":
    run(SUITE)
