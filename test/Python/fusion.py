# RUN: %{pytest}
"""However a kernel's neighbours are spelled, they fuse, and change no result."""

import re
import subprocess

import numpy as np
import pytest
import tk_mlir
from numpy.testing import assert_allclose

PRELUDE = """
!m = tensor<?x?xf32>
!v = tensor<?xf32>
!bits = tensor<?x?xi1>
#all = affine_map<(i, j) -> (i, j)>
#columns = affine_map<(i, j) -> (j)>
"""
FUNCTION = """
func.func @NAME(%x: !m, %v: !v, %fixed: tensor<37xf32>, %k: f32,
                %entries: tensor<37x2xi64>, %rows: tensor<?x1xi64>) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %low = arith.constant 0xFF800000 : f32
  %m = tensor.dim %x, %c0 : !m
  %n = tensor.dim %x, %c1 : !m
  %e = tensor.empty(%m, %n) : !m
  %bias = linalg.broadcast ins(%v : !v) outs(%e : !m) dimensions = [0]
  %zeros = linalg.fill ins(%zero : f32) outs(%e : !m) -> !m
  %scale = tensor.splat %k[%m, %n] : !m
  BODY
  return %y : !m
}
"""


def generic(body, *inputs, init="%e"):
    """Each input is a name, a type and a map. `body` computes %r from %a0 on."""
    names, types, maps = zip(*inputs, strict=True)
    arguments = ", ".join(f"%a{n}: f32" for n in range(len(inputs) + 1))
    return f"""linalg.generic {{indexing_maps = [{", ".join(maps)}, #all],
                                iterator_types = ["parallel", "parallel"]}}
        ins({", ".join(names)} : {", ".join(types)}) outs({init} : !m) {{
      ^bb0({arguments}):
        %i = linalg.index 0 : index
        %j = linalg.index 1 : index
        {body}
        linalg.yield %r : f32
      }} -> !m"""


def whole(name):
    return name, "!m", "#all"


def product(shape="%m, %m"):
    return f"""%p = tk.sparse_matmul coo(%entries, %fixed) shape[{shape}], %x
        : (tensor<37x2xi64>, tensor<37xf32>, !m) -> !m"""


ADD = "%r = arith.addf %a0, %a1 : f32"
FIXED = "%fixed", "tensor<37xf32>", "#columns"
SOFTMAX = "%y = tk.softmax %s axis(1) : !m"
SUMS = "%p = tk.scan add %x axis(1) : !m"
CAUSAL = """%rows_now = tensor.dim %x, %c0 : !m
    %last = affine.min affine_map<(i)[m, n] -> (i + n - m, 33)>(%i)[%rows_now, %n]
    %next = index.add %last, %c1
    %seen = index.cmp slt(%j, %next)
    %r = scf.if %seen -> f32 {
      %factor = tensor.extract %fixed[%c1] : tensor<37xf32>
      %scaled = arith.mulf %a0, %factor : f32
      scf.yield %scaled : f32
    } else {
      scf.yield %low : f32
    }"""

