# RUN: %python %s %t %{run}
"""tk.scan on long, empty and dynamic shapes, and along a run-time axis."""

import numpy as np
from program import Program, sample

LONG = 2**18 + 5

with Program() as p:
    p.scan("add", sample(LONG, np.int32), 0, "exclusive reverse")
    p.scan("max", np.arange(LONG, dtype=np.float32) + 99 * sample(LONG, np.float32))

    # Equal terms round the same way each time, so a plain sum would drift.
    p.scan("add", np.full(LONG, 0.1, np.float32))
    p.scan("add", np.full((LONG, 2), 0.1, np.float32), 0)
    for dtype in (np.float32, np.float64):
        p.scan("logaddexp", np.append(0, np.full(LONG, -0.1)).astype(dtype))
    p.scan("logaddexp", np.arange(LONG) * 1e-7 - 12)
    # Each term alone is too small to change the total.
    p.scan("logaddexp", np.append(1, np.full(LONG, -36.0)))
    # Steps on both sides of the rise that one run may take, and far past it.
    steps = np.repeat([-np.inf, -31, -15.5, 0, 17, -200, 150, np.nan], 300)
    columns = np.stack([np.roll(steps[:-300], i) for i in range(24)], 1)
    for x in (steps, columns):
        p.scan("logaddexp", x.astype(np.float32), 0, "exclusive")
        p.scan("logaddexp", x[::-1].astype(np.float32), 0, "reverse")

    # Ramps too steep for a sum, and gentle ones that a jump makes so. Terms near 0.
    ramps = np.arange(700)[:, None] * [1, 0.1, 1e-3, 30, -1] - 300
    ramps[::100, 2] += 17 * np.arange(7)
    ramps[::50, 4] = 1e-3
    for x in (ramps.T.copy(), ramps[:, :2], ramps[:, 2:], np.tile(ramps, 4)):
        axis = int(np.argmax(x.shape))
        p.scan("logaddexp", x.astype(np.float32), axis)
    p.scan("logaddexp", ramps.T[:, ::-1].copy(), 1, "exclusive reverse")

    # Rows that share a vector must not share a NaN or an infinity.
    for length in (3, 17):
        x = sample((40, length), np.float32)
        x[::3, 0], x[::4, -1] = np.inf, np.nan
        p.scan("add", x, 1, "exclusive reverse", dynamic=True)
        p.scan("add", x, 1)

    p.scan("add", sample((300, 513), np.float32), 1, "reverse", dynamic=True)
    p.scan("mul", sample((5, 0, 3), np.int64), 1, "exclusive", dynamic=True)

    # A few short lines of 64-bit elements, side by side.
    p.scan("add", sample((50, 5, 3), np.int64), 1, "exclusive reverse")
    p.scan("min", sample((50, 9, 2), np.float64), 1)

    x = sample((4, 19, 6), np.int32)
    p.scan("add", x, 0, axis_type="i32")
    p.scan("min", x, -1, "exclusive", axis_type="index")
    p.scan("add", sample(x.shape, np.complex64), -2, axis_type="i64", dynamic=True)
