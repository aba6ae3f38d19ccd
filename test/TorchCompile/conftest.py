import warnings

import pytest
import torch
from tk_mlir.torch._backend.calls import ChainCall
from torch.utils._pytree import tree_leaves


@pytest.fixture(autouse=True)
def fresh_state():
    torch._dynamo.reset()
    torch.manual_seed(0)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "tk cannot")
        yield


def differentiate(function, inputs):
    """The results, and the gradients of all that has one."""
    torch.manual_seed(1)
    results = tree_leaves(function(*inputs))
    outputs = [y for y in results if y.requires_grad]
    if not outputs:
        return results
    leaves = [x for x in inputs if getattr(x, "requires_grad", False)]
    leaves += function.parameters() if isinstance(function, torch.nn.Module) else ()
    seeds = [torch.randn(y.shape, dtype=y.dtype) for y in outputs]
    return [*results, *torch.autograd.grad(outputs, leaves, seeds, allow_unused=True)]


@pytest.fixture
def compare(capsys, monkeypatch):
    """Holds the back end to eager on each set of inputs. Gives what it explained."""

    def refuse(*_):
        raise AssertionError("a chain failed, and PyTorch ran it")

    def run(function, *input_sets, dynamic=False, tolerance=2e-5, **settings):
        monkeypatch.setattr(ChainCall, "_run_in_pytorch", refuse)
        compiled = torch.compile(
            function,
            backend="tk",
            dynamic=dynamic,
            options={"explain": True},
            **settings,
        )
        for inputs in input_sets:
            actual, expected = (differentiate(f, inputs) for f in (compiled, function))
            torch.testing.assert_close(
                actual, expected, rtol=tolerance, atol=tolerance, equal_nan=True
            )
        return capsys.readouterr().err

    return run
