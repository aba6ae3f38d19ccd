"""Programs as PyTorch's users write them."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

NODES, EDGES, HEADS, WIDTH = 20_000, 100_000, 8, 8


def _causal_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def _mean_of_neighbours(x: Tensor, source: Tensor, target: Tensor) -> Tensor:
    ones = torch.ones(EDGES)
    degree = torch.zeros(NODES).index_add(0, target, ones).clamp(min=1)
    return torch.zeros_like(x).index_add(0, target, x[source]) / degree[:, None]


def _graph_attention(
    h: Tensor, left: Tensor, right: Tensor, source: Tensor, target: Tensor
) -> Tensor:
    def total(values: Tensor) -> Tensor:
        return values.new_zeros(NODES, *values.shape[1:]).index_add(0, target, values)

    scores = functional.leaky_relu(left[source] + right[target], 0.2)
    top = torch.zeros(NODES, HEADS).scatter_reduce(
        0, target[:, None].expand_as(scores), scores, "amax", include_self=False
    )
    exp = (scores - top.index_select(0, target)).exp()
    weights = exp / (total(exp) + 1e-16).index_select(0, target)
    return total(weights[..., None] * h[source])


def _normal(*shapes: tuple[int, ...]) -> list[Tensor]:
    return [torch.randn(shape) for shape in shapes]


def _edges() -> list[Tensor]:
    return [torch.randint(NODES, (EDGES,)) for _ in range(2)]


PROGRAMS: dict[str, Callable[[], tuple[Callable[..., Tensor], list[Tensor]]]] = {
    "log_softmax": lambda: (lambda x: x.log_softmax(-1), _normal((64, 32000))),
    "causal_attention": lambda: (_causal_attention, _normal(*[(2, 8, 192, 64)] * 3)),
    "running_mean": lambda: (
        lambda x: x.cumsum(1) / torch.arange(1, 2049)[:, None],
        _normal((4, 2048, 128)),
    ),
    "mean_of_neighbours": lambda: (
        _mean_of_neighbours,
        _normal((NODES, 64)) + _edges(),
    ),
    "graph_attention": lambda: (
        _graph_attention,
        _normal((NODES, HEADS, WIDTH), (NODES, HEADS), (NODES, HEADS)) + _edges(),
    ),
    "one_token_linear": lambda: (functional.linear, _normal((1, 1024), (4096, 1024))),
}


def get(name: str) -> tuple[Any, list[Tensor]]:
    torch.manual_seed(0)
    function, inputs = PROGRAMS[name]()
    forward = {"forward": lambda _, *tensors: function(*tensors)}
    return type(name, (torch.nn.Module,), forward)(), inputs
