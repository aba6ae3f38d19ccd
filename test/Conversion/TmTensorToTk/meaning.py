# RUN: env TK_CACHE_DIR=%t.cache %{pytest}
"""The ops of tm_tensor in forms that torch-mlir does not write, against their
definitions as loops."""

import re
import subprocess

import numpy as np
import pytest
import tk_mlir
from program import element_type, tensor_type

rng = np.random.default_rng(0)

# A region on %a and %b, and what it computes.
REGIONS = {
    "add": ("%r = arith.addi %a, %b : i32", lambda a, b: a + b),
    "xor": ("%r = arith.xori %b, %a : i32", lambda a, b: a ^ b),
    "sub": ("%r = arith.subi %a, %b : i32", lambda a, b: a - b),
    "sub from": ("%r = arith.subi %b, %a : i32", lambda a, b: b - a),
    "mix": (
        "%t = arith.addi %a, %a : i32 %r = arith.xori %t, %b : i32",
        lambda a, b: 2 * a ^ b,
    ),
}


def integers(*shape, limit=50):
    return rng.integers(limit, size=shape, dtype=np.int32)


def region(name):
    return f"{{ ^bb0(%a: i32, %b: i32): {REGIONS[name][0]} tm_tensor.yield %r : i32 }}"


def check(head, inputs, outputs, body, expected, ops, dynamic):
    arrays = [*inputs, *outputs]
    names = [f"%x{i}" for i in range(len(arrays))]
    types = [tensor_type(x.shape, element_type(x), dynamic) for x in arrays]
    if head.startswith("scatter"):
        types[1] = tensor_type(arrays[1].shape, element_type(arrays[1]), dynamic, True)
        sizes = [1 if size == 1 else "?" for size in arrays[0].shape]
        types[0] = tensor_type(sizes, "i32", False) if dynamic else types[0]

    def operands(keyword, part):
        listed = f"{', '.join(names[part])} : {', '.join(types[part])}"
        return f"{keyword}({listed})" if names[part] else ""

    count = len(inputs)
    results = ", ".join(types[count:])
    text = f"""
    func.func @main({", ".join(map(": ".join, zip(names, types, strict=True)))})
        -> ({results}) {{
      %y:{len(outputs)} = tm_tensor.{head} {operands("ins", slice(count))}
          {operands("outs", slice(count, None))} {body} -> {results}
      return {", ".join(f"%y#{i}" for i in range(len(outputs)))} : {results}
    }}"""
    converted = subprocess.check_output(
        ["tk-opt", "--convert-tm-tensor-to-tk"], input=text, text=True
    )
    assert re.findall(r"= tk\.(\w+)", converted) == ops
    got = tk_mlir.compile(converted).main(*arrays)
    for a, b in zip(got if len(outputs) > 1 else [got], expected, strict=True):
        np.testing.assert_allclose(a, b, rtol=2e-3 if a.dtype == np.float16 else 0)


@pytest.mark.parametrize(
    ("name", "inclusive", "length", "dynamic", "ops"),
    [
        ("add", False, 5, True, ["scan"]),
        ("add", True, 1, False, ["scan"]),
        ("xor", False, 5, False, ["associative_scan"]),
        ("sub", True, 5, False, []),
        ("mix", False, 5, True, []),
        ("mix", True, 0, True, []),
    ],
)
def test_scan(name, inclusive, length, dynamic, ops):
    x, initial = integers(2, length, 3), integers(2, 3)
    y, last = x.copy(), initial
    if not inclusive:
        y[:, 0] = initial
    for i in range(1, length):
        y[:, i] = last = REGIONS[name][1](y[:, i - 1], x[:, i - (not inclusive)])
    head = f"scan dimension(1) inclusive({str(inclusive).lower()})"
    check(head, [x], [x, initial], region(name), [y, last], ops, dynamic)


