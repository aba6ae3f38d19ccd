# RUN: %python %s %t %{run}
"""Indices and sparse values that are computed within the ops that use them."""

import subprocess

import numpy as np
import oracle
from program import Program, element_type, rng, sample


class Computing(Program):
    """An array that one of these methods returns is computed by the program. They
    have dynamic sizes, but for those of 1 and 2."""

    def __init__(self):
        super().__init__()
        self.lines, self.known = [], {}

    def type_of(self, array):
        sizes = [str(size) if size <= 2 else "?" for size in array.shape]
        return f"tensor<{'x'.join([*sizes, element_type(array)])}>"

    def tensor(self, array, *how, **more):
        if id(array) in self.known:
            return self.known[id(array)][1], self.type_of(array)
        return super().tensor(array, *how, **more)

    def given(self, array):
        self.known[id(array)] = array, self.argument(array, self.type_of(array))
        return array

    def let(self, array, text):
        name = f"%t{len(self.lines)}"
        self.lines.append(f"{name} = {text.replace('TYPE', self.type_of(array))}")
        self.known[id(array)] = array, name
        return array

    def name(self, array):
        return self.known[id(array)][1]

    def typed(self, arrays):
        return ", ".join(map(self.name, arrays)), ", ".join(map(self.type_of, arrays))

    def sizes(self, shape):
        return [str(n) if n <= 2 else self.scalar(n, "index") for n in shape]

    def empty(self, like):
        sizes = ", ".join(size for size in self.sizes(like.shape) if "%" in size)
        return self.let(np.empty_like(like), f"tensor.empty({sizes}) : TYPE")

    def map(self, result, body, *inputs):
        """Each input has the leading dimensions of the result."""
        tensors = [*inputs, self.empty(result)]
        dims = [", ".join(f"d{d}" for d in range(t.ndim)) for t in tensors]
        maps = ", ".join(f"affine_map<({dims[-1]}) -> ({at})>" for at in dims)
        loops = ", ".join(['"parallel"'] * result.ndim)
        ins = "ins({} : {})".format(*self.typed(inputs)) if inputs else ""
        arguments = [f"%a{n}: {element_type(t)}" for n, t in enumerate(tensors)]
        return self.let(
            result,
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{loops}]}}"
            f" {ins} outs({self.name(tensors[-1])} : TYPE) {{\n"
            f"^bb0({', '.join(arguments)}):\n{body}\n"
            f"linalg.yield %r : {element_type(result)} }} -> TYPE",
        )

    def iota(self, shape, dim):
        body = (
            f"%i = linalg.index {dim} : index\n%r = arith.index_cast %i : index to i64"
        )
        return self.map(np.indices(shape)[dim].copy(), body)

    def narrow(self, x):
        return self.map(x.astype(np.int32), "%r = arith.trunci %a0 : i64 to i32", x)

    def wrap(self, x, size):
        body = f"""%zero = arith.constant 0 : i64
            %size = arith.constant {size} : i64
            %is_negative = arith.cmpi slt, %a0, %zero : i64
            %sum = arith.addi %a0, %size : i64
            %r = arith.select %is_negative, %sum, %a0 : i64"""
        return self.map(np.where(x < 0, x + size, x), body, x)

    def multiply(self, a, b):
        return self.map(a * b, f"%r = arith.mulf %a0, %a1 : {element_type(a)}", a, b)

    def column(self, x):
        groups = [[d] for d in range(x.ndim - 1)] + [[x.ndim - 1, x.ndim]]
        return self.let(
            x[..., None].copy(),
            f"tensor.expand_shape {self.name(x)} {groups} output_shape"
            f" [{', '.join(self.sizes(x.shape))}, 1] : {self.type_of(x)} into TYPE",
        )

    def concat(self, *parts):
        names, types = self.typed([self.column(part) for part in parts])
        text = f"tensor.concat dim({parts[0].ndim}) {names} : ({types}) -> TYPE"
        return self.let(np.stack(parts, -1), text)

    def insert(self, *parts):
        """Stacks vectors as torch-mlir does."""
        stack = self.empty(np.stack(parts, -1))
        size = f"%n{len(self.lines)}"
        self.lines.append(
            f"{size} = tensor.dim {self.name(stack)}, %c0 : {self.type_of(stack)}"
        )
        for n, part in enumerate(parts):
            text = (
                f"tensor.insert_slice {self.name(part)} into {self.name(stack)}"
                f"[0, {n}] [{size}, 1] [1, 1] : {self.type_of(part)} into TYPE"
            )
            stack = self.let(np.stack(parts, -1), text)
        return stack

    def select(self, a, b):
        body = f"""%j = linalg.index {a.ndim} : index
            %is_first = arith.cmpi eq, %j, %c0 : index
            %r = arith.select %is_first, %a0, %a1 : {element_type(a)}"""
        return self.map(np.stack([a, b], -1), body, a, b)

    def row(self, x, n):
        size = f"%n{len(self.lines)}"
        self.lines.append(
            f"{size} = tensor.dim {self.name(x)}, %c1 : {self.type_of(x)}"
        )
        return self.let(
            x[n].copy(),
            f"tensor.extract_slice {self.name(x)}[{n}, 0] [1, {size}] [1, 1]"
            f" : {self.type_of(x)} to TYPE",
        )

    def take(self, table, at):
        names, types = self.typed([table, self.column(at)])
        return self.let(table[at], f"tk.gather_nd {names} : ({types}) -> TYPE")

    def text(self):
        header, rest = super().text().split("\n", 1)
        constants = [f"%c{n} = arith.constant {n} : index" for n in range(2)]
        return "\n".join([header, *constants, *self.lines, rest])

    def run(self, folder, tk_run):
        fuse = ["tk-opt", "--tk-form-kernels", "--canonicalize"]
        fused = subprocess.check_output(fuse, input=self.text(), text=True)
        for name in "linalg.generic", "tensor.concat", "_slice":
            assert name not in fused, f"{name} has not fused:\n{fused}"
        super().run(folder, tk_run)


