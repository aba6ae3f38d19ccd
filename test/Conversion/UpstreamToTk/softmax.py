# RUN: %python %s
"""Softmax is found however it is spelled, and near misses keep their meaning."""

import subprocess

import numpy as np
import tk_mlir
from oracle import bfloat16

rng = np.random.default_rng(0)


def opt(text, *flags):
    command = ["tk-opt", *flags]
    return subprocess.check_output(command, input=text, text=True)


def softmax(x, axis):
    exp = np.exp(x - x.max(axis, keepdims=True))
    return exp / exp.sum(axis, keepdims=True)


def check(text, x, expected, *, converts=True, tolerance=1e-5):
    converted = opt(text, "--convert-upstream-to-tk")
    assert ("tk.softmax" in converted) == converts, converted
    if converts:
        assert "math.exp" not in converted, converted
        # Nor do a pipeline's size checks keep any step alive.
        flags = "--tk-cpu-pipeline", "--mlir-print-ir-before=tk-form-kernels"
        left = subprocess.run(
            ["tk-opt", *flags], input=text, text=True, capture_output=True, check=True
        ).stderr
        assert "tk.softmax" in left, left
        assert "math.exp" not in left, left
    actual = tk_mlir.compile(text).main(x)
    np.testing.assert_allclose(
        np.asarray(actual, np.float64), expected, rtol=tolerance, equal_nan=True
    )


def sample(*shape, dtype=np.float32):
    return rng.standard_normal(shape).astype(dtype)


def named(tensor, axis):
    return f"""
    func.func @main(%x: {tensor}) -> {tensor} {{
      %y = linalg.softmax dimension({axis}) ins(%x : {tensor}) outs(%x : {tensor})
        -> {tensor}
      return %y : {tensor}
    }}"""


def decomposed(tensor, axis):
    script = """
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op) {
        %op = transform.structured.match ops{["linalg.softmax"]} in %root
          : (!transform.any_op) -> !transform.any_op
        %steps = transform.structured.decompose_interface %op
          : (!transform.any_op) -> !transform.any_op
        transform.yield
      }
    }"""
    text = opt(named(tensor, axis) + script, "--transform-interpreter")
    return text[: text.index("module attributes")] + "}"


def from_tosa(shape, element, axis, *cleanup):
    full = f"tensor<{'x'.join(shape)}x{element}>"
    row = f"tensor<{'x'.join([*shape[:axis], '1', *shape[axis + 1 :]])}x{element}>"
    text = f"""
    func.func @main(%x: {full}) -> {full} {{
      %shift = "tosa.const"() {{values = dense<0> : tensor<1xi8>}} : () -> tensor<1xi8>
      %max = tosa.reduce_max %x {{axis = {axis} : i32}} : ({full}) -> {row}
      %less = tosa.sub %x, %max : ({full}, {row}) -> {full}
      %exp = tosa.exp %less : ({full}) -> {full}
      %sum = tosa.reduce_sum %exp {{axis = {axis} : i32}} : ({full}) -> {row}
      %scale = tosa.reciprocal %sum : ({row}) -> {row}
      %y = tosa.mul %exp, %scale, %shift : ({full}, {row}, tensor<1xi8>) -> {full}
      return %y : {full}
    }}"""
    passes = ",".join(["tosa-to-linalg", "tosa-to-arith", *cleanup])
    return opt(text, f"--pass-pipeline=builtin.module(func.func({passes}))")


