# RUN: %{pytest}
"""Each rule of the back end, against eager PyTorch."""

import math

import pytest
import torch
import torch.nn.functional as F
from tk_mlir.torch._backend import calls
from tk_mlir.torch._backend.rules import RULES, Role


def floats(*shape, dtype=torch.float32):
    return torch.randn(shape, dtype=dtype, requires_grad=True)


@pytest.fixture
def lowered(monkeypatch):
    """The ops that reach a compiled program."""
    ops, compile_chain = set(), calls.compile_chain

    def record(chain, *rest):
        ops.update(node.target for node in chain.members)
        return compile_chain(chain, *rest)

    monkeypatch.setattr(calls, "compile_chain", record)
    return ops


SMOOTH = [
    lambda x, y: torch.add(x, y, alpha=2) - torch.sub(y, 3, alpha=0.5) * (2 - x) / y,
    lambda x, y: torch.rsub(x, y, alpha=3) + x.reciprocal() - x.abs() + x.sign(),
    lambda x, y: x**2 + x**3 + x**-1 + y**-2 + y.abs() ** 0.5 + y.abs() ** -0.5,
    lambda x, y: x.exp() + x.exp2() + x.expm1() + x.tanh() + x.erf(),
    lambda x, y: y.abs().log() + y.abs().log1p() + y.abs().sqrt() + y.abs().rsqrt(),
    lambda x, y: x.maximum(y) + x.minimum(y) + x.clamp(-0.5, 1) + x.clamp(min=y),
    lambda x, y: x.clamp_min(0.1) + y.clamp_max(0.2) + F.relu(x) + F.leaky_relu(y, 0.2),
    lambda x, y: F.elu(x, 0.7) + F.selu(y) + F.elu_(x * y) + F.celu(y, 2.0),
    lambda x, y: x.sigmoid() + F.silu(y) + F.softplus(x * 9, 2, 5),
    lambda x, y: F.gelu(x) + F.gelu(y, approximate="tanh") + F.relu6(y * 9),
    lambda x, y: F.normalize(x) * y.unbind(1)[2][:, None],
    lambda x, y: torch.where((x > y) & ~(x >= 1) | (y <= -1), x, 2.0),
    lambda x, y: x.masked_fill((x < 0).logical_or(y == x).logical_not(), -3),
    lambda x, y: (x.double() * (y != 0).logical_and(x < y)).float(),
]


def elementwise(x, y, rows):
    x, y = x[rows], y[rows]
    return torch.stack([f(x, y) for f in SMOOTH])


def test_elementwise_gradients(compare, lowered):
    compare(
        elementwise, (floats(9, 5), floats(9, 5), torch.randperm(9)), tolerance=1e-4
    )
    assert sum(RULES[op].role is Role.ELEMENTWISE for op in lowered & RULES.keys()) > 50


def test_special_values(compare):
    def each(x, y, rows):
        x, y = x[rows], y[rows]
        return [
            *(F.relu(x), F.leaky_relu(x), F.elu(x), F.softplus(x), x.sigmoid()),
            *(x.maximum(y), x.clamp(-1, 1), x.sign(), x**-0.5, x != y, x <= y),
        ]

    values = torch.tensor([0, -0.0, 1, -200, 200, math.inf, -math.inf, math.nan])
    assert "by 2 index" in compare(
        each, (*torch.cartesian_prod(values, values).T, torch.arange(64))
    )


