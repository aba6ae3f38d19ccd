# RUN: %python %s %t %{run}
"""Elementwise neighbours and slices change no result.

Each program appears twice. One copy also returns every intermediate, which keeps
them from fusing, and the other must agree with it.
"""

import numpy as np
import oracle
from program import Case, Program, rng, sample, spell, tensor_type

F32, BF16 = np.dtype(np.float32), np.dtype(oracle.bfloat16)


class Tensor:
    def __init__(self, name, shape, dtype, dynamic):
        self.name, self.shape, self.dtype = name, tuple(shape), np.dtype(dtype)
        self.element = spell(dtype)
        self.type = tensor_type(shape, self.element, dynamic)


class Copy:
    """Writes one copy of a program."""

    def __init__(self, program, fused, dynamic):
        self.program, self.fused, self.dynamic = program, fused, dynamic

    def argument(self, array, static_last=False):
        name, mlir_type = self.program.tensor(array, self.dynamic, static_last)
        tensor = Tensor(name, array.shape, array.dtype, self.dynamic)
        tensor.type = mlir_type
        return tensor

    def let(self, shape, dtype, text, *, shown=True):
        """`text` is an op in which TYPE stands for the type of its result."""
        tensor = Tensor(f"%t{len(self.program.lines)}", shape, dtype, self.dynamic)
        self.program.lines.append(
            f"{tensor.name} = {text.replace('TYPE', tensor.type)}"
        )
        if shown and not self.fused:
            self.program.shown.append(tensor)
        return tensor

    def size(self, n):
        return self.program.scalar(n, "index") if self.dynamic else str(n)

    def map(self, shape, dtype, body, *inputs):
        """Each input is a tensor and its dimensions, as in (x, "d0, d2")."""
        sizes = ", ".join(map(self.size, shape)) if self.dynamic else ""
        init = self.let(shape, dtype, f"tensor.empty({sizes}) : TYPE", shown=False)
        dims = ", ".join(f"d{d}" for d in range(len(shape)))
        inputs = [i if isinstance(i, tuple) else (i, dims) for i in inputs]
        tensors = [tensor for tensor, _ in inputs]
        maps = [f"affine_map<({dims}) -> ({at})>" for _, at in [*inputs, (init, dims)]]
        arguments = [f"%a{n}: {t.element}" for n, t in enumerate([*tensors, init])]
        ins = f"ins({operands(tensors, ' : ')})" if tensors else ""
        iterators = ", ".join(['"parallel"'] * len(shape))
        return self.let(
            shape,
            dtype,
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = "
            f"[{iterators}]}} {ins} outs({init.name} : TYPE) {{\n"
            f"^bb0({', '.join(arguments)}): {body}\n"
            f"linalg.yield %r : {init.element} }} -> TYPE",
        )

    def slice(self, x, steps):
        """x[1::steps[0], 1::steps[1], ...]"""
        shape = [len(range(1, n, s)) for n, s in zip(x.shape, steps, strict=True)]
        sizes = ", ".join(map(self.size, shape))
        text = f"{x.name}{[1] * len(shape)} [{sizes}] {list(steps)} : {x.type} to TYPE"
        view = self.let(shape, x.dtype, f"tensor.extract_slice {text}", shown=False)
        if self.fused:
            return view
        zero = f"%z = arith.constant 0.0 : {x.element}"
        return self.map(shape, x.dtype, f"{zero}\n%r = arith.addf %a0, %z : f32", view)

    def along(self, op, x, rest):
        return self.let(x.shape, x.dtype, f"tk.{op} {x.name} {rest} : TYPE")

    def scatter(self, kind, dest, indices, updates):
        text = operands([dest, indices, updates], " : (") + ") -> TYPE"
        return self.let(dest.shape, dest.dtype, f"tk.scatter_nd {kind} {text}")

    def sparse_matmul(self, indices, values, rows, b):
        text = (
            f"tk.sparse_matmul coo({indices.name}, {values.name}) "
            f"shape[{self.size(rows)}, {self.size(b.shape[0])}], {b.name} "
            f": ({indices.type}, {values.type}, {b.type}) -> TYPE"
        )
        return self.let((rows, b.shape[1]), b.dtype, text)


def operands(tensors, between):
    names, types = zip(*((t.name, t.type) for t in tensors), strict=True)
    return ", ".join(names) + between + ", ".join(types)


class Pairs(Program):
    def __init__(self):
        super().__init__()
        self.lines, self.shown, self.models = [], [], {}

    def both(self, build, *arrays, dynamic=False, within=1e-5):
        """`within` is relative to the largest result."""
        unfused = build(Copy(self, False, dynamic), *arrays)
        fused = build(Copy(self, True, dynamic), *arrays)
        self.shown.append(fused)
        self.models[fused] = unfused, within

    def run(self, folder, tk_run):
        def load(tensor):
            saved = np.load(folder / f"out{self.shown.index(tensor)}.npy")
            return oracle.widen(saved.view(tensor.dtype))

        def expect(tensor, within):
            want = load(tensor)
            return want, within * np.abs(want[np.isfinite(want)]).max()

        for tensor in self.shown:
            model = self.models.get(tensor, (tensor, 0))
            text = f"tensor.cast {tensor.name} : {tensor.type} to {tensor.type}"
            self.cases.append(
                Case(text, tensor.type, tensor.dtype, lambda m=model: expect(*m))
            )
        super().run(folder, tk_run)

    def text(self):
        header, rest = super().text().split("\n", 1)
        return "\n".join([header, *self.lines, rest])


