"""The cases of the rows suite: runs of dense ops that work row by row."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np
import scipy.special
from numpy.random import Generator

from .cases import Exact, Operands, Shape, draw, scale, scale_largest, spell, widen

SOFT_CAP = 30.0


@dataclass(frozen=True)
class DenseAttention:
    """softmax(f(q k^T / sqrt(size))) v, for each head."""

    type: ClassVar[str] = "f32"
    heads: int
    queries: int
    keys: int
    size: int
    # Both masks are operands, and the same for all heads. A causal mask, which
    # ALiBi has too, follows from the positions.
    scores: Literal["mask", "boolean mask", "causal", "ALiBi", "soft-cap"]

    def __str__(self) -> str:
        sizes = spell((self.heads, self.queries, self.size))
        keys = f", {self.keys} keys" * (self.keys != self.queries)
        return f"attention {sizes}{keys}, {self.scores}"

    def scaled(self, factor: float) -> "DenseAttention":
        queries, keys = scale(self.queries, factor), scale(self.keys, factor)
        return replace(self, queries=queries, keys=keys)

    @property
    def factor(self) -> float:
        return float(self.size**-0.5)

    def operands(self, rng: Generator) -> Operands:
        lengths = {"q": self.queries, "k": self.keys, "v": self.keys}
        operands = {
            name: draw(rng, (self.heads, length, self.size), self.type)
            for name, length in lengths.items()
        }
        shape = self.queries, self.keys
        if self.scores == "mask":
            operands["mask"] = draw(rng, shape, self.type)
        if self.scores == "boolean mask":
            operands["mask"] = (rng.random(shape) < 0.8) | np.eye(*shape, dtype=bool)
        if self.scores == "ALiBi":
            exponents = -8 * np.arange(1, self.heads + 1) / self.heads
            operands["slopes"] = np.exp2(exponents).astype(np.float32)
        return operands

    def exact(self, operands: Operands) -> Exact:
        q, k, v = (widen(operands[name]) for name in "qkv")
        s = q @ k.swapaxes(1, 2) * self.factor
        ahead = np.arange(self.keys) - np.arange(self.queries)[:, None]
        match self.scores:
            case "mask":
                s += operands["mask"]
            case "boolean mask":
                s = np.where(operands["mask"], s, -np.inf)
            case "soft-cap":
                s = SOFT_CAP * np.tanh(s / SOFT_CAP)
            case "ALiBi":
                s += operands["slopes"][:, None, None] * ahead
        if self.scores in ("causal", "ALiBi"):
            s = np.where(ahead <= 0, s, -np.inf)
        weights = scipy.special.softmax(s, -1)
        return weights @ v, weights @ abs(v)


@dataclass(frozen=True)
class SoftmaxScan:
    """The cumulative probabilities that sampling needs."""

    type: ClassVar[str] = "f32"
    shape: Shape

    def __str__(self) -> str:
        return f"cumsum(softmax) {spell(self.shape)}"

    def scaled(self, factor: float) -> "SoftmaxScan":
        return replace(self, shape=scale_largest(self.shape, factor))

    def operands(self, rng: Generator) -> Operands:
        return {"x": draw(rng, self.shape, self.type)}

    def exact(self, operands: Operands) -> Exact:
        y = scipy.special.softmax(widen(operands["x"]), -1).cumsum(-1)
        return y, y


@dataclass(frozen=True)
class CrossEntropy:
    """Each row's log-softmax at its label, negated."""

    type: ClassVar[str] = "f32"
    shape: Shape

    def __str__(self) -> str:
        return f"cross-entropy {spell(self.shape)}"

    def scaled(self, factor: float) -> "CrossEntropy":
        return replace(self, shape=scale_largest(self.shape, factor))

    def operands(self, rng: Generator) -> Operands:
        rows, classes = self.shape
        labels = rng.integers(classes, size=(rows, 1))
        return {"x": draw(rng, self.shape, self.type), "indices": labels}

    def exact(self, operands: Operands) -> Exact:
        logs = scipy.special.log_softmax(widen(operands["x"]), -1)
        y = -np.take_along_axis(logs, operands["indices"], 1)[:, 0]
        return y, np.maximum(1, y)


RowCase = DenseAttention | SoftmaxScan | CrossEntropy
