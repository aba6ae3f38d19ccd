# RUN: %{pytest}
"""What tk_mlir.torch takes and refuses, and its results at special values."""

import math
import subprocess
import sys

import pytest
import tk_mlir
import tk_mlir.torch as tk
import torch
from tk_mlir.torch._operators import kernel
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.autograd import forward_ad
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint
from torch_cases import COLUMNS, IDS, MAIN, real

inf = math.inf


def gradient(function, x, dy=None):
    x = torch.as_tensor(x, dtype=torch.float64).requires_grad_()
    y = function(x)
    dy = torch.ones_like(y) if dy is None else torch.tensor(dy, dtype=y.dtype)
    return torch.autograd.grad(y, x, dy)[0].tolist()


def test_pytorch_is_optional():
    code = """
import sys, tk_mlir
assert "torch" not in sys.modules
sys.modules["torch"] = None
import tk_mlir.torch"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "tk_mlir.torch needs PyTorch" in run.stderr


@pytest.mark.parametrize(
    "layout", [torch.sparse_csr, torch.sparse_csc, torch.sparse_coo]
)
def test_gradient_of_a_sparse_tensor_is_sparse(layout):
    whole = torch.tensor([[0, 2, 0], [1, 0, 3]], dtype=torch.float64)
    a, b = whole.to_sparse(layout=layout).requires_grad_(), real(3, 2).requires_grad_()
    y, dy = tk.sparse_matmul(a, b), real(2, 2)
    da, db = torch.autograd.grad(y, (a, b), dy)
    assert da.layout == layout
    assert_close(
        (y, da.to_dense(), db), (whole @ b, dy @ b.T * (whole != 0), whole.T @ dy)
    )
    assert torch.autograd.gradcheck(tk.sparse_matmul, (a, b), masked=True)
    assert_close(torch.func.grad(lambda b: (tk.sparse_matmul(a, b) * dy).sum())(b), db)
    assert_close(torch.vmap(tk.sparse_matmul, (None, 1), 1)(a, b), y)


@pytest.mark.parametrize("is_csr", [False, True])
def test_parts_follow_a_trainable_matrix(is_csr):
    a = torch.sparse_coo_tensor([[1, 0], [0, 1]], real(2), (2, 2))
    a = (a.to_sparse_csr() if is_csr else a).requires_grad_()
    parts, b = tk.Sparse.of(a), torch.eye(2, dtype=torch.float64)
    with torch.no_grad():
        assert_close(parts[1:4], tk.Sparse.of(a)[1:4])
    for step in (1, 2):
        y = tk.sparse_matmul(parts, b)
        assert_close(y, a.to_dense())
        y.backward(torch.ones_like(y))
        assert a.grad.to_dense().tolist() == [[0, step], [step, 0]]
        with torch.no_grad():
            (a.values() if is_csr else a._values()).mul_(10)
    with torch.no_grad():
        a.add_(torch.eye(2, dtype=a.dtype).to_sparse(layout=a.layout))
    # PyTorch has rewritten the offsets of CSR in place.
    message = "offsets must end" if is_csr else "of in each step"
    with pytest.raises(tk_mlir.Error, match=message):
        tk.sparse_matmul(parts, b).sum().backward()


def test_duplicate_entries():
    values, b = real(6).requires_grad_(), real(3, 2)
    a = torch.sparse_coo_tensor(torch.stack([IDS, COLUMNS]), values, (4, 3))
    y = tk.sparse_matmul(a, b)
    assert_close(y, a.to_dense() @ b)
    assert_close(
        torch.autograd.grad(y, values, y.detach())[0], (y[IDS] * b[COLUMNS]).sum(1)
    )
    # These are in the order of the entries, so nothing may sort them.
    assert_close(tk.sparse_matmul(a, b, values=values), y)


@pytest.mark.parametrize("log", [False, True])
def test_masked_rows_have_no_gradient(log):
    x, dy = [[-inf, -inf], [0, -inf]], [[math.nan, 1], [1, 2]]
    dx = gradient(lambda x: tk.softmax(x, log=log, zero_if_masked=True), x, dy)
    assert dx == [[0, 0], [-2, 2] if log else [0, 0]]


def test_scans_at_special_values():
    x = torch.zeros(1100, 1).index_fill(0, torch.arange(1, 1100), 2)
    assert gradient(lambda x: tk.scan(x, "mul", 0), x)[1:] == [[0]] * 1099
    assert gradient(lambda x: tk.scan(x, "max"), [1, 1, 0, 2]) == [1, 2, 0, 1]
    assert gradient(lambda x: tk.scan(x, "logaddexp"), [-inf, 0, -inf]) == [0, 2, 0]
    dx = gradient(lambda x: tk.scan(x, "logaddexp"), [1, inf, 2, 3], [1, 0, 1, 0])
    assert dx == pytest.approx([1, math.nan, 0, 0], nan_ok=True)
    one = torch.tensor(1, dtype=torch.float64)
    assert_close((tk.cumsum(one), tk.softmax(one, 0)), (one, one))


def test_equal_extremes():
    def share(x):
        return tk.scatter_nd(x[:1], [[0], [0], [0]], x[1:], "max")

    assert gradient(share, [5, 5, 1, 5], [6]) == [2, 2, 0, 2]
    assert gradient(lambda x: tk.scatter(x, [0, 0, 0], reduce="max"), [1, 5, 5]) == [
        0,
        1,
        0,
    ]


def test_overlapping_ranges_have_no_gradient():
    def function(x):
        return tk.segment_softmax(x, offsets=[0, 3, 1, 4], out_of_bounds="skip")

    assert torch.tensor(gradient(function, real(4, 1))).isnan().all()


def test_bfloat16_rounds_once():
    x = torch.ones(3000, 2, dtype=torch.bfloat16, requires_grad=True)
    y = tk.scatter(x * 3, torch.zeros(3000, dtype=torch.int32), 0, reduce="mean")
    assert y.tolist() == [[3, 3]]
    a = torch.ones(1, dtype=torch.bfloat16)
    (dx,) = torch.autograd.grad(tk.linear_recurrence(a, x, 0).sum(), x)
    assert torch.equal(dx[:, 0], torch.arange(3000, 0, -1).bfloat16())


def test_numbers_are_not_rounded_to_bfloat16():
    b = torch.ones(2000, dtype=torch.bfloat16)
    for a in (0.999, torch.tensor(0.999)):
        assert_close(tk.linear_recurrence(a, b)[-1], b.new_tensor(865), rtol=0, atol=0)


def test_autocast():
    a, b = torch.eye(3).to_sparse_csr(), torch.randn(3, 2, requires_grad=True)
    with torch.autocast("cpu"):
        y = tk.sparse_matmul(a, b)
        assert y.dtype == torch.sparse.mm(a.to_sparse_coo(), b).dtype == torch.bfloat16
        assert tk.scatter_nd(b, ([0, 1, 1],), y, "add").dtype == torch.float32
        parts = a.crow_indices(), a.col_indices(), a.values(), b
        assert_close(torch.ops.tk.sparse_matmul(*parts, "csr", (3, 3), False), y)
    y.backward(torch.ones_like(y))
    assert_close((y, b.grad), (b.bfloat16(), torch.ones(3, 2)))


def test_autocast_on_cuda(monkeypatch):
    with FakeTensorMode():
        x = torch.empty(4, 3, dtype=torch.float16, device="cuda")
        assert tk.softmax(x).dtype == torch.float16
        # torch.autocast would turn itself off, for want of a GPU.
        torch.set_autocast_enabled("cuda", True)
        try:
            results = tk.softmax(x), tk.cumsum(x), tk.scan(x, "max")
        finally:
            torch.set_autocast_enabled("cuda", False)
    assert [y.dtype for y in results] == [torch.float32, torch.float32, torch.float16]
    assert all(y.is_cuda for y in results)


@pytest.mark.parametrize("use_reentrant", [False, True])
def test_checkpoint(use_reentrant):
    x = real(2, 3).requires_grad_()
    checkpoint(tk.softmax, x, use_reentrant=use_reentrant).backward(x.detach())
    assert_close(x.grad, torch.autograd.grad(x.softmax(1), x, x)[0])


def test_compiled_autograd():
    x = real(2, 3).requires_grad_()
    with torch._dynamo.compiled_autograd._enable(torch.compile(backend="eager")):
        tk.softmax(x).backward(x.detach())
    assert_close(x.grad, torch.autograd.grad(x.softmax(1), x, x)[0])


def test_a_saved_result_may_not_change():
    y = tk.softmax(real(2, 3).requires_grad_())
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.mul_(2).sum().backward()


def test_tangents_are_not_lost():
    x = real(2, 3)
    with pytest.raises(tk_mlir.Error, match="no forward-mode gradient"):
        torch.func.jvp(tk.softmax, (x,), (x,))
    with pytest.raises(tk_mlir.Error, match="no forward-mode gradient"):
        torch.func.hessian(lambda x: tk.softmax(x)[0, 0])(x)
    with forward_ad.dual_level(), pytest.raises(tk_mlir.Error, match="forward-mode"):
        tk.softmax(forward_ad.make_dual(x, x))


def test_views_are_not_copied():
    x, row = real(3, 4), real(1, 4)
    with torch.profiler.profile() as profile:
        results = tk.softmax(x.t(), 0), tk.softmax(row.expand(3, 4))
    assert "aten::copy_" not in {event.name for event in profile.events()}
    assert_close(results, (x.t().softmax(0), row.expand(3, 4).softmax(1)))


def test_out():
    x, out = real(2, 3), real(2, 3)
    assert tk.softmax(x, out=out) is out
    assert_close(out, x.softmax(1))
    expected = x.index_add(0, torch.tensor([1, 1]), torch.full_like(x, 2))
    assert tk.scatter_nd(x, ([1, 1],), 2, "add", out=x) is x
    assert_close(x, expected)


def test_scatter_in_place():
    table, updates = torch.nn.Parameter(real(4, 2)), real(6, 2).requires_grad_()
    expected, saved = table.index_add(0, IDS, updates), table.square().sum()
    with torch.no_grad(), torch.profiler.profile() as profile:
        tk.scatter_nd(table, (IDS,), updates, "add", out=table)
    assert "aten::copy_" not in {event.name for event in profile.events()}
    assert_close(table, expected)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        saved.backward()

    def largest(x):
        y = x * 1
        return tk.scatter_nd(y, ([0],), x[1:], "max", out=y)

    assert gradient(largest, [1, 2]) == [0, 2]


def test_numbers_as_operands():
    def function(x):
        return tk.linear_recurrence(0.1, tk.scatter_nd(x, (IDS[:1],), 2, "add"), 0, 10)

    compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
    x = torch.zeros(4, 1, dtype=torch.float64)
    for y in (function(x), compiled(x)):
        assert y[:, 0].tolist() == pytest.approx([1, 0.1, 0.01, 2.001], 1e-14)


@pytest.mark.parametrize("name", ["segment_softmax", "gather_nd", "scatter_nd"])
def test_no_entries(name):
    case = MAIN[name]
    *operands, _ = (x[:0] if len(x) == 6 else x for x in case.inputs())
    y = case.function(*operands, IDS[:0])
    assert_close(y, case.reference(*operands, IDS[:0]))
    dx = torch.autograd.grad(y, operands[0], torch.zeros_like(y))[0]
    assert_close(dx, torch.zeros_like(operands[0]))


def test_no_steps():
    a, initial = real(0, 3).requires_grad_(), real(3).requires_grad_()
    h = tk.linear_recurrence(a, a, 0, initial)
    found = torch.autograd.grad(h, (a, initial), h.detach())
    assert_close(found, (a, torch.zeros_like(initial)))


def test_inductor_takes_new_sizes_without_compiling_again():
    """All the work is tk's, so that Inductor need not start a C++ compiler."""

    def layer(x, scores, rows, columns):
        size = x.shape[0]
        weights = tk.segment_softmax(scores, rows, size)[:, 0]
        y = tk.sparse_matmul(tk.Sparse("coo", rows, columns, weights, (size, size)), x)
        return tk.scatter(tk.gather_nd(y, columns[:, None]), rows, 0, dim_size=size)

    compiled = torch.compile(layer, fullgraph=True, dynamic=True)
    for size, nnz, stance in ((4, 6, "default"), (9, 20, "fail_on_recompile")):
        operands = real(size, 3).requires_grad_(), real(nnz, 1).requires_grad_()
        lists = [torch.randint(size, (nnz,)) for _ in range(2)]
        with torch.compiler.set_stance(stance):
            results = [function(*operands, *lists) for function in (compiled, layer)]
        assert_close(*((y, torch.autograd.grad(y, operands, y.cos())) for y in results))


