"""Checks what an exported program is raised to, and that it still agrees."""

import re
import subprocess

import numpy as np
import tk_mlir

rng = np.random.default_rng(0)


def with_special_rows(*shape):
    """Rows that are masked in part or whole, or hold NaN or +inf."""
    x = 3 * rng.standard_normal(shape, np.float32)
    x[0, 0] = x[1] = -np.inf
    x[2, 1], x[3, 2] = np.nan, np.inf
    return x


def find_ops(text):
    """The ops of tk, the exponentials and the branches that `--tk-import` leaves."""
    imported = subprocess.check_output(["tk-opt", "--tk-import"], input=text, text=True)
    names = r"= (tk\.\w+|math\.exp|scf\.if)"
    keywords = r"axis\(\d\)|\blog\b|zero_if_masked|skip"
    return [
        " ".join([op[1], *re.findall(keywords, op[2] if "softmax" in op[1] else "")])
        for op in re.finditer(f"{names}(.*)", imported)
    ]


def find_remarks(text):
    command = ["tk-opt", "--tk-import=explain", "-o", "/dev/null"]
    run = subprocess.run(
        command, input=text, text=True, capture_output=True, check=True
    )
    return re.findall("remark: (not raised.*)", run.stderr)


def compile_for_both(text):
    """A function that runs on cpu and cuda-sim, and checks what comes out."""
    mains = [tk_mlir.compile(text, target).main for target in ("cpu", "cuda-sim")]

    def check(inputs, expected, tolerance=2e-5):
        for main in mains:
            results = main(*inputs)
            results = results if isinstance(results, tuple) else [results]
            for i, pair in enumerate(zip(results, expected, strict=True)):
                got, wanted = (np.asarray(array, np.float64) for array in pair)
                np.testing.assert_allclose(got, wanted, tolerance, tolerance, err_msg=i)

    check.mains = mains
    return check
