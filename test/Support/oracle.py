"""What docs/ops.md promises, in NumPy.

Each op's function takes its keywords as a string and returns the exact result
and the error that each element may have. Floats are computed in float64, and
f64 itself in long double.
"""

import math
import re

import ml_dtypes
import numpy as np


class Index(np.ndarray):
    """`array.view(Index)` passes an int64 array with the element type `index`."""


bfloat16 = ml_dtypes.bfloat16
FLOATS = [np.float16, bfloat16, np.float32, np.float64]
SIGNED = [np.int8, np.int16, np.int32, np.int64]
UNSIGNED = [np.uint8, np.uint16, np.uint32, np.uint64]
INTEGERS = SIGNED + UNSIGNED
COMPLEXES = [np.complex64, np.complex128]
ORDERED = FLOATS + INTEGERS
NUMBERS = ORDERED + COMPLEXES
FACTORS = [*FLOATS, *COMPLEXES, np.int32, np.int64]

# The element types of each kind or form of each op.
TYPES = {
    "softmax": {"": FLOATS},
    "scan": {
        "add": NUMBERS,
        "mul": NUMBERS,
        "min": ORDERED,
        "max": ORDERED,
        "logaddexp": FLOATS,
    },
    "associative_scan": {"": [*NUMBERS, np.bool_, Index]},
    "scatter_nd": {
        "assign": [*NUMBERS, np.bool_, Index],
        "add": NUMBERS,
        "sub": NUMBERS,
        "mul": NUMBERS,
        "min": ORDERED,
        "max": ORDERED,
    },
    "gather_nd": {"": [*NUMBERS, np.bool_, Index]},
    "segment_softmax": {"offsets": FLOATS, "ids": FLOATS},
    "sparse_matmul": {"csr": FACTORS, "coo": FACTORS},
    "prepared_matmul": {"": FACTORS},
    "sampled_matmul": {"csr": FACTORS, "coo": FACTORS},
}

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
        return x.astype(np.complex128 if x.dtype == np.complex64 else np.clongdouble)
    return x.astype(np.longdouble if x.dtype == np.float64 else np.float64)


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
        farthest = abs(exact) + error
        error = error + np.where(farthest == 0, 0, ulp(farthest, dtype) / 2)
    return exact, error


def agrees(result, want, error):
    """Which elements are within `error` of `want`, or as near as their type goes."""
    got = widen(result)
    right = got == want
    if is_exact(result.dtype):
        return right
    right |= np.isnan(got) & np.isnan(want)
    right |= np.isfinite(want) & (abs(got - want) <= error)
    if result.dtype.kind == "c":  # Only one part need be infinite.
        parts = [agrees(part(result), part(want), error) for part in (np.real, np.imag)]
        return right | (np.isinf(got) & parts[0] & parts[1])
    farthest = (want + np.copysign(error, got)).astype(result.dtype)
    return right | (np.isinf(got) & (farthest == result))


def fault(result, want, error, signed=False, serial=None):
    """What is wrong with `result`, if anything.

    If `signed`, a zero that is exact must have its sign. An element may also be that
    of `serial`.
    """
    got = widen(result)
    right = agrees(result, want, error)
    if signed:
        is_exact_zero = (want == 0) & (error == 0)
        for part in (np.real, np.imag):
            right &= ~is_exact_zero | (np.signbit(part(got)) == np.signbit(part(want)))
    if serial is not None:
        right |= (got != want) & agrees(result, widen(serial), 0)
    if right.all():
        return None
    at = tuple(np.argwhere(~right)[0].tolist())
    return (
        f"{np.sum(~right)} of {got.size} elements are wrong; at {at}, got "
        f"{got[at]}, not {want[at]} within {np.broadcast_to(error, got.shape)[at]}"
    )


def softmax_error(scale, dtype):
    if is_narrow(dtype):
        return np.maximum(ulp(scale, dtype), 1e-37)
    relative, flushed = (1e-5, 1e-37) if dtype == np.float32 else (1e-12, 1e-307)
    return np.where(scale < flushed, flushed, relative * scale)


def normalized(x, keywords, reduce):
    """Softmax, where `reduce(ufunc, identity, x)` gives each element its line's."""
    log = "log" in keywords.split()
    wide = widen(x)
    largest = reduce(np.maximum, -np.inf, wide)
    shifted = wide - largest
    total = reduce(np.add, 0, np.exp(shifted))
    y = shifted - np.log(total) if log else np.exp(shifted) / total
    if "zero_if_masked" in keywords:
        y = np.where(largest == -np.inf, -np.inf if log else 0, y)
    error = softmax_error(np.maximum(1, abs(y)) if log else y, x.dtype)
    return y, np.where(wide == -np.inf, 0, error)


def softmax(x, axis, keywords=""):
    def reduce(ufunc, initial, values):
        return ufunc.reduce(values, axis, keepdims=True, initial=initial)

    return normalized(x, keywords, reduce)


