# RUN: %{pytest}
"""The functions that stand in for torch_scatter's."""

import math

import pytest
import tk_mlir.torch as tk
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close
from torch_cases import IDS, real

inf, nan = math.inf, math.nan
X = real(6, 2)


def test_meanings_of_torch_scatter():
    src, index = torch.tensor([-7, 2, 5, -7, 5]), torch.tensor([0, 0, 3, 1, 3])
    assert tk.scatter_add(src, index).tolist() == [-5, -7, 0, 10]
    assert tk.scatter_mean(src, index, dim_size=5).tolist() == [-3, -7, 0, 5, 0]
    assert tk.scatter_mul(src, index).tolist() == [-14, -7, 1, 25]
    found = [y.tolist() for y in tk.scatter_max(src, index)]
    assert found == [[2, -7, 0, 5], [1, 3, 5, 2]]
    assert tk.scatter(src[:0], index[:0]).shape == (0,)

    def into(function):
        out = torch.tensor([1, 1, 1, 5])
        result = function(src, index, out=out)
        assert (result[0] if isinstance(result, tuple) else result) is out
        return torch.stack(result) if isinstance(result, tuple) else result

    assert into(tk.scatter_sum).tolist() == [-4, -6, 1, 15]
    assert into(tk.scatter_mean).tolist() == [-2, -6, 1, 7]
    assert into(tk.scatter_mul).tolist() == [-14, -7, 1, 125]
    assert into(tk.scatter_max).tolist() == [[2, 1, 1, 5], [1, 5, 5, 5]]

    indptr = torch.tensor([1, 3, 3, 5])
    assert tk.segment_csr(src, indptr, src[:3].clone()).tolist() == [7, 0, -2]
    found = [y.tolist() for y in tk.segment_max_csr(src, indptr)]
    assert found == [[5, 0, 5], [2, 5, 4]]
    assert tk.gather_csr(src[:3], indptr).tolist() == [0, -7, -7, 5, 5]
    assert tk.gather_coo(src, index).tolist() == [-7, -7, -7, 2, -7]
    assert tk.segment_coo(src, index).tolist() == [-5, -7, 0, 10]


def test_an_index_of_rows_scatters_whole_rows(monkeypatch):
    calls = []
    monkeypatch.setattr(tk._operators, "scatter", lambda *x, **_: calls.append(x))
    for index in (IDS, IDS[:, None], IDS[:, None].expand(6, 2)):
        tk.scatter(X, index, 0)
    assert [call[1].shape for call in calls] == [(6,)] * 3


def test_segments_by_name():
    src, index, indptr = torch.tensor([-1, -2, 4]), torch.tensor([0, 0, 1]), [0, 2, 3]
    for kind, lists in (("coo", index), ("csr", indptr)):
        sums, adds, means, minima, maxima = (
            getattr(tk, f"segment_{name}_{kind}")(src, lists)
            for name in ("sum", "add", "mean", "min", "max")
        )
        assert sums.tolist() == adds.tolist() == [-3, 4]
        assert means.tolist() == [-1, 4]
        assert torch.stack(minima + maxima).tolist() == [
            [-2, 4],
            [1, 2],
            [-1, 4],
            [0, 2],
        ]


def test_bools():
    src, index = torch.tensor([True, False, True, True]), [0, 0, 2, 2]
    assert tk.scatter(src, index).tolist() == [True, False, True]
    assert tk.scatter_mul(src, index).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("function", "reference"),
    [(tk.scatter_std, torch.std), (tk.scatter_logsumexp, torch.logsumexp)],
)
def test_statistics(function, reference):
    x, index = real(6, 2).requires_grad_(), torch.tensor([2, 0, 2, 0, 0, 2])
    groups = reference(x[index == 0], 0), x.new_zeros(2), reference(x[index == 2], 0)
    results = function(x, index, 0), torch.stack(groups)
    assert_close(*((y, torch.autograd.grad(y, x, y.cos())) for y in results))


def test_a_factors_gradient_is_the_product_of_the_others():
    groups = [
        *([inf, 2], [-inf, inf, -3], [nan, 2], [0, inf, 2], [0, 3, 0]),
        *([1e-200, -1e-200], [1e200, 3e200], [1e-150] * 3, [3e-160, 7e-160]),
    ]
    x = torch.tensor([x for group in groups for x in group], dtype=torch.float64)
    index = [i for i, group in enumerate(groups) for _ in group]
    expected = [math.prod(x[:i] + x[i + 1 :]) for x in groups for i in range(len(x))]
    for create_graph in (False, True):
        y = tk.scatter_mul(x.requires_grad_(), index)
        (dx,) = torch.autograd.grad(y, x, torch.ones_like(y), create_graph=create_graph)
        assert dx.tolist() == pytest.approx(expected, 1e-14, 0, nan_ok=True)


@pytest.mark.parametrize(
    ("function", "example", "later"),
    [
        (lambda x, i: tk.scatter(x, i, 0, dim_size=2), [[0], [1]], [[0, 1], [1, 0]]),
        (tk.segment_csr, [[0, 1]], [[0, 1], [0, 2]]),
    ],
)
def test_a_trace_does_not_keep_an_examples_strides(function, example, later):
    class Model(torch.nn.Module):
        def forward(self, x, index):
            return function(x, index)

    x, later = real(2, 2), torch.tensor(later)
    inputs = x, torch.tensor(example).expand(2, 2)
    for traced in (
        torch.export.export(Model(), inputs).module(),
        make_fx(Model())(*inputs),
    ):
        assert_close(traced(x, later), function(x, later))
