"""Cases of linalg ops, in the form of a property test's."""

import numpy as np
from harness import Case, Suite, Variant

# The op, the dimensions of its operands, and its result in NumPy.
OPS = {
    "add": (
        "linalg.add ins(%0, %1 : {0}, {1}) outs(%2 : {2}) -> {2}",
        ["mn", "mn", "mn"],
        lambda a, b, _: a + b,
    ),
    "transpose": (
        "linalg.transpose ins(%0 : {0}) outs(%1 : {1}) permutation = [1, 0]",
        ["nm", "mn"],
        lambda a, _: a.T,
    ),
    "row sums": (
        "linalg.reduce {{ arith.addf }} ins(%0 : {0}) outs(%1 : {1}) dimensions = [1]",
        ["mk", "m"],
        lambda a, y: y + a.sum(1),
    ),
    "column sums": (
        "linalg.reduce {{ arith.addf }} ins(%0 : {0}) outs(%1 : {1}) dimensions = [0]",
        ["kn", "n"],
        lambda a, y: y + a.sum(0),
    ),
    "matmul": (
        "linalg.matmul ins(%0, %1 : {0}, {1}) outs(%2 : {2}) -> {2}",
        ["mk", "kn", "mn"],
        lambda a, b, c: c + a @ b,
    ),
    "matmul by a transpose": (
        "linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,"
        " affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]"
        " ins(%0, %1 : {0}, {1}) outs(%2 : {2}) -> {2}",
        ["mk", "nk", "mn"],
        lambda a, b, c: c + a @ b.T,
    ),
    "convolution": (
        "linalg.conv_1d ins(%0, %1 : {0}, {1}) outs(%2 : {2}) -> {2}",
        ["w", "k", "m"],
        lambda x, f, y: y + sum(f[i] * x[i : i + len(y)] for i in range(len(f))),
    ),
}

# (m, n, k)
REGIMES = {
    "empty or tiny": ((0, 3), (0, 3), (0, 3)),
    "odd": ((1, 20), (1, 40), (1, 40)),
    "one row": ((1, 1), (131, 200), (301, 400)),
    "one column": ((131, 200), (1, 1), (301, 400)),
    "one term": ((131, 200), (131, 200), (1, 1)),
    "few rows": ((3, 5), (7, 9), (3, 4)),
    "thin A": ((3, 8), (531, 600), (301, 400)),
    "thin B": ((531, 600), (3, 8), (301, 400)),
    "small tiles": ((67, 70), (131, 140), (19, 40)),
    "tiles": ((67, 70), (531, 540), (301, 310)),
    "deep": ((3, 5), (19, 30), (40001, 41000)),
}


def make_case(variant, rng, m, n, k, pattern):
    op, operand_dims, compute = OPS[variant.op]
    sizes = {"m": m, "n": n, "k": k, "w": m + k}
    shapes = [tuple(sizes[dim] for dim in dims) for dims in operand_dims]
    draw = {"whole": lambda s: rng.integers(-3, 4, s), "normal": rng.standard_normal}
    operands = [draw[pattern](shape).astype(np.float32) for shape in shapes]

    def expect():
        wide = [x.astype(np.float64) for x in operands]
        # A sum of k terms, in any order.
        error = (k + 2) * np.finfo(np.float32).eps * compute(*map(abs, wide))
        return compute(*wide), 0 if pattern == "whole" else error

    return Case(f"%y = {op}", operands, shapes[-1], expect)


SUITE = Suite(
    make_case,
    [Variant(op=op) for op in OPS],
    lambda tables, variant: REGIMES,
    {"pattern": ["whole", "normal"]},
)
