"""Stands in for tk-run on a platform of platforms.py.

The program runs in host.c, once for each trial. tk-run itself still reads the
inputs and writes the results, through a function that returns its arguments.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import oracle
from host import Host, Trial, compile_once
from platforms import PLATFORMS, BuildError, run

parser = argparse.ArgumentParser()
parser.add_argument("program")
parser.add_argument("--platform", choices=PLATFORMS)
parser.add_argument("--entry", default="main")
parser.add_argument("--input", action="append", default=[])
parser.add_argument("--output", action="append", default=[])
options, compile_options = parser.parse_known_args()


def isolate_entry():
    """Returns a program with one public function, and that function's types."""
    passes = f"--symbol-privatize=exclude={options.entry}", "--symbol-dce"
    form = "--mlir-print-op-generic", "--mlir-print-debuginfo"
    text = run("tk-opt", options.program, *passes, *form).decode()
    name = re.escape(options.entry)
    signature = re.search(
        rf'function_type = \((.*)\) -> (.*), sym_name = "{name}"', text
    )
    return text, *(re.findall(r"[^(), ]+", types) for types in signature.groups())


def convert(types, inputs, outputs):
    names = [f"%{n}" for n in range(len(types))]
    arguments = ", ".join(map("{}: {}".format, names, types))
    names, types = ", ".join(names), ", ".join(types)
    text = f"func.func @main({arguments}) -> ({types}) {{ return {names} : {types} }}"
    command = ["tk-run", "-", "--target=reference"]
    command += [f"--input={x}" for x in inputs] + [f"--output={y}" for y in outputs]
    if types and subprocess.run(command, input=text.encode()).returncode:
        sys.exit(1)


def load(path):
    array = np.load(path)
    return array.view(oracle.bfloat16) if array.dtype.kind == "V" else array


def main(folder):
    text, argument_types, result_types = isolate_entry()
    inputs = options.input
    if not all(x.endswith(".npy") for x in inputs):
        inputs = [folder / f"in{n}.npy" for n in range(len(inputs))]
        convert(argument_types, options.input, inputs)

    platform = PLATFORMS[options.platform]
    library = compile_once(text, platform, folder, *compile_options)
    host, arguments = Host(platform), list(map(load, inputs))
    first, *others = (host.call(library, arguments, trial) for trial in Trial)
    host.close()
    assert all(first.agrees_with(other) for other in others), "the trials disagree"
    if first.status:
        sys.exit(f"tk-run: error: {first.message}")

    outputs = options.output or [folder / f"{n}.npy" for n in range(len(result_types))]
    for path, result in zip(outputs, first.results, strict=True):
        np.save(path, result)
    if not options.output:
        convert(result_types, outputs, [])


with tempfile.TemporaryDirectory() as folder:
    try:
        main(Path(folder))
    except BuildError as error:
        sys.exit(str(error))
