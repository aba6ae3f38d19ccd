# RUN: %python %s %t %{run}
"""Products, scatters and gathers that take the place of transposes and broadcasts, and
transposed constants."""

import numpy as np
import oracle
from program import Program, element_type, rng, tensor_type


def small(*shape, dtype=np.float32):
    """Sums of these are exact in any order."""
    return rng.integers(-4, 5, shape).astype(dtype)


class Steps:
    """Ops on values that are a name, a type and what they must hold."""

    def __init__(self, program, dynamic=False):
        self.program, self.dynamic = program, dynamic

    def input(self, array, attributes=""):
        return *self.program.tensor(array, self.dynamic, attributes=attributes), array

    def add(self, spell, array):
        """Only what is passed to `expect` becomes a result."""
        mlir_type = tensor_type(array.shape, element_type(array), self.dynamic)
        name = f"%step{len(self.program.steps)}"
        self.program.steps.append(f"{name} = {spell(mlir_type)}")
        return name, mlir_type, array

    def into_zeros(self, op, operands, array, suffix=""):
        names, types, _ = zip(*operands, strict=True)
        outs, outs_type, _ = self.input(np.zeros_like(array, order="C"))
        ins = f"ins({', '.join(names)} : {', '.join(types)})"
        text = f"linalg.{op} {ins} outs({outs} : {outs_type}) "
        return self.add(lambda result: text + (suffix or f"-> {result}"), array)

    def constant(self, array):
        data = array.tobytes().hex()
        return self.add(lambda t: f'arith.constant dense<"0x{data}"> : {t}', array)

    def transpose(self, x, *order):
        suffix = f"permutation = {list(order)}"
        return self.into_zeros("transpose", [x], x[2].transpose(order), suffix)

    def repeat(self, x, count):
        return self.into_zeros(
            "broadcast", [x], np.stack([x[2]] * count), "dimensions = [0]"
        )

    def merge_batches(self, x):
        text = f"tensor.collapse_shape {x[0]} [[0, 1], [2], [3]] : {x[1]} into "
        return self.add(text.__add__, x[2].reshape(-1, *x[2].shape[2:]))

    def index(self, op, table, at, keywords, array, *updates):
        indices = *self.program.tensor(at, self.dynamic, static_last=True), at
        names, types, _ = zip(table, indices, *updates, strict=True)
        text = f"tk.{op} {', '.join(names)} {keywords} : ({', '.join(types)}) -> "
        return self.add(text.__add__, array.astype(table[2].dtype))

    def gather(self, table, at, keywords=""):
        array, *_ = oracle.gather_nd(table[2], at, keywords)
        return self.index("gather_nd", table, at, keywords, array)

    def scatter(self, table, at, updates, keywords=""):
        array, *_ = oracle.scatter_nd("add", table[2], at, updates[2], keywords)
        return self.index("scatter_nd add", table, at, keywords, array, updates)

    def expect(self, x):
        name, mlir_type, array = x
        text = f"tensor.cast {name} : {mlir_type} to {mlir_type}"
        self.program.add(text, mlir_type, array.dtype, print).gives(array)

    def expect_product(self, op, a, b):
        self.expect(self.into_zeros(op, [a, b], a[2] @ b[2]))


class ProgramOfSteps(Program):
    def __init__(self):
        super().__init__()
        self.steps = []

    def text(self):
        signature, rest = super().text().split("\n", 1)
        return "\n".join([signature, *self.steps, rest])


with ProgramOfSteps() as p:
    static, dynamic = Steps(p), Steps(p, dynamic=True)

    # Whole and partial tiles, squares and blocks of the depth; and one row.
    for s, (m, n, k), dtype in [
        (dynamic, (19, 70, 275), np.float32),
        (static, (3, 37, 21), np.float64),
        (static, (1, 50, 40), np.float32),
    ]:
        a = s.transpose(s.input(small(k, m, dtype=dtype)), 1, 0)
        b = s.transpose(s.input(small(n, k, dtype=dtype)), 1, 0)
        s.expect_product("matmul", a, b)

    # Attention's scores, from tensors of batch x position x head x feature.
    s = static
    for batch in 1, 2:
        q = s.transpose(s.input(small(batch, 9, 3, 17)), 0, 2, 1, 3)
        k = s.transpose(s.input(small(batch, 33, 3, 17)), 0, 2, 3, 1)
        s.expect_product("batch_matmul", s.merge_batches(q), s.merge_batches(k))

    weights = s.repeat(s.transpose(s.constant(small(5, 7)), 1, 0), 2)
    s.expect_product("batch_matmul", s.input(small(2, 4, 7)), weights)

    for dtype, order in (np.int8, (1, 2, 0)), (np.complex64, (0, 2, 1)):
        s.expect(s.transpose(s.constant(small(67, 2, 3, dtype=dtype)), *order))

# Thin products, with tails of terms and of outputs.
with ProgramOfSteps() as p:
    s = Steps(p, dynamic=True)
    for (m, n, k), dtype in [((3, 301, 35), np.float64), ((37, 1, 67), np.int32)]:
        a, b = (s.input(small(2, *shape, dtype=dtype)) for shape in [(m, k), (k, n)])
        s.expect_product("batch_matmul", a, b)
    s = Steps(p)
    b = s.transpose(s.input(small(2, 13, 35)), 0, 2, 1)
    s.expect_product("batch_matmul", s.input(small(2, 5, 35)), b)

with ProgramOfSteps() as p:
    static, dynamic = Steps(p), Steps(p, dynamic=True)
    at = np.array([[4], [0], [4]])

    # Columns, whose updates are transposed too.
    s = dynamic
    x = s.transpose(s.input(small(9, 5), "{tk.donated}"), 1, 0)
    updates = s.transpose(s.input(small(9, 3)), 1, 0)
    s.expect(s.transpose(s.scatter(x, at, updates), 1, 0))
    s.expect(s.transpose(s.gather(s.transpose(s.input(small(9, 5)), 1, 0), at), 1, 0))

    # Two indexed dimensions that stay together, or do not, and two of positions.
    s, points = static, rng.integers(0, 4, (2, 3, 2))
    for order, axis in ((1, 2, 3, 0), 1), ((2, 3, 1, 0), 0), ((3, 1, 0, 2), 0):
        keywords = f"axis({axis})"
        source = s.input(small(4, 5, 6, 7), "{tk.donated}")
        slices = s.gather(s.transpose(source, *order), points, keywords)
        y = s.scatter(s.transpose(source, *order), points, slices, keywords)
        s.expect(s.transpose(y, *np.argsort(order).tolist()))
        # The old value is still needed.
        s.expect(s.transpose(source, 0, 1, 3, 2))
