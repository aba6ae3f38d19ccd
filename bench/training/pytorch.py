"""What the cases in PyTorch share."""

from collections.abc import Callable
from typing import Any

import torch

from .cases import LEARNING_RATE, Step

_BACK_ENDS = {"Inductor": "inductor", "tk": "tk", "tk-op-compiled": "tk"}


def compile_for(contestant: str, model: Any) -> Any:
    if contestant not in _BACK_ENDS:
        return model
    # Dynamo would otherwise make dynamic each size that differs from the last case's.
    torch.compiler.reset()
    return torch.compile(model, backend=_BACK_ENDS[contestant])


def train(model: Any, inputs: list[Any], loss_of: Callable[[Any], Any]) -> Step:
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE)

    def run() -> Any:
        optimizer.zero_grad()
        loss = loss_of(model(*inputs))
        loss.backward()
        optimizer.step()
        return loss.detach()

    return Step(run, lambda: [x.grad for x in model.parameters()])
