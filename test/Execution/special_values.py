# RUN: %python %s %t %{run}
"""NaN and infinities, in each position of a vector and of its remainder."""

import numpy as np
from numpy import inf, nan
from oracle import bfloat16
from program import Program, sample

f32, f64, i32 = np.float32, np.float64, np.int32


def spiked(length, dtype, kind="add"):
    """Rows with one special value in each position, then rows of nothing else."""
    blocks = []
    for value in (nan, inf, -inf):
        block = sample((length, length), dtype, kind)
        np.fill_diagonal(block, value)
        blocks += [block, np.full((1, length), value, dtype)]
    masked = np.where(np.eye(length), 1, -inf).astype(dtype)
    return np.concatenate([*blocks, masked])


with Program() as p:
    p.softmax(spiked(3, f32))
    p.softmax(spiked(43, f32), 1, "zero_if_masked")
    p.softmax(spiked(43, f64), 1, "log")
    p.softmax(spiked(5, bfloat16).T.copy(), 0, "log zero_if_masked")
    p.softmax(f32([[3e38, -3e38, 3e38], [-3e38, -3e38, -inf]]))

    # One NaN among masked elements is not a masked row.
    p.softmax(np.where(np.eye(43), nan, -inf).astype(f32), 1, "zero_if_masked")

    p.scan("add", spiked(19, f32), 1, "exclusive")
    p.scan("mul", spiked(19, f64, "mul"), 1, "reverse")
    p.scan("min", spiked(19, f32))
    p.scan("max", spiked(19, np.float16).T.copy(), 0, "exclusive reverse")
    p.scan("logaddexp", spiked(19, f32))
    p.scan("logaddexp", spiked(19, f64).T.copy(), 0, "exclusive")
    p.scan("logaddexp", f32([-3e38, 1e4, -1e4, 1e4, 3e38]))

    for kind, dtype in (("min", f32), ("max", bfloat16), ("add", np.float16)):
        rows = spiked(19, dtype)
        indices = np.arange(len(rows)).reshape(-1, 1) % 23
        p.scatter_nd(kind, rows[::-1].copy(), indices, rows)

    # Rows of B that no entry names stay out of the result.
    b = np.repeat(f32([[inf], [2], [nan]]), 19, axis=1)
    expected = np.repeat([[6], [0], [nan]], 19, axis=1)
    for form, rows in (("coo", i32([0, 2])), ("csr", i32([0, 1, 1, 2]))):
        p.sparse_matmul(form, [rows, i32([1, 0])], f32([3, 0]), (3, 3), b).gives(
            expected
        )
        # Nor does an entry that is skipped multiply anything.
        p.sparse_matmul(
            form,
            [rows, i32([-1, 3])],
            f32([nan, inf]),
            (3, 3),
            b,
            "out_of_bounds(skip)",
        ).gives(np.zeros((3, 19)))
