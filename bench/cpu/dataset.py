"""A case's operands and expected result, made once and read by every process."""

import ctypes
import math
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from .cases import DTYPES, Array, Operands, Shape
from .graph_cases import AnyCase

_ALIGNMENT = 64
# Elements compared at a time, so that the temporaries stay in cache.
_BLOCK = 2**16


def empty(shape: Shape, dtype: Any) -> Array:
    """An array that starts on a cache line, as those of most peers do."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return np.ndarray(shape, dtype, memory, start)


def copy(array: Array) -> Array:
    result = empty(array.shape, array.dtype)
    result[...] = array
    return result


def pointer(array: Array) -> ctypes.c_void_p:
    """It keeps the array alive."""
    return array.ctypes.data_as(ctypes.c_void_p)


@dataclass(frozen=True)
class Dataset:
    case: AnyCase
    operands: Operands
    expected: Array
    tolerance: Array

    @staticmethod
    def make(case: AnyCase) -> "Dataset":
        operands = case.operands(np.random.default_rng(0))
        exact, magnitude = case.exact(operands)
        dtype = np.dtype(DTYPES[case.type])
        if dtype.kind == "i":
            return Dataset(case, operands, exact, np.zeros(exact.shape, np.int8))
        if case.type == "f64":
            return Dataset(case, operands, exact, 1e-12 * magnitude)
        tolerance = 1e-5 * magnitude.astype(np.float32)
        expected = exact.astype(np.promote_types(dtype, np.float32), order="C")
        if dtype.itemsize == 2:
            info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
            tolerance += float(info.eps) * (abs(expected) + float(info.tiny))
        return Dataset(case, operands, expected, tolerance)

    def save(self, file: Path) -> None:
        with file.open("wb") as stream:
            pickle.dump(self, stream, protocol=5)

    @staticmethod
    def load(file: Path) -> "Dataset":
        with file.open("rb") as stream:
            dataset: Dataset = pickle.load(stream)
        dataset.operands.update({k: copy(v) for k, v in dataset.operands.items()})
        return dataset

    def check(self, result: Array, slack: int) -> None:
        """Raises unless every element is within `slack` times its tolerance."""
        dtype = np.dtype(DTYPES[self.case.type])
        if result.size != self.expected.size or result.dtype != dtype:
            raise ValueError(f"wrong result: {result.dtype} of shape {result.shape}")
        actual, expected = result.ravel(), self.expected.ravel()
        tolerance = self.tolerance.ravel()
        for start in range(0, actual.size, _BLOCK):
            block = slice(start, start + _BLOCK)
            error = abs(actual[block].astype(expected.dtype) - expected[block])
            is_close = error <= slack * tolerance[block]
            if not is_close.all():
                i = start + int(is_close.argmin())
                raise ValueError(
                    f"wrong result: element {i} is {actual[i]}, not {expected[i]}"
                )
