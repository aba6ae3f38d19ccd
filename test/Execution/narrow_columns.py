# RUN: %python %s %t %{run}
"""A leading axis over a few columns, whose number is known only at run time.

Without masks, a row's last vector spills into the next row, which must not show.
"""

import numpy as np
from program import Program, sample

with Program() as p:
    # The longest is cut into blocks, at whose ends nothing may spill.
    for shape in ((3, 49, 5), (2, 33, 11), (2, 40, 19), (1, 35, 63), (1, 9001, 9)):
        x = sample(shape, np.float32)
        x[:, 20, 0], x[:, 30, 1] = np.nan, np.inf
        p.scan("add", x, 1, dynamic=True)
        p.softmax(x, 1, dynamic=True)

    factors = 1 + sample((2, 50, 11), np.float32) / 8
    factors[:, 10, 0], factors[:, 20, 1] = 0, np.inf
    p.scan("mul", factors, 1, "exclusive", dynamic=True)
    p.scan("add", sample((2, 50, 11), np.int32), 1, "reverse", dynamic=True)
