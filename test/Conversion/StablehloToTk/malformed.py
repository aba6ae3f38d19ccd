"""No verifier knows StableHLO here, so the pass must find every fault itself."""

# RUN: %{pytest}

import random
import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = (Path(__file__).parent / "convert.mlir").read_text().split("// -----")
SCATTER, _, GATHER, WINDOWS, CONTROL_FLOW, _ = PROGRAMS


def convert(*programs):
    return subprocess.run(
        ["tk-opt", "--split-input-file", "--convert-stablehlo-to-tk"],
        input="\n// -----\n".join(programs),
        capture_output=True,
        text=True,
        timeout=60,
    )


@pytest.mark.parametrize(
    ("program", "old", "new", "message"),
    [
        (GATHER, "offset_dims", "offsets", "has an unknown field 'offsets'"),
        (GATHER, "hlo.gather<", "hlo.scatter<", "needs a #stablehlo.gather<...>"),
        (GATHER, "map = [1]", "map = [2]", "has dimension 2 in start_index_map"),
        (GATHER, "map = [1]", "map = [0, 1]", "has indices of 1 numbers, but maps 2"),
        (GATHER, "slice_dims = [1]", "slice_dims = [1, 1]", "has dimension 1 twice"),
        (GATHER, "dim = 1", "dim = 2", "has index_vector_dim 2"),
        (GATHER, "i64: 4, 1", "i64: 5, 1", "has a window of 5 in dimension 0"),
        (GATHER, "i64: 4, 1", "i64: 4", "has 1 numbers in 'slice_sizes'"),
        (GATHER, "3xi32", "3xf32", "has indices of f32, but expected integers"),
        (GATHER, "3x4xf32", "4x3xf32", "has type tensor<4x3xf32> for result 0"),
        (GATHER, "4x8xf32", "*xf32", "has type tensor<*xf32>, but expected a ranked"),
        (GATHER, "xf32", "xf8E5M2", "has elements of type 'f8E5M2', but tk takes"),
        (SCATTER, "xui8", "xi4", "has elements of type 'i4', but tk takes"),
        (SCATTER, "4x?x1xi32", "5x?x1xi32", "has a batch of 4 in the operand"),
        (SCATTER, "4x?xui8", "3x?xui8", "has updates of shape [3, ?], but expected"),
        (SCATTER, "4x?xui8", "4x?xi8", "needs updates with the element type"),
        (SCATTER, "hlo.return", "hlo.abs", "needs a region of one block"),
        (WINDOWS, "i64: 4", "i64: 0", "has 0 as a window's size"),
        (WINDOWS, "window_dimensions", "sizes", "needs a list of integers as 'window"),
        (CONTROL_FLOW, "tensor<i1>", "tensor<i8>", "needs one operand, of type"),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_a_refusal_names_the_op_and_the_cause(program, old, new, message):
    done = convert(program.replace(old, new))
    assert done.returncode == 1
    assert re.search(r"error: 'stablehlo\.\w+' op " + re.escape(message), done.stderr)


def test_damaged_programs_give_a_message_or_valid_ops():
    rng = random.Random(0)
    names = re.findall(
        r'"(stablehlo\.\w+)"',
        (
            Path(__file__).parents[3] / "lib/Conversion/StablehloToTk/StablehloToTk.cpp"
        ).read_text(),
    )
    types = ["tensor<f32>", "tensor<?xi1>", "tensor<0x2xui64>", "tensor<2xi32>", "f32"]
    types += ["tensor<2x2xcomplex<f32>>", "tensor<4xindex>", "tensor<4xf8E5M2>"]

    def damage(program):
        program = re.sub("//.*", "", program)
        pattern, choices = rng.choice(
            [
                (r"(?<=[\[ ])\d+(?=[\],>])", ["-1", "0", "1", "2", str(2**63 - 1)]),
                (r"tensor<[^<>]*>", types),
                (r'(?<=")stablehlo\.\w+', names),
            ]
        )
        if not (matches := list(re.finditer(pattern, program))):
            return program
        found, new = rng.choice(matches), rng.choice(choices)
        if choices is types:
            return program.replace(found[0], new)
        return program[: found.start()] + new + program[found.end() :]

    done = convert(*[damage(damage(p)) for p in PROGRAMS for _ in range(150)])
    assert done.returncode == 1
    assert "'stablehlo.gather' op" in done.stderr
