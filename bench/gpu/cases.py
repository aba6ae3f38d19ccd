"""The cases. Each list is in the order in which it runs."""

from collections.abc import Iterable
from typing import TypeVar

from .indexed import (
    Attention,
    Gather,
    HeadsProduct,
    SampledMatmul,
    ScatterAlong,
    SegmentSoftmax,
)
from .ops import Case, Linalg, Named, Recurrence, Scan, Scatter, Softmax, Sparse

_Named = TypeVar("_Named", bound=Named)

# Large cases whose dynamic form is tuned too: some fields act only there.
TUNED_IN_DYNAMIC_FORM: list[Case] = [
    Softmax((2**14, 4096)),
    Softmax((2048, 50257), type="bf16"),
    Scan("add", (1, 2**27)),
    Scan("add", (2048, 50257)),
    Scatter("add", 2**19, (500_000, 128), "skewed"),
    Sparse("CSR", 10**6, 10**7, 64, "skewed"),
]

# Most hold several times as much as the 50 MB L2 cache of an H100.
LARGE: list[Case] = [
    *TUNED_IN_DYNAMIC_FORM,
    Softmax((2**19, 128)),
    Softmax((2**16, 1021)),
    Softmax((2048, 32768)),
    Softmax((2048, 50257)),
    Softmax((512, 128256)),
    Softmax((256, 262144)),
    Softmax((1, 2**26)),
    Softmax((2**22, 10)),
    Softmax((2**17, 1024), type="bf16"),
    Softmax((1024, 128256), type="bf16"),
    Softmax((2**13, 8192), flags="log"),
    Softmax((21, 2**21), axis=0),
    Scan("add", (2**16, 1024)),
    Scan("add", (2048, 50257), type="bf16"),
    Scan("add", (1024, 128256), type="bf16"),
    Scan("add", (1, 2**26), type="i32"),
    Scan("add", (1, 2**26), flags="deterministic"),
    Scan("add", (2**13, 8192), axis=0),
    Scan("add", (2**23, 8), axis=0),
    Scan("mul", (2**18, 192), flags="reverse"),
    Scan("logaddexp", (2**14, 2048)),
    Recurrence((2**13, 4096)),
    Scatter("add", 2**24, (2**20, 1)),
    Scatter("add", 32, (64, 2**20)),
    Scatter("add", 2**19, (500_000, 128), "skewed", "bf16"),
    Scatter("add", 2**19, (500_000, 128), "skewed", flags="deterministic"),
    Scatter("assign", 2**18, (2**19, 128), "distinct"),
    Scatter("max", 2**21, (200_000, 32), "skewed"),
    Sparse("CSR", 2**14, 2**22, 1024),
    Sparse("CSR", 10**6, 2 * 10**7, 1),
    Sparse("COO sorted", 2**18, 2**23, 32),
    Sparse("COO shuffled", 2**18, 2**23, 32),
    Sparse("COO sorted", 2**17, 2**22, 128, flags="adjoint_a"),
    Gather(2**19, (500_000, 128)),
    ScatterAlong(2**12, (2**13, 4096)),
    ScatterAlong(2**12, (2**13, 4096), is_batched=True),
    SegmentSoftmax("CSR", 2**19, 2**23, heads=8),
    SampledMatmul("CSR", 2**18, 2**22, heads=4, width=32),
    HeadsProduct("CSR", 2**18, 2**22, heads=4, width=32),
    Attention("CSR", 2**19, 2**22, heads=8, width=8),
    Attention("edges", 2**19, 2**22, heads=8, width=8),
    Linalg("add", (2**13, 8192)),
    Linalg("sum", (2**13, 8192)),
    Linalg("matmul", (4096, 2048)),
]

# Small cases that also go through streams and graphs, and whose calls are timed.
CALLED: list[Case] = [
    Softmax((2, 40001)),
    Scan("add", (1, 50001)),
    Scatter("add", 700, (300, 12), "skewed"),
    Sparse("CSR", 200, 2000, 12, "skewed"),
]

# Between them, these must admit every schedule. The builder says if they do not.
SMALL: list[Case] = [
    Softmax((7, 301)),
    *CALLED,
    Softmax((70, 37), axis=0, type="bf16", flags="log"),
    Scan("add", (9, 1021)),
    Scan("mul", (150, 20), axis=0, flags="reverse"),
    Recurrence((2, 5000)),
    Scatter("add", 700, (300, 5), "skewed", "bf16"),
    Scatter("assign", 700, (300, 5)),
    Scatter("max", 200, (300, 5), "distinct", flags="unique"),
    Sparse("CSR", 200, 2000, 1),
    Sparse("COO shuffled", 200, 2000, 5, flags="adjoint_a"),
    Gather(50, (70, 12)),
    ScatterAlong(30, (5, 40), is_batched=True),
    Attention("CSR", 30, 300, heads=2, width=4),
    Linalg("add", (9, 301)),
    Linalg("sum", (3, 9001)),
    Linalg("matmul", (70, 37)),
]


def select(cases: Iterable[_Named], words: list[str]) -> list[_Named]:
    return [case for case in cases if all(word in case.name for word in words)]
