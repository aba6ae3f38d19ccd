# RUN: %{pytest}
"""The gradient programs, against differences of the ops themselves."""

import numpy as np
import pytest
from tk_mlir import _gradients as gradients
from tk_mlir import _ir as ir
from tk_mlir._gradients import IR

rng = np.random.default_rng(0)


def compile(build, inputs):
    program = ir.Program("test")
    tensors = [ir.argument(program, x.dtype, [None] * x.ndim) for x in inputs]
    return program.compile([x.value for x in build(*tensors)], "reference")


def normal(shape, dtype):
    x = rng.normal(size=(2, *shape))
    return x[0] + 1j * x[1] if np.dtype(dtype).kind == "c" else x[0]


def check(forward, backward, operands, constants=()):
    """`backward` takes dy and y, and then what `forward` takes."""
    function = compile(lambda *x: [forward(*x)], [*operands, *constants])
    y = function(*operands, *constants)
    dy = normal(y.shape, y.dtype)
    inputs = [dy, y, *operands, *constants]
    results = compile(backward, inputs)(*inputs)
    for i, dx in enumerate(results if isinstance(results, tuple) else [results]):
        step = 1e-6 * normal(dx.shape, dx.dtype)
        ends = [
            function(*operands[:i], operands[i] + d, *operands[i + 1 :], *constants)
            for d in (step, -step)
        ]
        finite = np.isfinite(y)
        expected = np.vdot(dy[finite], ends[0][finite] - ends[1][finite]).real / 2
        assert np.vdot(dx, step).real == pytest.approx(expected, 1e-5, 1e-13), i


@pytest.mark.parametrize("log", [False, True])
def test_softmax_of_masked_rows(log):
    x, keywords = normal((3, 4), float), {"log": log, "zero_if_masked": True}
    x[:, 1] = -np.inf
    check(
        lambda x: ir.softmax(x, 0, **keywords),
        lambda dy, y, x: [gradients.softmax(IR, dy, y, 0, **keywords)],
        [x],
    )


@pytest.mark.parametrize(
    ("segments", "count", "log"),
    [([2, 0, 9, 2, 0, -1], 3, False), ([1, 3, 3, 5], None, True)],
)
def test_segment_softmax_of_stray_entries(segments, count, log):
    keywords = {"log": log, "out_of_bounds": "skip"}
    check(
        lambda x, s: ir.segment_softmax(x, s, count, **keywords),
        lambda dy, y, x, s: [
            gradients.segment_softmax(IR, dy, y, s, count, **keywords)
        ],
        [normal((6, 2), float)],
        [np.array(segments)],
    )


@pytest.mark.parametrize(
    ("kind", "dtype", "exclusive", "reverse"),
    [
        ("add", float, True, False),
        ("mul", float, False, False),
        ("mul", complex, True, True),
        ("max", float, True, False),
        ("logaddexp", float, False, True),
    ],
)
def test_scan(kind, dtype, exclusive, reverse):
    x, keywords = normal((5, 3), dtype), {"exclusive": exclusive, "reverse": reverse}
    x[1, 0] = x[2, 1] = x[4, 1] = x[3, 1] = -np.inf if kind == "logaddexp" else 0
    x[:, 1] += np.arange(5) * (kind == "max")
    check(
        lambda x: ir.scan(x, kind, 0, **keywords),
        lambda dy, y, x: [gradients.scan(IR, dy, x, kind, 0, **keywords)],
        [x],
    )


@pytest.mark.parametrize(("dtype", "reverse"), [(float, False), (complex, True)])
def test_linear_recurrence(dtype, reverse):
    check(
        lambda a, b, h0: ir.linear_recurrence(a, b, 1, initial=h0, reverse=reverse),
        lambda dy, h, a, b, h0: gradients.linear_recurrence(
            IR, dy, a, h, h0, 1, [True] * 3, reverse=reverse
        ),
        [normal(shape, dtype) for shape in ((2, 4, 3), (2, 4, 3), (2, 3))],
    )


@pytest.mark.parametrize("kind", ["assign", "sub", "mul", "min"])
def test_scatter_nd(kind):
    dtype = complex if kind == "mul" else float
    updates = normal((2, 3, 4, 2), dtype)
    if kind == "mul":
        updates[0, 0, 0] = updates[0, 1, :] = 0
    keywords = {"out_of_bounds": "skip", "wrap_negative": True}
    check(
        lambda d, u, i: ir.scatter_nd(d, ir.stack([i]), u, kind, 2, 1, **keywords),
        lambda dy, y, d, u, i: gradients.scatter_nd(
            IR, dy, d, ir.stack([i]), u, y, kind, 2, 1, [True] * 2, **keywords
        ),
        [normal((2, 3, 5, 2), dtype), updates],
        [np.array([[4, 1, -1, 7], [0, 0, 0, 3]])],
    )


@pytest.mark.parametrize("adjoint", [False, True])
def test_sparse_matmul(adjoint):
    keywords = {"adjoint_a": adjoint, "adjoint_b": adjoint}
    check(
        lambda v, b, *lists: ir.sparse_matmul(
            ir.Pattern("csr", *lists), v, (3, 4), b, **keywords
        ),
        lambda dy, y, v, b, *lists: gradients.sparse_matmul(
            IR, dy, ir.Pattern("csr", *lists), v, (3, 4), b, [True] * 2, **keywords
        ),
        [normal((5, 2), complex), normal((4, 2, 3), complex)],
        [np.array([0, 2, 2, 5]), np.array([3, 0, 1, 1, 2])],
    )


def test_sampled_matmul_of_overlapping_rows():
    keywords = {"out_of_bounds": "skip"}
    check(
        lambda a, b, *lists: ir.sampled_matmul(
            ir.Pattern("csr", *lists), a, b, **keywords
        ),
        lambda dy, y, a, b, *lists: gradients.sampled_matmul(
            IR, dy, ir.Pattern("csr", *lists), a, b, [True] * 2, **keywords
        ),
        [normal((3, 2), complex), normal((4, 2), complex)],
        [np.array([0, 3, 1, 4]), np.array([3, 0, 9, 1, 2])],
    )
