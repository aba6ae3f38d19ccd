# RUN: %{pytest}
"""Products with a prepared matrix, and the sorts that sparse_matmul keeps by itself."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.sparse
import tk_mlir
import tk_mlir.torch as tk
import torch
from tk_mlir import _prepared
from tk_mlir.torch._operators import prepared, sorts

torch.manual_seed(0)
# With a b this wide, every product has a layout.
M, K, N = 60, 64, 80


def draw_matrix(layout=torch.sparse_coo, dtype=torch.float32):
    dense = torch.randn(M, K, dtype=dtype) * (torch.rand(M, K) < 0.5)
    return dense.to_sparse(layout=layout)


def densify(a, values):
    return values.new_zeros(a.shape).index_put((a.first, a.second), values, True)


def assert_close(actual, expected, tolerance=1e-3):
    torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance)


def with_gradients(function, *arguments):
    inputs = [x.detach().requires_grad_() for x in arguments]
    y = function(*inputs)
    return y, *torch.autograd.grad(y, inputs, y.detach())


def spy(monkeypatch, owner, name):
    """The list of the calls of that function, from now on."""
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *x: calls.append(1) or function(*x))
    return calls


@pytest.fixture
def by_layout(monkeypatch):
    return spy(monkeypatch, prepared, "_compile_product")


def test_both_directions_are_laid_out_once(by_layout, monkeypatch):
    a = draw_matrix()
    m, parts = tk_mlir.prepare(a, columns=N), tk.Sparse.of(a)
    made = spy(monkeypatch, _prepared.Layouts, "_make")
    for matrix, orient in (m, torch.clone), (m.T, torch.t):

        def multiply(b, values=None, matrix=matrix):
            return tk.sparse_matmul(matrix, b, values=values)

        def expected(b, values=parts.values, orient=orient):
            return orient(densify(parts, values)) @ b

        b = torch.randn(matrix.shape[1], N)
        for arguments in [b], [b, torch.randn(m.nnz)]:
            assert_close(*(with_gradients(f, *arguments) for f in (multiply, expected)))
    assert (len(by_layout), len(made)) == (8, 1)


@pytest.mark.filterwarnings("ignore:Sparse CSC tensor support")
def test_the_adjoint_of_complex_csc(by_layout):
    a = draw_matrix(torch.sparse_csc, torch.complex64)
    m, b = tk_mlir.prepare(a), torch.randn(M, N, dtype=a.dtype)
    actual = with_gradients(lambda b: tk.sparse_matmul(m, b, adjoint_a=True), b)
    assert_close(actual, with_gradients(a.to_dense().H.matmul, b))
    assert len(by_layout) == 2


def test_one_graph_serves_any_matrix(by_layout):
    function = torch.compile(tk.sparse_matmul, backend="tk", fullgraph=True)
    a, b = draw_matrix(), torch.randn(K, N)
    for stance, factor in ("default", 1), ("fail_on_recompile", 2):
        m = tk_mlir.prepare(a * factor)
        with torch.compiler.set_stance(stance):
            actual = with_gradients(lambda b, m=m: function(m, b), b)
        assert_close(actual, with_gradients((a.to_dense() * factor).matmul, b))
    with torch.inference_mode():
        assert_close(function(m, b), actual[0])
    assert len(by_layout) == 5


def test_transformations(by_layout):
    a, b = draw_matrix(), torch.randn(K, N) / 8
    m, parts = tk_mlir.prepare(a), tk.Sparse.of(a)

    def transform(multiply):
        def loss(b, values):
            return multiply(b, values).sin().sum()

        def penalty(*inputs):
            gradients = torch.autograd.grad(loss(*inputs), inputs, create_graph=True)
            return sum(x.square().mean() for x in gradients)

        gradients = torch.vmap(torch.func.grad(loss), (1, None))(b, parts.values)
        return gradients, with_gradients(penalty, b, parts.values)

    assert_close(
        transform(lambda b, values: tk.sparse_matmul(m, b, values=values)),
        transform(lambda b, values: densify(parts, values) @ b),
    )
    assert len(by_layout) == 6


def test_bfloat16(by_layout):
    a, b = draw_matrix(), torch.randn(K, N)
    with torch.autocast("cpu"), torch.no_grad():
        y = tk.sparse_matmul(tk_mlir.prepare(a), b)
    a, b = a.bfloat16(), b.bfloat16()
    assert_close(y, a.to_dense() @ b, 1e-2)
    assert_close(tk.sparse_matmul(tk_mlir.prepare(a), b), y, 0)
    assert len(by_layout) == 2


def test_indices_of_another_type(by_layout):
    dense, b = draw_matrix().to_dense(), torch.randn(K, N)
    a = scipy.sparse.coo_array(dense.numpy())
    a.coords = tuple(x.astype("u2") for x in a.coords)
    m = tk_mlir.prepare(a)
    assert_close(tk.sparse_matmul(m, b), dense @ b)
    assert_close(tk.sampled_matmul(m, b[:M], b), (b[:M] @ b.T)[dense != 0])
    assert len(by_layout) == 1


def test_a_backward_pass_may_outlive_the_matrix():
    a, b = draw_matrix(), torch.randn(K, N)
    m = tk_mlir.prepare(a)
    kept = with_gradients(lambda b: tk.sparse_matmul(m, b), b)
    dropped = with_gradients(lambda b: tk.sparse_matmul(tk_mlir.prepare(a), b), b)
    assert_close(kept, dropped, 0)


def test_sampled_matmul_takes_its_pattern():
    a, left, right = draw_matrix(), torch.randn(M, 3), torch.randn(K, 3)
    y = tk.sampled_matmul(tk_mlir.prepare(a), left, right)
    assert_close(y, (left @ right.T)[a.to_dense() != 0])


def test_errors_of_a_prepared_matrix():
    m = tk_mlir.prepare(draw_matrix())
    with pytest.raises(tk_mlir.Error, match=rf"multiply a, of shape \({M}, {K}\)"):
        tk.sparse_matmul(m, torch.randn(M))
    with pytest.raises(tk_mlir.Error, match=rf"values must have the shape \({m.nnz},"):
        tk.sparse_matmul(m, torch.randn(K), values=torch.randn(3))
    with pytest.raises(RuntimeError, match="deterministic"):
        tk.sparse_matmul(m, torch.randn(K), deterministic="yes")


def draw_graph():
    rows, columns = (torch.randint(size, (2**15,)) for size in (900, 700))
    return tk.Sparse("coo", rows, columns, torch.randn(2**15), (900, 700)), torch.randn(
        700, N
    )


def find_sorts(a):
    uses = sorts._uses[a.second.untyped_storage()].values()
    return [x for x in uses if isinstance(x, sorts._Sort)]


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(sorts, "_CALLS_BEFORE", 0)


@pytest.mark.parametrize("columns", [32, N])
def test_a_kept_sort_changes_no_bit(columns, monkeypatch):
    """With 32 columns, the kernel sorts on some processors only."""
    monkeypatch.setattr(sorts, "_CALLS_BEFORE", 2)
    a, b = draw_graph()
    inputs = a.values, b[:, :columns]
    results, counts = [], []
    for _ in range(4):
        results.append(
            with_gradients(lambda v, b: tk.sparse_matmul(a, b, values=v), *inputs)
        )
        assert_close(results[-1], results[0], 0)
        counts.append(len(find_sorts(a)))
    assert_close(results[-1][0], densify(a, a.values) @ inputs[1])
    if columns == N:
        assert counts == [0, 0, 2, 2]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_write_that_pytorch_does_not_see(mode, at_once):
    with mode():
        a, b = draw_graph()
        tk.sparse_matmul(a, b)
        for indices in a.first.numpy(), a.second.data:
            assert find_sorts(a)
            indices[-1] ^= 1
            assert_close(tk.sparse_matmul(a, b), densify(a, a.values) @ b)
        a.second.numpy()[7] += 2**32
        with pytest.raises(tk_mlir.Error, match=r"entry 7 at .* out of bounds"):
            tk.sparse_matmul(a, b)


def test_a_kept_sort_hides_no_error(at_once):
    a, b = draw_graph()
    tk.sparse_matmul(a, b)
    assert find_sorts(a)
    multiply = torch.ops.tk.sparse_matmul
    with pytest.raises(tk_mlir.Error, match="out_of_bounds"):
        multiply(*a[1:4], b, "coo", a.shape, False, out_of_bounds="clip")
    with pytest.raises(tk_mlir.Error, match="699"):
        multiply(*a[1:4], b[1:], "coo", a.shape, False)


def test_a_kept_sort_leaves_the_indices_resizable(at_once):
    a, b = draw_graph()
    tk.sparse_matmul(a, b)
    assert find_sorts(a)
    for indices in a.first, a.second:
        indices.resize_(2 * len(indices))


def test_threads_share_a_sort_that_ends_with_its_indices(at_once):
    a, b = draw_graph()
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(tk.sparse_matmul, [a] * 12, [b] * 12)
    assert all(map(first.equal, others))
    order = weakref.ref(find_sorts(a)[0].order)
    del a
    gc.collect()
    assert order() is None
