# RUN: %python %s %t %{flags}
"""A gather that has fused into its readers reads only what its indices name.

Elements are small whole numbers, so sums are exact in any order.
"""

import re

import numpy as np
import oracle
from harness import Case, Suite, Variant, run
from program import spell


class Chain:
    """Writes a program and computes its result, side by side.

    A shape is some of N (rows), E (entries), F (columns) and 1. A tensor is its
    name, its shape, its element type and its value.
    """

    def __init__(self, variant, rng, sizes, is_spoiled):
        self.variant, self.rng, self.is_spoiled = variant, rng, is_spoiled
        self.sizes = dict(zip("NEF1", [*sizes, 1], strict=True))
        self.lines, self.operands, self.has_bad_index = [], [], False
        self.keywords = "out_of_bounds(skip) wrap_negative" * variant.skips
        self.error = (0,)

    def get_type(self, tensor):
        _, shape, element, _ = tensor
        sizes = [size if size == "1" else f"${size}" for size in shape]
        return f"tensor<{'x'.join([*sizes, element])}>"

    def list(self, tensors, between=" : "):
        names = ", ".join(tensor[0] for tensor in tensors)
        return names + between + ", ".join(map(self.get_type, tensors))

    def let(self, shape, element, value, text):
        """TYPE in `text` stands for the type of the result."""
        tensor = f"%t{len(self.lines)}", shape, element, value
        self.lines.append(
            f"{tensor[0]} = {text.replace('TYPE', self.get_type(tensor))}"
        )
        return tensor

    def argument(self, shape, value):
        given = f"%{len(self.operands)}", f"{{{len(self.operands)}}}"
        self.operands.append(value)
        for dim, size in enumerate(shape):
            if not any(line.startswith(f"%{size} =") for line in self.lines):
                self.lines.append(f"%at{size} = arith.constant {dim} : index")
                self.lines.append(
                    f"%{size} = tensor.dim {given[0]}, %at{size} : {given[1]}"
                )
        text = f"tensor.cast {' : '.join(given)} to TYPE"
        return self.let(shape, spell(value.dtype), value, text)

    def numbers(self, shape):
        value = self.rng.integers(-3, 4, [self.sizes[size] for size in shape])
        return self.argument(shape, value.astype(np.float32))

    def indices(self, shape):
        rows = self.sizes["N"]
        value = self.rng.integers(0, max(rows, 1), [self.sizes[s] for s in shape])
        if self.is_spoiled and value.size:
            where = self.rng.integers(0, value.size, 3)
            value.flat[where] = self.rng.choice([-1, rows, -rows - 1, 2**31 - 1], 3)
        return self.argument(shape, value.astype(self.variant.index_type))

    def resolve(self, indices):
        """The indices as tuples, the rows that they name, and which exist."""
        _, shape, element, value = indices
        groups = [[dim] for dim in range(len(shape))]
        groups[-1].append(len(shape))
        sizes = ", ".join([*(f"#{size}" for size in shape), "1"])
        tuples = self.let(
            shape + "1",
            element,
            value,
            f"tensor.expand_shape {indices[0]} {groups} output_shape [{sizes}]"
            f" : {self.get_type(indices)} into TYPE",
        )
        count = self.sizes["N"]
        rows = value.astype(np.int64) + count * (self.variant.skips & (value < 0))
        exists = (rows >= 0) & (rows < count)
        self.has_bad_index |= not exists.all()
        return tuples, np.where(exists, rows, count), exists

    def gather(self, table, indices):
        """Along the table's N. The dimensions that both start with are a batch."""
        tuples, rows, _ = self.resolve(indices)
        axis, batch = table[1].index("N"), len(indices[1]) - 1
        padding = [(0, dim == axis) for dim in range(len(table[1]))]
        padded = np.pad(table[3], np.array(padding, int))
        take = np.take_along_axis if batch else np.take
        return self.let(
            table[1].replace("N", indices[1][-1]),
            table[2],
            take(padded, rows, axis),
            f"tk.gather_nd {table[0]}, {tuples[0]} axis({axis}) batch_dims({batch})"
            f" {self.keywords} : ({self.get_type(table)}, {self.get_type(tuples)})"
            " -> TYPE",
        )

    def generic(self, loops, init, inputs, value, body):
        dims = ", ".join(loops)
        maps = ", ".join(
            f"affine_map<({dims}) -> ({', '.join(tensor[1])})>"
            for tensor in [*inputs, init]
        )
        kinds = ", ".join(
            '"parallel"' if loop in init[1] else '"reduction"' for loop in loops
        )
        arguments = [f"%{n}: {t[2]}" for n, t in zip("abc", inputs, strict=False)]
        return self.let(
            *init[1:3],
            value,
            f"linalg.generic {{{{indexing_maps = [{maps}],"
            f" iterator_types = [{kinds}]}}}}"
            f" ins({self.list(inputs)}) outs({self.list([init])}) {{{{\n"
            f"  ^bb0({', '.join(arguments)}, %old: {init[2]}):\n    "
            + body.replace("; ", "\n    ")
            + f"\n    linalg.yield %new : {init[2]}\n  }}}} -> TYPE",
        )

    def empty(self, shape, element="f32"):
        sizes = ", ".join(f"%{size}" for size in shape)
        return self.let(shape, element, None, f"tensor.empty[[{sizes}]] : TYPE")

    def zeros(self, shape):
        zero = f"%zero{len(self.lines)}"
        self.lines.append(f"{zero} = arith.constant 0.0 : f32")
        init = self.list([self.empty(shape)])
        value = np.zeros([self.sizes[size] for size in shape], np.float32)
        text = f"linalg.fill ins({zero} : f32) outs({init}) -> TYPE"
        return self.let(shape, "f32", value, text)

    def times(self, a, b):
        """`b` may lack the last dimension."""
        value = a[3] * b[3].reshape(b[3].shape + (1,) * (a[3].ndim - b[3].ndim))
        body = "%new = arith.mulf %a, %b : f32"
        return self.generic(a[1], self.empty(a[1]), [a, b], value, body)

    def mirror(self, indices):
        """N - 1 - indices."""
        element, value = indices[2:]
        body = (
            f"%n = arith.index_cast %N : index to {element}"
            f"; %all = arith.constant -1 : {element}"
            f"; %not = arith.xori %a, %all : {element}"
            f"; %new = arith.addi %n, %not : {element}"
        )
        init = self.empty(indices[1], element)
        return self.generic(indices[1], init, [indices], self.sizes["N"] + ~value, body)

    def sum(self, x, size):
        kept = x[1].replace(size, "")
        value = x[3].sum(x[1].index(size))
        body = "%new = arith.addf %old, %a : f32"
        return self.generic(kept + size, self.zeros(kept), [x], value, body)

    def scatter(self, kind, indices, updates, dest=None):
        dest = dest or self.zeros(updates[1].replace("E", "N"))
        tuples, rows, exists = self.resolve(indices)
        value = dest[3].copy()
        oracle.UFUNCS[kind].at(value, rows[exists], updates[3][exists])
        operands = self.list([dest, tuples, updates], f" {self.keywords} : (")
        text = f"tk.scatter_nd {kind} {operands}) -> TYPE"
        return self.let(*dest[1:3], value, text)

    def product(self, rows, columns, values, b):
        """The sparse matrix is N x N. Its indices do not wrap."""
        count, value = self.sizes["N"], np.zeros_like(b[3])
        at = np.stack([rows[3], columns[3]])
        exists = ((at >= 0) & (at < count)).all(0)
        self.has_bad_index |= not exists.all()
        row, column = at[:, exists]
        np.add.at(value, row, values[3][exists, None] * b[3][column])
        types = ", ".join(map(self.get_type, [rows, columns, values, b]))
        return self.let(
            *b[1:3],
            value,
            f"tk.sparse_matmul coo({rows[0]}, {columns[0]}, {values[0]})"
            f" shape[#N, #N], {b[0]} {'out_of_bounds(skip)' * self.variant.skips}"
            f" : ({types}) -> TYPE",
        )

    def scan(self, x, axis):
        text = f"tk.scan add {x[0]} axis({axis}) : TYPE"
        return self.let(*x[1:3], x[3].cumsum(axis), text)

    def softmax(self, x, axis):
        value, *self.error = oracle.softmax(x[3], axis)
        return self.let(*x[1:3], value, f"tk.softmax {x[0]} axis({axis}) : TYPE")

    def finish(self, result):
        self.lines.append(f"%y = tensor.cast {self.list([result])} to {{result}}")
        text = "\n  ".join(self.lines)
        dynamic = re.sub(r"\$\w", "?", text.replace("#", "%"))
        dynamic = re.sub(r"empty\[\[(.*)\]\]", r"empty(\1)", dynamic)
        static = re.sub(r"[$#](\w)", lambda m: str(self.sizes[m[1]]), text)
        static = re.sub(r"empty\[\[.*\]\]", "empty()", static)
        fails = self.has_bad_index and not self.variant.skips
        return Case(
            dynamic,
            self.operands,
            result[3].shape,
            None if fails else lambda: (result[3].astype(np.float64), *self.error),
            message="is out of bounds",
            static_op=static,
        )


