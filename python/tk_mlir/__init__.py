"""Compiles tk programs and calls them on NumPy arrays and DLPack tensors."""

from ._compiler import compile
from ._deferred import DeferredErrors
from ._error import Error
from ._function import Function
from ._indexed import gather_nd, scatter_nd
from ._module import Module, load
from ._ops import cumsum, linear_recurrence, scan, segment_softmax, softmax
from ._products import prepare, sampled_matmul, sparse_matmul
from ._types import TensorType

__version__ = "0.1.0"

__all__ = [
    "DeferredErrors",
    "Error",
    "Function",
    "Module",
    "TensorType",
    "compile",
    "cumsum",
    "gather_nd",
    "linear_recurrence",
    "load",
    "prepare",
    "sampled_matmul",
    "scan",
    "scatter_nd",
    "segment_softmax",
    "softmax",
    "sparse_matmul",
]
