"""The gradients' functions on PyTorch's tensors, for autograd and vmap to see."""

from typing import Any

import torch
from torch import Tensor

from ..._gradients import Arrays
from ..._ir import Pattern
from .sharding import beside


def _linear_recurrence(a: Tensor, b: Tensor, axis: int, **keywords: Any) -> Tensor:
    return torch.ops.tk.linear_recurrence(a, b, None, axis, **keywords)


def _gather_nd(
    source: Tensor, indices: Tensor, axis: int = 0, batch_dims: int = 0, **keywords: Any
) -> Tensor:
    return torch.ops.tk.gather_nd(source, indices, axis, batch_dims, **keywords)


def _scatter_nd(
    dest: Tensor,
    indices: Tensor,
    updates: Tensor,
    kind: str,
    axis: int = 0,
    batch_dims: int = 0,
    **keywords: Any,
) -> Tensor:
    arguments = dest, indices, updates, kind, axis, batch_dims
    return torch.ops.tk.scatter_nd(*arguments, **keywords)


def sparse_matmul_by(
    operator: Any,
    pattern: Pattern,
    values: Tensor,
    shape: tuple[int, int],
    b: Tensor,
    *,
    adjoint_a: bool,
    **keywords: Any,
) -> Tensor:
    form, *lists = pattern
    return operator(*lists, values, b, form, shape, adjoint_a, **keywords)


def _sparse_matmul(*arguments: Any, **keywords: Any) -> Tensor:
    return sparse_matmul_by(torch.ops.tk.sparse_matmul, *arguments, **keywords)


def _sampled_matmul(pattern: Pattern, a: Tensor, b: Tensor, **keywords: Any) -> Tensor:
    form, *lists = pattern
    return torch.ops.tk.sampled_matmul(*lists, a, b, form, **keywords)


def _full(like: Tensor, shape: Any, fill: Any) -> Tensor:
    element = torch.full((), fill, dtype=like.dtype, device=like.device)
    return beside(like, element).expand(shape)


TORCH = Arrays(
    scan=lambda *arguments, **keywords: torch.ops.tk.scan(*arguments, **keywords),
    linear_recurrence=_linear_recurrence,
    gather_nd=_gather_nd,
    scatter_nd=_scatter_nd,
    sparse_matmul=_sparse_matmul,
    sampled_matmul=_sampled_matmul,
    where=torch.where,
    reshape=lambda x, shape: x.reshape(shape),
    stack=lambda components: torch.stack(torch.broadcast_tensors(*components), -1),
    widen=lambda x: x.to(torch.promote_types(x.dtype, torch.float32)),
    double=lambda x: x.to(torch.promote_types(x.dtype, torch.float64)),
    cast=lambda x, like: x.to(like.dtype),
    full=_full,
    arange=lambda like, size: beside(like, torch.arange(size, device=like.device)),
    sum=lambda x, axis: x.sum(axis, keepdim=True),
    swap_ends=lambda x: x.transpose(0, -1),
    exp=torch.exp,
    root=lambda x: x.detach().abs().sqrt().to(x.dtype),
    real=torch.real,
    conj=lambda x: x.conj() if x.is_complex() else x,
    equal=torch.eq,
)