@pytest.mark.parametrize("layout", [torch.sparse_csr, torch.sparse_coo])
@pytest.mark.parametrize("requires_grad", [False, True])
def test_sparse_tensors_under_compile(layout, requires_grad):
    def function(a, b):
        return tk.sparse_matmul(a, b + 1) * 2

    torch.compiler.reset()
    a = torch.eye(3, dtype=torch.float64).to_sparse(layout=layout)
    a, b = a.requires_grad_(requires_grad), real(3, 2)
    for matrix, fullgraph in ((tk.Sparse.of(a), True), (a, False)):
        y = torch.compile(function, backend="aot_eager", fullgraph=fullgraph)(matrix, b)
        assert_close(y, (b + 1) * 2)
        if requires_grad:
            (da,) = torch.autograd.grad(y, a, b)
            assert_close(da.to_dense(), (y * b).sum(1).diag())


def test_new_sizes_need_no_new_programs(monkeypatch):
    def step(size):
        x = real(size, 2).requires_grad_()
        y = tk.segment_softmax(tk.gather_nd(x, (IDS,)), IDS, size)
        y = tk.scatter(y, IDS, 0, dim_size=size)
        y = tk.sparse_matmul(tk.Sparse("coo", IDS, IDS, real(6), (size, size)), y)
        y.backward(y.detach())

    step(4)
    monkeypatch.delattr(kernel.Kernel, "_compile")
    step(5)


