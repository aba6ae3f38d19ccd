"""The cases. Those of a *series* differ in one respect, and do about equal work."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

from ..cpu.cases import Shape, Sparse, spell
from . import programs, trials
from .trials import MakeTrial, Trial

T = TypeVar("T")

# Enough for several threads, and within the last cache.
ELEMENTS = 2**19
# No step is more than a doubling, so that gradual changes make no cliff.
SIZES = 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 100, 129, 256, 500, 1000, 1024
LONG_SIZES = *SIZES, 2048, 4093, *(2**n for n in range(13, 20))
FEW_SIZES = 1, 2, 3, 4, 7, 8, 16, 17, 33, 64, 128
FLOATS = "f32", "f16", "bf16", "f64"
NUMBERS = *FLOATS, "i32", "i64"
PATTERNS = (
    *("uniform", "skewed", "hot", "sorted", "in turn", "all equal"),
    *("multiples of 16", "multiples of 1024", "sorted into 16 bins"),
)


@dataclass(frozen=True)
class Series:
    cases: dict[str, MakeTrial]
    # Sizes have their neighbours on either side. Others have the first case.
    is_ordered: bool

    def list_neighbours(self, name: str) -> list[str]:
        names = list(self.cases)
        i = names.index(name)
        if self.is_ordered:
            return names[max(i - 1, 0) : i] + names[i + 1 : i + 2]
        return names[: min(i, 1)]


def _vary(
    title: str, values: Iterable[T], make: Callable[..., Trial], **fixed: Any
) -> Series:
    """Each value takes the place of {} in `title`, and is `make`'s first argument."""
    values = list(values)
    cases: dict[str, MakeTrial] = {
        title.format(spell(v) if isinstance(v, tuple) else v): partial(make, v, **fixed)
        for v in values
    }
    return Series(cases, is_ordered=not any(isinstance(v, str) for v in values))


