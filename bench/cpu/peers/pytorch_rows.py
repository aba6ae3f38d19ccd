"""The rows suite in PyTorch, eager and for torch.compile."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from ..cases import Operands
from ..row_cases import SOFT_CAP, CrossEntropy, DenseAttention, RowCase, SoftmaxScan
from . import Forms


def _bias(case: DenseAttention, operand: Tensor | None) -> Tensor | None:
    """What is added to the scores, as a mask for scaled_dot_product_attention."""
    if case.scores in ("mask", "boolean mask", "soft-cap"):
        return operand
    ahead = torch.arange(case.keys) - torch.arange(case.queries)[:, None]
    if operand is None:
        return ahead <= 0
    return (operand[:, None, None] * ahead).masked_fill(ahead > 0, -math.inf)


def _attention(
    case: DenseAttention, q: Tensor, k: Tensor, v: Tensor, more: Tensor | None = None
) -> Tensor:
    s, bias = q @ k.mT * case.factor, _bias(case, more)
    if bias is None:
        s = SOFT_CAP * torch.tanh(s / SOFT_CAP)
    else:
        s = s.where(bias, -math.inf) if bias.dtype == torch.bool else s + bias
    return s.softmax(-1) @ v


def by_steps(case: RowCase) -> Callable[..., Tensor]:
    match case:
        case DenseAttention():
            return partial(_attention, case)
        case SoftmaxScan():
            return lambda x: x.softmax(-1).cumsum(-1)
        case CrossEntropy():
            return lambda x, y: functional.cross_entropy(x, y[:, 0], reduction="none")


def forms(case: RowCase, operands: Operands) -> Forms:
    tensors = [torch.from_numpy(array) for array in operands.values()]
    if isinstance(case, DenseAttention) and case.scores != "soft-cap":
        # The fused kernel wants a batch. Making ALiBi's mask is not timed.
        fused = partial(
            functional.scaled_dot_product_attention, *(x[None] for x in tensors[:3])
        )
        if case.scores == "causal":
            yield "SDPA", partial(fused, is_causal=True)
        elif (mask := _bias(case, tensors[3])) is not None:
            yield "SDPA", partial(fused, mask[None] if mask.ndim == 3 else mask)
    yield "by steps", partial(by_steps(case), *tensors)
