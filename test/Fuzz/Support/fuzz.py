"""Tries random programs on every target, and mutants of them and their inputs.

A seed fixes a program, its inputs and its mutants. What fails is left in FOLDER.
"""

import argparse
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracle
from builder import DTYPES
from mutations import mutate_bytes, mutate_text
from programs import generate

# In seconds of processor time, which a busy machine does not stretch.
TIME_LIMIT = 120
MEMORY_LIMIT = 4 << 30


class Fault(Exception):
    pass


def run(folder, command, may_refuse=False):
    """A refusal is status 1 with a message."""
    limited = [
        "prlimit",
        f"--cpu={TIME_LIMIT}",
        f"--data={MEMORY_LIMIT}",
        "--core=0",
        *command,
    ]
    done = subprocess.run(limited, cwd=folder, capture_output=True, check=False)
    errors = done.stderr.decode(errors="replace")
    if done.returncode and not (
        may_refuse and done.returncode == 1 and "error" in errors
    ):
        raise Fault(f"{shlex.join(command)}\nstatus {done.returncode}\n{errors[:1500]}")


def execute(folder, program, target):
    numbers = range(len(program.results))
    command = ["tk-run", "program.mlir", f"--target={target}"]
    command += [f"--input=in{i}.npy" for i in range(len(program.inputs))]
    command += [f"--output={target}{i}.npy" for i in numbers]
    # A later call shows whether an earlier one wrote to a constant or an argument.
    run(folder, command + ["--repeat=1"] * (target != "reference"))
    return [np.load(folder / f"{target}{i}.npy") for i in numbers]


def compare(target, value, got, want):
    if got.shape != value.shape or want.shape != value.shape:
        raise Fault(f"{target}: {value} is {got.shape}, and on reference {want.shape}")
    got, want = (oracle.widen(x.view(DTYPES[value.element])) for x in (got, want))
    right = abs(got - want) <= value.error if value.error else got == want
    if not right.all():
        at = tuple(np.argwhere(~right)[0].tolist())
        raise Fault(
            f"{target}: {value}{list(at)} is {got[at]}, but {want[at]} on reference;"
            f" they may differ by {value.error}"
        )


def execute_or_fail(folder, program, target):
    """Returns the results, or what the program says of its bad indices."""
    try:
        return execute(folder, program, target)
    except Fault as fault:
        message = re.search(r"error: (.*(out of bounds|offsets must).*)", str(fault))
        if not (program.may_fail and message):
            raise
        return message[1]


def check_program(folder, program, targets):
    for i, array in enumerate(program.inputs):
        np.save(folder / f"in{i}.npy", array)
    try:
        wanted = execute_or_fail(folder, program, "reference")
    except Fault as fault:
        # Arguments are donated at random, also those that several scatters share.
        if not re.search(r"error: donated argument \d+ cannot hold", str(fault)):
            raise
        (folder / "program.mlir").write_text(program.text.replace(" {tk.donated}", ""))
        wanted = execute_or_fail(folder, program, "reference")
    for target in targets:
        results = execute_or_fail(folder, program, target)
        messages = [x if isinstance(x, str) else None for x in (results, wanted)]
        if messages[0] != messages[1]:
            raise Fault("{} says {!r}, but reference {!r}".format(target, *messages))
        if any(messages):
            continue
        for value, got, want in zip(program.results, results, wanted, strict=True):
            compare(target, value, got, want)


def compile_mutant(folder, rng, targets, contents):
    """It is not run: it may be a valid program that takes years."""
    (folder / "mutant").write_bytes(contents)
    target = rng.choice(["reference", *targets])
    options = [f"--target={target}", "--emit=object", "--no-header", "-o", "mutant.o"]
    run(folder, ["tk-compile", "mutant", *options], may_refuse=True)


def check_text(folder, program, targets, rng):
    compile_mutant(folder, rng, targets, mutate_text(rng, program.text).encode())


def check_bytecode(folder, _, targets, rng):
    path = folder / "program.mlirbc"
    if not path.exists():
        run(folder, ["tk-opt", "program.mlir", "--emit-bytecode", "-o", path.name])
    compile_mutant(folder, rng, targets, mutate_bytes(rng, path.read_bytes()))


def check_npy(folder, _, __, rng):
    path = folder / "mutant.npy"
    with path.open("wb") as file:
        array = np.ones((rng.randrange(3), 3), rng.choice(["<f4", ">f4"]), order="F")
        np.lib.format.write_array(file, array, (rng.randint(1, 3), 0))
    path.write_bytes(mutate_bytes(rng, path.read_bytes(), within=72))
    matrix = "tensor<?x?xf32>"
    (folder / "copy.mlir").write_text(
        f"func.func @f(%x: {matrix}) -> {matrix} {{ return %x : {matrix} }}"
    )
    run(folder, ["tk-run", "copy.mlir", "--input=mutant.npy"], may_refuse=True)


MUTANTS = {"text": check_text, "bytecode": check_bytecode, "npy": check_npy}


def try_seed(seed, options):
    folder = options.folder / str(seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    program = generate(seed)
    (folder / "program.mlir").write_text(program.text)
    try:
        if not options.only_mutants:
            check_program(folder, program, options.targets)
        for kind, check in MUTANTS.items():
            rng = random.Random(f"{kind}{seed}")
            for _ in range(getattr(options, kind)):
                check(folder, program, options.targets, rng)
    except Fault as fault:
        print(f"seed {seed}, in {folder}: {fault}", flush=True)
        return False
    shutil.rmtree(folder)
    return True


def main():
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    add = parser.add_argument
    add("--folder", type=Path, default=Path("build/fuzz"))
    add("--first", type=int, default=0, help="the first seed")
    add("--count", type=int, default=1000, help="how many seeds")
    add("--targets", nargs="*", default=["cpu", "cuda-sim"], help="beside reference")
    add("--only-mutants", action="store_true", help="do not run the valid programs")
    for kind in MUTANTS:
        add(f"--{kind}", type=int, default=2, help=f"{kind} mutants for each seed")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    failed = [seed for seed in seeds if not try_seed(seed, options)]
    print(f"{len(failed)} of {len(seeds)} seeds failed", *failed)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
