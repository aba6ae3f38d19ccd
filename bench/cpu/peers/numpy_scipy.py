"""NumPy and SciPy."""

import math
from functools import partial

import numpy as np
import scipy

from ..cases import (
    LOGIT_SCALE,
    UFUNCS,
    Array,
    Case,
    Operands,
    Scan,
    Scatter,
    Softmax,
    Sparse,
)
from ..dataset import copy
from . import Forms

VERSION = f"{np.__version__}/{scipy.__version__}"


def forms(case: Case, operands: Operands) -> Forms:
    match case:
        case Softmax():
            yield "by steps", partial(_softmax, case, **operands)
        case Scan():
            yield from _scan(case, **operands)
        case Scatter():
            yield from _scatter(case, **operands)
        case Sparse():
            yield from _sparse(case, operands)


def _widen(x: Array) -> Array:
    return x.astype(np.float32) if x.itemsize == 2 else x


def _softmax(case: Softmax, x: Array, mask: Array | None = None) -> Array:
    y: Array = _widen(x) if mask is None else x * LOGIT_SCALE + mask
    y = y - y.max(case.axis, keepdims=True)
    if case.log:
        y -= np.log(np.exp(y).sum(case.axis, keepdims=True))
    else:
        y *= 1 / np.exp(y, out=y).sum(case.axis, keepdims=True)
    return y.astype(x.dtype, copy=False)


def _scan(case: Scan, x: Array) -> Forms:
    ufunc, y = UFUNCS[case.kind], np.zeros_like(x)
    source, target = (np.moveaxis(array, case.axis, 0) for array in (x, y))
    if case.reverse:
        source, target = source[::-1], target[::-1]
    if case.exclusive:
        source, target = source[:-1], target[1:]

    def accumulate() -> Array:
        ufunc.accumulate(source, dtype=_widen(x[:0]).dtype, out=target)
        return y

    def by_rows() -> Array:
        target[0] = source[0]
        for before, row, out in zip(target, source[1:], target[1:], strict=False):
            ufunc(before, row, out=out)
        return y

    yield "accumulate", accumulate
    if x.size >= 256 * len(source) and x.itemsize > 2:
        yield "by rows", by_rows


def _scatter(case: Scatter, dest: Array, indices: Array, updates: Array) -> Forms:
    dest = dest.reshape(math.prod(case.indexed), *case.slice)

    def flat() -> Array:
        rows: Array = indices[:, 0]
        for axis in range(1, case.depth):
            rows = rows * case.shape[axis] + indices[:, axis]
        return rows

    def at(y: Array) -> Array:
        if case.kind == "assign":
            y[flat()] = updates
        else:
            UFUNCS[case.kind].at(y, flat(), updates)
        return y

    def bincount(y: Array) -> Array:
        y += np.bincount(flat(), updates, len(y))
        return y

    def product(y: Array) -> Array:
        ones, starts = (
            np.ones(case.count, _widen(y[:0]).dtype),
            np.arange(case.count + 1),
        )
        y += scipy.sparse.csc_array(
            (ones, flat(), starts), (len(y), case.count)
        ) @ _widen(updates)
        return y

    def by_rows(y: Array) -> Array:
        for row, update in zip(flat(), updates, strict=True):
            y[row] += update
        return y

    if case.kind != "add" or not case.slice:
        yield "at", partial(at, copy(dest))
    if case.kind == "add" and not case.slice and case.type != "i64":
        yield "bincount", partial(bincount, copy(dest))
    if case.kind == "add" and case.slice:
        yield "sparse product", partial(product, copy(dest))
        if updates[0].size > 1000:
            yield "by rows", partial(by_rows, copy(dest))


def _sparse(case: Sparse, operands: Operands) -> Forms:
    a, b = case.to_scipy(operands, _widen(operands["values"])), operands["b"]
    a = a.T if case.adjoint else a

    def product(convert: bool) -> Array:
        y: Array = (a.tocsr() if convert else a) @ _widen(b)
        if case.relu:
            y += operands["bias"]
            np.maximum(y, 0, out=y)
        return y.astype(b.dtype, copy=False)

    yield "direct", partial(product, False)
    if a.format != "csr":
        yield "to CSR", partial(product, True)
