# RUN: env TK_CACHE_DIR=%t.cache %{pytest}
"""Rows of softmax and scan give the same bits wherever their buffers start.

The simulator faults on any access past a tensor, even by a byte.
"""

import numpy as np
import oracle
import pytest
import tk_mlir
from device_arrays import place
from program import element_type, sample

pytestmark = pytest.mark.usefixtures("cupy")


def check(op, expect, dtype, lengths, **options):
    tensor = f"tensor<?x?x{element_type(np.empty(0, dtype))}>"
    module = tk_mlir.compile(
        f"""func.func @main(%x: {tensor}) -> {tensor} {{
          %y = {op} : {tensor}
          return %y : {tensor}
        }}""",
        "cuda-sim",
        **options,
    )
    for length in lengths:
        x = sample((3, length), dtype)
        x[2] = x[0]
        results = [
            module.main(place(x, source), out=place(0 * x, target)).host
            for source, target in [(0, 0), (1, 0), (0, 3), (7, 2), (14, 5)]
        ]
        assert not oracle.fault(results[0], *expect(x)), length
        assert results[0][0].tobytes() == results[0][2].tobytes(), length
        assert len({result.tobytes() for result in results}) == 1, length


SHORT = [*range(1, 20), 63, 64, 65, 130, 1023, 1024, 1025, 2049, 4093]


@pytest.mark.parametrize(
    ("dtype", "chip", "long"),
    [(np.float32, "sm_90", [8193, 50257]), (np.float16, "sm_80", [20001, 50257])],
)
def test_softmax(dtype, chip, long):
    op = "tk.softmax %x axis(1)"
    check(op, lambda x: oracle.softmax(x, 1), dtype, SHORT + long, chip=chip)


@pytest.mark.parametrize(
    ("dtype", "keywords", "schedule"),
    [
        (np.float32, "deterministic", "reduce-then-scan"),
        (np.float16, "reverse", "walk"),
        (np.int8, "exclusive", "walk"),
        (np.int64, "reverse", "look-back"),
        (np.complex64, "exclusive reverse", "walk"),
    ],
)
def test_scan(dtype, keywords, schedule):
    check(
        f"tk.scan add %x axis(1) {keywords}",
        lambda x: oracle.scan("add", x, 1, keywords),
        dtype,
        [*SHORT[::2], 8193, 8200],
        tune={"scan": schedule},
    )
