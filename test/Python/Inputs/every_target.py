"""Uses each target of an installed tk_mlir, and each part of its linker's input."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import tk_mlir

assert not any(map(shutil.which, ["cc", "ld", "sh"]))

SOFTMAX = """
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = tk.softmax %x axis(1) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}"""
# On x86-64's baseline, each of these is a call to libm or to libgcc.
CALLS = """
func.func @main(%x: f64, %n: i64) -> (f16, f64, f64, i64) {
  %half = arith.truncf %x : f64 to f16
  %exponent = arith.trunci %n : i64 to i32
  %power = math.fpowi %x, %exponent : f64, i32
  %tangent = math.tan %x : f64
  %wide = arith.fptosi %x : f64 to i128
  %divisor = arith.extsi %n : i64 to i128
  %quotient = arith.divsi %wide, %divisor : i128
  %narrow = arith.trunci %quotient : i128 to i64
  return %half, %power, %tangent, %narrow : f16, f64, f64, i64
}"""

x = np.random.default_rng(0).random((8, 64), np.float32)
expected = np.exp(x) / np.exp(x).sum(1, keepdims=True)
Path("softmax.mlir").write_text(SOFTMAX)
np.save("x.npy", x)
for target in "cpu", "reference", "onednn", "cuda-sim":
    np.testing.assert_allclose(tk_mlir.compile(SOFTMAX, target).main(x), expected, 1e-5)
    files = ["softmax.mlir", "--input=x.npy", "--output=y.npy"]
    subprocess.check_call(["tk-run", f"--target={target}", *files])
    np.testing.assert_allclose(np.load("y.npy"), expected, 1e-5)

subprocess.check_call(["tk-compile", "softmax.mlir", "--target=cuda", "-o", "gpu.so"])
assert b".target sm_80" in Path("gpu.so").read_bytes()
assert "cuda" in repr(tk_mlir.load("gpu.so"))

other = ["--triple=aarch64-linux-gnu", "--emit=asm", "-o", "-"]
assert b"fmla" in subprocess.check_output(["tk-compile", "softmax.mlir", *other])

chip = "x86-64" if os.uname().machine == "x86_64" else "generic"
expected = [np.float16(7.1), 7.1**3, np.tan(7.1), 2]
np.testing.assert_allclose(tk_mlir.compile(CALLS, chip=chip).main(7.1, 3), expected)
Path("calls.mlir").write_text(CALLS)
files = [f"--output={index}.npy" for index in range(4)]
inputs = ["--input=7.1", "--input=3"]
subprocess.check_call(["tk-run", "calls.mlir", f"--chip={chip}", *inputs, *files])
np.testing.assert_allclose([np.load(f"{index}.npy") for index in range(4)], expected)

# The pool's threads, and its handler for a fork.
os.environ["TK_NUM_THREADS"] = "2"
large = np.zeros((1024, 1024), np.float32)
softmax = tk_mlir.compile(SOFTMAX).main
assert (softmax(large) == 1 / 1024).all()
child = os.fork()
if child == 0:
    os._exit(0 if (softmax(large) == 1 / 1024).all() else 1)
assert os.waitpid(child, 0)[1] == 0
