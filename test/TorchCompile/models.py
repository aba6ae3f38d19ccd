# RUN: %{pytest}
"""Whole models under the back end: what it saves, recompiles and leaves."""

import copy

import pytest
import tk_mlir.torch
import torch
import torch.nn.functional as F
from pyg import torch_geometric
from tk_mlir.torch._backend import calls

gnn = torch_geometric.nn


def graph(nodes, edges, features=12):
    x = torch.randn(nodes, features, requires_grad=True)
    return x, torch.randint(nodes, (2, edges))


LAYERS = {
    "GAT": lambda: gnn.GATConv(12, 5, heads=4, dropout=0.3),
    "GCN": lambda: gnn.GCNConv(12, 20),
    "GraphSAGE by max": lambda: gnn.SAGEConv(12, 20, aggr="max"),
    "TransformerConv": lambda: gnn.TransformerConv(12, 5, heads=4),
}


@pytest.mark.parametrize("name", LAYERS)
def test_layers_take_new_graphs_and_save_nothing_for_each_feature_of_an_edge(
    compare, monkeypatch, name
):
    layer = LAYERS[name]()
    explained = compare(layer, graph(30, 400), dynamic=True)
    assert "forward: one" in explained and "backward: one" in explained
    assert ("segment_softmax" in explained) == (name in ("GAT", "TransformerConv"))

    monkeypatch.setattr(calls, "compile_chain", None)
    with torch.compiler.set_stance("fail_on_recompile"):
        compare(layer, graph(41, 777), dynamic=True)
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda x: sizes.append(x.untyped_storage().nbytes() // x.element_size()),
            lambda x: x,
        ):
            options = {"explain": True}
            torch.compile(layer, backend="tk", dynamic=True, options=options)(
                *graph(41, 777)
            )
    assert 0 < max(sizes) < 777 * 12


def test_loss_curve():
    model, inputs = gnn.GAT(12, 8, 2, 3, heads=2, dropout=0.2), graph(40, 200)
    labels, curves = torch.randint(3, (40,)), []
    for each in (copy.deepcopy(model), torch.compile(model, backend="tk")):
        torch.manual_seed(2)
        optimizer, losses = torch.optim.Adam(each.parameters(), 0.02), []
        for _ in range(20):
            optimizer.zero_grad()
            losses.append(F.cross_entropy(each(*inputs), labels))
            losses[-1].backward()
            optimizer.step()
        curves.append(torch.stack(losses))
    torch.testing.assert_close(*curves, rtol=1e-4, atol=0)
    assert curves[0][-1] < 0.9 * curves[0][0]


def test_operators_fuse_with_their_neighbours(compare):
    def min_gru(x):
        gate, hidden = x.chunk(2, -1)
        z = gate.sigmoid()
        return tk_mlir.torch.linear_recurrence(1 - z, z * hidden, 1)

    lines = compare(min_gru, (torch.randn(2, 9, 8, requires_grad=True),)).splitlines()
    assert len(lines) == 2
    assert "sigmoid" in lines[0] and "linear_recurrence" in lines[0]
    assert "sigmoid_backward" in lines[1] and "linear_recurrence_backward" in lines[1]


@pytest.mark.parametrize("change", ["epsilon", "ids", "write", "constant total"])
def test_near_misses_are_not_a_segment_softmax(compare, change):
    def softmax(x, ids, others):
        x = x * 1
        wide = ids.view(-1, 1).expand_as(x)
        high = x.new_zeros((4, 2)).scatter_reduce_(
            0, wide, x.detach(), reduce="amax", include_self=False
        )
        e = (x - high.index_select(0, ids)).exp()
        total = e.new_zeros((4, 2)).scatter_add_(0, wide, e)
        if change == "write":
            total.mul_(2)
        with torch.set_grad_enabled(change != "constant total"):
            total = total + (1e-3 if change == "epsilon" else 1e-16)
        return e / total.index_select(0, others if change == "ids" else ids)

    ids = torch.tensor([0, 1, 2, 3, 3, 1])
    inputs = torch.randn(6, 2, requires_grad=True), ids, ids.flip(0)
    assert "segment_softmax" not in compare(softmax, inputs)


def test_random_numbers_keep_their_order(compare):
    def noisy(x, rows):
        late = F.dropout(x[rows].softmax(0), 0.5) @ x.T
        return late + torch.rand(5, 1), F.dropout(x, 0.2).cumsum(0)

    compare(noisy, (torch.randn(4, 3, requires_grad=True), torch.randint(4, (5,))))


def test_large_neighbours_form_a_chain_alone(compare):
    def dense(x, w):
        return F.dropout(x, 0.5) @ w, (x * w[:, 0]).sum(1)

    w = torch.randn(8, 2)
    assert compare(dense, (torch.randn(16, 8), w)) == ""
    explained = compare(dense, (torch.randn(2**14, 8), w))
    assert "by native_dropout_backward" in explained and "by mul, sum" in explained


