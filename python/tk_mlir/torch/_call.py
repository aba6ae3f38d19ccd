"""Calls a compiled function on behalf of PyTorch."""

import math
from functools import cache
from typing import Any

import ml_dtypes  # noqa: F401 (it teaches NumPy the name bfloat16)
import numpy as np
import torch

from .._dlpack import find_owner
from .._error import Error
from .._function import Function
from .._pytorch import connect, is_in_memory
from .._tensors import as_array, as_tensor
from .._types import Array, DType

connect()


@cache
def numpy_dtype(dtype: torch.dtype) -> DType:
    return np.dtype(str(dtype).removeprefix("torch."))


def target_of(device: torch.device) -> str:
    return str(device.type)


def call(function: Function, *arguments: Any) -> tuple[torch.Tensor, ...]:
    """Takes tensors and numbers. Autograd is the caller's concern.

    The call runs on PyTorch's threads, and its results are in PyTorch's memory.
    """
    results: tuple[torch.Tensor, ...] = function._call_within_pytorch(*arguments)
    if results is not NotImplemented:
        return results
    plain = [_make_plain(x) if isinstance(x, torch.Tensor) else x for x in arguments]
    results = function._call_within_pytorch(*plain)
    if results is NotImplemented:
        results = _call_from_python(function, plain)
    for i in function._donated:
        if plain[i].data_ptr() != arguments[i].data_ptr():
            arguments[i].detach().copy_(plain[i])
    return results


def _make_plain(x: torch.Tensor) -> torch.Tensor:
    """What has no elements to copy is left for the call to refuse."""
    if x.requires_grad or torch.autograd.forward_ad._current_level >= 0:
        x = x.detach()
    # Autograd stands for a gradient of zeros by a tensor without memory.
    if x._is_zerotensor():
        return torch.zeros(x.shape, dtype=x.dtype, device=x.device)
    return x.contiguous().resolve_conj().resolve_neg() if is_in_memory(x) else x


def _call_from_python(
    function: Function, arguments: list[Any]
) -> tuple[torch.Tensor, ...]:
    # On a GPU, PyTorch allocates the results anyway.
    is_on_gpu = any(isinstance(x, torch.Tensor) and x.is_cuda for x in arguments)
    outputs = None if is_on_gpu else _allocate_outputs(function, arguments)
    returned = function._prepare_and_call(arguments, outputs, is_within_pytorch=True)
    results = (returned,) if len(function.results) == 1 else returned or ()
    return tuple(y if isinstance(y, torch.Tensor) else _from_numpy(y) for y in results)


def _allocate_outputs(function: Function, arguments: list[Any]) -> tuple[Any, ...]:
    shapes = function.result_shapes(*arguments)
    # An output would make the runtime copy a result that is in a donated argument.
    donated = {
        (function.arguments[i].dtype, arguments[i].numel()) for i in function._donated
    }
    return tuple(
        None
        if (type.dtype, math.prod(shape)) in donated
        else _allocate(shape, type.dtype)
        for shape, type in zip(shapes, function.results, strict=True)
    )


def _allocate(shape: tuple[int, ...], dtype: DType) -> Any:
    try:
        return torch.empty(shape, dtype=getattr(torch, dtype.name), device="cpu")
    except RuntimeError as error:
        raise Error(f"cannot allocate a result of shape {shape}: {error}") from error


def _from_numpy(result: Array) -> Any:
    donor = find_owner(result)
    if isinstance(donor, torch.Tensor):
        return donor.view(-1).view(getattr(torch, result.dtype.name)).view(result.shape)
    copy = _allocate(result.shape, result.dtype)
    as_array(as_tensor(copy))[...] = result
    return copy
