"""Respells ops that would make a tensor exist only for its shape or its type."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch._prims_common import is_contiguous_or_false

aten = torch.ops.aten


def _new_full(x: torch.Tensor, shape: Any, fill: Any, **options: Any) -> Any:
    if x.layout is not torch.strided or options.pop("memory_format", None) not in (
        None,
        torch.contiguous_format,
        torch.preserve_format,
    ):
        return NotImplemented
    inherited = {"dtype": x.dtype, "device": x.device}
    given = {name: value for name, value in options.items() if value is not None}
    return aten.full(shape, fill, **inherited | given)


def _full_like(x: torch.Tensor, fill: Any, **options: Any) -> Any:
    if x.layout is not torch.strided or not is_contiguous_or_false(x):
        return NotImplemented
    return _new_full(x, x.shape, fill, **options)


def _full(shape: Any, fill: int, dtype: Any = None, **options: Any) -> Any:
    return aten.full(shape, fill, dtype=dtype or torch.get_default_dtype(), **options)


def _dropout(x: torch.Tensor, p: float, train: bool | None) -> Any:
    """Draws the mask as PyTorch's CPU kernel does, and leaves the product to fuse."""
    is_usual = isinstance(p, float) and 0 < p < 1 and train is not False
    if not (is_usual and x.is_cpu and is_contiguous_or_false(x)):
        return NotImplemented
    mask = aten.bernoulli.p(torch.empty(x.shape, dtype=torch.bool, device="cpu"), 1 - p)
    return aten.native_dropout_backward(x, mask, 1 / (1 - p)), mask


DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    aten.new_full.default: _new_full,
    aten.new_zeros.default: partial(_new_full, fill=0),
    aten.new_ones.default: partial(_new_full, fill=1),
    aten.full_like.default: _full_like,
    aten.zeros_like.default: partial(_full_like, fill=0),
    aten.ones_like.default: partial(_full_like, fill=1),
    aten.zeros.default: partial(_full, fill=0),
    aten.ones.default: partial(_full, fill=1),
    aten.native_dropout.default: _dropout,
}
