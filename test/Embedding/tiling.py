# RUN: %python %s
"""A tiled program gives what the whole one does, or the tiling is refused."""

import subprocess

import numpy as np
import tk_mlir

rng = np.random.default_rng(0)
OP = "!transform.any_op"
M, V, INDICES = "tensor<?x?xf32>", "tensor<?xf32>", "tensor<?xi32>"


def match(name):
    return f"""%op = transform.structured.match ops{{["{name}"]}} in %root
      : ({OP}) -> {OP}\n"""


def tile(name, sizes, how="tile_using_for"):
    count = 2 if how == "tile_using_forall" else 1 + np.count_nonzero(sizes)
    return match(name) + (
        f"%tiled:{count} = transform.structured.{how} %op tile_sizes {sizes}"
        f" : ({OP}) -> ({', '.join([OP] * count)})"
    )


def transform(program, script):
    text = f"""module attributes {{transform.with_named_sequence}} {{
      {program}
      transform.named_sequence @__transform_main(%root: {OP}) {{
        {script}
        transform.yield
      }}
    }}"""
    command = ["tk-opt", "--transform-interpreter", "--cse"]
    run = subprocess.run(
        command, input=text, capture_output=True, text=True, check=False
    )
    return run.stdout.split("transform.named_sequence")[0] + "}", run.stderr


def check(program, script, arguments, inside):
    """`inside` names the ops that must have moved into the loop."""
    tiled, errors = transform(program, script)
    assert not errors, errors
    body = tiled.partition("scf.for")[2]
    assert all(name in body for name in inside), tiled
    whole = tk_mlir.compile(program, target="reference").main
    parts = tk_mlir.compile(tiled).main
    np.testing.assert_allclose(parts(*arguments), whole(*arguments), 1e-5, 1e-6)
    return parts


def refused(program, script, message):
    _, errors = transform(program, script)
    assert f"cannot be tiled along dimension {message}" in errors, errors


def fails(function, arguments, message):
    with np.testing.assert_raises(tk_mlir.Error) as caught:
        function(*arguments)
    assert message in str(caught.exception), caught.exception


def sample(*shape):
    return rng.standard_normal(shape).astype(np.float32)


def chain(op, t=M):
    return f"""func.func @main(%in: {t}, %axis: i64) -> {t} {{
      %x = linalg.square ins(%in : {t}) outs(%in : {t}) -> {t}
      %y = {op} : {t}
      %z = linalg.add ins(%in, %y : {t}, {t}) outs(%in : {t}) -> {t}
      return %z : {t}
    }}"""


x = [sample(7, 5), 0]
for name, op in [
    ("tk.softmax", "tk.softmax %x axis(-1) log"),
    ("tk.scan", "tk.scan add %x axis(1) exclusive reverse"),
]:
    check(chain(op), tile(name, [3, 0], "tile_using_forall"), x, [name])
    check(chain(op, "tensor<7x5xf32>"), tile(name, [2, 5]), x, [name])
    check(chain(op), tile("linalg.add", [3, 0], "fuse"), x, [name, "linalg.square"])
    refused(chain(op), tile(name, [0, 2]), "1: it is the axis")

    # Tiles of a consumer that cut the axis leave the producer outside.
    cut = tile("linalg.add", [3, 2], "fuse")
    assert name not in transform(chain(op), cut)[0].partition("scf.for")[2]
    check(chain(op), cut, x, ["linalg.add"])

any_axis = chain("tk.scan add %x axis(%axis : i64)")
refused(any_axis, tile("tk.scan", [2, 0]), "0: it may be the axis")

recurrence = f"""func.func @main(%a: {M}, %in: {M}, %h0: {V}) -> {M} {{
  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0.0 : f32
  %b = linalg.square ins(%in : {M}) outs(%in : {M}) -> {M}
  %p, %h = tk.associative_scan ins(%a, %b : {M}, {M}) identity(%one, %zero : f32, f32)
      axis(0) initial(%one, %h0 : f32, {V}) (%a1: f32, %b1: f32, %a2: f32, %b2: f32) {{
    %product = arith.mulf %a1, %a2 : f32
    %state = math.fma %a2, %b1, %b2 : f32
    tk.yield %product, %state : f32, f32
  }}
  %z = linalg.sub ins(%h, %p : {M}, {M}) outs(%a : {M}) -> {M}
  return %z : {M}
}}"""
name = "tk.associative_scan"
arguments = [sample(4, 5), sample(4, 5), sample(5)]
fused = tile("linalg.sub", [0, 2], "fuse")
check(recurrence, fused, arguments, [name, "linalg.square"])
tiled = check(recurrence, tile(name, [0, 2], "tile_using_forall"), arguments, [name])
fails(tiled, [*arguments[:2], sample(6)], "initial value 1 must have shape [5]")
refused(recurrence, tile(name, [2, 0]), "0: it is the axis")

