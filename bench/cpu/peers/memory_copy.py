"""A copy with the least memory traffic that a case can have, on the same threads."""

import ctypes
import math
import subprocess
from functools import partial
from pathlib import Path

import numpy as np

from ..cases import Case, Operands, Scatter, Sparse
from ..dataset import empty, pointer
from . import Forms, cache_folder

VERSION = ""

_library = cache_folder("copy") / "copy.so"
_source = Path(__file__).with_suffix(".c")
subprocess.run(
    ["gcc", "-O2", "-fopenmp", "-fPIC", "-shared", _source, "-o", _library], check=True
)
_copy = ctypes.CDLL(str(_library)).copy
_copy.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t


def _traffic(case: Case, operands: Operands) -> int:
    """The bytes read and written, if each operand and the result move once."""
    sizes = {name: array.nbytes for name, array in operands.items()}
    if isinstance(case, Scatter):
        written = sizes["dest"] = min(sizes["dest"], sizes["updates"])
    elif isinstance(case, Sparse):
        written = math.prod(case.result_shape) * operands["b"].itemsize
    else:
        written = sizes["x"]
    return sum(sizes.values()) + written


def forms(case: Case, operands: Operands) -> Forms:
    size = _traffic(case, operands) // 2
    source, target = empty((size,), np.uint8), empty((size,), np.uint8)
    source[...] = 1
    yield "memcpy", partial(_copy, pointer(target), pointer(source), size)
