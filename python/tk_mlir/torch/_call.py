"""Calls a compiled function on behalf of PyTorch."""

from functools import cache
from typing import Any

import ml_dtypes  # noqa: F401 (it teaches NumPy the name bfloat16)
import numpy as np
import torch

from .._function import Function
from .._types import DType


@cache
def numpy_dtype(dtype: torch.dtype) -> DType:
    return np.dtype(str(dtype).removeprefix("torch."))


def target_of(device: torch.device) -> str:
    return device.type


def call(function: Function, *arguments: Any) -> tuple[torch.Tensor, ...]:
    """Takes tensors and numbers. Autograd is the caller's concern."""
    plain = [x.detach() if isinstance(x, torch.Tensor) else x for x in arguments]
    device = next(x.device for x in plain if isinstance(x, torch.Tensor))
    results = tuple(
        torch.empty(shape, dtype=getattr(torch, type.dtype.name), device=device)
        for shape, type in zip(
            function.result_shapes(*plain), function.results, strict=True
        )
    )
    function(*plain, out=results)
    return results
