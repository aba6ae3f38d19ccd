"""MKL's inspector-executor sparse BLAS."""

import ctypes
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from ..cases import Array, Case, Operands, Sparse
from ..dataset import empty, pointer
from . import Forms
from .native import Library

VERSION = version("mkl")
_mkl = Library("libmkl_rt.so.3", "mkl_sparse_")

# From mkl_spblas.h.
_PLAIN, _TRANSPOSE, _GENERAL, _ROW_MAJOR = 10, 11, 20, 101


class _Descriptor(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int) for name in ("type", "mode", "diagonal"))


class _Complex(ctypes.Structure):
    _fields_ = (("real", ctypes.c_float), ("imaginary", ctypes.c_float))


_TYPES: dict[str, tuple[str, Any]] = {
    "f32": ("s", ctypes.c_float),
    "f64": ("d", ctypes.c_double),
    "complex<f32>": ("c", _Complex),
}


def forms(case: Case, operands: Operands) -> Forms:
    if not isinstance(case, Sparse) or case.type not in _TYPES:
        return
    letter, scalar = _TYPES[case.type]
    y = empty(case.result_shape, operands["b"].dtype)
    operation, general = _TRANSPOSE if case.adjoint else _PLAIN, _Descriptor(_GENERAL)
    b, out, n = pointer(operands["b"]), pointer(y), case.n
    if n == 1:
        function, rest = getattr(_mkl, f"{letter}_mv"), [b, scalar(0), out]
    else:
        function = getattr(_mkl, f"{letter}_mm")
        rest = [_ROW_MAJOR, b, n, n, scalar(0), out, n]

    def multiply(handle: object, operation: int = operation) -> Array:
        function(operation, scalar(1), handle, general, *rest)
        if case.relu:
            np.maximum(np.add(y, operands["bias"], out=y), 0, out=y)
        return y

    def create() -> Any:
        a = case.to_scipy(operands, operands["values"])
        if case.is_csr:
            name, parts = "csr", [a.indptr, a.indptr[1:], a.indices, a.data]
        else:
            name, parts = "coo", [*a.coords, a.data]
        sizes = *case.shape, *[a.nnz] * (not case.is_csr)
        handle: Any = _mkl.create(
            f"{letter}_create_{name}", 0, *sizes, *map(pointer, parts)
        )
        # MKL borrows the arrays.
        handle.arrays = parts
        return handle

    def convert_and_multiply(handle: object) -> Array:
        csr = ctypes.c_void_p()
        _mkl.convert_csr(handle, operation, ctypes.byref(csr))
        multiply(csr, _PLAIN)
        _mkl.destroy(csr)
        return y

    yield "direct", partial(multiply, create())
    if not case.is_csr or case.adjoint:
        yield "to CSR", partial(convert_and_multiply, create())
        return
    # The analysis is not timed, which favours MKL.
    handle, calls = create(), 1000
    if n == 1:
        _mkl.set_mv_hint(handle, operation, general, calls)
    else:
        _mkl.set_mm_hint(handle, operation, general, _ROW_MAJOR, n, calls)
    _mkl.optimize(handle)
    yield "optimized", partial(multiply, handle)
