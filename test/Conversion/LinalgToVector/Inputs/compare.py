"""Runs each program of a file on a target and on the reference, and compares.

Usage: compare.py FILE SCRATCH_PREFIX [TK_RUN_FLAG...]

The target is $TARGET, or cpu.

Programs are separated by `// -----`, and write sizes as `tensor<$m x $n x f32>`.
Each `// SIZES: m=3 n=5` line is one run with dynamic shapes; the last is also
run with static ones. Inputs are small whole numbers, so that sums are exact in
any order and the results must be equal. A program marked `// THREADS` also gets
fractions, for which any number of threads must give the same bits.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from string import Template

import numpy as np

DTYPES = {
    "i1": np.bool_,
    "i8": np.int8,
    "ui8": np.uint8,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "complex<f32>": np.complex64,
}
TARGET = os.environ.get("TARGET", "cpu")
source, stem, *flags = sys.argv[1:]
random = np.random.default_rng(0)


def make_input(tensor):
    *shape, element = tensor.split(" x ")
    shape, dtype = tuple(map(int, shape)), DTYPES[element]
    if dtype is np.bool_:
        return np.asarray(random.random(shape) < 0.1)
    real, imaginary = random.integers(-7, 9, (2, *shape))
    return np.asarray(real + 1j * imaginary if dtype is np.complex64 else real).astype(
        dtype
    )


def run(text, inputs, target=TARGET, threads=3):
    Path(f"{stem}.mlir").write_text(text)
    command = ["tk-run", f"{stem}.mlir", f"--target={target}", *flags]
    for i, array in enumerate(inputs):
        np.save(f"{stem}-in{i}.npy", array)
        command.append(f"--input={stem}-in{i}.npy")
    count = re.search(r"return (.*?) :", text)[1].count("%")
    outputs = [f"{stem}-out{i}.npy" for i in range(count)]
    command += [f"--output={path}" for path in outputs]
    subprocess.run(
        command, check=True, env={**os.environ, "TK_NUM_THREADS": str(threads)}
    )
    return [np.load(path) for path in outputs]


def expect_equal(results, expected, label):
    for result, wanted in zip(results, expected, strict=True):
        # Only the CPU shares the reference's libm.
        if TARGET != "cpu" and "math.powf" in label:
            np.testing.assert_array_max_ulp(result, wanted, 1)
        else:
            np.testing.assert_array_equal(result, wanted, err_msg=label)


for program in Path(source).read_text().split("// -----"):
    if TARGET != "cpu" and "left to libm" in program:
        continue
    runs = re.findall(r"// SIZES: (.*)", program)
    assert runs, program
    for line in runs:
        sizes = dict(pair.split("=") for pair in line.split())
        static = Template(program).substitute(sizes)
        dynamic = Template(program).substitute(dict.fromkeys(sizes, "?"))
        arguments = re.search(r"@main\((.*?)\)", static, re.DOTALL)[1]
        inputs = [make_input(t) for t in re.findall(r"tensor<(.*?>?)>", arguments)]
        expected = run(dynamic, inputs, "reference")
        expect_equal(run(dynamic, inputs), expected, f"dynamic {static}")
    expect_equal(run(static, inputs), expected, static)
    if "// THREADS" in program:
        inputs = [np.asarray(random.normal(size=x.shape), x.dtype) for x in inputs]
        expect_equal(run(dynamic, inputs, threads=1), run(dynamic, inputs), static)
