# RUN: %python %s %t %{run}
"""tk.softmax in every type, with every keyword, along every axis."""

import itertools

import numpy as np
from oracle import FLOATS
from program import Program, sample

KEYWORDS = ["", "log", "zero_if_masked", "log zero_if_masked"]
# Short, odd and long rows; leading axes over few and many columns.
SHAPES = [((37, 5), -1), ((3, 203), 1), ((2, 21, 35), 1), ((67, 2), -2), ((1031,), 0)]

with Program() as p:
    for (dtype, keywords), (shape, axis) in zip(
        itertools.product(FLOATS, KEYWORDS), itertools.cycle(SHAPES)
    ):
        p.softmax((8 * sample(shape, np.float64)).astype(dtype), axis, keywords)

    p.softmax(sample((300, 513), np.float32), dynamic=True)
    p.softmax(sample((3, 7, 2, 11), np.float16), -3, "log", dynamic=True)
    p.softmax(sample((9, 1), np.float32))
    p.softmax(sample((2, 3) + (1,) * 61 + (2,), np.float32), 1)  # The highest rank.

    # The whole range of exp, down to where results may flush to 0.
    p.softmax(np.linspace(-110, 0, 999, dtype=np.float32))
    p.softmax(np.linspace(-760, 0, 999))

    # A long row's results are products of two exps, whose errors add up. These
    # powers of two are the worst for a processor without a fused multiply-add.
    rows = np.full((8, 20480), -np.inf, np.float32)
    rows[:, 0] = 9.4e-07
    rows[:, 16:512:16] = np.log(5.9e-08)
    rows[:, 8192] = np.linspace(0.05, 0.12, 8) - 26 * np.log(2)
    rows[:, 8193:12288] = rows[:, [8192]] + np.linspace(0, 0.3, 4095) - 94 * np.log(2)
    p.softmax(rows)

    # Equal terms round the same way each time, so a plain sum would drift.
    for dtype in (np.float32, np.float64):
        row = np.full(2**20 + 3, -0.1, dtype)
        row[5] = 0
        p.softmax(row)

    # Lines that interleave within a vector, and do not fill it.
    for dtype, inner in ((np.float16, 3), (np.float32, 5), (np.float16, 7)):
        p.softmax(sample((41, inner), dtype), 0)
