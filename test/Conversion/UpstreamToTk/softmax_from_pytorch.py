# RUN: %python %s
"""Softmax as torch-mlir spells it, in linalg and in TOSA, and PyG's over segments."""

import pytest
import tk_mlir
import torch
from raising import compile_for_both, find_ops, find_remarks, rng, with_special_rows
from torch_mlir import fx


def export(function, inputs, dynamic=(), output="linalg-on-tensors"):
    """`dynamic` are the dimensions that are so in each input that has them."""
    forward = {"forward": lambda _, *tensors: function(*tensors)}
    sizes = [
        {d: torch.export.Dim.DYNAMIC for d in dynamic if d < x.ndim} for x in inputs
    ]
    module = type("Program", (torch.nn.Module,), forward)()
    return str(
        fx.export_and_import(
            module, *inputs, output_type=output, dynamic_shapes=(tuple(sizes),)
        )
    )


def check(function, inputs, ops, tolerance=2e-5, **options):
    text = export(function, inputs, **options)
    assert find_ops(text) == ops, find_ops(text)
    agrees = compile_for_both(text)
    agrees([x.numpy() for x in inputs], function(*inputs), tolerance)
    return agrees


x = torch.from_numpy(with_special_rows(6, 5))
ROWS, LOG_ROWS = "tk.softmax axis(1)", "tk.softmax axis(1) log"
SAFE = "tk.softmax axis(1) zero_if_masked"


def spellings(x):
    """The first two have steps in common."""
    return x.softmax(1), x.log_softmax(1), x.softmax(0), torch._safe_softmax(2 * x, 1)


for options in {}, {"dynamic": (0, 1)}, {"output": "tosa"}:
    check(spellings, [x], [ROWS, LOG_ROWS, "tk.softmax axis(0)", SAFE], **options)
check(
    lambda x: [torch._safe_softmax(x.bfloat16(), 1).float(), x.half().log_softmax(1)],
    [x],
    [SAFE, LOG_ROWS],
    tolerance=2**-7,
)

COUNT = 7


def segment_softmax(x, ids, dim=0):
    """The calls that torch_geometric.utils.softmax makes."""
    shape = [COUNT if d == dim else size for d, size in enumerate(x.shape)]
    spread = ids.view([-1 if d == dim else 1 for d in range(x.ndim)]).expand_as(x)
    top = x.new_zeros(shape).scatter_reduce_(dim, spread, x, "amax", include_self=False)
    exp = (x - top.index_select(dim, ids)).exp()
    total = x.new_zeros(shape).scatter_add_(dim, spread, exp) + 1e-16
    return exp / total.index_select(dim, ids)


def over_segments(x, ids):
    return [segment_softmax(x, ids), segment_softmax(x[:, 0], ids)]


scores = torch.from_numpy(with_special_rows(20, 3))
ids = torch.tensor([0, 1, 2, 3, *rng.choice([0, 2, 3, 4, 6], 16)])
SEGMENTS = "tk.segment_softmax"
check(lambda x, ids: [segment_softmax(x.T, ids, 1)], [scores, ids], [SEGMENTS])
check(lambda *xs: [segment_softmax(*xs)], [scores, ids], [SEGMENTS], dynamic=[0])
for main in check(over_segments, [scores, ids], [SEGMENTS] * 2).mains:
    for bad in -1, COUNT:
        with pytest.raises(tk_mlir.Error, match=str(bad)):
            main(scores.numpy(), ids.where(ids != 3, bad).numpy())


def near_misses(x):
    exp = (x - x.amax(0)).exp()
    return x - x.logsumexp(1, keepdim=True), exp / exp.sum(0), exp


text = export(near_misses, [x])
assert find_remarks(text) == [
    "not raised to tk.softmax: the maximum may be replaced, which changes the "
    "special values",
    "not raised to tk.softmax: another op needs its exponentials or their sum",
], find_remarks(text)
compile_for_both(text)([x.numpy()], near_misses(x))
