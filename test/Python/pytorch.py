# RUN: %{pytest}
"""PyTorch's tensors, and what autograd must know of a call."""

import numpy as np
import pytest
import tk_mlir
import torch
from device_arrays import SIMULATOR, relabel
from numpy.testing import assert_array_equal
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx

pytestmark = pytest.mark.filterwarnings(
    "ignore:`torch.jit.script`", "ignore:.*prototype stage"
)


def matrix():
    return np.arange(24, dtype=np.float32).reshape(4, 6)


def refused(message):
    return pytest.raises(tk_mlir.Error, match=message)


def assert_refused_everywhere(module, x, message):
    """`x` is a matrix of 3 x 6."""
    for call in (
        lambda: module.cumsum(x),
        lambda: module.cumsum([x]),
        lambda: module.cumsum.result_shapes(x),
        lambda: module.cumsum(matrix()[1:], out=x),
        lambda: module.add_at(x, [[0]], [1]),
        lambda: tk_mlir.softmax(x),
    ):
        with refused(message):
            call()


@pytest.fixture(autouse=True)
def take_the_fast_path(module):
    """The first tensor takes another way."""
    module.cumsum(torch.ones(2, 2))


def test_layouts(module):
    x = torch.from_numpy(matrix())
    negated = torch.complex(x, x).conj().imag
    for part in (
        x,
        x.T,
        x[1:, ::2],
        x[:1].expand(3, 6),
        x[:0],
        negated,
        negated[:1, 1:2],
    ):
        assert torch.equal(torch.from_dlpack(module.cumsum(part)), part.cumsum(1))


def test_bf16_and_complex(module):
    x = torch.from_numpy(matrix()).bfloat16()
    for part in x, x.T:
        out = torch.empty_like(part)
        assert module.cumsum_bf16(part, out=out) is out
        assert torch.equal(out, part.cumsum(1))
    z = torch.tensor([1 + 2j, 3j]).conj()
    for _ in range(2):
        assert tk_mlir.cumsum(z, target="reference").tolist() == [1 - 2j, 1 - 5j]


def test_donation(module):
    dest = torch.zeros(3)
    y = module.add_at(dest, torch.tensor([[1], [1]]), torch.ones(2))
    assert (y.ctypes.data, dest.tolist()) == (dest.data_ptr(), [0, 2, 0])


def test_unaligned(module):
    memory = bytearray(b"!" + matrix().tobytes())
    x = torch.frombuffer(memory, dtype=torch.float32, offset=1).view(4, 6)
    assert_array_equal(module.cumsum(x), matrix().cumsum(1))


def test_tensors_that_are_plain_after_all(module):
    x, expected = torch.from_numpy(matrix()), matrix().cumsum(1)
    assert_array_equal(module.cumsum(list(x)), expected)
    assert_array_equal(module.cumsum(torch.nn.Parameter(x, False)), expected)
    with forward_ad.dual_level():
        assert_array_equal(module.cumsum(forward_ad.make_dual(x, x).detach()), expected)
    with torch.inference_mode():
        assert_array_equal(module.cumsum(x, out=torch.zeros(4, 6)), expected)
    shared = torch._lazy_clone(original := torch.zeros(4, 6))
    assert_array_equal(module.cumsum(x, out=shared), expected)
    assert not original.any()


def test_gradients_are_not_dropped_silently(module):
    x = torch.ones(3, 6, requires_grad=True)
    assert_refused_everywhere(module, x, "gradient.*detach")
    with torch.no_grad():
        assert_refused_everywhere(module, torch.nn.Parameter(x), "gradient.*detach")


def test_tangents_are_not_dropped_silently(module):
    x = torch.ones(6, 6)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(x, x)
        for part in dual[3:], dual[::2]:
            assert_refused_everywhere(module, part, "tangent")
    torch.func.jvp(
        lambda x: assert_refused_everywhere(module, x[3:], "tangent") or x, (x,), (x,)
    )


def fail_after_writing(module, x):
    with refused("output 1"):
        module.add_and_sum(x[0], [[0]], [1], out=(None, np.zeros(9, np.float32)))


WRITES = {
    "out": lambda module, x: module.cumsum(matrix(), out=x),
    "out, a slice": lambda module, x: module.cumsum(matrix()[1:], out=x[1:]),
    "out, strided": lambda module, x: module.cumsum(matrix().T, out=x.T),
    "out, detached": lambda module, x: module.cumsum(matrix(), out=x.detach()),
    "out, in NumPy": lambda module, x: module.cumsum(matrix(), out=x.numpy()[::-1]),
    "out, a subclass": lambda module, x: module.cumsum(
        matrix(), out=torch.nn.Parameter(x, False)
    ),
    "a single op": lambda _, x: tk_mlir.cumsum(matrix(), out=x, target="reference"),
    "donation": lambda module, x: module.add_at(x[1], [[0]], [1]),
    "donation, all in NumPy": lambda module, x: module.add_at(
        x[1].numpy(), np.array([[0]]), np.float32([1])
    ),
    "a call that fails": fail_after_writing,
}