def test_sizes_that_depend_on_data(compare):
    def positive(x, rows):
        sums = x.new_zeros(rows.max().item() + 1, 3).index_add(0, rows, x[rows])
        rows = rows[rows > 0]
        return (
            sums / rows.shape[0],
            x.index_add(0, rows - 1, x[rows].exp()),
            x[rows].softmax(0)[1:].sum(0),
        )

    x = torch.randn(3, 3, requires_grad=True)
    inputs = [(x, torch.tensor(rows)) for rows in ([1, 0, 2, 2], [0, 0, 2, 0], [0] * 4)]
    assert "index_add" in compare(positive, *inputs, fullgraph=True)


def test_a_table_may_change_before_the_backward_pass():
    def read(memory, rows, weights):
        return (memory[rows] * weights).sum(0)

    memory, weights = torch.ones(2, 3), torch.ones(3, requires_grad=True)
    y = torch.compile(read, backend="tk")(memory, torch.tensor([0, 1, 1]), weights)
    memory.mul_(5)
    y.sum().backward()
    assert weights.grad.tolist() == [3, 3, 3]


def test_a_backward_pass_may_be_run_again():
    compiled = torch.compile(lambda x: x.exp().cumsum(0).sum(), backend="tk")
    x = torch.zeros(3, requires_grad=True)
    compiled(x).backward()
    y = compiled(x)
    y.backward(retain_graph=True)
    y.backward()
    assert x.grad.tolist() == [9, 6, 3]


def test_results_may_be_written_to():
    def function(x, ids):
        softmax = torch_geometric.utils.softmax(x, ids, num_nodes=2)
        return x.cumsum(0).t() * 2, softmax

    x, ids = torch.randn(3, 2, requires_grad=True), torch.tensor([0, 1, 1])
    gradients = []
    for each in (function, torch.compile(function, backend="tk")):
        total = sum(y.mul_(3).square().sum() for y in each(x, ids))
        gradients.append(torch.autograd.grad(total, x))
    torch.testing.assert_close(*gradients)


def test_a_long_run_of_elementwise_ops(compare):
    def decay(x, rows):
        y = x[rows]
        for _ in range(200):
            y = y * 0.99 + 0.01
        return y

    assert "200 mul" in compare(decay, (torch.randn(3, 2), torch.tensor([2, 0, 0])))


def test_many_numbers_of_features(compare):
    def spread(x, edges):
        return torch.zeros_like(x).index_add(0, edges[1], x[edges[0]])

    with torch.no_grad():
        compare(spread, *(graph(20, 50, n) for n in range(3, 9)), dynamic=True)


def test_a_bad_index_raises_what_pytorch_does():
    compiled = torch.compile(lambda x, rows: x[rows] + 1, backend="tk")
    with pytest.raises(IndexError, match="index 7 is out of bounds"):
        compiled(torch.ones(3), torch.tensor([0, 7]))


def test_what_it_leaves(compare):
    def odd(x, z, rows):
        return z[rows], x[rows, :, rows], x[rows].sin().sort(1).values.softmax(-1)

    z = torch.randn(3, dtype=torch.complex64)
    explained = compare(
        odd, (torch.randn(3, 3, 3, requires_grad=True), z, torch.tensor([2, 0]))
    )
    assert (
        "index is left to PyTorch, since it has a tensor of torch.complex64"
        in explained
    )
    assert "dimensions that are not neighbours" in explained
    assert "by _softmax" in explained


def test_a_graph_without_chains_runs_as_before():
    x = torch.randn(4, requires_grad=True)
    y = torch.compile(lambda x: (x * x).sin().sum(), backend="tk")(x)
    (slope,) = torch.autograd.grad(y, x, create_graph=True)
    expected = 2 * (x * x).cos() - 4 * x * x * (x * x).sin()
    torch.testing.assert_close(torch.autograd.grad(slope.sum(), x)[0], expected)


def test_inputs_are_updated(capsys):
    def decode(cache, step, x):
        cache[step] = x
        return cache.softmax(0)

    def scale(x, rows):
        return x.mul_(2)[rows]

    settings = {"backend": "tk", "options": {"explain": True}}
    cache, x = torch.zeros(9, 2), torch.ones(1, 2)
    torch.compile(decode, **settings)(cache, torch.tensor([4]), x)
    assert cache.sum() == cache[4].sum() == 2
    assert "updates small parts" in capsys.readouterr().err
    assert torch.compile(scale, **settings)(x, torch.tensor([0, 0])).sum() == 8
    assert x.sum() == 4 and "one program" in capsys.readouterr().err


def test_unknown_option():
    with pytest.raises(Exception, match="only option is 'explain'"):
        torch.compile(lambda x: x + 1, backend="tk", options={"fast": 1})(torch.ones(1))