scatter = f"""func.func @main(%dest: {M}, %i: tensor<?x1xi32>, %u: {M}) -> {M} {{
  %squares = linalg.square ins(%u : {M}) outs(%u : {M}) -> {M}
  %y = tk.scatter_nd add %dest, %i, %squares : ({M}, tensor<?x1xi32>, {M}) -> {M}
  %z = linalg.abs ins(%y : {M}) outs(%y : {M}) -> {M}
  return %z : {M}
}}"""
name = "tk.scatter_nd"
arguments = [sample(4, 5), np.int32([[3], [0], [3]]), sample(3, 5)]
check(scatter, tile(name, [0, 2], "tile_using_forall"), arguments, [name])
check(scatter, tile("linalg.abs", [0, 2], "fuse"), arguments, [name, "linalg.square"])
tiled = check(scatter, tile(name, [0, 2]), arguments, [name])
fails(tiled, [*arguments[:2], sample(3, 6)], "updates must have shape [3, 5]")
refused(scatter, tile(name, [2, 0]), "0: the indices choose along it")


def product(form, keywords=""):
    return f"""
    func.func @main(%r: {INDICES}, %c: {INDICES}, %v: {V}, %b: {M}, %m: index) -> {M} {{
      %squares = linalg.square ins(%b : {M}) outs(%b : {M}) -> {M}
      %y = tk.sparse_matmul {form}(%r, %c, %v) shape[%m, 5], %squares {keywords}
        : ({INDICES}, {INDICES}, {V}, {M}) -> {M}
      return %y : {M}
    }}"""


name = "tk.sparse_matmul"
rest = [np.int32([4, 0, 2, 2, 1, 3]), sample(6), sample(5, 5), 5]
offsets, rows = np.int32([0, 2, 2, 3, 3, 6]), np.int32([4, 0, 1, 1, 3, 0])
both = [name, "linalg.square"]
tiled = check(product("csr"), tile(name, [2, 3], "fuse"), [offsets, *rest], both)
for bad in [1, 2, 2, 3, 3, 6], [0, 2, 2, 3, 3, 5], [0, 2, 9, 3, 3, 6]:
    fails(tiled, [np.int32(bad), *rest], "offsets must ascend from 0 to 6")
check(
    product("csr", "out_of_bounds(skip)"),
    tile(name, [2, 0], "tile_using_forall"),
    [np.int32([1, 5, 2, 9, -1, 4]), *rest],
    [name],
)
check(product("coo", "adjoint_a adjoint_b"), tile(name, [0, 2]), [rows, *rest], [name])
for program in product("coo"), product("csr", "adjoint_a"):
    refused(program, tile(name, [2, 0]), "0: A is not stored by the rows")

CUBE, PICKS = "tensor<?x?x?xf32>", "tensor<?x?x1xi32>"
along = f"""func.func @main(%x: {CUBE}, %i: {PICKS}) -> {CUBE} {{
  %squares = linalg.square ins(%x : {CUBE}) outs(%x : {CUBE}) -> {CUBE}
  %u = tk.gather_nd %squares, %i axis(1) batch_dims(1) : ({CUBE}, {PICKS}) -> {CUBE}
  %y = tk.scatter_nd add %x, %i, %u axis(1) batch_dims(1)
    : ({CUBE}, {PICKS}, {CUBE}) -> {CUBE}
  return %y : {CUBE}
}}"""
name = "tk.gather_nd"
arguments = [sample(3, 4, 5), rng.integers(4, size=(3, 7, 1), dtype=np.int32)]
tiled = check(along, tile(name, [2, 3, 2], "tile_using_forall"), arguments, [name])
fails(tiled, [sample(2, 4, 5), arguments[1]], "indices must have shape [2, 7, 1]")
fused = tile("tk.scatter_nd", [2, 0, 3], "fuse")
check(along, fused, arguments, ["tk.scatter_nd", name, "linalg.square"])
refused(along, tile("tk.scatter_nd", [0, 2, 0]), "1: the indices choose along it")

# Each tile of the positions reads all of the source, which is computed only once.
by_position = transform(along, tile(name, [0, 3, 0], "fuse"))[0]
assert "linalg.square" in by_position.partition("scf.for")[0], by_position


def attention(form, segments, keywords=""):
    return f"""
    func.func @main(%r: {INDICES}, %c: {INDICES}, %q: {CUBE}) -> {CUBE} {{
      %s = tk.sampled_matmul {form}(%r, %c), %q, %q
        : ({INDICES}, {INDICES}, {CUBE}, {CUBE}) -> {M}
      %w = tk.segment_softmax {segments}, %s : ({INDICES}, {M}) -> {M}
      %y = tk.sparse_matmul {form}(%r, %c, %w) shape[5, 5], %q {keywords}
        : ({INDICES}, {INDICES}, {M}, {CUBE}) -> {CUBE}
      return %y : {CUBE}
    }}"""


names = ["tk.sampled_matmul", "tk.segment_softmax", "tk.sparse_matmul"]
sampled, normalized, summed = names
csr = attention("csr", "offsets(%r)")
coo = attention("coo", "ids(%r) count(5)", "adjoint_a adjoint_b")
rest = [rest[0], sample(5, 3, 5)]
check(coo, tile(summed, [0, 2, 2], "fuse"), [rows, *rest], names)
check(csr, tile(summed, [2, 2, 0], "tile_using_forall"), [offsets, *rest], [summed])
tiled = check(coo, tile(sampled, [4, 2]), [rows, *rest], [sampled])
fails(tiled, [rows[:5], *rest], "rows must have shape [6], but has [5]")
refused(csr, tile(sampled, [2, 0]), "0: the offsets count entries along it")
refused(coo, tile(normalized, [2, 0]), "0: the segments lie along it")