@pytest.mark.parametrize("write", WRITES)
def test_autograd_learns_of_a_write(module, write):
    x = torch.full((4, 6), -1.0)
    loss = (torch.ones(4, 6, requires_grad=True) * x).sum()
    WRITES[write](module, x)
    assert (x != -1).any()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_autograd_learns_of_a_write_to_an_earlier_result(module):
    x = torch.zeros(3)
    y = module.add_at(x, [[0]], [1])
    loss = (torch.ones(3, requires_grad=True) * x).sum()
    module.add_at(y, [[0]], [1])
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_autograd_learns_of_a_write_on_a_device():
    class OnDevice(torch.Tensor):
        def __dlpack__(self, **options):
            return relabel(torch.to_dlpack(self), SIMULATOR)

    x = torch.zeros(3)
    loss = (torch.ones(3, requires_grad=True) * x).sum()
    tk_mlir.cumsum(np.ones(3, "f"), out=x.as_subclass(OnDevice), target="cuda-sim")
    assert x.tolist() == [1, 2, 3]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_reading_leaves_autograd_alone(module):
    x, weights = torch.from_numpy(matrix()), torch.ones(4, 6, requires_grad=True)
    loss = (weights * x).sum()
    module.cumsum(x, out=torch.zeros(4, 6))
    module.add_at.result_shapes(x[0], [[0]], [1])
    loss.backward()
    assert torch.equal(weights.grad, x)


def test_outputs_that_cannot_be_written(module):
    x = torch.zeros(4, 6)
    for out, message in [
        (x[0].expand(4, 6), "overlap each other"),
        (x.view(-1)[:9].unfold(0, 6, 1), "overlap each other"),
        (torch._neg_view(x), "negated view"),
    ]:
        with refused(message):
            module.cumsum(matrix(), out=out)
    assert not x.any()


class Wrapper(torch.Tensor):
    def __new__(cls):
        return cls._make_wrapper_subclass(cls, (3, 6), (6, 1), storage_offset=6)

    @classmethod
    def __torch_dispatch__(cls, *arguments, **options):
        raise NotImplementedError


def with_storage_of(size, step=1):
    x = torch.ones(4, 6 * step)[1:, ::step]
    x.untyped_storage().resize_(size)
    return x


def fake():
    with FakeTensorMode():
        return torch.ones(4, 6)[1:]


@pytest.mark.parametrize(
    "make",
    [
        fake,
        Wrapper,
        lambda: torch.ones(4, 6, device="meta")[1:],
        lambda: torch._efficientzerotensor((4, 6))[1:],
        lambda: with_storage_of(0),
        lambda: with_storage_of(95),
        lambda: with_storage_of(187, step=2),
        lambda: torch.nn.UninitializedBuffer(),
    ],
)
def test_tensors_without_memory(module, make):
    assert_refused_everywhere(module, make(), "not in memory")


@pytest.mark.parametrize(
    "transform",
    [
        torch.func.functionalize,
        lambda f: lambda x: torch.func.vmap(f)(x[None]),
        lambda f: torch.func.grad(lambda x: (f(x.detach()) * x).sum()),
        lambda f: lambda x: make_fx(f, tracing_mode="symbolic")(x),
    ],
)
def test_tensors_under_a_transform(module, transform):
    calls = []

    def call(x):
        for part in x[:3], x[3:], x[::2]:
            assert_refused_everywhere(module, part, "not in memory")
            calls.append(part)
        return x

    transform(call)(torch.ones(6, 6))
    assert len(calls) == 3


def test_other_layouts(module):
    x = torch.ones(3, 6)
    for other in x.to_sparse(), x.to_mkldnn(), torch.nested.nested_tensor(list(x)):
        assert_refused_everywhere(module, other, "pass a dense one")


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("layout", ["coo", "csr", "csc"])
def test_sparse_tensors(layout):
    options = {"layout": getattr(torch, f"sparse_{layout}")}
    x = torch.from_numpy(matrix())
    dense = x * (x % 3 == 0)
    a = dense.to_sparse(**options)
    assert_array_equal(tk_mlir.sparse_matmul(a, x.T, target="reference"), dense @ x.T)
    sampled = tk_mlir.sampled_matmul(a, x, x.T @ x, target="reference")
    product = (x @ x.T @ x * (dense != 0)).to_sparse(**options)
    assert_array_equal(sampled, product.values())

    # A dense dimension holds heads.
    heads, b = torch.stack([dense, -2 * dense], -1), torch.ones(6, 2, 3)
    hybrid = heads.to_sparse(dense_dim=1, **options)
    y = tk_mlir.sparse_matmul(hybrid, b, target="reference")
    assert_array_equal(y, torch.einsum("ikh,khn->ihn", heads, b))

    with refused("two sparse dimensions and no batch"):
        tk_mlir.sparse_matmul(torch.ones(2, 4, 6).to_sparse(**options), x.T)
    with refused(r"^a.values\(\): the tensor would lose its gradient"):
        tk_mlir.sparse_matmul(a.requires_grad_(), x.T)


@pytest.mark.filterwarnings("ignore:Sparse")
def test_duplicate_entries_add_up():
    a = torch.sparse_coo_tensor([[1, 0, 1], [0, 1, 0]], [1.0, 2.0, 4.0])
    y = tk_mlir.sparse_matmul(a, torch.eye(2), target="reference")
    assert y.tolist() == [[0, 2], [5, 0]]


def test_single_ops_in_place_and_transposed():
    x, rows = torch.zeros(2, 3), torch.tensor([1, 1])
    for dest in x, x, x.T:
        version = x._version
        options = {"out": dest, "target": "reference"}
        assert tk_mlir.scatter_nd(dest, (rows,), 1, "add", **options) is dest
        assert x._version > version
    assert x.tolist() == [[0, 2, 0], [4, 6, 4]]
    assert_array_equal(tk_mlir.cumsum(x.T, target="reference"), x.T.cumsum(1))
    with refused("^out: the tensor would lose its gradient"):
        tk_mlir.scatter_nd(
            x, (rows,), 1, "add", out=x.requires_grad_(), target="reference"
        )
