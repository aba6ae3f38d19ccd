# RUN: %{pytest}
"""The programs that tk_mlir._ir writes, against NumPy."""

import ml_dtypes
import numpy as np
import pytest
from tk_mlir import _ir as ir

rng = np.random.default_rng(0)
DTYPES = [
    np.dtype(name)
    for name in (
        "?",
        "i1",
        "u1",
        "i4",
        "u8",
        "f2",
        ml_dtypes.bfloat16,
        "f4",
        "f8",
        "c8",
    )
]


def check(build, inputs, dynamic=True):
    """`build` gives pairs of a tensor and what NumPy makes of it."""
    program = ir.Program("test")
    tensors = [
        ir.argument(
            program, x.dtype, [None if dynamic and n != 1 else n for n in x.shape]
        )
        for x in inputs
    ]
    results, expected = zip(*build(*tensors), strict=True)
    actual = program.compile([x.value for x in results], "cpu")(*inputs)
    for i, (got, want) in enumerate(zip(actual, expected, strict=True)):
        assert (got.dtype, got.shape) == (want.dtype, want.shape), i
        np.testing.assert_allclose(
            got.astype("c16"), want.astype("c16"), 2e-5, 1e-6, err_msg=str(i)
        )


@pytest.mark.filterwarnings("ignore:Casting complex")
def test_every_conversion():
    inputs = [np.array([0, 1, 2.5, 100]).astype(dtype) for dtype in DTYPES]

    def build(*tensors):
        for x, given in zip(tensors, inputs, strict=True):
            for dtype in DTYPES:
                yield x.astype(dtype), given.astype("c16").astype(dtype)

    check(build, inputs, dynamic=False)


def test_signs_belong_to_the_type():
    u, i = np.uint8([200, 3]), np.int8([-56, 3])

    def build(x, y):
        yield x > 100, u > 100
        yield y > 2, i > 2
        yield ir.reduce(x, "max", [0]), u.max()
        yield ir.reduce(y, "min", [0]), i.min()
        yield x.astype(ir.FLOAT32), u.astype("f4")
        yield ~x, ~u
        yield -y, -i

    check(build, [u, i])


@pytest.mark.parametrize("dynamic", [False, True])
def test_views_and_shapes(dynamic):
    a, b = rng.random((4, 1, 6), "f4"), rng.random((5, 6), "f4")

    def build(x, y):
        m, _, n = x.shape
        yield (x * y).moveaxis(0, -1), np.moveaxis(a * b, 0, -1)
        yield x.view([None, 0, 2, None]), a.reshape(1, 4, 6, 1)
        yield x.view([2]), a[0, 0]
        yield 1 - x.flip(0), 1 - a[::-1]
        yield ir.reshape(x, [n, m]), a.reshape(6, 4)
        yield ir.reshape(y, [5, 2, 1, 3]), b.reshape(5, 2, 1, 3)
        yield ir.flatten(x + y), (a + b).ravel()
        yield ir.narrow(y, 1, 1, n // 2, 2), b[:, 1::2]
        yield ir.concatenate([x.view([0, 2]), y], 0), np.vstack([a[:, 0], b])
        yield ir.positions(x.program, (m, n), 1).flip(1), np.indices((4, 6))[1, :, ::-1]
        yield (
            ir.reduce(x * y, "add", [0, -1], keepdims=True) / n,
            (a * b).sum((0, 2), keepdims=True) / 6,
        )
        yield ir.scan(y.flip(1), "add", 1).flip(1), b[:, ::-1].cumsum(1)[:, ::-1]

    check(build, [a, b], dynamic)


def test_ops():
    a, b = rng.random((3, 2), "f4"), rng.random((3, 2), "f4")
    rows, columns = np.array([0, 2, 2, 1]), np.array([1, 0, 2, 1])
    dots = (a[rows] * b[columns]).sum(1)
    dense = np.zeros((3, 3), "f4")
    dense[rows, columns] = dots
    states = [a[0] * b[0] + b[0]]
    for t in (1, 2):
        states.append(a[t] * states[-1] + b[t])

    def build(x, y, r, c):
        pattern, size = ir.Pattern("coo", r, c), x.shape[0]
        values = ir.sampled_matmul(pattern, x, y)
        points = ir.stack([r, c])
        zeros = ir.full(x.program, (size, size), 0, x.dtype)
        yield values, dots
        yield ir.sparse_matmul(pattern, values, (size, size), y), dense @ b
        yield ir.scatter_nd(zeros, points, values, "add"), dense
        yield ir.gather_nd(x, ir.stack([r])), a[rows]
        yield ir.softmax(x, -1), np.exp(a) / np.exp(a).sum(1, keepdims=True)
        yield (
            ir.segment_softmax(values, r, size),
            (np.exp(dots) / np.bincount(rows, np.exp(dots))[rows]).astype("f4"),
        )
        yield ir.linear_recurrence(x, y, 0, initial=y.view([1])), np.array(states)

    check(build, [a, b, rows, columns])
