"""The operators of torch.ops.tk.

They take operands of one element type and of full shape. The package's functions
bring their arguments to that form, by views where they can.
"""

from .indexed import GatherNd, ScatterNd
from .operator import PROGRAMS
from .prepared import SparseMatmulByLayout
from .products import SampledMatmul, SparseMatmul
from .registration import register
from .scans import LinearRecurrence, Scan
from .scatter import Scatter, ScatterArgument
from .segment_ids import SegmentIds
from .softmaxes import SegmentSoftmax, Softmax

softmax = register(Softmax())
segment_softmax = register(SegmentSoftmax())
scan = register(Scan())
linear_recurrence = register(LinearRecurrence())
gather_nd = register(GatherNd())
scatter_nd = register(ScatterNd())
sparse_matmul = register(SparseMatmul())
sparse_matmul_by_layout = register(SparseMatmulByLayout())
sampled_matmul = register(SampledMatmul())
scatter = register(Scatter())
scatter_argument = register(ScatterArgument())
segment_ids = register(SegmentIds())

__all__ = ["PROGRAMS"]