X = real(6, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tk.softmax([1.0]), "x must be a PyTorch tensor, but is list"),
        (lambda: tk.softmax(X.to_sparse()), "x is sparse"),
        (lambda: tk.softmax(X, 0, dim=1), "either axis or dim"),
        (lambda: tk.softmax(X, 2), "axis 2 is out of range"),
        (lambda: tk.softmax(X.long()), "softmax: .*int64"),
        (lambda: tk.softmax(X.to(torch.float8_e5m2)), "no element type for .*float8"),
        (lambda: tk.softmax(X, out=X.float()), "out must be torch.float64"),
        (lambda: tk.scan(X, "sum"), "kind must be one of"),
        (lambda: tk.segment_softmax(X, IDS, 3), r"ids\[0\] = 3"),
        (lambda: tk.segment_softmax(X, IDS[:2]), "one element for each entry"),
        (lambda: tk.gather_nd(X, X), "indices must be integers"),
        (lambda: tk.gather_nd(X, ([6],)), "out of bounds"),
        (lambda: tk.scatter_nd(X, (IDS,), X.float()), "updates must be torch.float64"),
        (lambda: tk.scatter_nd(IDS, (IDS,), 0.5), "must be torch.int64"),
        (lambda: tk.sparse_matmul(X, X), "a must be a CSR, CSC or COO tensor"),
        (lambda: tk.sparse_matmul(X.to_sparse(), X), "cannot multiply"),
        (lambda: tk.scatter(X, IDS), "does not broadcast to src"),
        (lambda: tk.scatter(X, IDS, 0, reduce="any"), "reduce must be one of"),
        (lambda: tk.scatter(X, IDS, 0, dim_size=-1), "dim_size must not be negative"),
        (lambda: tk.scatter(X, IDS, 0, dim_size=3), r"\[3\] is out of bounds"),
        (lambda: tk.gather_nd(X, (IDS.to("meta"),)), "on one device, .* cpu and meta"),
        (lambda: tk.segment_csr(X, [0, 4, 2]), "indptr must .* not decrease"),
        (lambda: tk.segment_csr(X, [0, 7]), "indptr must lie between 0 and 6"),
    ],
)
def test_errors(call, message):
    with pytest.raises(tk_mlir.Error, match=message):
        call()
