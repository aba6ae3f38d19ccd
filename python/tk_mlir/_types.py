"""Types, as NumPy, DLPack and MLIR spell them."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from . import _native
from ._error import Error

Array = np.ndarray[Any, np.dtype[Any]]
DType = np.dtype[Any]

# DLPack's code and bits, NumPy's name, MLIR's name.
_ELEMENTS = (
    (_native.BOOL, 8, "bool", "i1"),
    *((_native.INT, bits, f"int{bits}", f"i{bits}") for bits in (8, 16, 32, 64)),
    *((_native.UINT, bits, f"uint{bits}", f"ui{bits}") for bits in (8, 16, 32, 64)),
    *((_native.FLOAT, bits, f"float{bits}", f"f{bits}") for bits in (16, 32, 64)),
    (_native.BFLOAT, 16, "bfloat16", "bf16"),
    (_native.COMPLEX, 64, "complex64", "complex<f32>"),
    (_native.COMPLEX, 128, "complex128", "complex<f64>"),
)
NUMPY_NAMES = {mlir: numpy for _, _, numpy, mlir in _ELEMENTS}


@cache
def numpy_dtype(code: int, bits: int, lanes: int = 1) -> DType:
    if code == _native.BFLOAT:
        import ml_dtypes  # noqa: F401 (it teaches NumPy the name)
    for element in _ELEMENTS:
        if (code, bits, lanes) == (*element[:2], 1):
            return np.dtype(element[2])
    raise Error(f"tk has no element type with DLPack code {code} and {bits} bits")


@cache
def _find_element(dtype: DType) -> tuple[int, int, str, str]:
    for element in _ELEMENTS:
        if dtype.name == element[2]:
            return element
    raise Error(f"tk has no element type for {dtype}")


@cache
def dlpack_dtype(dtype: DType) -> tuple[int, int]:
    """The code and the bits."""
    return _find_element(dtype)[:2]


@dataclass(frozen=True)
class TensorType:
    """The type of an argument or a result. A dynamic size is None."""

    dtype: DType
    shape: tuple[int | None, ...]
    donated: bool = False

    def __str__(self) -> str:
        sizes = "".join("?x" if size is None else f"{size}x" for size in self.shape)
        text = f"tensor<{sizes}{_find_element(self.dtype)[3]}>"
        return f"{text} {{tk.donated}}" if self.donated else text


def read_type(code: int, bits: int, shape: tuple[int, ...], flags: int) -> TensorType:
    return TensorType(
        numpy_dtype(code, bits),
        tuple(None if size == _native.DYNAMIC else size for size in shape),
        bool(flags & _native.DONATED),
    )
