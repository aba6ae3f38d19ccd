# RUN: %{pytest}
"""Values and gradients of tk_mlir.torch, under each of PyTorch's transforms."""

import itertools
import os

import pytest
import tk_mlir
import tk_mlir.torch as tk
import torch
from tk_mlir.torch._operators import kernel
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch_cases import IDS, MAIN, OTHERS, real

IS_SWEEP = "TK_PYTORCH_SWEEP" in os.environ
CASES = MAIN | OTHERS if IS_SWEEP else MAIN
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
SOME = CASES if IS_SWEEP else ["linear_recurrence"]
some_cases = pytest.mark.parametrize("case", [CASES[name] for name in SOME], ids=SOME)


def with_gradients(function, inputs):
    y = function(*inputs)
    dy = torch.linspace(-1, 2, y.numel(), dtype=torch.float64).view(y.shape).to(y.dtype)
    return y, *torch.autograd.grad(y, [x for x in inputs if x.requires_grad], dy)


@each_case
def test_agrees_with_pytorch(case):
    inputs = case.inputs()
    expected = with_gradients(case.reference, inputs)
    assert_close(with_gradients(case.function, inputs), expected)
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            y = case.function(*inputs)
        assert not y.requires_grad
        assert_close(y, expected[0])


@some_cases
def test_code_for_a_gpu(case, monkeypatch):
    monkeypatch.setattr(kernel, "target_of", lambda device: "cuda-sim")
    inputs = case.inputs(torch.float32)
    assert_close(*(with_gradients(f, inputs) for f in (case.function, case.reference)))


@some_cases
def test_bfloat16(case):
    """It computes what float64 does of the same numbers, but for roundings."""
    inputs = case.inputs(torch.bfloat16)
    actual = with_gradients(case.function, inputs)
    assert [y.dtype for y in actual] == [inputs[0].dtype] * len(actual)
    wide = case._replace(operands=[x.detach() for x in inputs[: len(case.operands)]])
    expected = with_gradients(case.reference, wide.inputs())
    assert_close(actual, expected, rtol=2**-6, atol=2**-5, check_dtype=False)


@some_cases
def test_gradient_of_a_sum(case):
    """That reaches the op as a broadcast."""
    inputs = case.inputs()
    sums = [f(*inputs).sum().real for f in (case.function, case.reference)]
    assert_close(*(torch.autograd.grad(y, inputs[: len(case.operands)]) for y in sums))


@each_case
def test_gradcheck(case):
    assert torch.autograd.gradcheck(case.function, case.inputs())
    assert torch.autograd.gradgradcheck(case.function, case.inputs(), fast_mode=True)


class Calls(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, op, types, arguments=(), keywords=None):
        if op.namespace == "tk":
            self.calls.append((op, arguments, keywords))
        return op(*arguments, **keywords or {})


@each_case
def test_opcheck(case):
    with Calls() as mode:
        with_gradients(case.function, case.inputs())
    assert sum(op.__name__.endswith("_backward.default") for op, *_ in mode.calls) == 1
    for op, arguments, keywords in mode.calls:
        has_gradient = "backward" not in op.__name__
        fresh = [
            x.detach().requires_grad_(x.requires_grad and has_gradient)
            if torch.is_tensor(x)
            else x
            for x in arguments
        ]
        torch.library.opcheck(op, fresh, keywords)


ops = torch.ops.tk


@pytest.mark.parametrize(
    "function",
    [
        ops.softmax,
        lambda x, axis: ops.scan(x, "mul", axis),
        lambda x, axis: ops.linear_recurrence(x, x, x[:, 0], axis),
        lambda x, axis: ops.gather_nd(x, IDS[:, None], axis, 0),
        lambda x, axis: ops.scatter_nd(x, IDS[:, None], x, "add", axis, 0),
        lambda x, axis: ops.scatter(x, IDS, 4, "sum", axis, 0),
    ][: None if IS_SWEEP else 2],
)
def test_a_negative_axis(function):
    x = real(6, 6).requires_grad_()
    assert_close(
        *(
            with_gradients(lambda x, axis=axis: function(x, axis), [x])
            for axis in (-1, 1)
        )
    )
    batch = real(6, 6, 2)
    expected = torch.stack([function(x, 1) for x in batch.unbind(2)])
    assert_close(torch.vmap(function, (2, None))(batch, -1), expected)
    assert function(x.detach(), -1).shape == expected.shape[1:]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, i: ops.softmax(x, 2), "axis 2 is out of range"),
        (lambda x, i: ops.linear_recurrence(x, x.float(), None, 0), "one type"),
        (lambda x, i: ops.linear_recurrence(x, x[0], None, 0), "b must have rank 2"),
        (lambda x, i: ops.sampled_matmul(i, i, x, x, "csc"), "form must be one of"),
        (lambda x, i: ops.sampled_matmul(x[0], i, x, x, "coo"), "int32 or int64"),
        (lambda x, i: ops.scatter(x, i, 2, "amax", 0, 0), "reduce must be one of"),
        (lambda x, i: ops.gather_nd(x, i, 0, 1), "batch_dims must be from 0"),
        (lambda x, i: ops.softmax_backward([True], x, x, -1), "must not be negative"),
    ],
)
def test_every_path_refuses_alike(call, message):
    x, i = real(2, 2), torch.arange(2)
    for attempt in (
        lambda: call(x, i),
        lambda: call(x.to("meta"), i.to("meta")),
        lambda: call(x.clone().requires_grad_(), i),
        lambda: torch.vmap(call, (0, None))(x[None], i),
    ):
        with pytest.raises(tk_mlir.Error, match=message):
            attempt()