@pytest.mark.parametrize(
    ("name", "indexed", "window", "dynamic", "ops"),
    [
        ("add", [0, 1], [4], True, ["scatter_nd"]),
        ("add", [2, 0], [1, 5, 1], False, ["scatter_nd"]),
        ("sub from", [1], [3, 1, 2], True, ["scatter_nd"]),
        ("sub", [0], [5, 4], False, []),
        ("add", [1, 0], [2, 3], True, []),
        ("mix", [], [6, 5, 4], False, []),
    ],
)
def test_scatter(name, indexed, window, dynamic, ops):
    dest, updates = integers(6, 5, 4), integers(9, *window)
    indices = integers(9, len(indexed), limit=4).astype(np.int16)
    expected = dest.copy()
    for n, *offset in np.ndindex(updates.shape):
        at = np.array([0] * (3 - len(window)) + offset)
        at[indexed] += indices[n]
        at = tuple(at)
        expected[at] = REGIONS[name][1](updates[(n, *offset)], expected[at])
    listed = f": {str(indexed)[1:-1]}" if indexed else ""
    head = f"scatter {{dimension_map = array<i64{listed}>}} unique_indices(false)"
    check(head, [updates, indices], [dest], region(name), [expected], ops, dynamic)


@pytest.mark.parametrize("predicate", ["slt", "sle"])
def test_sort_keeps_equals_in_order(predicate):
    payload, keys = integers(9, 2), integers(9, 2, limit=3)
    body = f"""{{ ^bb0(%p: i32, %q: i32, %a: i32, %b: i32):
        %r = arith.cmpi {predicate}, %a, %b : i32 tm_tensor.yield %r : i1 }}"""
    order = keys.argsort(0, kind="stable")
    expected = [np.take_along_axis(x, order, 0) for x in (payload, keys)]
    check("sort dimension(0)", [], [payload, keys], body, expected, [], dynamic=True)


def test_topk_takes_in_its_outputs_and_prefers_low_indices():
    values, indices = np.int32([[4, 9, 1, 9, 6]]), np.int32([[10, 14, 12, 11, 3]])
    outputs = np.int32([[7, 6, 0, 0]]), np.int32([[20, 21, 22, 23]])
    body = """{ ^bb0(%a: i32, %b: i32):
        %r = arith.cmpi sgt, %a, %b : i32 tm_tensor.yield %r : i1 }"""
    expected = [[9, 9, 7, 6]], [[11, 14, 20, 3]]
    check("topk dimension(1)", [values, indices], outputs, body, expected, [], True)


def test_topk_prefers_nan_to_a_vacant_place():
    values = np.float32([np.nan, np.nan, np.nan, 1])
    outputs = np.full(3, np.inf, np.float32), np.full(3, 2**31 - 1, np.int32)
    body = """{ ^bb0(%a: f32, %b: f32):
        %r = arith.cmpf olt, %a, %b : f32 tm_tensor.yield %r : i1 }"""
    expected = [1, np.nan, np.nan], [3, 0, 1]
    check("topk dimension(0)", [values], outputs, body, expected, [], False)


@pytest.mark.parametrize(
    ("predicate", "order"), [("sle", [1, 0, 2]), ("sge", [0, 2, 1])]
)
def test_true_sorts_above_false(predicate, order):
    keys, positions = np.array([True, False, True]), np.int32([0, 1, 2])
    body = f"""{{ ^bb0(%a: i1, %b: i1, %p: i32, %q: i32):
        %r = arith.cmpi {predicate}, %a, %b : i1 tm_tensor.yield %r : i1 }}"""
    expected = keys[order], order
    check("sort dimension(0)", [], [keys, positions], body, expected, [], False)


def test_attention_with_a_scale_and_an_added_mask():
    shapes = (3, 4), (5, 4), (5, 2), (3, 5), (3, 2)
    *inputs, output = (rng.random(shape).astype(np.float16) for shape in shapes)
    q, k, v, mask = (x.astype(np.float64) for x in inputs)
    weights = np.exp(q @ k.T * 0.3 + mask)
    expected = weights / weights.sum(1, keepdims=True) @ v
    head = "attention {scale = 0.3 : f64}"
    check(head, inputs, [output], "", [expected], ["softmax"], dynamic=True)
