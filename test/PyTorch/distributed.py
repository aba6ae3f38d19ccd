# RUN: rm -rf %t && mkdir %t && %python %s %t
"""Two processes, under DistributedDataParallel and under DTensor."""

import os
import sys
from pathlib import Path

import tk_mlir
import tk_mlir.torch as tk
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.debug import CommDebugMode
from torch.testing import assert_close
from torch_cases import MAIN, OTHERS

CASES = MAIN | OTHERS
SUM = "sum"
# The case, and the dimension that is split in each input and in the result.
SPLITS = [
    ("softmax", [0], 0),
    ("segment_softmax", [1, None], 1),
    ("cumprod", [1], 1),
    ("linear_recurrence", [1, 1, 0], 1),
    ("gather_nd", [1, None], 1),
    ("gather_nd", [None, 0], 0),
    ("scatter_nd", [1, 1, None], 1),
    ("sparse_matmul", [None, 1, None, None], 1),
    ("sampled_matmul", [1, 1, None, None], 1),
    ("sampled_matmul", [None, None, 0, 0], 0),
    ("sampled_matmul", [2, 2, None, None], SUM),
    ("segment_csr", [1, None], 1),
]
if "TK_PYTORCH_SWEEP" in os.environ:
    SPLITS += [
        ("log_softmax", [2], 0),
        ("cumsum", [0], 0),
        ("gather_points", [0, None, None], 0),
        ("gather_batches", [0, 0], 0),
        ("scatter_assign", [0, 0, 0], 0),
        ("scatter_assign", [1, 1, None], 1),
        ("scatter_nd_max", [1, 1, None], 1),
        ("heads_of_coo", [1, 1, None, None], 1),
        ("heads_of_coo", [0, None, 0, 0], SUM),
        ("scatter_sum", [0, None], 0),
        ("scatter_sum", [2, None], 2),
        ("scatter_sum", [1, 0], SUM),
        ("scatter_mean_of_elements", [1, 1], 1),
        ("scatter_min", [0, 0], 0),
        ("scatter_softmax", [2, None], 2),
        ("batched_segment_csr", [0, 0], 0),
    ]


def placement(dim):
    return Replicate() if dim is None else Partial() if dim == SUM else Shard(dim)


def check_split(mesh, name, dims, result_dim):
    case, count = CASES[name], len(CASES[name].operands)
    whole = case.inputs()
    expected = case.reference(*whole)
    dy = expected.detach().cos()
    gradients = torch.autograd.grad(expected, whole[:count], dy)

    def split(x, dim):
        return distribute_tensor(x, mesh, [placement(dim)])

    parts = list(map(split, whole, dims))
    dy = split(dy, None if result_dim == SUM else result_dim)
    with CommDebugMode() as mode:
        y = case.function(*parts)
        found = torch.autograd.grad(y, parts[:count], dy)
    assert mode.get_total_counts() == 0, (name, mode.get_comm_counts())
    assert y.placements == (placement(result_dim),), (name, y.placements)
    assert_close([x.full_tensor() for x in (y, *found)], [expected, *gradients])


def check_plain_operands(mesh):
    """A sparse matrix and indices, beside a tensor whose columns are split."""
    whole, ids = MAIN["sparse_matmul"].operands[1], torch.tensor([1, 1, 0])
    a, b = (whole @ whole.T).to_sparse_csr(), distribute_tensor(whole, mesh, [Shard(1)])
    expected = whole.new_zeros(2, 2).index_add(0, ids, a @ whole)
    for matrix in a, tk_mlir.prepare(a):
        with CommDebugMode() as mode:
            y = tk.scatter(tk.sparse_matmul(matrix, b), ids, 0)
        assert mode.get_total_counts() == 0
        assert_close(y.full_tensor(), expected)


class Model(torch.nn.Module):
    def __init__(self, namespace):
        super().__init__()
        torch.manual_seed(0)
        self.linear = torch.nn.Linear(3, 2, dtype=torch.float64)
        self.weights = torch.nn.Parameter(CASES["sparse_matmul"].operands[0].clone())
        self.attend, self.multiply, self.pool = (
            getattr(CASES[name], namespace)
            for name in ("segment_softmax", "sparse_matmul", "segment_csr")
        )

    def forward(self, x):
        y = self.attend(self.linear(x), *CASES["segment_softmax"].indices)
        y = self.pool(y * y, *CASES["segment_csr"].indices)
        return (
            self.multiply(self.weights, y, *CASES["sparse_matmul"].indices).sin().sum()
        )


def check_data_parallel(rank):
    models = (
        torch.nn.parallel.DistributedDataParallel(Model("function")),
        Model("reference"),
    )
    optimizers = [torch.optim.SGD(model.parameters(), 0.1) for model in models]
    for batches in torch.randn(3, 2, 6, 3, dtype=torch.float64):
        losses = models[0](batches[rank]), sum(map(models[1], batches)) / 2
        for loss, optimizer in zip(losses, optimizers, strict=True):
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        assert_close(*([x.grad for x in model.parameters()] for model in models))


def run(rank, store):
    dist.init_process_group("gloo", store.as_uri(), rank=rank, world_size=2)
    check_data_parallel(rank)
    mesh = init_device_mesh("cpu", (2,))
    for split in SPLITS:
        check_split(mesh, *split)
    check_plain_operands(mesh)
    # A split along the axis itself has to be undone.
    x = MAIN["softmax"].operands[0]
    with CommDebugMode() as mode:
        y = torch.ops.tk.softmax(distribute_tensor(x, mesh, [Shard(1)]), -1)
    assert mode.get_total_counts() > 0
    assert_close(y.full_tensor(), x.softmax(1))
    dist.destroy_process_group()


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    store = Path(sys.argv[1]).absolute() / "store"
    torch.multiprocessing.start_processes(run, (store,), 2, start_method="fork")