def identity(kind, dtype):
    if kind in ("add", "mul"):
        return int(kind == "mul")
    if is_exact(dtype):
        return np.iinfo(dtype).max if kind == "min" else np.iinfo(dtype).min
    return np.inf if kind == "min" else -np.inf


def along(accumulate, x, axis, keywords, first):
    """Gives an inclusive scan down the first axis the axis and keywords of tk's."""
    order = slice(None, None, -1 if "reverse" in keywords else 1)
    y = accumulate(np.moveaxis(x, axis, 0)[order])
    if "exclusive" in keywords:
        y = np.roll(y, 1, axis=0)
        y[:1] = first
    return np.moveaxis(y[order], 0, axis)


def scaled(x, exponent):
    if x.dtype.kind != "c":
        return np.ldexp(x, exponent)
    y = np.empty_like(x)
    y.real, y.imag = np.ldexp(x.real, exponent), np.ldexp(x.imag, exponent)
    return y


def running_product(x):
    """Keeps the exponent apart, so that a product can leave the range and return."""
    logs = np.log2(abs(x)).astype(np.float64)
    exponent = np.where(np.isfinite(logs), logs, 0).cumsum(0).astype(np.int64)
    y = np.multiply.accumulate(scaled(x, -np.diff(exponent, axis=0, prepend=0)))
    limit = np.finfo(x.dtype).maxexp // 2
    return scaled(y, exponent.clip(-limit, limit))


def scan(kind, x, axis, keywords=""):
    def run(kind, values):
        def accumulate(lines):
            if kind == "mul" and not is_exact(lines.dtype):
                return running_product(lines)
            return UFUNCS[kind].accumulate(lines, dtype=lines.dtype)

        return along(accumulate, values, axis, keywords, identity(kind, values.dtype))

    y = run(kind, widen(x))
    if is_exact(x.dtype) or kind in ("min", "max"):
        return y, 0
    if kind == "logaddexp":
        largest = run("max", widen(x))
        terms = 10 * (abs(largest) + (y - largest))
        return y, softmax_error(np.fmin(np.maximum(1, abs(y)), terms), x.dtype)
    relative = run("add", np.ones(x.shape)) * eps(x.dtype)
    if kind == "mul":
        tiny = np.finfo(eps(x.dtype).dtype).smallest_normal
        return rounded_once(y, relative * np.maximum(abs(y), tiny * (y != 0)), x.dtype)
    if x.dtype == np.float32:
        relative = np.minimum(relative, 1e-5)
    return rounded_once(y, relative * run("add", abs(widen(x))), x.dtype)


def combine_rows(ufunc, into, rows, updates):
    """into[rows[i]] = ufunc(into[rows[i]], updates[i]), for each i in turn."""
    width = math.prod(into.shape[1:])
    elements = rows[:, None] * width + np.arange(width)
    ufunc.at(into.reshape(-1), elements.ravel(), updates.ravel())


def number_in(keywords, name):
    found = re.search(rf"{name}\((\d+)\)", keywords)
    return int(found[1]) if found else 0


def slices_shape(shape, indices_shape, keywords=""):
    """Of a scatter's updates or a gather's result."""
    axis, batch_dims = number_in(keywords, "axis"), number_in(keywords, "batch_dims")
    *positions, depth = indices_shape[batch_dims:]
    return (*shape[:axis], *positions, *shape[axis + depth :])


class Slices:
    """Sees both sides of a scatter or a gather as matrices with a row for a slice.

    Of the listed slices, those that are `valid` go with these `rows` of the table.
    """

    def __init__(self, shape, indices, keywords):
        axis = number_in(keywords, "axis")
        batch_dims = number_in(keywords, "batch_dims")
        *positions, depth = indices.shape[batch_dims:]
        self.batch = math.prod(shape[:batch_dims])
        self.before = math.prod(shape[batch_dims:axis])
        self.after = math.prod(shape[axis + depth :])
        sizes = np.array(shape[axis : axis + depth], np.int64)
        self.in_table, self.in_list = int(sizes.prod()), math.prod(positions)

        count = self.batch * self.in_list
        indices = np.asarray(indices, np.int64).reshape(count, depth)
        if "wrap_negative" in keywords:
            indices = np.where(indices < 0, indices + sizes, indices)
        self.valid = np.all((indices >= 0) & (indices < sizes), axis=1)
        assert self.valid.all() or "skip" in keywords
        strides = np.array([sizes[d + 1 :].prod() for d in range(depth)], np.int64)
        batch = np.flatnonzero(self.valid) // self.in_list
        self.rows = batch * self.in_table + indices[self.valid] @ strides

    def to_rows(self, x, length):
        x = x.reshape(self.batch, self.before, length, self.after).swapaxes(1, 2)
        return x.reshape(self.batch * length, self.before * self.after).copy()

    def from_rows(self, x, length, shape):
        x = x.reshape(self.batch, length, self.before, self.after)
        return x.swapaxes(1, 2).reshape(shape)


