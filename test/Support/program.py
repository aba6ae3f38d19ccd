"""Gathers many ops into one program, so that one run of tk-run tests them all.

A test's command line is a scratch folder, then the tk-run command:

    with Program() as program:
        program.scan("add", x, 0, "reverse")  # must agree with the oracle
        program.scan("add", x, 0).gives([1, 3, 6])  # must give this instead
"""

import functools
import inspect
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracle
from oracle import Index

# NaN, infinities and integers that wrap are what the tests are about.
np.seterr(all="ignore")
rng = np.random.default_rng(0)


def sample(shape, dtype, kind="add"):
    """Random elements, such that a run of them combined by `kind` stays telling."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if oracle.is_exact(dtype):
        info = np.iinfo(dtype)
        x = rng.integers(info.min, info.max, shape, dtype, endpoint=True)
        # Even factors would soon make a product 0.
        return x | 1 if kind == "mul" else x
    x = rng.standard_normal(shape)
    if kind == "mul":
        x = np.sign(x) * np.exp(rng.uniform(-0.1, 0.1, shape))
    if dtype.kind == "c":
        x = x * np.exp(1j * rng.uniform(0, np.pi, shape))
    return np.asarray(x).astype(dtype)


def element_type(array):
    if isinstance(array, Index):
        return "index"
    if array.dtype == oracle.bfloat16:
        return "bf16"
    bits = 8 * array.itemsize
    return {
        "b": "i1",
        "i": f"i{bits}",
        "u": f"ui{bits}",
        "f": f"f{bits}",
        "c": f"complex<f{bits // 2}>",
    }[array.dtype.kind]


def spell(dtype):
    """The element type for a NumPy type, or for `Index`."""
    return "index" if dtype is Index else element_type(np.empty(0, dtype))


def tensor_type(shape, element, dynamic, static_last=False):
    sizes = ["?" if dynamic else str(size) for size in shape]
    if static_last:
        sizes[-1] = str(shape[-1])
    return f"tensor<{'x'.join([*sizes, element])}>"


class Case:
    """One op of a program, and what its result must be."""

    def __init__(self, text, result_type, dtype, expect):
        self.text, self.type, self.dtype = text, result_type, dtype
        self.expect = expect
        self.at = ...
        stack = inspect.stack(0)
        self.line = next(f.lineno for f in stack if f.filename != __file__)

    def gives(self, value, *, within=0, at=..., signed=False):
        """The result, or its part `at`, is `value`."""
        self.expect = lambda: (np.asarray(value), within, signed)
        self.at = at

    def agrees_with(self, function):
        """`function` stands in for the op's oracle."""
        self.expect = functools.partial(function, *self.expect.args)

    def fault(self, result):
        want, *leeway = self.expect()
        if result.dtype.kind == "V":
            result = result.view(oracle.bfloat16)
        got = np.asarray(result[self.at])
        if (got.dtype, got.shape) != (self.dtype, want.shape):
            return f"got {got.dtype}{got.shape}, not {self.dtype}{want.shape}"
        return oracle.fault(got, want, *leeway)


