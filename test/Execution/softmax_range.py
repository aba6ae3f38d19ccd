# RUN: %python %s %t %{run}
"""tk.softmax keeps its bound far below the maximum, and beside special values."""

import numpy as np
from program import Program, sample

f32 = np.float32

with Program() as p:
    # From 64 below the maximum on, x - max itself rounds by 4e-6.
    x = np.tile(np.linspace(-110, 0, 999, dtype=f32), (40, 1))
    x += sample((40, 1), f32)
    x[:, -1] += 20 + sample(40, f32)
    x[1, ::3], x[2, :-1], x[3], x[4, ::2] = -np.inf, -np.inf, -np.inf, -1e9
    x[5, 7], x[6, -2], x[7, 500] = np.nan, np.nan, np.inf
    x[8, ::2], x[8, 1::2] = -3e38, 3e38
    x[9] += 1e7
    p.softmax(x)
    p.softmax(x, 1, "log zero_if_masked")
    p.softmax(x.astype(np.float16), 1, "zero_if_masked")
    p.softmax(x.T.copy(), 0)
    p.softmax(x.reshape(-1, 9))
