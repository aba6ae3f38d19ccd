# RUN: env TK_CACHE_DIR=%t.cache %{pytest}
"""What torch-mlir exports runs as it is, gives what PyTorch gives, and holds the tk
ops that one would write by hand."""

import io
import re
import subprocess

import numpy as np
import pytest
import tk_mlir
import torch
import torch.nn.functional as F
from torch import randn
from torch_mlir import fx

TARGETS = ["cpu", "cuda-sim"]
torch.manual_seed(0)
torch.set_num_threads(1)


class Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *arguments):
        return self.function(*arguments)


def export(function, *arguments, dynamic=False, **options):
    if dynamic:
        sizes = [
            dict.fromkeys(range(x.dim()), torch.export.Dim.AUTO) for x in arguments
        ]
        options["dynamic_shapes"] = (tuple(sizes),)
    options.setdefault("output_type", "linalg-on-tensors")
    return fx.export_and_import(Model(function).eval(), *arguments, **options)


def run_import(text):
    return subprocess.check_output(["tk-opt", "--tk-import"], input=text, text=True)


def find_ops(text):
    """Each op of tk, without its values and types."""
    ops = re.findall(r"= tk\.(.*?) :", run_import(text))
    return [re.sub(r" %[\w#]+,?", "", op) for op in ops]


def call(module, *arguments):
    results = module.main(*(x.numpy() for x in arguments))
    return results if isinstance(results, tuple) else (results,)


def assert_agrees(module, function, *arguments):
    with torch.no_grad():
        expected = function(*arguments)
    expected = expected if isinstance(expected, tuple) else (expected,)
    for got, want in zip(call(module, *arguments), expected, strict=True):
        torch.testing.assert_close(torch.tensor(got), want, equal_nan=True)


def below(limit, *shape):
    return torch.randint(limit, shape)


def attention(q, k, v, mask):
    scores = q @ k.transpose(-1, -2) / 2
    return scores.masked_fill(~mask, -torch.inf).softmax(-1) @ v


def nucleus(logits, draw):
    p, order = logits.softmax(-1).sort(descending=True)
    p = p.masked_fill(p.cumsum(-1) - p > 0.8, 0)
    below_draw = (p / p.sum(-1, keepdim=True)).cumsum(-1) < draw
    return order.gather(-1, below_draw.sum(-1, keepdim=True))


def convolve(x, sources, targets, weights):
    return torch.zeros_like(x).index_add(0, targets, x[sources] * weights[:, None])


def aggregate(index, x, reduce):
    """As PyG does it."""
    index = index.view(-1, 1, 1).expand_as(x)
    zeros = x.new_zeros(7, *x.shape[1:])
    return zeros.scatter_reduce(0, index, x, reduce, include_self=False)


def assign_columns(x, i, j, values):
    x = x.clone()
    x[:, i, j] = values
    return x


def assign_one_per_row(x, i, values):
    return x.index_put((torch.arange(len(x)), i), values)


def reduce_rows(reduce, **options):
    return lambda x, i, u: x.scatter_reduce(1, i, u, reduce, **options)


QKV = randn(2, 3, 5, 4), randn(2, 3, 6, 4), randn(2, 3, 6, 7)
ROWS = randn(7, 5), below(7, 19), randn(19, 5)
ELEMENTS = randn(3, 7), below(7, 3, 19), randn(3, 19)
EDGES = randn(7, 5), below(7, 19), below(7, 19), randn(19)
ALONG = "axis(1) batch_dims(1)"

