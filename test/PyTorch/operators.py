# RUN: %{pytest}
"""Values and gradients of tk_mlir.torch, under each of PyTorch's transforms."""

import itertools
import os

import pytest
import torch
from tk_mlir.torch._operators import kernel
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch_cases import MAIN, OTHERS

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
        ops = [op for op, *_ in mode.calls]
        assert max(map(ops.count, ops)) == 1 or "sampled_matmul" in str(ops)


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
