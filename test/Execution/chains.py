# RUN: %python %s %t %{run}
"""Ops over one pattern give the same results as one kernel, and fuse as stated.

The graph has empty rows, and a hub that is cut into fragments.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from program import Case, Program, rng, tensor_type

NODES, ENTRIES = 40, 9000
ROWS = np.where(rng.random(ENTRIES) < 0.7, 3, rng.integers(5, NODES - 2, ENTRIES))
COLUMNS = rng.integers(0, NODES, ENTRIES)
SORTED = np.sort(ROWS)
OFFSETS = np.searchsorted(SORTED, np.arange(NODES + 1)).astype(np.int32)
SPOILED = np.where(rng.random(ENTRIES) < 0.1, rng.choice([-1, NODES], ENTRIES), ROWS)
SKIP = "out_of_bounds(skip)"
ARITHMETIC = {"addf": np.add, "mulf": np.multiply, "maximumf": np.maximum}


class Tensor:
    """A value of the program, and what it is in exact arithmetic."""

    def __init__(self, name, mlir_type, value):
        self.name, self.type, self.value = name, mlir_type, value


class Chains(Program):
    def __init__(self):
        super().__init__()
        self.lines, self.remarks = [], []

    def start(self, *remarks, dynamic=False):
        self.dynamic = dynamic
        self.remarks += remarks

    def given(self, array):
        exact = array.astype(np.float64) if array.dtype.kind == "f" else array
        return Tensor(*self.tensor(array, self.dynamic), exact)

    def normal(self, *shape):
        return self.given(rng.standard_normal(shape, np.float32))

    def size(self, n):
        return self.scalar(n, "index") if self.dynamic else n

    def let(self, text, value, operands=None, mlir_type=None):
        mlir_type = mlir_type or tensor_type(value.shape, "f32", self.dynamic)
        if operands:
            text += f" : ({', '.join(x.type for x in operands)}) -> TYPE"
        name = f"%t{len(self.lines)}"
        self.lines.append(f"  {name} = {text.replace('TYPE', mlir_type)}")
        return Tensor(name, mlir_type, value)

    def full(self, shape, number):
        sizes = ", ".join(map(self.size, shape)) if self.dynamic else ""
        value = np.full(shape, number)
        empty = self.let(f"tensor.empty({sizes}) : TYPE", value)
        scalar = self.scalar(number, "f32")
        text = f"linalg.fill ins({scalar} : f32) outs({empty.name} : TYPE) -> TYPE"
        return self.let(text, value)

    def generic(self, inputs, out, body, value):
        """Each operand has the first dimensions of the longest."""
        rank = max(x.value.ndim for x in inputs)
        loops = [f"d{dim}" for dim in range(rank)]
        maps = ", ".join(
            f"affine_map<({', '.join(loops)}) -> ({', '.join(loops[: x.value.ndim])})>"
            for x in (*inputs, out)
        )
        kinds = ", ".join(
            '"parallel"' if dim < value.ndim else '"reduction"' for dim in range(rank)
        )
        arguments = ", ".join(f"%{name}: f32" for name in "abc"[: len(inputs) + 1])
        return self.let(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
            f" ins({', '.join(x.name for x in inputs)}"
            f" : {', '.join(x.type for x in inputs)}) outs({out.name} : TYPE)"
            f" {{ ^bb0({arguments}): {body} linalg.yield %y : f32 }} -> TYPE",
            value,
        )

    def map(self, op, a, b):
        """`b` is broadcast."""
        value = ARITHMETIC[op](a.value.T, b.value.T).T
        body = f"%y = arith.{op} %a, %b : f32"
        return self.generic([a, b], self.full(value.shape, 0.0), body, value)

    def tanh(self, x):
        return self.let(f"math.tanh {x.name} : TYPE", np.tanh(x.value))

    def reduce(self, op, x, start):
        value = ARITHMETIC[op].reduce(x.value, -1, initial=start)
        body = f"%y = arith.{op} %a, %b : f32"
        return self.generic([x], self.full(value.shape, start), body, value)

    def view(self, x, text, value):
        """A reshape or slice, of static sizes."""
        return self.let(text.format(f"{x.name}", f": {x.type}") + " TYPE", value)

    def indices(self, ids):
        size = ENTRIES
        if self.dynamic:
            text = f"tensor.dim {ids.name}, %zero : {ids.type}"
            size = self.let(text, None, mlir_type="index").name
        return self.let(
            f"tensor.expand_shape {ids.name} [[0, 1]] output_shape [{size}, 1]"
            f" : {ids.type} into TYPE",
            ids.value,
            mlir_type=ids.type.replace("xi", "x1xi"),
        )

    def gather(self, x, ids):
        at = self.indices(ids)
        text = f"tk.gather_nd {x.name}, {at.name}"
        return self.let(text, x.value[ids.value], [x, at])

    def scatter(self, kind, dest, ids, updates, keywords=""):
        at, value = self.indices(ids), dest.value.copy()
        rows = ids.value + NODES * (ids.value < 0) * ("wrap" in keywords)
        kept = (rows >= 0) & (rows < len(value))
        ufunc = {"add": np.add, "sub": np.subtract, "max": np.maximum}[kind]
        ufunc.at(value, rows[kept], updates.value[kept])
        text = f"tk.scatter_nd {kind} {dest.name}, {at.name}, {updates.name} {keywords}"
        return self.let(text, value, [dest, at, updates])

    def softmax(self, segments, x, keywords="", count=NODES):
        is_csr = segments.value is OFFSETS
        ids = SORTED if is_csr else segments.value
        value = np.zeros_like(x.value)
        for segment in np.unique(ids[(ids >= 0) & (ids < count)]):
            terms = np.exp(x.value[ids == segment])
            value[ids == segment] = terms / terms.sum(0)
        form = f"offsets({segments.name})"
        if not is_csr:
            form = f"ids({segments.name}) count({self.size(count)})"
        text = f"tk.segment_softmax {form}, {x.name} {keywords}"
        return self.let(text, value, [segments, x])

    def dots(self, rows, columns, a, b):
        form, ids = ("csr", SORTED) if rows.value is OFFSETS else ("coo", rows.value)
        text = (
            f"tk.sampled_matmul {form}({rows.name}, {columns.name}), {a.name}, {b.name}"
        )
        value = (a.value[ids] * b.value[columns.value]).sum(-1)
        return self.let(text, value, [rows, columns, a, b])

    def multiply(self, rows, columns, values, b, keywords=""):
        form, ids = ("csr", SORTED) if rows.value is OFFSETS else ("coo", rows.value)
        to, source = (ids, columns.value)[:: -1 if "adjoint_a" in keywords else 1]
        kept = (to >= 0) & (to < NODES) & (source >= 0) & (source < NODES)
        value = np.zeros_like(b.value)
        np.add.at(
            value, to[kept], values.value[kept, ..., None] * b.value[source[kept]]
        )
        text = (
            f"tk.sparse_matmul {form}({rows.name}, {columns.name}, {values.name})"
            f" shape[{self.size(NODES)}, {self.size(NODES)}], {b.name} {keywords}"
        )
        return self.let(text, value, [rows, columns, values, b])

    def expect(self, *tensors):
        for x in tensors:
            self.cases.append(Case(x.name, x.type, np.float32, None))
            self.cases[-1].gives(x.value, within=2e-5 * np.abs(x.value).max())

    def text(self):
        types = ", ".join(case.type for case in self.cases)
        return "\n".join(
            [
                f"func.func @main({', '.join(self.arguments)}) -> ({types}) {{",
                "  %zero = arith.constant 0 : index",
                *self.lines,
                f"  return {', '.join(case.text for case in self.cases)} : {types}",
                "}\n",
            ]
        )

    def check_remarks(self):
        passes = ["--convert-elementwise-to-linalg", "--canonicalize", "--cse"]
        said = subprocess.run(
            ["tk-opt", *passes, "--tk-fuse-linalg", "--tk-form-kernels=explain"],
            input=self.text(),
            capture_output=True,
            text=True,
            check=True,
        ).stderr
        remarks = [line.partition("remark: ")[2] for line in said.splitlines()]
        remarks = [remark for remark in remarks if "by segment" in remark]
        assert remarks == self.remarks, "\n".join(remarks)


def fused(*ops):
    return "fused by segment: " + ", ".join(ops)


def apart(op, reason):
    return f"not fused by segment with {op}: {reason}"


SOFTMAX, DOTS, PRODUCT = "segment_softmax", "sampled_matmul", "sparse_matmul"
SCATTER, GENERIC = "scatter_nd", "linalg.generic"
p = Chains()

for dynamic in False, True:
    # Graph attention from an edge list, with a writer, and with its weights.
    p.start(fused(SOFTMAX, SCATTER), dynamic=dynamic)
    rows, columns = p.given(ROWS), p.given(COLUMNS)
    query, key = (
        p.gather(p.normal(NODES, 3), rows),
        p.gather(p.normal(NODES, 3), columns),
    )
    weights = p.softmax(rows, p.tanh(p.map("addf", query, key)), count=NODES + 5)
    messages = p.map("mulf", p.gather(p.normal(NODES, 3, 5), columns), weights)
    sums = p.scatter("add", p.full((NODES, 3, 5), 0.0), rows, messages, "wrap_negative")
    p.expect(p.map("addf", sums, p.normal(NODES)), weights)

    # Attention on CSR.
    p.start(fused(DOTS, SOFTMAX, PRODUCT), dynamic=dynamic)
    offsets, columns = p.given(OFFSETS), p.given(COLUMNS)
    scores = p.dots(offsets, columns, p.normal(NODES, 5, 19), p.normal(NODES, 5, 19))
    weights = p.softmax(offsets, p.map("mulf", scores, p.normal(ENTRIES)))
    p.expect(p.multiply(offsets, columns, weights, p.normal(NODES, 5, 9)))

# Scores that are a reduction, two softmaxes, and two users.
p.start(fused(GENERIC, SOFTMAX, SOFTMAX, PRODUCT, SCATTER))
rows, columns, x = p.given(ROWS), p.given(COLUMNS), p.normal(NODES, 70)
scores = p.reduce(
    "maximumf", p.map("addf", p.gather(x, rows), p.gather(x, columns)), 4.0
)
weights = p.softmax(rows, p.map("mulf", p.softmax(rows, scores), p.normal(ENTRIES)))
product = p.multiply(columns, rows, weights, x, "adjoint_a")
p.expect(product, p.scatter("max", p.full((NODES,), 0.001), rows, weights))

# No softmax, and costly work that is broadcast.
p.start(fused(GENERIC, GENERIC, SCATTER))
rows, columns, x = p.given(ROWS), p.given(COLUMNS), p.normal(NODES, 8)
gate = p.tanh(p.reduce("addf", p.gather(x, columns), 0.5))
messages = p.map("mulf", p.normal(ENTRIES, 4), gate)
p.expect(p.scatter("sub", p.tanh(p.normal(NODES, 4)), rows, messages))

# One head on CSR, whose scores are returned too.
p.start(fused(DOTS, SOFTMAX, PRODUCT))
offsets, columns, x = p.given(OFFSETS), p.given(COLUMNS), p.normal(NODES, 4)
scores = p.dots(offsets, columns, x, x)
p.expect(p.multiply(offsets, columns, p.softmax(offsets, scores), x), scores)

# Bad rows and columns are skipped.
p.start(fused(SOFTMAX, PRODUCT))
rows, columns = p.given(SPOILED), p.given(SPOILED[::-1].copy())
weights = p.softmax(rows, p.normal(ENTRIES), SKIP)
p.expect(p.multiply(rows, columns, weights, p.normal(NODES, 2), SKIP))

# A skipped entry still has a score.
p.start(apart(SOFTMAX, "a result is needed for entries that the chain would skip"))
rows, columns, x = p.given(SPOILED), p.given(COLUMNS), p.normal(NODES, 4)
scores = p.dots(columns, columns, x, x)
p.expect(p.softmax(rows, scores, SKIP), scores)

# The softmax drops the ids that the scatter wraps.
p.start(apart(SCATTER, "it has other offsets or ids"))
rows = p.given(SPOILED)
weights = p.map("addf", p.softmax(rows, p.normal(ENTRIES), SKIP), p.normal(ENTRIES))
p.expect(
    p.scatter("add", p.full((NODES,), 1.0), rows, weights, f"{SKIP} wrap_negative")
)

p.start(apart(PRODUCT, "it has other offsets or ids"))
rows, columns = p.given(ROWS), p.given(COLUMNS)
weights = p.softmax(columns, p.normal(ENTRIES))
p.expect(p.multiply(rows, columns, weights, p.normal(NODES, 2)))

# A later softmax drops the ids past its own count.
p.start(
    apart(SOFTMAX, "one skips bad entries, and may have another number of segments")
)
rows = p.given(ROWS)
p.expect(p.softmax(rows, p.softmax(rows, p.normal(ENTRIES)), SKIP, count=9))

# Packed rows, whose keys serve both the scores and the messages.
p.start(fused(GENERIC, SOFTMAX, SCATTER))
rows, columns = p.given(ROWS), p.given(COLUMNS)
packed = p.gather(p.normal(NODES, 24), columns)
text = (
    f"tensor.expand_shape {{}} [[0], [1, 2]] output_shape [{ENTRIES}, 2, 12] {{}} into"
)
packed = p.view(packed, text, packed.value.reshape(-1, 2, 12))
text = f"tensor.extract_slice {{}}[0, 0, 5] [{ENTRIES}, 2, 7] [1, 1, 1] {{}} to"
keys = p.map("addf", p.view(packed, text, packed.value[..., 5:]), p.normal(ENTRIES, 2))
messages = p.map("mulf", keys, p.softmax(rows, p.reduce("addf", keys, 0.0)))
text = "tensor.collapse_shape {} [[0], [1, 2]] {} into"
messages = p.view(messages, text, messages.value.reshape(-1, 14))
p.expect(p.scatter("add", p.full((NODES, 14), 0.0), rows, messages))

p.check_remarks()
p.run(Path(sys.argv[1]), sys.argv[2:])