def scatter_nd(kind, dest, indices, updates, keywords=""):
    slices = Slices(dest.shape, indices, keywords)
    rows = slices.rows
    updates = slices.to_rows(widen(updates), slices.in_list)[slices.valid]
    start = slices.to_rows(widen(dest), slices.in_table)

    def like_dest(x):
        return slices.from_rows(x, slices.in_table, dest.shape)

    y = start.copy()
    if kind == "assign":
        y[rows] = updates
    else:
        combine_rows(UFUNCS[kind], y, rows, updates)
    if is_exact(dest.dtype) or kind in ("assign", "min", "max"):
        return like_dest(y), 0
    scale = abs(y if kind == "mul" else start)
    if kind != "mul":
        combine_rows(np.add, scale, rows, abs(updates))
    terms = 1 + np.bincount(rows, minlength=len(y))[:, None]
    error = terms * eps(dest.dtype) * scale
    return rounded_once(like_dest(y), like_dest(error), dest.dtype)


def gather_nd(source, indices, keywords=""):
    slices = Slices(source.shape, indices, keywords)
    table = slices.to_rows(widen(np.asarray(source)), slices.in_table)
    y = np.zeros((len(slices.valid), table.shape[1]), table.dtype)
    y[slices.valid] = table[slices.rows]
    shape = slices_shape(source.shape, indices.shape, keywords)
    return slices.from_rows(y, slices.in_list, shape), 0


def csr_entries(offsets, nnz):
    """The row and the number of each entry that the offsets reach."""
    offsets = np.clip(np.asarray(offsets, np.int64), 0, nnz)
    counts = np.maximum(np.diff(offsets), 0)
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) + (offsets[:-1] + counts - counts.cumsum())[rows]


def segment_softmax(form, segments, count, x, keywords=""):
    """`segments` are the offsets or the ids. Only ids have a `count`."""
    if form == "offsets":
        ids, entries = csr_entries(segments, len(x))
    else:
        ids = np.asarray(segments, np.int64)
        entries = np.flatnonzero((ids >= 0) & (ids < count))
        ids = ids[entries]
    assert len(entries) == len(x) or "skip" in keywords
    used, ids = np.unique(ids, return_inverse=True)

    def reduce(ufunc, initial, values):
        totals = np.full((len(used), *x.shape[1:]), initial, values.dtype)
        combine_rows(ufunc, totals, ids, values)
        return totals[ids]

    y = np.full_like(widen(x), -np.inf if "log" in keywords.split() else 0)
    error = np.zeros_like(y)
    y[entries], error[entries] = normalized(x[entries], keywords, reduce)
    return y, error


def sparse_entries(form, structure, shape, keywords):
    """The number, the row and the column of each entry that is not skipped."""
    nnz = len(structure[-1])
    if form == "csr":
        rows, entries = csr_entries(structure[0], nnz)
        columns = structure[1][entries]
    else:
        entries = np.arange(nnz)
        rows, columns = structure if len(structure) == 2 else structure[0].T
    rows, columns = np.asarray(rows, np.int64), np.asarray(columns, np.int64)
    valid = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
    assert valid.all() or "skip" in keywords
    return entries[valid], rows[valid], columns[valid]


def sum_of_products(y, terms, magnitudes, dtype):
    # A complex product is itself a sum of two.
    terms = terms * (2 if dtype.kind == "c" else 1)
    return rounded_once(y, terms * eps(dtype) * magnitudes, dtype)


def sparse_matmul(form, structure, values, shape, b, keywords=""):
    entries, rows, columns = sparse_entries(form, structure, shape, keywords)
    dtype, values, b = values.dtype, widen(values[entries]), widen(b)
    adjoint_a = "adjoint_a" in keywords
    if adjoint_a:
        rows, columns, values = columns, rows, values.conj()
    if "adjoint_b" in keywords:
        b = b.conj().T
    products = values[..., None] * b[columns]
    y = np.zeros((shape[adjoint_a], *b.shape[1:]), b.dtype)
    combine_rows(np.add, y, rows, products)
    if is_exact(dtype):
        return y, 0
    magnitudes = np.zeros(y.shape, y.real.dtype)
    combine_rows(np.add, magnitudes, rows, abs(products))
    terms = np.bincount(rows, minlength=len(y)).reshape(-1, *[1] * values.ndim)
    return sum_of_products(y, terms, magnitudes, dtype)


def sampled_matmul(form, structure, a, b, keywords=""):
    entries, rows, columns = sparse_entries(form, structure, (len(a), len(b)), keywords)
    products = widen(a)[rows] * widen(b)[columns]
    y = np.zeros((len(structure[-1]), *a.shape[1:-1]), products.dtype)
    y[entries] = products.sum(-1, dtype=y.dtype)
    if is_exact(a.dtype):
        return y, 0
    magnitudes = np.zeros(y.shape, y.real.dtype)
    magnitudes[entries] = abs(products).sum(-1)
    return sum_of_products(y, a.shape[-1], magnitudes, a.dtype)
