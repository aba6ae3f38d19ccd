"""oneDNN's softmax and sparse matmul primitives, made ahead of the call."""

import ctypes
import os
from ctypes import c_int, c_int64, c_size_t, c_void_p

from ..cases import Array, Case, Operands, Softmax, Sparse
from ..dataset import empty
from . import Call, Forms
from .native import FOLDER, Library

# Intel's package reaches the processor through SYCL and OpenCL.
os.environ["OCL_ICD_FILENAMES"] = str(FOLDER / "libintelocl.so")
_dnnl = Library("libdnnl.so.3", "dnnl_")
_dnnl.raw.dnnl_version.restype = ctypes.POINTER(c_int * 3)
VERSION = ".".join(map(str, _dnnl.raw.dnnl_version()[0]))

# From dnnl_types.h.
_CPU, _IN_ORDER, _INFERENCE, _SOFTMAX, _LOG_SOFTMAX = 1, 1, 96, 0x30000, 0x30001
_F32, _S32 = 3, 4
_SOURCE, _DESTINATION, _WEIGHTS = 1, 17, 33

_engine = _dnnl.create("engine_create", _CPU, c_size_t(0))
_stream = _dnnl.create("stream_create", _engine, _IN_ORDER)


class _Argument(ctypes.Structure):
    _fields_ = (("role", c_int), ("memory", c_void_p))


def _sizes(shape: tuple[int, ...]) -> tuple[int, object]:
    return len(shape), (c_int64 * 12)(*shape)


def _dense(array: Array) -> c_void_p:
    return _dnnl.create(
        "memory_desc_create_with_strides", *_sizes(array.shape), _F32, None
    )


def _bind(
    plan: c_void_p, y: Array, inputs: dict[int, tuple[c_void_p, list[Array]]]
) -> Call:
    """`inputs` has the layout and the buffers for each role."""
    primitive = _dnnl.create("primitive_create", plan)
    roles = inputs | {_DESTINATION: (_dense(y), [y])}
    arguments = (_Argument * len(roles))()
    for i, (role, (layout, arrays)) in enumerate(roles.items()):
        buffers = (c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
        memory = _dnnl.create("memory_create_v2", layout, _engine, len(arrays), buffers)
        arguments[i] = _Argument(role, memory)
    execute, wait = _dnnl.primitive_execute, _dnnl.stream_wait

    def call() -> Array:
        execute(primitive, _stream, len(arguments), arguments)
        wait(_stream)
        return y

    return call


def forms(case: Case, operands: Operands) -> Forms:
    if case.type != "f32":
        return
    if isinstance(case, Softmax) and not case.masked:
        x = operands["x"]
        plan = _dnnl.create(
            "softmax_forward_primitive_desc_create",
            *(_engine, _INFERENCE, _LOG_SOFTMAX if case.log else _SOFTMAX),
            *(_dense(x), _dense(x), case.axis % x.ndim, None),
        )
        yield (
            "softmax",
            _bind(plan, empty(x.shape, x.dtype), {_SOURCE: (_dense(x), [x])}),
        )
    if isinstance(case, Sparse) and case.is_csr and not (case.adjoint or case.relu):
        offsets, columns, values, b = operands.values()
        a = _dnnl.create(
            "memory_desc_create_with_csr_encoding",
            *(*_sizes(case.shape), _F32, c_int64(len(values)), _S32, _S32),
        )
        y = empty(case.result_shape, b.dtype)
        plan = _dnnl.create(
            "matmul_primitive_desc_create", _engine, a, _dense(b), None, _dense(y), None
        )
        inputs = {_SOURCE: (a, [values, columns, offsets]), _WEIGHTS: (_dense(b), [b])}
        yield "CSR matmul", _bind(plan, y, inputs)
