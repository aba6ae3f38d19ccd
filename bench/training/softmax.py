"""Attention's softmax, while the threads of the matmul before it still spin."""

from functools import partial

import torch

from ..cpu.cases import scale
from .cases import Data, Step
from .pytorch import compile_for


def make(name: str, contestant: str, data: Data) -> Step:
    def multiply() -> None:
        torch.matmul(queries, keys.mT, out=scores)

    torch.manual_seed(0)
    queries, keys = torch.randn(2, 12, scale(256, data.scale), 64) / 64**0.25
    scores = queries @ keys.mT
    if contestant == "tk-op":
        from tk_mlir.torch import softmax
    else:
        softmax = compile_for(contestant, partial(torch.softmax, dim=-1))
    return Step(partial(softmax, scores), before=multiply)