def by_hand(
    start="0xFF800000",
    zero="0.0",
    max_along=1,
    sum_back="#row",
    minuend="%x",
    adds_exp=False,
):
    def step(inputs, maps, output, body):
        types = {"#all": "!m", "#row": "!v", "#column": "!v"}
        *read, written = (types[name] for name in maps)
        arguments = ", ".join(f"%{name}: f32" for name in "abc"[: len(maps)])
        return f"""linalg.generic {{indexing_maps = [{", ".join(maps)}],
            iterator_types = ["parallel", "parallel"]}}
          ins({inputs} : {", ".join(read)}) outs({output} : {written}) {{
        ^bb0({arguments}):
          {body}
          linalg.yield %r : f32
        }} -> {written}"""

    exp = "%d = arith.subf %a, %b : f32  %r = math.exp %d : f32"
    divide = "%r = arith.divf %a, %b : f32"
    return f"""
    !m = tensor<3x3xf32>
    !v = tensor<3xf32>
    #all = affine_map<(i, j) -> (i, j)>
    #row = affine_map<(i, j) -> (i)>
    #column = affine_map<(i, j) -> (j)>
    func.func @main(%x: !m) -> !m {{
      %e = tensor.empty() : !m
      %start = arith.constant dense<{start}> : !v
      %zero = arith.constant dense<{zero}> : !v
      %twice = linalg.add ins(%x, %x : !m, !m) outs(%e : !m) -> !m
      %max = linalg.reduce {{arith.maxnumf}} ins(%x : !m) outs(%start : !v)
        dimensions = [{max_along}]
      %exp = {step(f"{minuend}, %max", ["#all", "#row", "#all"], "%e", exp)}
      %sum = linalg.reduce {{arith.addf}} ins(%exp : !m) outs(%zero : !v)
        dimensions = [1]
      %y = {step("%exp, %sum", ["#all", sum_back, "#all"], "%e", divide)}
      %z = linalg.add ins(%y, {"%exp" if adds_exp else "%y"} : !m, !m)
        outs(%e : !m) -> !m
      return {"%z" if adds_exp else "%y"} : !m
    }}"""


# Rows that are masked in part or whole, or hold NaN or +inf.
special = sample(5, 3)
special[0, 0] = special[1] = -np.inf
special[2, 1], special[3, 2] = np.nan, np.inf
cube = sample(2, 3, 5)

with np.errstate(invalid="ignore"):
    for text in (
        named("tensor<?x?xf32>", 1),
        decomposed("tensor<?x3xf32>", 1),
        from_tosa(["5", "3"], "f32", 1),
    ):
        check(text, special, softmax(special, 1))

check(decomposed("tensor<2x3x5xf32>", 0), cube, softmax(cube, 0))
check(from_tosa(["?", "?", "5"], "f32", 1), cube, softmax(cube, 1))
check(
    from_tosa(["?", "3", "?"], "f32", 2, "canonicalize", "cse"), cube, softmax(cube, 2)
)
fused = "linalg-generalize-named-ops", "linalg-fold-unit-extent-dims", "canonicalize"
check(from_tosa(["2", "3", "5"], "f32", 1, *fused), cube, softmax(cube, 1))
fused = "linalg-fuse-elementwise-ops", "canonicalize"
check(from_tosa(["2", "3", "5"], "f32", 2, *fused), cube, softmax(cube, 2))
check(from_tosa(["5"], "f32", 0), cube[0, 0], softmax(cube[0, 0], 0))
narrow = sample(1, 3, 5, dtype=bfloat16)
check(
    from_tosa(["1", "3", "5"], "bf16", 1, "canonicalize"),
    narrow,
    softmax(narrow.astype(np.float64), 1),
    tolerance=2**-7,
)

x = sample(3, 3)
exp = np.exp(x - x.max(1, keepdims=True))
total = exp.sum(1, keepdims=True)
check(by_hand(), x, exp / total)

other = np.exp(x - x.max(0)[:, None])
doubled = np.exp(2 * x - x.max(1, keepdims=True))
for change, expected in [
    ({"adds_exp": True}, exp / total + exp),
    ({"zero": "1.0"}, exp / (total + 1)),
    ({"sum_back": "#column"}, exp / total.T),
    ({"max_along": 0}, other / other.sum(1, keepdims=True)),
    ({"minuend": "%twice"}, doubled / doubled.sum(1, keepdims=True)),
    ({"start": "1000.0"}, np.full((3, 3), np.nan)),
]:
    check(by_hand(**change), x, expected, converts=False)
