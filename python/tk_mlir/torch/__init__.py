"""tk's ops on PyTorch tensors, with gradients."""

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    message = "tk_mlir.torch needs PyTorch: pip install 'tk-mlir[torch]'"
    raise ModuleNotFoundError(message, name="torch") from None

from ._indexed import gather_nd, scatter_nd
from ._ops import cumsum, linear_recurrence, scan, segment_softmax, softmax
from ._products import Sparse, sampled_matmul, sparse_matmul
from ._scatter import (
    scatter,
    scatter_add,
    scatter_log_softmax,
    scatter_max,
    scatter_mean,
    scatter_min,
    scatter_mul,
    scatter_softmax,
    scatter_sum,
)
from ._segments import (
    gather_coo,
    gather_csr,
    segment_add_coo,
    segment_add_csr,
    segment_coo,
    segment_csr,
    segment_max_coo,
    segment_max_csr,
    segment_mean_coo,
    segment_mean_csr,
    segment_min_coo,
    segment_min_csr,
    segment_sum_coo,
    segment_sum_csr,
)
from ._statistics import scatter_logsumexp, scatter_std

__all__ = [
    "Sparse",
    "cumsum",
    "gather_coo",
    "gather_csr",
    "gather_nd",
    "linear_recurrence",
    "sampled_matmul",
    "scan",
    "scatter",
    "scatter_add",
    "scatter_log_softmax",
    "scatter_logsumexp",
    "scatter_max",
    "scatter_mean",
    "scatter_min",
    "scatter_mul",
    "scatter_nd",
    "scatter_softmax",
    "scatter_std",
    "scatter_sum",
    "segment_add_coo",
    "segment_add_csr",
    "segment_coo",
    "segment_csr",
    "segment_max_coo",
    "segment_max_csr",
    "segment_mean_coo",
    "segment_mean_csr",
    "segment_min_coo",
    "segment_min_csr",
    "segment_softmax",
    "segment_sum_coo",
    "segment_sum_csr",
    "softmax",
    "sparse_matmul",
]
