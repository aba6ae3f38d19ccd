# RUN: env TK_CACHE_DIR=%t %python %s %{flags}
"""i32 indices reach rows of a table that lie past 2^31 elements.

Only the last row is ever touched, so the table takes next to no memory on a CPU.
"""

import sys

import numpy as np
import scipy.sparse
import tk_mlir

target, rows = sys.argv[1].removeprefix("--target="), 2**26 + 1
table = np.zeros((rows, 2, 16), np.float32)
table[-1] = last = np.arange(32).reshape(2, 16)
picks = np.int32([rows - 1, 0] * 20)
wanted = np.stack([last, 0 * last] * 20)

assert (tk_mlir.gather_nd(table, (picks,), target=target) == wanted).all()
scalars = tk_mlir.gather_nd(table, (picks, np.int32(1), np.int32(15)), target=target)
assert (scalars == wanted[:, 1, 15]).all()

sampled = tk_mlir.sampled_matmul((picks, picks), table, table, target=target)
assert (sampled == (wanted**2).sum(-1)).all()

ones = np.ones((40, 2), np.float32)
a = scipy.sparse.csr_array((ones[:, 0], picks, np.int32([0, 40])), (1, rows))
assert (tk_mlir.sparse_matmul(a, table, values=ones, target=target) == 20 * last).all()
