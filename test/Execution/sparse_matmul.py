# RUN: %python %s %t %{run}
"""tk.sparse_matmul in every form and type; keywords and widths take turns."""

import itertools

import numpy as np
from oracle import TYPES
from patterns import FORMS, SKIP, draw_pattern
from program import Program, sample

f32, i32, i64 = np.float32, np.int32, np.int64
KEYWORDS = ["", "adjoint_a", "adjoint_b deterministic", "adjoint_a adjoint_b", SKIP]
widths = itertools.cycle([1, 7, 16, 75])


def multiply(form, dtype, shape, nnz, width, keywords="", **options):
    form, structure = draw_pattern(form, shape, nnz, keywords)
    b = sample((shape["adjoint_a" not in keywords], width), dtype)
    if "adjoint_b" in keywords:
        b = b.T.copy()
    p.sparse_matmul(form, structure, sample(nnz, dtype), shape, b, keywords, **options)


with Program() as p:
    for (dtype, form), keywords in zip(
        itertools.product(TYPES["sparse_matmul"]["csr"], FORMS),
        itertools.cycle(KEYWORDS),
    ):
        multiply(form, dtype, (13, 9), 70, next(widths), keywords)

    # Enough work for threads.
    multiply("csr", f32, (700, 300), 9000, 83, dynamic=True)
    multiply("pairs", f32, (700, 300), 9000, 40, "adjoint_a", dynamic=True)
    # Only half a panel of B fits a small cache.
    for dynamic in False, True:
        multiply("csr", f32, (300, 1100), 40000, 107, dynamic=dynamic)

    # An adjoint's rows go in batches: mostly empty, longer than a vector, and too long.
    for rows, nnz in (300, 90), (150, 7000), (70, 9000):
        multiply("csr", i32, (rows, 50), nnz, 1, "adjoint_a", dynamic=rows == 150)

    # Offsets are clamped, and a reversed range is empty.
    structure = [i64([-5, 2, 1, 99, 3, 2**62]), i32([0, 1, 2, 0])]
    p.sparse_matmul("csr", structure, sample(4, i32), (5, 3), sample((3, 9), i32), SKIP)

    # No rows, no columns, and no width.
    p.sparse_matmul("csr", [i32([0]), i32([])], f32([]), (0, 3), sample((3, 2), f32))
    p.sparse_matmul("coo", [i32([[1, 0]])], f32([1]), (2, 0), sample((0, 2), f32), SKIP)
    p.sparse_matmul("coo", [i32([[1, 0]])], f32([1]), (2, 3), sample((3, 0), f32))