# Each has one kernel, and so one allocation: its result.
CASES = {
    "named_relu": f"""{product()}
        %s = linalg.add ins(%p, %bias : !m, !m) outs(%e : !m) -> !m
        %y = linalg.max ins(%s, %zeros : !m, !m) outs(%e : !m) -> !m""",
    "compare_and_select": f"""{product("7, 7")}
        %s = arith.addf %p, %bias : !m
        %above = arith.cmpf ogt, %s, %zeros : !m
        %y = arith.select %above, %s, %zeros : !bits, !m""",
    "accumulated": f"""{product()}
        %y = {generic(ADD, whole("%p"), init="%bias")}""",
    "static_bias": f"""{SUMS}
        %y = {generic(ADD, whole("%p"), FIXED)}""",
    "read_twice": f"""{SUMS}
        %scaled = arith.mulf %p, %scale : !m
        %t = math.tanh %scaled : !m
        %y = arith.mulf %p, %t : !m""",
    "shared_broadcast": """%s = arith.addf %x, %bias : !m
        %p = tk.scan max %s axis(0) : !m
        %y = arith.subf %bias, %p : !m""",
    "static_mask": f"""%t = arith.mulf %x, %scale : !m
        %s = {generic(ADD, whole("%t"), FIXED)}
        {SOFTMAX}""",
    "generated_mask": f"""%seen = tensor.generate %m, %n {{
        ^bb0(%i: index, %j: index):
          %ahead = arith.cmpi ule, %j, %i : index
          tensor.yield %ahead : i1
        }} : !bits
        %lows = tensor.splat %low[%m, %n] : !m
        %s = arith.select %seen, %x, %lows : !bits, !m
        {SOFTMAX}""",
    "causal_in_body": f"""%s = {generic(CAUSAL, whole("%x"))}
        {SOFTMAX}""",
    "large_splat": """%ones = arith.constant dense<1.0> : tensor<7x1000xf32>
        %p = tk.scan add %ones axis(1) : tensor<7x1000xf32>
        %y = tensor.cast %p : tensor<7x1000xf32> to !m""",
    "splat_updates": """%y = tk.scatter_nd add %zeros, %rows, %scale
        : (!m, tensor<?x1xi64>, !m) -> !m""",
    "unit_dimensions": f"""%s = {generic(CAUSAL, whole("%x"))}
        %tall = tensor.expand_shape %s [[0, 1], [2]] output_shape [%m, 1, %n]
          : !m into tensor<?x1x?xf32>
        %p = tk.softmax %tall axis(2) : tensor<?x1x?xf32>
        %back = tensor.collapse_shape %p [[0], [1, 2]] : tensor<?x1x?xf32> into !m
        %y = arith.addf %back, %bias : !m""",
    "flattened_result": f"""{SUMS}
        %flat = tensor.collapse_shape %p [[0, 1]] : !m into !v
        %square = arith.mulf %flat, %flat : !v
        %y = tensor.expand_shape %square [[0, 1]] output_shape [%m, %n] : !v into !m""",
    "in_a_branch": """%go = arith.cmpf ogt, %k, %zero : f32
        %y = scf.if %go -> !m {
          %s = arith.addf %x, %bias : !m
          %p = tk.scan min %s axis(1) : !m
          scf.yield %p : !m
        } else {
          scf.yield %x : !m
        }""",
    "constant_body": f"""%s = {generic("%r = arith.addf %k, %k : f32", whole("%x"))}
        %y = tk.scan add %s axis(0) : !m""",
}
TEXT = PRELUDE + "".join(
    FUNCTION.replace("NAME", name).replace("BODY", body) for name, body in CASES.items()
)


def make_arguments(columns=37):
    rng = np.random.default_rng(0)
    x, v, fixed = (rng.normal(size=s).astype("f") for s in ((7, columns), columns, 37))
    return x, v, fixed, 0.5, rng.integers(7, size=(37, 2)), rng.integers(7, size=(7, 1))


def diagnose(text, *flags):
    """What tk-opt prints beside its result."""
    command = ["tk-opt", *flags]
    return subprocess.run(
        command, input=text, text=True, capture_output=True, check=True
    ).stderr


@pytest.fixture(scope="module")
def reference():
    return tk_mlir.compile(TEXT, "reference")


@pytest.fixture(scope="module", params=["cpu", "cuda-sim"])
def fused(request):
    return tk_mlir.compile(TEXT, request.param)


@pytest.fixture(scope="module")
def bufferized():
    """Each entry, as the schedules get it."""
    ir = diagnose(
        TEXT, "--tk-cpu-pipeline", "--mlir-print-ir-before=tk-outline-kernels"
    )
    return dict(re.findall(r"@tk\.entry\.(\w+)\((.*?)\n  }", ir, re.DOTALL))


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_reference(fused, reference, name):
    arguments = make_arguments()
    assert_allclose(fused[name](*arguments), reference[name](*arguments), 1e-5, 1e-5)


@pytest.mark.parametrize("name", CASES)
def test_leaves_no_temporary(bufferized, name):
    ops = re.findall(r" (memref\.alloc|memref\.copy|linalg\.\w+)", bufferized[name])
    start = ["linalg.fill"] if name == "splat_updates" else []
    assert ops == ["memref.alloc", *start]


def test_long_chain_is_cut():
    """One huge body would take minutes to compile."""
    steps = [f"%t{n + 1} = math.tanh %t{n} : !m" for n in range(100)]
    body = "\n".join(["%t0 = tk.softmax %x axis(1) : !m", *steps])
    text = FUNCTION.replace("BODY", body).replace("%y", "%t100")
    passes = "--tk-decompose-tensor-ops", "--tk-form-kernels=explain"
    assert "the fused body would be too long" in diagnose(PRELUDE + text, *passes)


@pytest.mark.parametrize("name", ["static_bias", "static_mask"])
def test_sizes_are_still_checked(fused, name):
    with pytest.raises(
        tk_mlir.Error, match="has size 37 in dimension 0, but expected 36"
    ):
        fused[name](*make_arguments(36))
