"""The gradient of each op, written once for tk programs and for the frameworks.

A function takes `xp`, the `Arrays` to compute with, and `dy`, the gradient of the op's
result. With `IR` it writes a fused program. With a framework's arrays, that framework
can differentiate it again.

A function for an op with several operands takes `wanted`, a flag for each, and gives
None for the rest. Complex gradients are PyTorch's: the conjugate of JAX's, for the
conjugate of `dy`.
"""

from .arrays import IR, Array, Arrays, as_column, attains
from .indexed import Places, gather_nd, scatter_nd
from .products import rows_of_entries, sampled_matmul, sparse_matmul
from .scans import linear_recurrence, scan
from .softmaxes import segment_softmax, softmax

__all__ = [
    "IR",
    "Array",
    "Arrays",
    "Places",
    "as_column",
    "attains",
    "gather_nd",
    "linear_recurrence",
    "rows_of_entries",
    "sampled_matmul",
    "scan",
    "scatter_nd",
    "segment_softmax",
    "softmax",
    "sparse_matmul",
]
