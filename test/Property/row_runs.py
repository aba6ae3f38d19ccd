# REQUIRES: target=cpu || target=asan || target=avx512 || target=aarch64
# RUN: %python %s %t %{flags}
"""Runs of ops that fuse by blocks of rows agree with NumPy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import regimes
from harness import DYNAMIC, Case, Suite, Variant, run
from row_programs import BY_POSITION, Builder, softmax


@dataclass
class RunCase(Case):
    write: Callable | None = None
    """Gives the program with some letters dynamic."""

    def text(self, dynamic_sizes):
        return self.write("hmnd" if dynamic_sizes == DYNAMIC else "h" * dynamic_sizes)


def attention(b, q, k, v, slopes):
    scores = b.generic("hmn", BY_POSITION, b.product("hmn", q, k), slopes)
    return b.product("hmd", b.softmax(scores), v)


def expect_attention(q, k, v, slopes):
    ahead = np.arange(k.shape[1]) - np.arange(q.shape[1])[:, None]
    scores = q @ k.swapaxes(1, 2) + slopes[:, None, None] * ahead
    weights = softmax(np.where(ahead <= 0, scores, -np.inf))
    return weights @ v, 1e-4 * (weights @ abs(v))


def expect_scan(x):
    y = softmax(x).cumsum(-1)
    return y, 2e-5 * y


def expect_cross_entropy(labels, x):
    y = np.log(np.take_along_axis(softmax(x), labels, -1)).sum(axis=(1, 2))
    return y, 2e-5 * (x.shape[1] + abs(y))


# The letters of the arguments, the program, and its result with an error bound.
RUNS = {
    "attention": (["hmd", "hnd", "hnd", "h"], attention, expect_attention),
    "scan": (["hmn"], lambda b, x: b.scan(b.softmax(x)), expect_scan),
    "cross-entropy": (
        ["hmo", "hmn"],
        lambda b, labels, x: b.sum("h", b.pick(b.softmax(x, "log"), labels)),
        expect_cross_entropy,
    ),
}


def make_case(variant, rng, h, m, n, d, is_spoiled):
    arguments, build, expect = RUNS[variant.run]
    sizes = {"h": h, "m": m, "n": n, "d": d, "o": 1}

    def draw(letters):
        shape = [sizes[x] for x in letters]
        if letters.endswith("o"):
            return rng.integers(max(n, 1), size=shape)
        spread = 1 / 64 if letters == "h" else 1 / 2
        return (spread * rng.standard_normal(shape)).astype(np.float32)

    def write(dynamic):
        b = Builder(sizes, dynamic, *arguments)
        return b.finish(build(b, *b.arguments))

    operands = [draw(letters) for letters in arguments]
    if variant.run == "cross-entropy" and h * m and (is_spoiled or n == 0):
        first = 0 if n == 0 else rng.integers(h * m)
        operands[0].flat[first:] = n
        message = f"indices[{first // m}, {first % m}] = [{n}] is out of bounds"
        return RunCase("", operands, (), None, message, write=write)
    wide = [x.astype(np.float64) if x.dtype.kind == "f" else x for x in operands]
    return RunCase("", operands, (), lambda: expect(*wide), write=write)


SUITE = Suite(
    make_case,
    [Variant(run=name) for name in RUNS],
    lambda tables, variant: regimes.ROW_RUNS,
    {"is_spoiled": [False, False, True]},
)

if __name__ == "__main__":
    run(SUITE)