def edges(chain):
    """Passes `chain` two lists of E indices, and a table of N x F."""
    return lambda c: chain(c, c.indices("E"), c.indices("E"), c.numbers("NF"))


def pairs(c, source, target, h):
    return c.times(c.gather(h, source), c.gather(h, target))


def messages(c, source, target, h):
    """The weights come from two gathers, and are broadcast."""
    weights = pairs(c, source, target, c.numbers("N"))
    return c.scatter("add", target, c.times(c.gather(h, source), weights))


def used_twice(c, source, target, h):
    """The second scatter works in place, and so is never sorted."""
    x = c.gather(h, c.mirror(source))
    return c.scatter("add", target, x, c.scatter("max", target, x))


def after_a_product(c, source, target, h):
    rows = c.gather(h, c.indices("N"))
    return c.times(c.product(target, source, c.numbers("E"), h), rows)


def two_hops(c):
    hop = c.gather(c.indices("N"), c.indices("E"))
    return c.gather(c.numbers("NF"), c.mirror(hop))


def along_rows(c):
    indices = c.indices("FE")
    return c.gather(c.numbers("FN"), indices)


def of_elements(c, shape):
    indices = c.indices("E")
    return c.gather(c.numbers(shape), indices)


CHAINS = {
    "messages": edges(messages),
    "dot products": edges(lambda c, s, t, h: c.sum(pairs(c, s, t, h), "F")),
    "sums of rows": edges(lambda c, s, t, h: c.sum(c.gather(h, s), "E")),
    "scans of rows": edges(
        lambda c, s, t, h: c.times(c.scan(c.gather(h, s), 1), c.gather(h, t))
    ),
    "scans of columns": edges(lambda c, s, t, h: c.scan(c.gather(h, s), 0)),
    "softmax of rows": edges(lambda c, s, t, h: c.softmax(c.gather(h, s), 1)),
    "softmax of elements": lambda c: c.softmax(along_rows(c), 1),
    "sums of elements": lambda c: c.sum(of_elements(c, "FN"), "E"),
    "used twice": edges(used_twice),
    "two hops": two_hops,
    "rows": lambda c: of_elements(c, "NF"),
    "elements": along_rows,
    "after a product": edges(after_a_product),
}

# (N, E, F)
REGIMES = {
    "empty or tiny": ((0, 3), (0, 3), (0, 3)),
    "short rows": ((1, 40), (1, 70), (1, 17)),
    "vector tails": ((2, 9), (2, 40), (15, 140)),
    "rows on threads": ((4100, 4200), (1100, 1500), (64, 70)),
    "few long rows": ((1, 3), (1, 3), (40000, 41000)),
}


def make_case(variant, rng, *sizes, is_spoiled):
    chain = Chain(variant, rng, sizes, is_spoiled)
    return chain.finish(CHAINS[variant.chain](chain))


SUITE = Suite(
    make_case,
    [
        Variant(chain=name, index_type=[np.int64, np.int32][n % 2], skips=n % 3 == 1)
        for n, name in enumerate(CHAINS)
    ],
    lambda tables, variant: REGIMES,
    {"is_spoiled": [False, False, True]},
)

if __name__ == "__main__":
    run(SUITE)
