"""Cases that are prone to cliffs. Where a series has several, the first is the norm."""

from functools import partial

from ..cpu.cases import Sparse, spell
from . import programs, trials
from .series import Series
from .trials import MakeTrial

_MILLION = 2**20
_add = partial(trials.scatter, "add")
_logaddexp = partial(trials.scan, "logaddexp")
_cumsum = partial(trials.scan, "add")

_PRODUCTS = [
    Sparse("COO shuffled", (_MILLION, _MILLION), 1000, n=4),
    Sparse("COO shuffled", (_MILLION, _MILLION), 1000, n=1),
    Sparse("COO shuffled", (_MILLION, _MILLION), 2**19, n=1),
    Sparse("COO sorted", (_MILLION, _MILLION), 2**19, n=1),
    Sparse("CSR", (_MILLION, _MILLION), _MILLION, n=1, adjoint=True),
    Sparse("CSR", (_MILLION, _MILLION), 2**16, n=1, adjoint=True),
    Sparse("CSR", (2**17, 2**17), 2**16, n=8, adjoint=True),
]

_CASES: list[dict[str, MakeTrial]] = [
    {
        "softmax 2048x2048": partial(trials.softmax, (2048, 2048)),
        "softmax of a transposed 2048x2048": partial(
            trials.softmax, (2048, 2048), data="transposed"
        ),
    },
    {
        "scatter 4 columns of 1280x2500": partial(
            trials.scatter, "assign", (1280, 2500), 4, axis=1
        ),
        "scatter 4 columns of 1280x2500, by transposes": partial(
            programs.assign_columns_by_transposes, (1280, 2500), 4
        ),
    },
    {
        "scatter add along the rows of 256x1024": partial(
            trials.scatter_along_rows, (256, 1024)
        ),
        "scatter add along the rows of 256x1024, by stacked indices": partial(
            programs.scatter_by_stacked_indices, (256, 1024), 1
        ),
    },
    {"gather 1024 embeddings of 768": partial(trials.gather, (20000, 768), 1024)},
    {
        "linalg matmul 1x768x3072": partial(programs.matmul, 1, 768, 3072),
        "linalg one-token Linear, 768 to 3072": partial(
            programs.matmul, 1, 768, 3072, transposed=True
        ),
    },
    {
        f"scatter add {_MILLION} scalars into 65536, {pattern}": partial(
            _add, (65536,), _MILLION, pattern=pattern
        )
        for pattern in ("uniform", "multiples of 1024", "sorted into 16 bins")
    },
    {
        "scan logaddexp 256x2048": partial(_logaddexp, (256, 2048)),
        "scan logaddexp on a rising ramp": partial(
            _logaddexp, (256, 2048), data="rising"
        ),
        **{
            f"scan logaddexp in rows of {n}": partial(_logaddexp, (2**19 // n, n))
            for n in (16, 17)
        },
        **{
            f"scan logaddexp down {n} columns": partial(_logaddexp, (2**19 // n, n), 0)
            for n in (2, 5, 9)
        },
    },
    {
        f"scan add i64 {spell(shape)}, axis 1": partial(_cumsum, shape, 1, "i64")
        for shape in ((64, 64, 64), (2**16, 2, 2), (17476, 5, 3), (9709, 9, 3))
    },
    {"scan add 1024x1024, axis 0": partial(_cumsum, (1024, 1024), 0)},
    {"scatter add 4 rows into 16x524288": partial(_add, (16, 524288), 4)},
]
_CASES += ({str(case): partial(trials.sparse_matmul, case)} for case in _PRODUCTS)

NAMED = [
    Series({f"named: {name}": make for name, make in cases.items()}, is_ordered=False)
    for cases in _CASES
]