def _rows_of(sizes: Iterable[int]) -> list[Shape]:
    return [(ELEMENTS // size, size) for size in sizes]


def _lines(
    name: str, op: Callable[..., Trial], types: Iterable[str]
) -> Iterator[Series]:
    """For an op that works along an axis."""
    yield _vary(name + " {}", _rows_of(LONG_SIZES[1:]), op)
    yield _vary(name + " {}, axis 0", _rows_of(LONG_SIZES[:-1]), op, axis=0)
    for inner in 2, 3, 24:
        shapes = [(ELEMENTS // (n * inner), n, inner) for n in FEW_SIZES[1:]]
        yield _vary(name + " {}, axis 1", shapes, op, axis=1)
    for axis in 0, 1:
        square = partial(op, (512, 1024), axis)
        yield _vary(f"{name} 512x1024, axis {axis}, {{}}", types, square)


def _data(name: str, op: Callable[..., Trial]) -> Iterator[Series]:
    kinds = "normal", "rising", "falling", "wide", "masked", "transposed"
    for axis in 0, 1:
        square = partial(op, (512, 1024), axis, "f32")
        yield _vary(f"{name} 512x1024, axis {axis}, {{}} data", kinds, square)


def _softmax_and_scans() -> Iterator[Series]:
    yield from _lines("softmax", trials.softmax, FLOATS)
    yield from _data("softmax", trials.softmax)
    yield _vary("log softmax {}", _rows_of(LONG_SIZES[1:]), trials.softmax, log=True)
    yield from _lines("scan add", partial(trials.scan, "add"), NUMBERS)
    yield from _lines("scan add i64", partial(trials.scan, "add", type="i64"), ())
    logaddexp = partial(trials.scan, "logaddexp")
    yield from _lines("scan logaddexp", logaddexp, ("f32", "f64"))
    yield from _data("scan logaddexp", logaddexp)
    for kind in "max", "mul":
        rows = _rows_of(LONG_SIZES[1:])
        yield _vary(f"scan {kind} {{}}", rows, partial(trials.scan, kind))
    shapes = [(ELEMENTS // (256 * n), 256, n) for n in FEW_SIZES]
    yield _vary("linear recurrence {}, axis 1", shapes, trials.linear_recurrence)


def _indexed(
    name: str, op: Callable[..., Trial], types: Iterable[str]
) -> Iterator[Series]:
    """For an op that takes a shape, a count of indices and an axis."""

    def rows(shape: Shape, repeats: int) -> Trial:
        return op((max(shape[0] // repeats, 1), shape[1]), shape[0])

    def columns(shape: Shape) -> Trial:
        return op(shape, shape[1], 1)

    def patterned(pattern: str, shape: Shape, count: int) -> Trial:
        return op(shape, count, pattern=pattern)

    for repeats in 1, 32:
        title = f"{name} {{}}, {repeats} to a row"
        yield _vary(title, _rows_of(LONG_SIZES), rows, repeats=repeats)
    yield _vary(name + " {}, axis 1", _rows_of(LONG_SIZES), columns)
    tables = [(4**n,) for n in range(12)]
    yield _vary(f"{name} {ELEMENTS} scalars, {{}} in all", tables, op, count=ELEMENTS)
    for shape in (2**16,), (2**20,), (20000, 64):
        count = ELEMENTS // (*shape, 1)[1]
        title = f"{name} {count} of {spell(shape)}, {{}}"
        yield _vary(title, PATTERNS, patterned, shape=shape, count=count)
        yield _vary(title, types, partial(op, shape, count, 0))


def _scatters_and_gathers() -> Iterator[Series]:
    yield from _indexed("scatter add", partial(trials.scatter, "add"), NUMBERS)
    yield from _indexed("scatter max", partial(trials.scatter, "max"), ())
    yield from _indexed("scatter assign", partial(trials.scatter, "assign"), ())
    yield from _indexed("gather", trials.gather, ("f32", "f16", "f64"))
    shapes = _rows_of(LONG_SIZES)
    for name, op in (
        ("scatter add", trials.scatter_along_rows),
        ("gather", trials.gather_along_rows),
    ):
        yield _vary(name + " along the rows of {}", shapes, op)
    for axis in 0, 1:
        title = f"scatter add by stacked indices {{}}, axis {axis}"
        yield _vary(title, shapes, programs.scatter_by_stacked_indices, axis=axis)


_Format = Literal["CSR", "COO sorted", "COO shuffled"]


def _product(format: _Format, size: int, entries: int, n: int, **options: Any) -> Trial:
    return trials.sparse_matmul(Sparse(format, (size, size), entries, n, **options))


def _sparse() -> Iterator[Series]:
    forms: list[tuple[_Format, bool]] = [
        ("CSR", False),
        ("CSR", True),
        ("COO sorted", False),
        ("COO shuffled", False),
    ]
    for format, adjoint in forms:
        name = format + " adjoint" * adjoint
        product = partial(_product, format, adjoint=adjoint)
        title = name + " 4096x4096, 40000 entries, N={}"
        yield _vary(title, FEW_SIZES, partial(product, 4096, 40000))
        for n in 1, 16:
            title = f"{name} of size {{}}, 65536 entries, N={n}"
            sizes = [2**power for power in range(9, 19)]
            yield _vary(title, sizes, partial(product, entries=65536, n=n))
    title = "sampled matmul, 40000 entries of width {}"
    yield _vary(title, FEW_SIZES, partial(trials.sampled_matmul, 4096, 40000))
    for pattern in "sorted", "uniform":
        softmax = partial(trials.segment_softmax, pattern=pattern)
        title = f"segment softmax of 131072, {pattern}, in {{}} segments"
        yield _vary(title, [4**n for n in range(9)], partial(softmax, (2**17,)))
        title = f"segment softmax of {{}}, {pattern}, in 2048 segments"
        yield _vary(title, [(2**17 // n, n) for n in FEW_SIZES], softmax, segments=2048)


def _linalg() -> Iterator[Series]:
    shapes = _rows_of(LONG_SIZES)
    yield _vary("linalg transpose {}", shapes, programs.transpose)
    yield _vary("linalg add a bias to {}", shapes, programs.add_bias)
    for axis in 0, 1:
        yield _vary(f"linalg sum {{}}, axis {axis}", shapes, programs.total, axis=axis)
    for transposed in False, True:
        title = "linalg matmul {}" + ", B transposed" * transposed
        for dim in range(3):
            sizes = [(*[768] * dim, n, *[768] * (2 - dim)) for n in FEW_SIZES]
            yield _vary(title, sizes, _matmul, transposed=transposed)


def _matmul(sizes: Shape, transposed: bool) -> Trial:
    m, k, n = sizes
    return programs.matmul(m, k, n, transposed)


def list_series() -> list[Series]:
    return [*_softmax_and_scans(), *_scatters_and_gathers(), *_sparse(), *_linalg()]
