"""What docs/ops.md promises, in NumPy.

Each op's function takes its keywords as a string and returns the exact result
and the error that each element may have. Floats are computed in long double.
"""

import ml_dtypes
import numpy as np

bfloat16 = ml_dtypes.bfloat16
FLOATS = [np.float16, bfloat16, np.float32, np.float64]
SIGNED = [np.int8, np.int16, np.int32, np.int64]
UNSIGNED = [np.uint8, np.uint16, np.uint32, np.uint64]
INTEGERS = SIGNED + UNSIGNED
COMPLEXES = [np.complex64, np.complex128]

UFUNCS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "logaddexp": np.logaddexp,
}


def is_exact(dtype):
    return np.dtype(dtype).kind in "biu"


def widen(x):
    if is_exact(x.dtype):
        return x.copy()
    if x.dtype.kind == "c":
        return x.astype(np.clongdouble)
    return x.astype(np.float64).astype(np.longdouble)


def is_narrow(dtype):
    return dtype in (np.float16, bfloat16)


def eps(dtype):
    """Of the type that is computed in."""
    return np.finfo(np.float32 if is_narrow(dtype) else dtype).eps


def ulp(exact, dtype):
    info = ml_dtypes.finfo(dtype)
    magnitude = np.maximum(abs(exact), float(info.smallest_normal))
    return np.exp2(np.floor(np.log2(magnitude))) * float(info.eps)


def rounded_once(exact, error, dtype):
    """Adds the one rounding of an f16 or bf16 result to the error."""
    if is_narrow(dtype):
        error = error + ulp(abs(exact) + error, dtype) / 2
    return exact, error


def softmax_error(scale, dtype):
    if is_narrow(dtype):
        return np.maximum(ulp(scale, dtype), 1e-37)
    relative, flushed = (1e-5, 1e-37) if dtype == np.float32 else (1e-12, 1e-307)
    return np.where(scale < flushed, flushed, relative * scale)


def softmax(x, axis, keywords=""):
    log = "log" in keywords.split()
    wide = widen(x)
    largest = wide.max(axis, keepdims=True, initial=-np.inf)
    shifted = wide - largest
    total = np.exp(shifted).sum(axis, keepdims=True)
    y = shifted - np.log(total) if log else np.exp(shifted) / total
    if "zero_if_masked" in keywords:
        y = np.where(largest == -np.inf, -np.inf if log else 0, y)
    error = softmax_error(np.maximum(1, abs(y)) if log else y, x.dtype)
    return y, np.where(wide == -np.inf, 0, error)


def identity(kind, dtype):
    if kind in ("add", "mul"):
        return int(kind == "mul")
    if is_exact(dtype):
        return np.iinfo(dtype).max if kind == "min" else np.iinfo(dtype).min
    return np.inf if kind == "min" else -np.inf


def scan(kind, x, axis, keywords=""):
    def run(kind, values):
        rows = np.moveaxis(values, axis, 0)
        order = slice(None, None, -1 if "reverse" in keywords else 1)
        y = UFUNCS[kind].accumulate(rows[order], dtype=values.dtype)
        if "exclusive" in keywords:
            y = np.roll(y, 1, axis=0)
            y[:1] = identity(kind, values.dtype)
        return np.moveaxis(y[order], 0, axis)

    y = run(kind, widen(x))
    if is_exact(x.dtype) or kind in ("min", "max"):
        return y, 0
    if kind == "logaddexp":
        return y, softmax_error(np.maximum(1, abs(y)), x.dtype)
    relative = run("add", np.ones(x.shape)) * eps(x.dtype)
    if kind == "mul":
        return rounded_once(y, relative * abs(y), x.dtype)
    if x.dtype == np.float32:
        relative = np.minimum(relative, 1e-5)
    return rounded_once(y, relative * run("add", abs(widen(x))), x.dtype)


def scatter_nd(kind, dest, indices, updates, keywords=""):
    y, updates = widen(dest), widen(updates)
    magnitudes = np.array(abs(y), dtype=np.longdouble)
    terms = np.ones(dest.shape)
    sizes = np.array(dest.shape[: indices.shape[-1]], dtype=np.int64)
    for position in np.ndindex(indices.shape[:-1]):
        index = indices[position].astype(np.int64)
        if "wrap_negative" in keywords:
            index = np.where(index < 0, index + sizes, index)
        if not np.all((index >= 0) & (index < sizes)):
            assert "skip" in keywords
            continue
        at, update = tuple(index), updates[position]
        y[at] = update if kind == "assign" else UFUNCS[kind](y[at], update)
        magnitudes[at] += abs(update)
        terms[at] += 1
    if is_exact(dest.dtype) or kind in ("assign", "min", "max"):
        return y, 0
    scale = abs(y) if kind == "mul" else magnitudes
    return rounded_once(y, terms * eps(dest.dtype) * scale, dest.dtype)


def csr_entries(offsets, nnz):
    """The row and the number of each entry that the offsets reach."""
    offsets = np.clip(offsets, 0, nnz)
    for row in range(len(offsets) - 1):
        for entry in range(offsets[row], offsets[row + 1]):
            yield row, entry


def sparse_matmul(form, structure, values, shape, b, keywords=""):
    if form == "csr":
        offsets, columns = structure
        entries = csr_entries(offsets, len(values))
    else:
        rows, columns = structure if len(structure) == 2 else structure[0].T
        entries = zip(rows, range(len(values)), strict=True)

    dtype, values, b = values.dtype, widen(values), widen(b)
    adjoint_a = "adjoint_a" in keywords
    if adjoint_a:
        values = values.conj()
    if "adjoint_b" in keywords:
        b = b.conj().T
    y = np.zeros((shape[adjoint_a], b.shape[1]), b.dtype)
    magnitudes = np.zeros(y.shape, np.longdouble)
    terms = np.zeros((len(y), 1))
    for row, entry in entries:
        column = columns[entry]
        if not (0 <= row < shape[0] and 0 <= column < shape[1]):
            assert "skip" in keywords
            continue
        i, k = (column, row) if adjoint_a else (row, column)
        product = values[entry] * b[k]
        y[i] += product
        magnitudes[i] += abs(product)
        # A complex product is itself a sum of two.
        terms[i] += 2 if dtype.kind == "c" else 1
    if is_exact(dtype):
        return y, 0
    return rounded_once(y, terms * eps(dtype) * magnitudes, dtype)
