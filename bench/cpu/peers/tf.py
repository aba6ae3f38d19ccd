"""TensorFlow's own kernels, called eagerly. Its XLA path is what JAX measures."""

from functools import partial
from typing import Any

import tensorflow as tf

from ..cases import LOGIT_SCALE, Case, Operands, Scan, Scatter, Softmax, Sparse
from . import Forms, threads

VERSION = tf.__version__
tf.config.threading.set_intra_op_parallelism_threads(threads())
tf.config.threading.set_inter_op_parallelism_threads(1)

_ops = tf.raw_ops
_SCANS = {
    "add": _ops.Cumsum,
    "mul": _ops.Cumprod,
    "logaddexp": _ops.CumulativeLogsumexp,
}


def to_numpy(tensor: Any) -> Any:
    return tensor.numpy()


def forms(case: Case, operands: Operands) -> Forms:
    t = {name: tf.constant(array) for name, array in operands.items()}
    match case:
        case Softmax(masked=True):
            yield "softmax", lambda: tf.nn.softmax(t["x"] * LOGIT_SCALE + t["mask"])
        case Softmax():
            softmax = tf.nn.log_softmax if case.log else tf.nn.softmax
            yield "softmax", partial(softmax, t["x"], case.axis)
        case Scan() if case.kind in _SCANS:
            flags = {"exclusive": case.exclusive, "reverse": case.reverse}
            axis = tf.constant(case.axis)
            yield "scan", partial(_SCANS[case.kind], x=t["x"], axis=axis, **flags)
        case Scatter():
            yield from _scatter(case, **t)
        case Sparse() if case.type != "i64":
            for name, call in _sparse(case, operands, t["values"], t["b"]):
                if case.relu:
                    call = partial(lambda f: tf.nn.relu(f() + t["bias"]), call)
                yield name, call


def _scatter(case: Scatter, dest: Any, indices: Any, updates: Any) -> Forms:
    def scatter(op: Any, variable: Any) -> Any:
        op(updates=updates)
        return variable

    kind = case.kind.replace("assign", "update").capitalize()
    y, op = tf.Variable(dest), getattr(_ops, f"ResourceScatterNd{kind}")
    yield "ScatterNd", partial(scatter, partial(op, ref=y.handle, indices=indices), y)
    if case.depth == 1:
        y, op = tf.Variable(dest), getattr(_ops, f"ResourceScatter{kind}")
        op = partial(op, resource=y.handle, indices=indices[:, 0])
        yield "Scatter", partial(scatter, op, y)


def _sparse(case: Sparse, operands: Operands, values: Any, b: Any) -> Forms:
    # Its CSR type can be made only from COO, so both forms start from that.
    a = case.to_scipy(operands, operands["values"].astype("complex64")).tocoo()
    indices = tf.cast(tf.stack(a.coords, axis=1), tf.int64)
    shape = tf.constant(case.shape, tf.int64)

    def to_csr() -> Any:
        return _ops.SparseTensorToCSRSparseMatrix(
            indices=indices, values=values, dense_shape=shape
        )

    yield (
        "COO",
        lambda: _ops.SparseTensorDenseMatMul(
            a_indices=indices,
            a_values=values,
            a_shape=shape,
            b=b,
            adjoint_a=case.adjoint,
        ),
    )
    if case.format != "COO shuffled" and case.type != "f16":
        csr = to_csr()
        yield (
            "CSR",
            lambda: _ops.SparseMatrixMatMul(
                a=csr if case.is_csr else to_csr(), b=b, transpose_a=case.adjoint
            ),
        )
