"""Builds the text of a random program, and its arguments.

Targets may round sums and functions differently. So each value carries a bound
on its elements, and on how far two right targets can be apart.
"""

import random
import re
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress

import ml_dtypes
import numpy as np

DTYPES = {
    "i1": np.bool_,
    "index": np.int64,
    "bf16": ml_dtypes.bfloat16,
    **{f"f{bits}": f"f{bits // 8}" for bits in (16, 32, 64)},
    **{f"i{bits}": f"i{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"u{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"complex<f{bits}>": f"c{bits // 4}" for bits in (32, 64)},
}
FLOATS = ("f32", "f32", "f64", "f16", "bf16")
SIGNLESS = ("i8", "i16", "i32", "i64")
UNSIGNED = ("ui8", "ui16", "ui32", "ui64")
COMPLEXES = ("complex<f32>", "complex<f64>")
ARITHMETIC = FLOATS + SIGNLESS
NUMBERS = ARITHMETIC + UNSIGNED + COMPLEXES
ANY = (*NUMBERS, "i1")

# Around the vector widths, and now and then enough for several tasks.
SIZES = (0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 8, 9, 16, 17, 33, 64, 130, 1100)
MAX_ELEMENTS = 40_000


class Misfit(Exception):
    """The values at hand do not suit the op that was drawn."""


def require(condition):
    if not condition:
        raise Misfit


def is_rounded(element):
    return element in FLOATS + COMPLEXES


def eps(element):
    return float(ml_dtypes.finfo(DTYPES[element]).eps)


@dataclass(frozen=True)
class Value:
    """A tensor. Without a name, the type and the bounds of one."""

    element: str
    shape: tuple
    dynamic: tuple
    bound: float = 1
    error: float = 0
    name: str = ""

    @property
    def rank(self):
        return len(self.shape)

    def sizes(self, when_dynamic):
        pairs = zip(self.shape, self.dynamic, strict=True)
        return [when_dynamic(size) if dynamic else size for size, dynamic in pairs]

    @property
    def type(self):
        sizes = self.sizes(lambda _: "?")
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{self.element}>"

    @property
    def is_sliceable(self):
        """Upstream's verifier refuses any offset into a static size of 0."""
        return 0 not in self.sizes(lambda _: None)

    def take(self, dims):
        """With only these dimensions, in this order."""
        shape = tuple(self.shape[dim] for dim in dims)
        return replace(self, shape=shape, dynamic=tuple(self.dynamic[d] for d in dims))

    def __str__(self):
        return self.name


def names(values):
    return ", ".join(map(str, values))


def types(values):
    return ", ".join(value.type for value in values)


def typed(values):
    return f"{names(values)} : {types(values)}"


class Builder:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.dynamic_share = self.random.choice([0, 0, 0.3, 1])
        self.may_fail = self.chance(0.12)
        self.parameters, self.inputs, self.functions = [], [], []
        self.lines, self.pool, self.types = [], [], {}

    def chance(self, probability):
        return self.random.random() < probability

    def choose(self, options):
        require(options)
        return self.random.choice(list(options))

    def some(self, *keywords):
        return " ".join(word for word in keywords if self.chance(0.3))

    # Ops

    def attempt(self, op, *operands):
        """Returns the op's value; or None, with nothing left of it, if it misfits."""
        lists = self.lines, self.pool, self.parameters, self.inputs, self.functions
        lengths = list(map(len, lists))
        try:
            return op(self, *operands)
        except Misfit:
            for grown, length in zip(lists, lengths, strict=True):
                del grown[length:]
            return None

    def name(self, mlir_type):
        name = f"%v{len(self.types)}"
        self.types[name] = mlir_type
        return name

    def emit(self, text, mlir_type):
        name = self.name(mlir_type)
        self.lines.append(f"{name} = {text}")
        return name

    def placeholder(self, like):
        require(np.prod(like.shape) <= MAX_ELEMENTS)
        if not is_rounded(like.element):
            like = replace(like, bound=1, error=0)
        # Past these, f16 overflows or any result would pass.
        require(like.bound < 5000 and like.error < 0.1 * like.bound)
        return replace(like, name=self.name(like.type))

    def define(self, text, likes, ignored=""):
        """An op with several results. Returns the last, and pools the others."""
        results = [self.placeholder(like) for like in likes]
        self.lines.append(f"{names(results)}{ignored} = {text}")
        self.pool += results[:-1]
        return results[-1]

    def op(self, text, like):
        return self.define(text, [like])

    @contextmanager
    def region(self, *arguments):
        """Gathers the lines of a nested scope."""
        outside = self.lines, self.pool
        self.lines, self.pool = [], [*self.pool, *arguments]
        try:
            yield self.lines
        finally:
            self.lines, self.pool = outside

    def function(self, lines, results, earlier):
        """Makes a function of `lines`, which may use the `earlier` names, and
        returns the call to it."""
        body = "\n".join([*lines, f"return {typed(results)}"])
        outside = earlier | {text.partition(":")[0] for text in self.parameters}
        used = dict.fromkeys(re.findall(r"%v\d+", body))
        free = [name for name in used if name in outside]
        symbol = f"@f{len(self.functions)}"
        parameters = ", ".join(f"{name}: {self.types[name]}" for name in free)
        self.functions.append(
            f"func.func private {symbol}({parameters}) -> ({types(results)}) "
            f"{{\n{body}\n}}"
        )
        operands = ", ".join(self.types[name] for name in free)
        return f"func.call {symbol}({names(free)}) : ({operands}) -> ({types(results)})"

    def text(self, results):
        return "\n".join(
            [
                *self.functions,
                f"func.func @main({', '.join(self.parameters)})"
                f" -> ({types(results)}) {{",
                *self.lines,
                f"return {typed(results)}",
                "}\n",
            ]
        )

    # Operands

    def argument(self, array, mlir_type, attributes=""):
        name = self.name(mlir_type)
        self.parameters.append(f"{name}: {mlir_type}{attributes}")
        self.inputs.append(array)
        return name

    def index(self, number):
        """A constant, or the same number in an argument."""
        if self.chance(self.dynamic_share):
            return self.argument(np.array(number, np.int64), "index")
        return self.emit(f"arith.constant {number} : index", "index")

    def empty(self, like):
        sizes = compress(like.sizes(self.index), like.dynamic)
        return self.op(f"tensor.empty({names(sizes)}) : {like.type}", like)

    def shaped(self, element, shape):
        require(np.prod(shape) <= MAX_ELEMENTS)
        dynamic = tuple(self.chance(self.dynamic_share) for _ in shape)
        return Value(element, tuple(shape), dynamic)

    def cast(self, value, dynamic):
        like = replace(value, dynamic=dynamic)
        if like == value:
            return value
        return self.op(f"tensor.cast {value} : {value.type} to {like.type}", like)

    def sample(self, like):
        if like.element in COMPLEXES:
            parts = self.numbers.uniform(-0.7, 0.7, (2, *like.shape))
            array = parts[0] + 1j * parts[1]
        elif like.element in FLOATS:
            array = self.numbers.uniform(-1, 1, like.shape)
        else:
            limit = 1 if like.element == "i1" else self.choose([3, 2**63 - 1])
            array = self.numbers.integers(-limit, limit, like.shape)
        return np.asarray(array).astype(DTYPES[like.element])

    def given(self, array, like, may_donate=True):
        """A constant or an argument that holds `array`."""
        like = replace(like, bound=1, error=0)
        if not 0 < array.size < 300 or like.element == "i1" or self.chance(0.75):
            donated = " {tk.donated}" if self.chance(0.3) and may_donate else ""
            return replace(like, name=self.argument(array, like.type, donated))
        static = replace(like, dynamic=(False,) * like.rank)
        text = f'arith.constant dense<"0x{array.tobytes().hex()}"> : {static.type}'
        return self.cast(self.op(text, static), like.dynamic)

    def fresh(self, like):
        array = self.sample(like)
        if array.size and self.chance(0.1):
            array = np.full_like(array, array.flat[0])
        self.pool.append(self.given(array, like))
        return self.pool[-1]

    def recent(self, values):
        return self.choose(values[-2:] if self.chance(0.7) else values)

    def pick(self, elements, ranks=(0, 1, 2, 3, 4)):
        """Mostly one of the latest values, so that chains form."""
        fitting = [v for v in self.pool if v.element in elements and v.rank in ranks]
        if fitting and self.chance(0.9):
            return self.recent(fitting)
        rank = self.choose([r for r in (0, 1, 1, 2, 2, 2, 2, 3, 3, 4) if r in ranks])
        shape = [self.choose(SIZES) for _ in range(rank)]
        return self.fresh(self.shaped(self.choose(elements), shape))

    def like(self, like, reuse=0.7):
        """A value of exactly this type."""
        same = [
            v for v in self.pool if (v.element, v.shape) == (like.element, like.shape)
        ]
        if same and self.chance(reuse):
            return self.cast(self.recent(same), like.dynamic)
        return self.fresh(like)
