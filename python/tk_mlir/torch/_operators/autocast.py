"""What autocast makes of an operator's operands."""

from collections.abc import Sequence
from functools import reduce

import torch
from torch import Tensor

NARROW = (torch.float16, torch.bfloat16)


def is_autocast(x: Tensor) -> bool:
    if not torch._C._is_any_autocast_enabled() or x.is_meta:
        return False
    return bool(torch.is_autocast_enabled(x.device.type))


def to_float32(operands: Sequence[Tensor]) -> list[Tensor]:
    """As for torch.softmax and torch.cumsum, which is not on a CPU."""
    return [x.float() if x.dtype in NARROW and not x.is_cpu else x for x in operands]


def to_narrow(operands: Sequence[Tensor]) -> list[Tensor]:
    """As for torch.sparse.mm."""
    dtype = torch.get_autocast_dtype(operands[0].device.type)
    return [x.to(dtype) if x.dtype in (torch.float32, *NARROW) else x for x in operands]


def to_widest(operands: Sequence[Tensor]) -> list[Tensor]:
    """As for torch.index_put."""
    if not all(x.is_floating_point() for x in operands):
        return list(operands)
    dtype = reduce(torch.promote_types, [x.dtype for x in operands])
    return [x.to(dtype) for x in operands]
