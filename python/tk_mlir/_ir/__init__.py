"""A small array language that writes tk programs.

The single ops, their gradients and the torch.compile back end are all written in it:

    program = Program("softmax_gradient")
    y = argument(program, FLOAT32, [None, None])
    dy = argument(program, FLOAT32, y.shape)
    dx = y * (dy - reduce(dy * y, "add", [-1], keepdims=True))
    function = program.compile([dx.value], "cpu")
"""

from .ops import (
    OutOfBounds,
    Pattern,
    ScanKind,
    ScatterKind,
    associative_scan,
    gather_nd,
    linear_recurrence,
    prepared_matmul,
    sampled_matmul,
    scan,
    scatter_nd,
    segment_softmax,
    shape_of_slices,
    softmax,
    sparse_layout,
    sparse_matmul,
)
from .program import DynamicSize, Program, Shape, Size, compile_function
from .reductions import identity, reduce, widen
from .scalars import BOOL, FLOAT32, FLOAT64, INT32, INT64, Number, kind_of, signless
from .shapes import concatenate, count_elements, flatten, narrow, reshape, stack
from .strides import is_strided, order_in_memory, row_major, transpose
from .tensor import (
    Operand,
    Tensor,
    apply,
    argument,
    as_size,
    broadcast_shapes,
    full,
    positions,
    scalar_argument,
    size_argument,
    where,
)

__all__ = [
    "BOOL",
    "FLOAT32",
    "FLOAT64",
    "INT32",
    "INT64",
    "DynamicSize",
    "Number",
    "Operand",
    "OutOfBounds",
    "Pattern",
    "Program",
    "ScanKind",
    "ScatterKind",
    "Shape",
    "Size",
    "Tensor",
    "apply",
    "argument",
    "as_size",
    "associative_scan",
    "broadcast_shapes",
    "compile_function",
    "concatenate",
    "count_elements",
    "flatten",
    "full",
    "gather_nd",
    "identity",
    "is_strided",
    "kind_of",
    "linear_recurrence",
    "narrow",
    "order_in_memory",
    "positions",
    "prepared_matmul",
    "reduce",
    "reshape",
    "row_major",
    "sampled_matmul",
    "scalar_argument",
    "scan",
    "scatter_nd",
    "segment_softmax",
    "shape_of_slices",
    "signless",
    "size_argument",
    "softmax",
    "sparse_layout",
    "sparse_matmul",
    "stack",
    "transpose",
    "where",
    "widen",
]