N, E = 37, 301

with Computing() as p:

    def indices(*shape, low=0):
        return p.given(rng.integers(low, N, shape))

    def floats(*shape, dtype=np.float32):
        return sample(shape, dtype)

    def scatter(kind, dest, at, updates, keywords=""):
        p.scatter_nd(kind, dest, at, updates, keywords, dynamic=True)

    def multiply(form, structure, values, width, keywords=""):
        b = floats(N, width, dtype=values.dtype)
        p.sparse_matmul(form, structure, values, (N, N), b, keywords)

    # Each way to stack.
    at = p.concat(p.wrap(indices(E, low=-N), N), p.iota((E,), 0))
    scatter("add", floats(N, E), at, floats(E))
    at = p.wrap(p.insert(indices(E, low=-N), indices(E, low=-2 * N)), N)
    p.gather_nd(floats(N, N, 3), at, "out_of_bounds(skip)", dynamic=True)
    at = p.narrow(p.select(indices(E), indices(E)))
    p.gather_nd(floats(N, N), at, dynamic=True)
    scatter("assign", floats(N, N), at, floats(E))

    # Elements along the first axis, whose indices are not evenly spaced.
    for rows, dtype in (9, np.float32), (2000, np.float32), (9, oracle.bfloat16):
        at = p.concat(indices(rows, 41), p.iota((rows, 41), 1))
        scatter("add", floats(N, 41, dtype=dtype), at, floats(rows, 41, dtype=dtype))
    at = p.concat(indices(3, 5, 19), p.iota((3, 5, 19), 2))
    scatter("max", floats(3, N, 19), at, floats(3, 5, 19), "axis(1) batch_dims(1)")

    # Tasks share out a position that is part of the index, wherever it stands.
    at = p.concat(indices(150, 203), p.iota((150, 203), 1))
    scatter("assign", floats(N, 203), at, floats(150, 203))
    at = p.concat(p.wrap(p.iota((3, 67, 150), 1), 67), indices(3, 67, 150))
    scatter("mul", floats(67, N), p.narrow(at), sample((3, 67, 150), np.float32, "mul"))

    # Indices that are looked up, and that read no memory at all.
    scatter("add", floats(N, 5), p.column(p.take(indices(N), indices(E))), floats(E, 5))
    p.gather_nd(floats(N, 4), p.column(p.iota((N - 3,), 0)), dynamic=True)

    # A graph convolution's weights, from a list of edges in any order, and in order.
    for order, width, keywords in [
        (False, 1, ""),
        (False, 70, "adjoint_a deterministic"),
        (True, 70, ""),
    ]:
        edges = rng.integers(0, N, (2, E))
        edges = p.given(np.sort(edges) if order else edges)
        rows, columns = p.narrow(p.row(edges, 0)), p.narrow(p.row(edges, 1))
        scale = p.given(floats(N))
        weights = p.multiply(p.take(scale, rows), p.take(scale, columns))
        multiply("coo", [rows, columns], weights, width, keywords)

    for dtype, width, keywords in [
        (np.float32, 1, ""),
        (np.float16, 20, ""),
        (np.float32, 1, "adjoint_a"),
    ]:
        offsets = p.given(np.r_[0, np.sort(rng.integers(0, E, N - 1)), E])
        columns = p.narrow(p.wrap(indices(E, low=-N), N))
        scale = p.take(p.given(floats(N, dtype=dtype)), columns)
        values = p.multiply(p.given(floats(E, dtype=dtype)), scale)
        multiply("csr", [p.narrow(offsets), columns], values, width, keywords)

    pairs = p.concat(indices(E), p.wrap(indices(E, low=-2 * N), N))
    multiply("coo", [pairs], floats(E), 3, "out_of_bounds(skip)")
    ids = p.narrow(p.wrap(indices(E, low=-N), N))
    p.segment_softmax("ids", ids, N, floats(E, 3), dynamic=True)
    pairs = p.insert(p.wrap(indices(E, low=-N), N), indices(E))
    p.sampled_matmul("coo", [pairs], floats(N, 9), floats(N, 9))