def test_promotion(compare):
    def mixed(small, wide, half, rows):
        small, wide, half = small[rows], wide[rows], half[rows]
        return [
            *(small + wide, small * 3, small / 2, small * 2.5, -small, ~small),
            *(small.clamp(min=-1), small.clamp(1, 300), (small > 9).sign()),
            *(small > 100, small < 300, small == 2.5, small >= wide, small.abs()),
            *((small > 9) + (wide > 0), (small > 9) * half, half * 1.001, half == 0.1),
            *(half + torch.tensor(2.0, dtype=torch.float64), small.sum(), half.sum()),
            *((small > 9).cumsum(0), half.mean(), half.to(torch.int32), wide.amax()),
        ]

    inputs = (
        torch.tensor([200, 3, 255, 0], dtype=torch.uint8),
        torch.tensor([-5, 2**40, 255, 1]),
        torch.tensor([0.1, -3.7, 255, 1e-3], dtype=torch.bfloat16),
        torch.tensor([3, 0, 1, -2]),
    )
    compare(mixed, inputs, tolerance=0)


def gathers(x, rows, pairs, each):
    return (
        x.index_select(-2, rows),
        x[:, pairs - 2, rows[:3]],
        F.embedding(pairs, x[0], padding_idx=1),
        x.gather(1, each),
        x.gather(2, each[:2, :4, :3]),
        x.gather(1, each[:, :, :1].expand(-1, -1, x.shape[2])),
        x.gather(1, rows.view(1, -1, 1).expand(x.shape[0], -1, 2)),
    )


def scatters(x, rows, pairs, each):
    updates, distinct = x[:, rows] * 2, torch.arange(2, 5)
    return (
        x.index_add(1, rows, updates, alpha=0.5),
        x.index_copy(1, distinct, updates[:, :3]),
        x.index_put((pairs[:, :1] % 2, pairs), x[0, 0], accumulate=True),
        x.scatter_add(1, each, updates),
        x.scatter_add(2, each[:2, :4, :3], updates.detach()),
        x.scatter(1, each[:, :1], 7.0),
    )


@pytest.mark.parametrize("function", [gathers, scatters])
def test_indexing(compare, function):
    def inputs(n, e):
        indices = torch.randint(4, (e,)), torch.randint(4, (2, 3))
        return floats(3, n, 4), *indices, torch.randint(4, (3, e, 4))

    explained = compare(function, inputs(5, 7), inputs(9, 6), dynamic=True)
    assert "forward: one" in explained and "backward: one" in explained
    assert "left to PyTorch" not in explained


@pytest.mark.filterwarnings("ignore:index_reduce")
def test_reductions_by_index(compare):
    def reduce(x, rows, updates):
        wide = rows[:, None].expand_as(updates)
        return [
            *(
                x.scatter_reduce(0, wide, updates, kind, include_self=includes)
                for kind in ("sum", "mean", "prod", "amax", "amin")
                for includes in (False, True)
            ),
            x.T.index_reduce(1, rows, updates.T, "mean", include_self=False),
        ]

    # Row 2 gets nothing, row 1 a tie and row 3 only -inf.
    updates = torch.tensor([[1, 2], [1, 5], [-4, 0], [-math.inf, math.nan]])
    explained = compare(
        reduce, (torch.randn(4, 2), torch.tensor([1, 1, 0, 3]), updates)
    )
    assert "left to PyTorch" not in explained


def test_lines(compare):
    def lines(x):
        first, second = x.chunk(2, -1)
        return (
            (first * 2).softmax(0).transpose(0, 1).cumsum(-1),
            second.log_softmax(-1).flip(1).mean((0, 2), keepdim=True),
            x[1:, ::2, -3:].logcumsumexp(1).reshape(-1, 3).amin(0),
        )

    explained = compare(lines, (floats(3, 5, 8),), (floats(4, 7, 6),), dynamic=True)
    assert "backward: one" in explained and "left to PyTorch" not in explained


def test_layouts_are_eagers():
    def function(x, bias):
        return (x + bias).softmax(1) * 2, x.cumsum(2) + x

    x = torch.randn(2, 3, 4, 5).to(memory_format=torch.channels_last)
    inputs = x, torch.randn(3, 1, 1).expand(3, 4, 5)
    actual = torch.compile(function, backend="tk")(*inputs)
    torch.testing.assert_close(actual, function(*inputs), check_stride=True)
