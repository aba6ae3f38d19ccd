"""torch.compile, on the cases that it can fuse. It takes no sparse tensors."""

import os
from functools import partial
from typing import Any

import torch

from ..cases import LOGIT_SCALE, Case, Operands, Softmax, Sparse
from . import Forms, cache_folder
from .pytorch import VERSION, bag, to_numpy, to_torch

__all__ = ["VERSION", "forms", "to_numpy"]
os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(cache_folder("inductor"))


def _softmax(x: Any, mask: Any) -> Any:
    return torch.softmax(x * LOGIT_SCALE + mask, -1)


def _layer(offsets: Any, columns: Any, values: Any, b: Any, bias: Any) -> Any:
    return torch.relu(bag(offsets, columns, values, b) + bias)


def forms(case: Case, operands: Operands) -> Forms:
    tensors = map(to_torch, operands.values())
    if isinstance(case, Softmax) and case.masked:
        yield "inductor", partial(torch.compile(_softmax, dynamic=False), *tensors)
    if isinstance(case, Sparse) and case.relu:
        yield "inductor", partial(torch.compile(_layer, dynamic=False), *tensors)
