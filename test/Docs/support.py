# RUN: %python %s %{source}/docs/support.md
"""The table of docs/support.md says what the verifier and the targets do.

test/Execution runs what the oracle lists on every target but cuda, so that must
be the table too. For cuda, it is all compiled to PTX here.
"""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import oracle
from program import spell

CLASSES = {
    "float": list(map(spell, oracle.FLOATS)),
    "integer": list(map(spell, oracle.INTEGERS)),
    "complex": list(map(spell, oracle.COMPLEXES)),
}
OTHER_TYPES = ["i1", "index", "i4", "i128", "si32", "f8E5M2", "f80", "complex<f16>"]
ALL_TYPES = [*itertools.chain(*CLASSES.values()), *OTHER_TYPES]

# E stands for the element type, and V, X and C for tensors of it of rank 1, 2 and 3.
OPS = {
    "softmax": "%y = tk.softmax %x axis(1) : X",
    "scan": "%y = tk.scan KIND %x axis(1) : X",
    "associative_scan": "%y = tk.associative_scan ins(%x : X) identity(%e : E)"
    " axis(1) (%a: E, %b: E) { tk.yield %b : E }",
    "scatter_nd": "%y = tk.scatter_nd KIND %x, %points, %v"
    " : (X, tensor<8x2xi32>, V) -> X",
    "gather_nd": "%y = tk.gather_nd %x, %picks axis(1) batch_dims(1)"
    " : (X, tensor<7x4x1xi32>) -> X",
    "segment_softmax": "%y = tk.segment_softmax KIND, %x : (tensor<7xi32>, X) -> X",
    "sampled_matmul": "%y = tk.sampled_matmul KIND(%rows, %s), %cube, %cube"
    " : (tensor<?xi32>, tensor<7xi32>, C, C) -> X",
    "sparse_matmul": "%y = tk.sparse_matmul KIND(%i, %i, %v) shape[7, 7], %x"
    " : (tensor<8xi32>, tensor<8xi32>, V, X) -> X",
    "prepared_matmul": "%y = tk.prepared_matmul %rows, %v, %x"
    " : (tensor<?xi32>, V, X) -> X",
}
COMBINERS = ["assign", "add", "sub", "mul", "min", "max", "logaddexp"]
GROUPINGS = {"offsets": "offsets(%s)", "ids": "ids(%s) count(3)"}
KINDS = {
    "scan": COMBINERS,
    "scatter_nd": COMBINERS,
    "segment_softmax": GROUPINGS,
    "sampled_matmul": ["csr", "coo"],
    "sparse_matmul": ["csr", "coo"],
}


def function(op, kind, element):
    """On one line, so that a remark's line number tells which it is about."""
    text = (
        f'func.func @"{op} {kind} {element}"'
        "(%x: X, %v: V, %e: E, %i: tensor<8xi32>, %points: tensor<8x2xi32>,"
        " %cube: C, %picks: tensor<7x4x1xi32>, %s: tensor<7xi32>, %rows: tensor<?xi32>)"
        " -> X"
        f" {{ {OPS[op]} return %y : X }}"
    )
    words = {
        "X": "tensor<7x4x E>",
        "V": "tensor<8x E>",
        "C": "tensor<5x4x2x E>",
        "E": element,
        "KIND": GROUPINGS.get(kind, kind),
    }
    for word, meaning in words.items():
        text = re.sub(rf"\b{word}\b", meaning, text)
    return text


def run(*command, cases=(), separator="\n", check=True):
    text = separator.join(function(*case) for case in cases)
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done


def read_table(page):
    """Returns the targets, and their cells for each op, kind and type."""
    table = re.search(r"^\| op \|.*?\n\n", page, re.M | re.S)[0]
    header, _, *rows = (
        [cell.strip() for cell in re.sub(r"[`*]", "", line).split("|")[1:-1]]
        for line in table.strip().splitlines()
    )
    targets, cells = header[3:], {}
    for op, kinds, types, *marks in rows:
        types = [t for name in types.split(", ") for t in CLASSES.get(name, [name])]
        for case in itertools.product([op], kinds.split(", "), types):
            assert case not in cells, case
            cells[case] = dict(zip(targets, marks, strict=True))
    return targets, cells


targets, cells = read_table(Path(sys.argv[1]).read_text())
listed = list(cells)

refusal = run(
    "tk-compile", "-", "--target=?", "-o", "-", cases=listed[:1], check=False
).stderr
assert sorted(targets) == refusal.split("one of ")[1].strip().split(", "), refusal

candidates = [
    (op, kind, element)
    for op in OPS
    for kind in KINDS.get(op, [""])
    for element in ALL_TYPES
]
valid = run(
    "tk-opt",
    "--split-input-file",
    cases=candidates,
    separator="\n// -----\n",
    check=False,
).stdout
accepted = set(re.findall(r'@"(\w+) (\w*) (.*?)"', valid))
assert accepted == set(listed), accepted ^ set(listed)

tested = {
    (op, kind, element)
    for op, kinds in oracle.TYPES.items()
    for kind, dtypes in kinds.items()
    for element in map(spell, dtypes)
}
assert tested == set(listed), tested ^ set(listed)

remarks = run("tk-opt", "--convert-tk-to-onednn=explain", cases=listed).stderr
on_onednn = {
    listed[int(line) - 1]
    for line in re.findall(r":(\d+):\d+: remark: \w+ runs on oneDNN", remarks)
}
for case, marks in cells.items():
    expected = dict.fromkeys(targets, "✓")
    if case in on_onednn:
        expected["onednn"] = "oneDNN"
    assert marks == expected, case

ptx = run("tk-compile", "-", "--target=cuda", "--emit=ptx", "-o", "-", cases=listed)
assert ptx.stdout.count(".entry") >= len(listed)
assert ".extern" not in ptx.stdout, "a kernel needs a library"
