"""What JAX's transformations need to know of each op."""

from .indexed import GatherNd, ScatterNd
from .lines import LinearRecurrence, Scan, Softmax
from .op import Op
from .segments import SampledMatmul, SegmentSoftmax, SparseMatmul

__all__ = [
    "GatherNd",
    "LinearRecurrence",
    "Op",
    "SampledMatmul",
    "Scan",
    "ScatterNd",
    "SegmentSoftmax",
    "Softmax",
    "SparseMatmul",
]