# A name: a function, its arguments, and the ops that must come of it.
PROGRAMS = {
    "softmax": (
        lambda x: (x.softmax(-1), (2 * x).log_softmax(0)),
        [randn(5, 19)],
        ["softmax axis(1)", "softmax axis(0) log"],
    ),
    "attention": (attention, [*QKV, torch.ones(5, 6).tril() > 0], ["softmax axis(3)"]),
    "sdpa": (
        lambda *qkv: F.scaled_dot_product_attention(*qkv, is_causal=True),
        QKV,
        ["softmax axis(3) zero_if_masked"],
    ),
    "scans": (
        lambda x: (x.cumsum(-1), x.cumprod(0), (x > 0).cumsum(1)),
        [randn(5, 19)],
        ["scan add axis(1)", "scan mul axis(0)", "scan add axis(1)"],
    ),
    "index_add": (
        lambda x, i, u: x.index_add(0, i, u),
        ROWS,
        ["scatter_nd add wrap_negative"],
    ),
    "index_add on a later axis": (
        lambda x, i, u: x.index_add(1, i, u),
        [randn(3, 7, 5), below(7, 9), randn(3, 9, 5)],
        ["scatter_nd add axis(1) wrap_negative"],
    ),
    "index_fill": (
        lambda x, i: x.index_fill(1, i, 2.0),
        [randn(3, 7), below(7, 2)],
        ["scatter_nd assign axis(1) wrap_negative"],
    ),
    "index_put with duplicates": (
        lambda x, i, u: x.index_put((i,), u),
        ROWS,
        ["scatter_nd assign wrap_negative"],
    ),
    "index_put with broadcast indices": (
        lambda x, i, j, u: x.index_put((i, j), u, accumulate=True),
        [randn(7, 6), below(7, 4, 1) - 3, below(6, 5) - 3, randn(4, 5)],
        ["scatter_nd add wrap_negative"],
    ),
    "index_put after a slice": (
        assign_columns,
        [randn(3, 7, 6), torch.tensor([1, -1]), below(6, 2), randn(3, 2)],
        ["scatter_nd assign axis(1) wrap_negative"],
    ),
    "index_put with arange": (
        assign_one_per_row,
        [randn(5, 7), below(7, 5), randn(5)],
        [f"scatter_nd assign {ALONG} wrap_negative"],
    ),
    "scatter_add": (
        lambda x, i, u: x.scatter_add(1, i, u),
        ELEMENTS,
        [f"scatter_nd add {ALONG}"],
    ),
    "scatter_add of one row": (
        lambda x, i, u: x.scatter_add(1, i, u),
        [x[:1] for x in ELEMENTS],
        ["scatter_nd add axis(1)"],
    ),
    "scatter_add with a smaller index": (
        lambda x, i, u: x.scatter_add(1, i, u),
        [randn(4, 7, 5), below(7, 3, 9, 2), randn(4, 10, 5)],
        [f"scatter_nd add {ALONG}"],
    ),
    "scatter down columns": (
        lambda x, i, u: x.scatter(0, i, u),
        [randn(7, 5), below(7, 9, 5), randn(9, 5)],
        ["scatter_nd assign"],
    ),
    "scatter_reduce": (
        lambda *xs: tuple(reduce_rows(r)(*xs) for r in ["amax", "amin", "mean"]),
        ELEMENTS,
        [f"scatter_nd {kind} {ALONG}" for kind in ["max", "min", "add", "add"]],
    ),
    "scatter_reduce without self": (
        reduce_rows("prod", include_self=False),
        [below(9, 3, 7), ELEMENTS[1], below(4, 3, 19)],
        [f"scatter_nd assign {ALONG}", f"scatter_nd mul {ALONG}"],
    ),
    "aggregation": (
        lambda index, x: aggregate(index, x, "amax"),
        [below(6, 19), randn(19, 2, 5)],
        ["scatter_nd assign", "scatter_nd max"],
    ),
    "bincount": (
        lambda x: x.bincount(minlength=4),
        [below(9, 20)],
        ["scatter_nd add"],
    ),
    "lookups": (
        lambda x, i, j: (F.embedding(i, x), x.index_select(1, j), x[i - 7]),
        [randn(7, 5), below(7, 19), below(5, 3)],
        ["gather_nd", "gather_nd axis(1)", "gather_nd wrap_negative"],
    ),
    "gather": (lambda x, i: x.gather(1, i), ELEMENTS[:2], [f"gather_nd {ALONG}"]),
    "cross_entropy": (
        F.cross_entropy,
        [randn(4, 19), torch.tensor([3, -100, 18, 0])],
        ["softmax axis(1) log", f"gather_nd {ALONG}"],
    ),
    "message passing": (
        convolve,
        EDGES,
        ["gather_nd wrap_negative", "scatter_nd add wrap_negative"],
    ),
    "topk": (
        lambda x: (*x.topk(3, 0), *x.kthvalue(4)),
        [randn(5, 19)],
        [f"gather_nd {ALONG}"],
    ),
    "nucleus sampling": (
        nucleus,
        [3 * randn(3, 37), torch.rand(3, 1)],
        ["softmax axis(1)", *2 * ["scan add axis(1)"], f"gather_nd {ALONG}"],
    ),
    "layers with weights": (
        torch.nn.Sequential(
            torch.nn.Linear(5, 9),
            torch.nn.GELU(),
            torch.nn.LayerNorm(9),
        ),
        [randn(2, 3, 5)],
        [],
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    function, arguments, ops = PROGRAMS[name]
    text = str(export(function, *arguments))
    for target in TARGETS:
        assert_agrees(tk_mlir.compile(text, target), function, *arguments)
    assert find_ops(text) == ops


# Further arguments for some of those programs, with other sizes.
RESIZED = {
    "scans": [[randn(2, 3)]],
    "index_add": [[randn(4, 2), below(4, n), randn(n, 2)] for n in (0, 1, 3)],
    "index_add on a later axis": [[randn(2, 4, 3), below(4, 6), randn(2, 6, 3)]],
    "scatter_add": [[randn(4, 5), below(5, n, 6), randn(5, 7)] for n in (0, 2, 4)],
    "aggregation": [[below(7, 4), randn(4, 3, 2)]],
    "message passing": [[randn(3, 2), below(3, 5), below(3, 5), randn(5)]],
    "topk": [[randn(4, 6)]],
}


@pytest.mark.parametrize("name", RESIZED)
def test_dynamic_shapes(name):
    function, arguments, ops = PROGRAMS[name]
    text = str(export(function, *arguments, dynamic=True))
    for target in TARGETS:
        module = tk_mlir.compile(text, target)
        for others in arguments, *RESIZED[name]:
            assert_agrees(module, function, *others)
    assert find_ops(text) == ops


@pytest.mark.parametrize("name", ["index_put with duplicates", "scatter_add", "gather"])
def test_bad_indices_fail_where_they_do_in_pytorch(name):
    function, (x, index, *rest), _ = PROGRAMS[name]
    text = str(export(function, x, index, *rest))
    modules = [tk_mlir.compile(text, target) for target in TARGETS]
    for value in -8, -7, -1, 7, 2**32:
        arguments = x, index.clone(), *rest
        arguments[1].view(-1)[2] = value
        try:
            function(*arguments)
        except (IndexError, RuntimeError):
            for module in modules:
                with pytest.raises(
                    tk_mlir.Error, match=r"out of (bounds|range)|index must be"
                ):
                    call(module, *arguments)
        else:
            for module in modules:
                assert_agrees(module, function, *arguments)


def test_a_row_scatter_reads_its_updates_as_they_are():
    text = run_import(
        str(export(lambda i, x: aggregate(i, x, "sum"), *PROGRAMS["aggregation"][1]))
    )
    assert re.search(r"scatter_nd add .*, %arg1 : .*tensor<19x1xi64>", text)
    assert "linalg.generic" not in text


def test_a_sort_is_stable_and_takes_nan_for_the_largest():
    def sort(x, **options):
        return *x.sort(**options), *x.sort(descending=True, **options)

    x = below(4, 3, 21).float()
    x[0, ::5] = torch.nan
    x[1, 3], x[1, 4] = torch.inf, -torch.inf
    text = str(export(sort, x))
    for target in TARGETS:
        assert_agrees(tk_mlir.compile(text, target), lambda x: sort(x, stable=True), x)


def test_attention_as_one_op():
    def function(q, k, v, mask):
        return F.scaled_dot_product_attention(q, k, v, mask)

    mask = randn(2, 3, 5, 6) > 0
    mask[0, 1, 2] = False
    text = str(export(function, *QKV, mask, decomposition_table={}))
    assert "tm_tensor.attention" in text
    for target in TARGETS:
        assert_agrees(tk_mlir.compile(text, target), function, *QKV, mask)
    assert find_ops(text) == ["softmax axis(-1) zero_if_masked"]


def test_random_numbers_change_from_call_to_call():
    x = torch.zeros(1000)
    text = str(export(torch.rand_like, x))
    for target in TARGETS:
        module = tk_mlir.compile(text, target)
        (first,), (second,) = call(module, x), call(module, x)
        assert 0.45 < first.mean() < 0.55
        assert np.all(first != second)


def test_tosa():
    def function(x, w):
        return F.max_pool2d(F.conv2d(x, w, padding=1).relu(), 2).flatten(1).softmax(1)

    arguments = randn(2, 3, 4, 4), randn(2, 3, 3, 3) / 4
    text = str(export(function, *arguments, output_type="tosa"))
    for target in TARGETS:
        assert_agrees(tk_mlir.compile(text, target), function, *arguments)
    assert find_ops(text) == ["softmax axis(1)"]


def test_other_forms_are_read_or_get_advice():
    function, arguments, ops = PROGRAMS["scatter_add"]
    module = export(function, *arguments).operation
    assert find_ops(module.get_asm(print_generic_op_form=True)) == ops

    bytecode = io.BytesIO()
    module.write_bytecode(bytecode)
    with pytest.raises(tk_mlir.Error, match="save the program as text"):
        tk_mlir.compile(bytecode.getvalue())

    module = export(function, *arguments, output_type="torch").operation
    for generic in False, True:
        with pytest.raises(tk_mlir.Error, match='output_type="linalg-on-tensors"'):
            tk_mlir.compile(module.get_asm(print_generic_op_form=generic))