class Program:
    def __init__(self):
        self.arguments, self.inputs, self.cases = [], [], []
        # Ops whose results only the cases use.
        self.prologue = []

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        if error is None:
            self.run(Path(sys.argv[1]), sys.argv[2:])

    def argument(self, value, mlir_type, attributes=""):
        name = f"%arg{len(self.inputs)}"
        self.arguments.append(f"{name}: {mlir_type} {attributes}")
        self.inputs.append(value)
        return name

    def scalar(self, value, mlir_type):
        return self.argument(f"{value} : {mlir_type}", mlir_type)

    def tensor(self, array, dynamic, static_last=False, attributes=""):
        """Returns the new argument's name and type."""
        mlir_type = tensor_type(array.shape, element_type(array), dynamic, static_last)
        return self.argument(array, mlir_type, attributes), mlir_type

    def add(self, text, result_type, dtype, function, *operands):
        expect = functools.partial(function, *operands)
        self.cases.append(Case(text, result_type, dtype, expect))
        return self.cases[-1]

    def softmax(self, x, axis=-1, keywords="", *, dynamic=False):
        name, x_type = self.tensor(x, dynamic)
        text = f"tk.softmax {name} axis({axis}) {keywords} : {x_type}"
        return self.add(text, x_type, x.dtype, oracle.softmax, x, axis, keywords)

    def scan(self, kind, x, axis=-1, keywords="", *, dynamic=False, axis_type=None):
        """With an `axis_type`, the axis is known only at run time."""
        name, x_type = self.tensor(x, dynamic)
        written = f"{self.scalar(axis, axis_type)} : {axis_type}" if axis_type else axis
        text = f"tk.scan {kind} {name} axis({written}) {keywords} : {x_type}"
        return self.add(text, x_type, x.dtype, oracle.scan, kind, x, axis, keywords)

    def scatter_nd(
        self, kind, dest, indices, updates, keywords="", *, dynamic=False, donate=False
    ):
        names, types = zip(
            self.tensor(dest, dynamic, attributes="{tk.donated}" if donate else ""),
            self.tensor(indices, dynamic, static_last=True),
            self.tensor(updates, dynamic),
            strict=True,
        )
        text = (
            f"tk.scatter_nd {kind} {', '.join(names)} {keywords}"
            f" : ({', '.join(types)}) -> {types[0]}"
        )
        operands = kind, dest, indices, updates, keywords
        return self.add(text, types[0], dest.dtype, oracle.scatter_nd, *operands)

    def gather_nd(self, source, indices, keywords="", *, dynamic=False):
        names, types = zip(
            self.tensor(source, dynamic),
            self.tensor(indices, dynamic, static_last=True),
            strict=True,
        )
        shape = oracle.slices_shape(source.shape, indices.shape, keywords)
        result = tensor_type(shape, element_type(source), dynamic)
        text = (
            f"tk.gather_nd {', '.join(names)} {keywords}"
            f" : ({', '.join(types)}) -> {result}"
        )
        operands = source, indices, keywords
        return self.add(text, result, source.dtype, oracle.gather_nd, *operands)

    def segment_softmax(self, form, segments, count, x, keywords="", *, dynamic=False):
        """`form` is "ids", or "offsets" with None for the `count`."""
        (listed, list_type), (name, x_type) = (
            self.tensor(array, dynamic) for array in (segments, x)
        )
        grouping = f"{form}({listed})"
        if form == "ids":
            grouping += f" count({self.scalar(count, 'index') if dynamic else count})"
        text = (
            f"tk.segment_softmax {grouping}, {name} {keywords}"
            f" : ({list_type}, {x_type}) -> {x_type}"
        )
        operands = form, segments, count, x, keywords
        return self.add(text, x_type, x.dtype, oracle.segment_softmax, *operands)

    def sampled_matmul(self, form, structure, a, b, keywords="", *, dynamic=False):
        tensors = [self.tensor(array, dynamic) for array in (*structure, a, b)]
        names, types = zip(*tensors, strict=True)
        shape = len(structure[-1]), *a.shape[1:-1]
        result = tensor_type(shape, element_type(a), dynamic)
        text = (
            f"tk.sampled_matmul {form}({', '.join(names[:-2])}),"
            f" {', '.join(names[-2:])} {keywords} : ({', '.join(types)}) -> {result}"
        )
        operands = form, structure, a, b, keywords
        return self.add(text, result, a.dtype, oracle.sampled_matmul, *operands)

    def sparse_matmul(
        self, form, structure, values, shape, b, keywords="", *, dynamic=False
    ):
        tensors = [self.tensor(array, dynamic) for array in (*structure, values, b)]
        names, types = zip(*tensors, strict=True)
        sizes = [self.scalar(n, "index") if dynamic else str(n) for n in shape]
        rows = shape["adjoint_a" in keywords]
        columns = b.shape[0 if "adjoint_b" in keywords else -1]
        sizes_of_c = rows, *values.shape[1:], columns
        result = tensor_type(sizes_of_c, element_type(b), dynamic)
        text = (
            f"tk.sparse_matmul {form}({', '.join(names[:-1])})"
            f" shape[{', '.join(sizes)}], {names[-1]} {keywords}"
            f" : ({', '.join(types)}) -> {result}"
        )
        operands = form, structure, values, shape, b, keywords
        return self.add(text, result, b.dtype, oracle.sparse_matmul, *operands)

    def text(self):
        names = [f"%{n}" for n in range(len(self.cases))]
        types = ", ".join(case.type for case in self.cases)
        return "\n".join(
            [
                f"func.func @main({', '.join(self.arguments)}) -> ({types}) {{",
                *(f"  {op}" for op in self.prologue),
                *(f"  %{n} = {case.text}" for n, case in enumerate(self.cases)),
                f"  return {', '.join(names)} : {types}",
                "}\n",
            ]
        )

    def run(self, folder, tk_run):
        """Leaves the program and its data in `folder` if anything is wrong."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "program.mlir").write_text(self.text())
        command = [*tk_run, "program.mlir"]
        for n, value in enumerate(self.inputs):
            if not isinstance(value, str):
                np.save(folder / f"in{n}.npy", value)
                value = f"in{n}.npy"
            command.append(f"--input={value}")
        command += [f"--output=out{n}.npy" for n in range(len(self.cases))]
        if status := subprocess.run(command, cwd=folder).returncode:
            sys.exit(f"tk-run ended with status {status} in {folder}")

        faults = [
            f"line {case.line}: %{n} = {case.text}\n  {fault}"
            for n, case in enumerate(self.cases)
            if (fault := case.fault(np.load(folder / f"out{n}.npy")))
        ]
        if faults:
            sys.exit("\n".join(faults))
        shutil.rmtree(folder)