def test_vmap_over_padded_offsets():
    x, offsets = real(4, 1), torch.tensor([[0, 2, 4, -1], [1, 1, 2, 3], [0, 4, 0, 0]])

    def softmax(offsets):
        return tk.segment_softmax(x, offsets=offsets, out_of_bounds="skip")

    def sample(offsets):
        pattern = tk.Sparse("csr", offsets, torch.arange(4), None, (3, 4))
        return tk.sampled_matmul(pattern, x[:3], x, out_of_bounds="skip")

    for function in (softmax, sample):
        expected = torch.stack(list(map(function, offsets)))
        assert_close(torch.vmap(function)(offsets), expected)
    with pytest.raises(tk_mlir.Error, match="must have 4 offsets, but has 3"):
        torch.vmap(sample)(offsets[:, :3])


def other_indices(x, is_offsets):
    return (
        torch.cat([x[..., :1], x[..., 2:], x[..., -1:]], -1)
        if is_offsets
        else x.flip(0)
    )


@each_case
def test_vmap(case):
    inputs = [x.detach() for x in case.inputs()]
    twins = [0.5 - x.flip(0) for x in inputs[: len(case.operands)]]
    twins += [other_indices(x, bool((x.diff() >= 0).all())) for x in case.indices]
    choices = list(itertools.product([-1, None], repeat=len(inputs)))[:-1]
    if not IS_SWEEP:
        choices = choices[0], (-1, *[None] * (len(inputs) - 1))
    for dims in choices:
        second = [
            y if dim else x for x, y, dim in zip(inputs, twins, dims, strict=True)
        ]
        batch = [
            torch.stack([x, y], dim) if dim else x
            for x, y, dim in zip(inputs, second, dims, strict=True)
        ]
        expected = torch.stack([case.reference(*inputs), case.reference(*second)])
        with Calls() as mode:
            assert_close(
                torch.vmap(case.function, dims)(*batch), expected, msg=str(dims)
            )
        called = [op for op, *_ in mode.calls]
        assert max(map(called.count, called)) == 1 or "sampled_matmul" in str(called)


@each_case
def test_jacobians(case):
    inputs = case.inputs()
    if inputs[0].is_complex():
        return
    operands = tuple(inputs[: len(case.operands)])
    expected = torch.autograd.functional.jacobian(
        lambda *x: case.reference(*x, *case.indices), operands
    )
    assert_close(
        torch.func.jacrev(case.function, tuple(range(len(operands))))(*inputs), expected
    )
    vectorized = torch.autograd.functional.jacobian(
        lambda *x: case.function(*x, *case.indices), operands, vectorize=True
    )
    assert_close(vectorized, expected)


@each_case
def test_per_sample_and_second_gradients(case):
    x, *rest = (x.detach() for x in case.inputs())
    samples = torch.stack([x, 0.5 - x])

    def first(function):
        return torch.func.grad(lambda x: function(x, *rest).real.sin().sum())

    def second(function):
        return torch.func.grad(lambda x: first(function)(x).real.sin().sum())

    expected = torch.stack(list(map(first(case.reference), samples)))
    assert_close(torch.vmap(first(case.function))(samples), expected)
    assert_close(second(case.function)(samples[1]), second(case.reference)(samples[1]))


@some_cases
@pytest.mark.parametrize("backend", ["aot_eager", "inductor"][: 1 + IS_SWEEP])
def test_compile(case, backend):
    inputs = case.inputs()
    function = torch.compile(
        case.function, backend=backend, fullgraph=True, dynamic=True
    )
    assert_close(
        with_gradients(function, inputs), with_gradients(case.reference, inputs)
    )
