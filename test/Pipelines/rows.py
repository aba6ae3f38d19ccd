# RUN: %{pytest}
"""What lies between row-wise ops is never allocated in full, in any of their forms."""

import subprocess

import numpy as np
import pytest
from host import Host, Trial, compile_once
from numpy.testing import assert_allclose
from platforms import PLATFORMS
from row_programs import Builder, softmax

# Batches, heads, their product, queries for each key, queries, keys, and features.
SIZES = {"b": 2, "h": 3, "x": 6, "g": 2, "m": 200, "n": 500, "d": 8}
SCORES_BYTES = 4 * SIZES["x"] * SIZES["m"] * SIZES["n"]
ADD = "%r = arith.addf %a, %b : f32"


def attend(q, k, v, mask=0):
    return softmax(q @ k.swapaxes(-1, -2) + mask) @ v


def merged_batches(b, q, k, v, mask):
    """As torch-mlir has it: the products have one batch, and the softmax two."""
    q, k, v = (b.merge("x", t) for t in (q, k, v))
    scores = b.generic("bhmn", ADD, b.split("bh", b.product("xmn", q, k)), mask)
    return b.split("bh", b.product("xmd", b.reshape("xmn", b.softmax(scores)), v))


def transposed_scores(b, q, k, v):
    """As jax.nn.dot_product_attention has it, with several queries for each key."""
    weights = b.softmax(b.transpose("gbhmn", b.product("bhmgn", q, k)))
    return b.product("bhdgm", v, weights)


def expect_transposed_scores(q, k, v):
    weights = softmax(np.einsum("bmhgd,bnhd->gbhmn", q, k))
    return np.einsum("bnhd,gbhmn->bhdgm", v, weights)


def two_layers(b, q, k, v):
    """They share their zeros, and each has a K of its own."""
    for keys, values in (k, v), (v, k):
        q = b.product("xmd", b.softmax(b.product("xmn", q, keys)), values)
    return q


def onto_a_mask(b, q, k, v, mask):
    """The mask is the product's destination, and all heads have one K and V."""
    return b.product("xmd", b.softmax(b.product("xmn", q, k, init=mask)), v)


def cross_entropy(b, labels, x):
    """As torch-mlir has it: the labels say how many rows are read."""
    logs = b.softmax(x, "log")
    body = f"""%label = arith.index_cast %a : i64 to index
        %r = tensor.extract {logs[0]}[%at_x, %at_m, %label] : {b.type(logs)}"""
    return b.sum("", b.generic("xmo", body, labels))


def reductions(b, x):
    """The centred rows have two users, so only blocks keep them out of memory."""
    centred = b.generic("xmn", "%r = arith.subf %a, %b : f32", x, b.sum("xm", x))
    dot = "%p = arith.mulf %a, %b : f32 %r = arith.addf %old, %p : f32"
    return b.generic("xm", dot, centred, b.sum("xm", centred))


# The letters of the arguments, those that are dynamic, the program, and its result.
FORMS = {
    "merged batches": (["bhmd", "bhnd", "bhnd", "mn"], "bhx", merged_batches, attend),
    "transposed scores": (
        ["bmhgd", "bnhd", "bnhd"],
        "",
        transposed_scores,
        expect_transposed_scores,
    ),
    "two layers": (
        ["xmd", "xnd", "xnd"],
        "",
        two_layers,
        lambda q, k, v: attend(attend(q, k, v), v, k),
    ),
    "onto a mask": (["xmd", "nd", "nd", "xmn"], "", onto_a_mask, attend),
    "a scan between": (
        ["xmn"],
        "",
        lambda b, x: b.sum("xm", b.scan(b.softmax(x))),
        lambda x: softmax(x).cumsum(-1).sum(-1),
    ),
    "cross-entropy": (
        ["xmo", "xmn"],
        "xm",
        cross_entropy,
        lambda labels, x: np.log(np.take_along_axis(softmax(x), labels, -1)).sum(),
    ),
    "reductions": (
        ["xmn"],
        "",
        reductions,
        lambda x: (x - x.sum(-1, keepdims=True)).sum(-1) ** 2,
    ),
}


@pytest.fixture(scope="module")
def hosts():
    """With 16 threads and few blocks, each op of a block is shared out."""
    started = [Host(PLATFORMS["native"], threads) for threads in (1, 3, 16)]
    yield started
    for host in started:
        host.close()


@pytest.mark.parametrize("form", FORMS)
def test_intermediates_stay_small(form, hosts, tmp_path):
    letters, dynamic, build, expect = FORMS[form]
    b = Builder(SIZES, dynamic, *letters)
    text = b.finish(build(b, *b.arguments))
    library = compile_once(text, PLATFORMS["native"], tmp_path)

    rng = np.random.default_rng(0)
    arguments = [
        rng.integers(SIZES["n"], size=[*map(SIZES.get, x[:-1]), 1])
        if x.endswith("o")
        else rng.random([*map(SIZES.get, x)], np.float32)
        for x in letters
    ]
    outcomes = [host.call(library, arguments, Trial.GUARD_AFTER) for host in hosts]
    wide = [x.astype(np.float64) if x.dtype.kind == "f" else x for x in arguments]
    assert_allclose(outcomes[0].results[0], expect(*wide), rtol=1e-4)
    for outcome in outcomes:
        assert outcome.agrees_with(outcomes[0])
        assert 0 < outcome.largest_allocation < SCORES_BYTES / 10


SCALED = """%w = arith.mulf %b, %c : f32
    %p = arith.mulf %a, %w : f32
    %r = arith.addf %old, %p : f32"""


@pytest.mark.parametrize(
    ("rows", "scales", "reason"),
    [
        (768, False, "too large a B"),
        (40000, False, None),
        (40000, True, "more than two inputs"),
    ],
)
def test_b_is_not_packed_more_often_than_it_pays(rows, scales, reason):
    """A language model's head, whose weights take 62 MiB."""
    b = Builder({"m": rows, "d": 512, "n": 32000}, "", "md", "dn", "dn")
    x, weights, _ = b.arguments
    logits = (
        b.generic("mn", SCALED, *b.arguments) if scales else b.product("mn", x, weights)
    )
    done = subprocess.run(
        ["tk-opt", "--tk-cpu-pipeline=explain", "-o", "/dev/null"],
        input=b.finish(b.softmax(logits)),
        capture_output=True,
        text=True,
        check=True,
    )
    assert (": rows takes" in done.stderr) == (reason is None), done.stderr
    assert reason is None or reason in done.stderr
