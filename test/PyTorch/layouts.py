# RUN: %{pytest}
"""sparse_matmul keeps the layouts of patterns, and never uses one that is stale."""

import gc

import pytest
import tk_mlir
import tk_mlir.torch as tk
import torch
from tk_mlir.torch._operators import layouts
from torch.testing import assert_close

SHAPE, NNZ = (90, 70), 3000


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(layouts, "_CALLS_BEFORE", 0)


def draw():
    rows, columns = (torch.randint(size, (NNZ,)) for size in SHAPE)
    return tk.Sparse("coo", rows, columns, torch.randn(NNZ).double(), SHAPE)


def multiply_densely(a, b):
    dense = torch.zeros(SHAPE, dtype=b.dtype)
    return dense.index_put((a.first, a.second), a.values, accumulate=True) @ b


def find_kept(a):
    return [x.words for x in layouts._kept[a.second.untyped_storage()].values()]


def test_both_directions_are_laid_out_once():
    a, b = draw(), torch.randn(70, 20).double()
    inputs, dy = (a.values.requires_grad_(), b.requires_grad_()), torch.randn(90, 20)
    expected = multiply_densely(a, b)
    expected = expected, *torch.autograd.grad(expected, inputs, dy.double())
    seen = []
    for _ in range(2):
        y = tk.sparse_matmul(a, b)
        assert_close((y, *torch.autograd.grad(y, inputs, dy.double())), expected)
        seen += find_kept(a)
    assert (len(seen), len(set(map(id, seen)))) == (4, 2)


def test_only_a_pattern_that_recurs_and_may_change_its_bits(monkeypatch):
    monkeypatch.setattr(layouts, "_CALLS_BEFORE", 1)
    a, b = draw(), torch.randn(70, 20).double()
    for deterministic in False, True, True:
        tk.sparse_matmul(a, b, deterministic=deterministic)
    assert list(layouts._kept[a.second.untyped_storage()].values()) == [1]
    tk.sparse_matmul(a, b)
    assert len(find_kept(a)) == 1


def test_a_write_that_pytorch_does_not_see():
    a, b = draw(), torch.randn(70, 20).double()
    tk.sparse_matmul(a, b)
    for indices in a.first, a.second:
        indices.numpy()[-1] ^= 1
        assert_close(tk.sparse_matmul(a, b), multiply_densely(a, b))
    a.second.numpy()[7] += 2**32
    with pytest.raises(tk_mlir.Error, match=r"entry 7 at .* out of bounds"):
        tk.sparse_matmul(a, b)


def test_a_layout_ends_with_its_indices():
    gc.collect()
    a, before = draw(), len(layouts._kept)
    tk.sparse_matmul(a, torch.randn(70, 20).double())
    gc.collect()
    assert len(layouts._kept) == before + 1
    del a
    assert len(layouts._kept) == before
