"""Each op on seeded operands: tk's call, and the same work in NumPy or SciPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

import numpy as np
import scipy.signal
import scipy.special
import tk_mlir

from ..cpu import cases, dataset
from ..cpu.cases import UFUNCS, Array, Shape
from ..cpu.peers import Call


@dataclass(frozen=True)
class Trial:
    tk: Call
    rival: Call
    # What the time is divided by.
    elements: int
    # Whether threads of the rival stay busy after its call.
    rival_spins: bool = False


MakeTrial = Callable[[], Trial]
ScanKind = Literal["add", "mul", "max", "logaddexp"]
ScatterKind = Literal["add", "max", "assign"]


@cache
def _draw_stock(type: str, seed: int) -> Array:
    """Drawing takes longer than most trials. With a prime size, no row repeats."""
    return cases.draw(np.random.default_rng(seed), (1_000_003,), type)


def draw(shape: Shape, type: str = "f32", seed: int = 0) -> Array:
    stock, size = _draw_stock(type, seed), math.prod(shape)
    return dataset.copy(np.resize(stock[:size], shape))


def pick(size: int, count: int, pattern: str = "uniform") -> Array:
    """`count` indices below `size`."""
    rng = np.random.default_rng(1)
    match pattern.split():
        case ["sorted"]:
            return np.sort(pick(size, count))
        case ["in", "turn"]:
            return np.arange(count) % size
        case ["all", "equal"]:
            return np.full(count, size // 2)
        case ["multiples", "of", step]:
            return pick(max(size // int(step), 1), count) * int(step)
        case ["sorted", "into", bins, "bins"]:
            return pick(min(int(bins), size), count, "sorted")
    return cases.pick(rng, size, count, pattern)


def _draw_lines(shape: Shape, axis: int, type: str, data: str) -> Array:
    x = draw(shape, type)
    if data in ("rising", "falling"):
        steps = np.indices(shape, sparse=True)[axis]
        x[...] = steps if data == "rising" else -steps
    elif data == "wide":
        x *= 50
    elif data == "masked":
        x[(draw(shape, seed=1) > 0) & (np.indices(shape)[axis] > 0)] = -np.inf
    return x.T.copy().T if data == "transposed" else x


def softmax(
    shape: Shape, axis: int = -1, type: str = "f32", data: str = "", log: bool = False
) -> Trial:
    x = _draw_lines(shape, axis, type, data)
    rival = scipy.special.log_softmax if log else scipy.special.softmax
    return Trial(
        partial(tk_mlir.softmax, x, axis, log=log), partial(rival, x, axis), x.size
    )


def scan(
    kind: ScanKind, shape: Shape, axis: int = -1, type: str = "f32", data: str = ""
) -> Trial:
    x = _draw_lines(shape, axis, type, data)
    if kind == "mul":
        # So that no product overflows or turns subnormal.
        x = 1 + x / 1024
    return Trial(
        partial(tk_mlir.scan, x, kind, axis),
        partial(UFUNCS[kind].accumulate, x, axis, x.dtype),
        x.size,
    )


def _scatter(
    kind: ScatterKind, dest: Array, at: tuple[Any, ...], updates: Array, **options: Any
) -> Trial:
    """Both work in place, each on its own destination."""
    other = dataset.copy(dest)

    def rival() -> Array:
        if kind == "assign":
            other[at] = updates
        else:
            UFUNCS[kind].at(other, at, updates)
        return other

    indices = at[-1][..., None]
    call = partial(tk_mlir.scatter_nd, dest, indices, updates, kind, **options)
    return Trial(partial(call, out=dest), rival, updates.size)


def _replace(shape: Shape, axis: int, size: int) -> Shape:
    return *shape[:axis], size, *shape[axis + 1 :]


def scatter(
    kind: ScatterKind,
    shape: Shape,
    count: int,
    axis: int = 0,
    type: str = "f32",
    pattern: str = "uniform",
) -> Trial:
    at = *[slice(None)] * axis, pick(shape[axis], count, pattern)
    updates = draw(_replace(shape, axis, count), type, seed=2)
    return _scatter(kind, draw(shape, type), at, updates, axis=axis)


def scatter_along_rows(shape: Shape) -> Trial:
    at = np.arange(shape[0])[:, None], pick(shape[1], math.prod(shape)).reshape(shape)
    return _scatter("add", draw(shape), at, draw(shape, seed=2), axis=1, batch_dims=1)


def gather(
    shape: Shape, count: int, axis: int = 0, type: str = "f32", pattern: str = "uniform"
) -> Trial:
    source, at = draw(shape, type), pick(shape[axis], count, pattern)
    return Trial(
        partial(tk_mlir.gather_nd, source, at[:, None], axis),
        partial(source.take, at, axis),
        math.prod(_replace(shape, axis, count)),
    )


def gather_along_rows(shape: Shape) -> Trial:
    source, at = draw(shape), pick(shape[1], math.prod(shape)).reshape(shape)
    return Trial(
        partial(tk_mlir.gather_nd, source, at[..., None], 1, 1),
        partial(np.take_along_axis, source, at, 1),
        at.size,
    )


def sparse_matmul(case: cases.Sparse) -> Trial:
    operands = case.operands(np.random.default_rng(0))
    a, b = case.to_scipy(operands, operands["values"]), operands["b"]
    # A product writes all of its result, however few its entries.
    elements = (case.entries + case.result_shape[0]) * case.n
    return Trial(
        partial(tk_mlir.sparse_matmul, a, b, adjoint_a=case.adjoint),
        partial((a.T if case.adjoint else a).__matmul__, b),
        elements,
    )


def sampled_matmul(size: int, count: int, width: int) -> Trial:
    rows, columns = pick(size, count, "sorted"), pick(size, count)
    a, b = draw((size, width)), draw((size, width), seed=1)
    return Trial(
        partial(tk_mlir.sampled_matmul, (rows, columns), a, b),
        lambda: np.einsum("ij,ij->i", a.take(rows, 0), b.take(columns, 0)),
        count * width,
    )


def segment_softmax(shape: Shape, segments: int, pattern: str) -> Trial:
    x, ids = draw(shape), pick(segments, shape[0], pattern)

    def rival() -> Array:
        maxima = np.full((segments, *shape[1:]), -np.inf, x.dtype)
        np.maximum.at(maxima, ids, x)
        exponentials, sums = np.exp(x - maxima[ids]), np.zeros_like(maxima)
        np.add.at(sums, ids, exponentials)
        weights: Array = exponentials / sums[ids]
        return weights

    return Trial(partial(tk_mlir.segment_softmax, x, ids, segments), rival, x.size)


def linear_recurrence(shape: Shape) -> Trial:
    """Along the middle axis. With one factor for all steps, SciPy has it too."""
    b, decay = draw(shape), np.float32(0.9)
    taps = np.ones(1, b.dtype), np.array([1, -decay], b.dtype)
    return Trial(
        partial(tk_mlir.linear_recurrence, np.full_like(b, decay), b, 1),
        partial(scipy.signal.lfilter, *taps, b, 1),
        b.size,
    )
