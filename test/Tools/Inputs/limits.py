"""Programs past a limit, or that MLIR cannot read, get a message."""

import subprocess
from pathlib import Path

import numpy as np


def run(program, *options):
    contents = program if isinstance(program, bytes) else program.encode()
    command = ["tk-run", "-", "--target=reference", *options]
    return subprocess.run(command, input=contents, capture_output=True, check=False)


def refuses(message, program, *options):
    done = run(program, *options)
    assert done.returncode == 1 and message.encode() in done.stderr, done.stderr[:999]


def identity(rank):
    x = f"tensor<{'1x' * rank}f32>"
    return f"func.func @main(%x: {x}) -> {x} {{ return %x : {x} }}"


np.save("rank64.npy", np.ones((1,) * 64, np.float32))
assert run(identity(64), "--input=rank64.npy").returncode == 0
refuses("the largest rank is 64", identity(65), "--input=rank64.npy")
with Path("rank65.npy").open("wb") as file:
    header = {"descr": "<f4", "fortran_order": False, "shape": (1,) * 65}
    np.lib.format.write_array_header_1_0(file, header)
refuses("the rank is 65; the limit is 64", identity(64), "--input=rank65.npy")
refuses("nested too deeply", identity(1), "--input=" + "[" * 100_000)


def nested(depth):
    body = "scf.if %c {" * depth + "}" * depth
    return f"func.func @main(%c: i1) {{ {body} return }}"


assert run(nested(63), "--input=true").returncode == 0
refuses("the limit is 64 regions", nested(64), "--input=true")
refuses("nested too deeply", nested(100_000), "--input=true")
refuses("nested too deeply", f"#a = {'[' * 100_000}")
refuses("nested too deeply", f"#a = affine_map<(i) -> ({'-' * 100_000}i)>")

doubling = "func.func private @f0() { return }"
for i in range(40):
    call = f"call @f{i}() : () -> ()\n"
    doubling += f"func.func private @f{i + 1}() {{ {call} {call} return }}"
doubling += "func.func @main() { call @f40() : () -> () return }"
refuses("the limit is 1000000 ops", doubling)

refuses(
    "'tensor.concat' at line 2 is malformed",
    """func.func @main(%x: tensor<?x2xf32>) {
      tensor.concat dim(-100000000000) %x : (tensor<?x2xf32>) -> tensor<?x2xf32>
      return
    }""",
)

command = ["tk-opt", "--emit-bytecode"]
bytecode = subprocess.check_output(command, input=identity(1).encode())
assert run(bytecode, "--input=[2]").stdout == b"dense<[2.0]> : tensor<1xf32>\n"
refuses("cannot read the bytecode", bytecode[:-9])
