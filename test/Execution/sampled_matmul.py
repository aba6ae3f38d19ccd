# RUN: %python %s %t %{run}
"""tk.sampled_matmul in every form and type; keywords and shapes take turns."""

import itertools

import numpy as np
from numpy import inf, nan
from oracle import FACTORS, bfloat16
from patterns import FORMS, SKIP, draw_pattern
from program import Program, sample

f32, i32, i64 = np.float32, np.int32, np.int64
forms = itertools.cycle(FORMS)
all_keywords = itertools.cycle(["", SKIP, "deterministic", SKIP])
features = itertools.cycle([(7,), (8, 16), (75,), (3, 5), (1,), (17, 2), (1, 64)])


def multiply(form, dtype, shape, nnz, features, keywords="", **options):
    form, structure = draw_pattern(form, shape, nnz, keywords)
    a, b = (sample((rows, *features), dtype) for rows in shape)
    p.sampled_matmul(form, structure, a, b, keywords, **options)


with Program() as p:
    for dtype in FACTORS:
        multiply(next(forms), dtype, (13, 9), 70, next(features), next(all_keywords))

    # Enough work for threads.
    multiply("csr", f32, (700, 300), 9000, (83,), dynamic=True)
    multiply("pairs", f32, (700, 300), 3000, (4, 16), dynamic=True)

    # The dense product, with no conjugate.
    a, b = np.complex64([[1, 2j], [3j, 4]]), np.complex64([[5j, 6], [7, 8j], [0, 1]])
    rows, columns = i32([1, 0, 1, 0]), i32([2, 1, 0, 1])
    p.sampled_matmul("coo", [rows, columns], a, b).gives((a @ b.T)[rows, columns])
    ones = np.ones((1, 1024), bfloat16)
    p.sampled_matmul("coo", [i32([[0, 0]])], ones, ones).gives([1024])

    # Rows that no entry names stay out, and a skipped entry multiplies nothing.
    x = np.repeat(f32([[inf], [2], [nan]]), 19, axis=1)
    structure = [i32([0, 1, 2, 4]), i32([3, 1, -1, 1])]
    p.sampled_matmul("csr", structure, x, x, SKIP).gives([0, 76, 0, nan])

    # Offsets are clamped, a reversed range is empty, and the last row wins.
    a, b = i32([[1], [2], [3], [4]]), i32([[10], [100]])
    structure = [i64([1, 4, 2, 3, -(2**62)]), i32([0, 1, 0, 1, 0])]
    p.sampled_matmul("csr", structure, a, b, SKIP).gives([0, 100, 30, 100, 0])

    # No entries, no rows, no terms, and no heads.
    some, none, entry = sample((2, 3), f32), sample((0, 3), f32), [i32([[1, 0]])]
    p.sampled_matmul("csr", [i32([0]), i32([])], none, some)
    p.sampled_matmul("coo", entry, some, none, SKIP).gives([0])
    p.sampled_matmul("coo", entry, some[:, :0], some[:, :0]).gives([0.0], signed=True)
    headless = sample((2, 0, 3), f32)
    p.sampled_matmul("coo", entry, headless, headless, dynamic=True)
