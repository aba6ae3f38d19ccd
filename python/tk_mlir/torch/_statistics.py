"""torch_scatter's reductions that take several scatters."""

import math
from typing import Any

import torch
from torch import Tensor

from .._error import Error
from ._operands import deliver
from ._operators.arrays import TORCH
from ._scatter import read_groups


def scatter_std(
    src: Tensor,
    index: Any,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """The standard deviation of each group. `out` adds to its sum of squares."""
    groups = read_groups(src, index, dim, out, dim_size)
    x = _widen(src)
    squares = groups.reduce((x - groups.gather(groups.reduce(x, "mean"))) ** 2, "sum")
    if out is not None:
        squares = squares + out
    variance = squares / (groups.count_members(x.ndim) - int(unbiased)).clamp(min=1)
    # As in torch.std, equal elements have a gradient of 0.
    y = torch.where(variance == 0, 0, torch.where(variance == 0, 1, variance).sqrt())
    return deliver(y.to(src.dtype), out)


def scatter_logsumexp(
    src: Tensor,
    index: Any,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """The log-sum-exp of each group, in which `out` takes part. `eps` is ignored."""
    groups = read_groups(src, index, dim, out, dim_size)
    x = _widen(src)
    shift = groups.reduce(x.detach(), "max").nan_to_num(0, 0, 0)
    sums = groups.reduce((x - groups.gather(shift)).exp(), "sum")
    y = torch.where(sums == 0, -math.inf, torch.where(sums == 0, 1, sums).log() + shift)
    if out is None:
        return torch.where(groups.count_members(x.ndim) == 0, 0, y).to(src.dtype)
    return out.copy_(torch.logaddexp(y, out.to(y.dtype, copy=True)))


def _widen(src: Tensor) -> Tensor:
    if not src.is_floating_point():
        raise Error(f"src must be floats, but is {src.dtype}")
    return TORCH.widen(src)