SCALE_AND_ADD = """%c = arith.constant 0.125 : {0}
    %s = arith.mulf %a0, %c : {0}
    %r = arith.addf %s, %a1 : {0}"""
CAUSAL = """%i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %r = arith.cmpi ule, %j, %i : index"""
SELECT = """%low = arith.constant 0xFF800000 : f32
    %r = arith.select %a1, %a0, %low : f32"""
RELU = """%zero = arith.constant 0.0 : f32
    %s = arith.addf %a0, %a1 : f32
    %r = arith.maximumf %s, %zero : f32"""


def masked(op, rest, mask_dims):
    def build(c, x, mask):
        x, mask = c.argument(x), c.argument(mask)
        body = SCALE_AND_ADD.format(x.element)
        return c.along(op, c.map(x.shape, x.dtype, body, x, (mask, mask_dims)), rest)

    return build


def selected(c, x, mask=None):
    x = c.argument(x)
    mask = c.map(x.shape[1:], bool, CAUSAL) if mask is None else c.argument(mask)
    scores = c.map(x.shape, F32, SELECT, x, (mask, "d1, d2"))
    return c.along("softmax", scores, "axis(2) zero_if_masked")


def cast_around(c, x):
    wide = c.map(x.shape, F32, "%r = arith.sitofp %a0 : i8 to f32", c.argument(x))
    sums = c.along("scan add", wide, "axis(1) reverse")
    return c.map(x.shape, np.int32, "%r = arith.fptosi %a0 : f32 to i32", sums)


def rounded_between(c, x):
    narrow = c.map(x.shape, BF16, "%r = arith.truncf %a0 : f32 to bf16", c.argument(x))
    peaks = c.along("scan max", narrow, "axis(1)")
    return c.map(x.shape, F32, "%r = arith.extf %a0 : bf16 to f32", peaks)


def sliced(op, rest, steps):
    return lambda c, x: c.along(op, c.slice(c.argument(x), steps), rest)


def weighted_scatter(c, dest, indices, updates, weights):
    inputs = c.argument(updates), (c.argument(weights), "d0, d2")
    scaled = c.map(updates.shape, F32, "%r = arith.mulf %a0, %a1 : f32", *inputs)
    return c.scatter("add", c.argument(dest), c.argument(indices, True), scaled)


def sliced_scatter(c, dest, indices, updates):
    dest = c.slice(c.argument(dest), (2, 1))
    updates = c.slice(c.argument(updates), (1, 2))
    return c.scatter("max", dest, c.argument(indices, True), updates)


def dense_layer(c, indices, values, b, bias):
    b = c.slice(c.argument(b), (1, 1))
    product = c.sparse_matmul(c.argument(indices), c.argument(values), 40, b)
    return c.map(product.shape, F32, RELU, product, (c.argument(bias), "d1"))


def normal(*shape, dtype=F32):
    return sample(shape, dtype)


with Pairs() as p:
    # Short and long rows, few and many columns, and masks along each of them.
    for op, within in (("softmax", 2e-5), ("scan add", 1e-4)):
        for shape, axis, dims, dynamic in (
            ((3, 5, 203), 2, (1, 2), True),
            ((7, 9, 6), 2, (1, 2), False),
            ((3, 50, 3), 1, (1, 2), False),
            ((2, 50, 3), 1, (1,), False),
            ((2, 50, 11), 1, (1, 2), True),
            ((2, 50, 11), 1, (2,), True),
            ((3, 3, 1), 1, (1,), True),
            ((37, 3, 21), 0, (0, 2), False),
            ((2, 1, 70001), 2, (2,), False),
        ):
            build = masked(op, f"axis({axis})", ", ".join(f"d{d}" for d in dims))
            mask = normal(*(shape[d] for d in dims))
            p.both(build, normal(*shape), mask, dynamic=dynamic, within=within)
        p.both(sliced(op, "axis(1)", (2, 3)), normal(9, 400), within=within)
        p.both(sliced(op, "axis(0)", (1, 1, 2)), normal(40, 4, 50), within=within)
        column = normal(4, 2)
        p.both(sliced(op, "axis(0)", (1, 1)), column, dynamic=True, within=within)
    x, mask = normal(4, 77, dtype=BF16), normal(77, dtype=BF16)
    p.both(masked("softmax", "axis(1)", "d1"), x, mask, within=2**-7)

    p.both(selected, normal(2, 45, 45))
    p.both(selected, normal(2, 6, 50), rng.random((6, 50)) < np.c_[0:6] / 5)
    p.both(cast_around, normal(5, 99, dtype=np.int8), within=0)
    p.both(rounded_between, normal(5, 99), within=0)

    rows = rng.integers(10, size=(60, 1))
    p.both(weighted_scatter, normal(10, 3, 19), rows, normal(60, 3, 19), normal(60, 19))
    p.both(sliced_scatter, normal(21, 12), rows, normal(61, 23), within=0)

    entries = rng.integers(30, size=(200, 2))
    for n in (1, 77):
        p.both(dense_layer, entries, normal(200), normal(31, n + 1), normal(n))
