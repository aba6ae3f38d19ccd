"""A minGRU layer: h[t] = (1 - z[t]) h[t - 1] + z[t] c[t], for gate z and input c."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn.functional import logsigmoid, mse_loss

from ..cpu.cases import scale_largest
from .cases import SEQUENCES, Data, Step
from .pytorch import compile_for, train

# Gives h from the linear layer's results for z and for c.
Recurrence = Callable[[Any, Any], Any]


class MinGru(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, features: int, recurrence: Recurrence) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(features, 2 * features)
        self.recurrence = recurrence

    def forward(self, x: Any) -> Any:
        return self.recurrence(*self.linear(x).chunk(2, -1))


def _in_log_space(z: Any, c: Any) -> Any:
    """PyTorch's own scans can do it only so, which is why c is kept positive."""
    log_c = torch.where(c >= 0, (c.relu() + 0.5).log(), logsigmoid(c))
    log_kept = logsigmoid(-z).cumsum(1)
    return (log_kept + (logsigmoid(z) + log_c - log_kept).logcumsumexp(1)).exp()


def _by_single_op() -> Recurrence:
    from tk_mlir.torch import linear_recurrence

    def recurrence(z: Any, c: Any) -> Any:
        z, c = z.sigmoid(), torch.where(c >= 0, c + 0.5, c.sigmoid())
        return linear_recurrence(1 - z, z * c, axis=1)

    return recurrence


def make(name: str, contestant: str, data: Data) -> Step:
    torch.manual_seed(0)
    x, wanted = torch.randn(2, *scale_largest(SEQUENCES, data.scale))
    recurrence = _by_single_op() if contestant.startswith("tk-op") else _in_log_space
    model = compile_for(contestant, MinGru(x.shape[-1], recurrence))
    return train(model, [x], lambda h: mse_loss(h, wanted))
