# RUN: %python %s %t %{run}
"""tk.sparse_matmul with heads, in every form and type; the rest takes turns."""

import itertools

import numpy as np
from numpy import inf, nan
from oracle import FACTORS
from patterns import FORMS, SKIP, draw_pattern
from program import Program, sample

f32, i32, i64 = np.float32, np.int32, np.int64
forms = itertools.cycle(FORMS)
all_keywords = itertools.cycle(
    ["", "adjoint_a", "adjoint_b deterministic", SKIP, "adjoint_a adjoint_b"]
)
features = itertools.cycle([(8, 16), (3, 7), (1, 75), (17, 1), (2, 40)])


def multiply(form, dtype, shape, nnz, features, keywords="", **options):
    form, structure = draw_pattern(form, shape, nnz, keywords)
    values = sample((nnz, features[0]), dtype)
    b = sample((shape["adjoint_a" not in keywords], *features), dtype)
    if "adjoint_b" in keywords:
        b = b.T.copy()
    p.sparse_matmul(form, structure, values, shape, b, keywords, **options)


with Program() as p:
    for dtype in FACTORS:
        multiply(next(forms), dtype, (13, 9), 70, next(features), next(all_keywords))
    multiply("csr", np.complex64, (13, 9), 70, (2, 5), "adjoint_a")

    # Enough work for threads, and a hub.
    multiply("csr", f32, (700, 300), 9000, (4, 19), dynamic=True)
    multiply("pairs", f32, (3, 300), 40000, (2, 3), dynamic=True)

    # Each head is a product of its own.
    structure = [i32([1, 0, 1]), i32([0, 1, 1])]
    values, b = i32([[1, 2], [3, 4], [5, 6]]), i32([[[1], [10]], [[100], [1000]]])
    p.sparse_matmul("coo", structure, values, (2, 2), b).gives(
        [[[300], [4000]], [[501], [6020]]]
    )

    # Rows of B that no entry names stay out, and a skipped entry multiplies nothing.
    b = np.broadcast_to(f32([inf, 2, nan])[:, None, None], (3, 2, 19)).copy()
    values = f32([[3, 4], [nan, inf], [inf, nan]])
    expected = np.zeros((2, 2, 19))
    expected[0] = [[6], [8]]
    structure = [i32([0, 1, 2]), i32([1, 3, 1])]
    p.sparse_matmul("coo", structure, values, (2, 3), b, SKIP).gives(expected)

    # Offsets are clamped, a reversed range is empty, and rows may share entries.
    structure = [i64([-5, 2, 1, 99, 3, 2**62]), i32([0, 1, 2, 0])]
    for rows, keywords in (3, SKIP), (5, f"adjoint_a {SKIP}"):
        values, b = sample((4, 2), i32), sample((rows, 2, 9), i32)
        p.sparse_matmul("csr", structure, values, (5, 3), b, keywords)

    # No entries, no heads, and no width.
    for shape, nnz in ((2, 0), 1), ((0, 2), 1), ((2, 2), 0):
        structure = [np.zeros(shape[0] + 1, i32), np.zeros(nnz, i32)]
        values, b = sample((nnz, 2), i32), sample((shape[0], 2, 1), i32)
        p.sparse_matmul("csr", structure, values, shape, b, f"adjoint_a {SKIP}")
    entry = [i32([[1, 0]])]
    values, b = sample((0, 2), f32), sample((3, 2, 2), f32)
    p.sparse_matmul("csr", [i32([0, 0]), i32([])], values, (1, 3), b)
    p.sparse_matmul("coo", entry, sample((1, 0), f32), (2, 3), b[:, :0], dynamic=True)
    p.sparse_matmul("coo", entry, sample((1, 2), f32), (2, 3), b[..., :0])
