# RUN: %python %s
"""tensor.scatter gives what NumPy's indexing does, for any scatter_dims."""

import itertools

import numpy as np
import tk_mlir

SHAPE = (3, 4, 5)
TYPES = {"f32": np.float32, "index": np.int64, "i32": np.int32, "i8": np.int8}
rng = np.random.default_rng(0)
functions, cases = [], []


def tensor(shape, element):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def add(dims, batch, *, keeps_rank, dynamic=False, element="f32", index="index"):
    sizes = [SHAPE[dim] for dim in dims]
    flat = rng.choice(np.prod(sizes), batch, replace=False)
    indices = np.stack(np.unravel_index(flat, sizes), -1).astype(TYPES[index])
    dest = rng.integers(0, 100, SHAPE).astype(TYPES[element])

    def get_slice(shape):
        if keeps_rank:
            return [1 if dim in dims else size for dim, size in enumerate(shape)]
        return [size for dim, size in enumerate(shape) if dim not in dims]

    source = -rng.integers(1, 100, (*batch, *get_slice(SHAPE))).astype(dest.dtype)
    expected = dest.copy()
    for position in np.ndindex(batch):
        where = [slice(None)] * 3
        for dim, i in zip(dims, indices[position], strict=True):
            where[dim] = slice(i, i + 1) if keeps_rank else i
        expected[tuple(where)] = source[position]

    shape, batch = (["?"] * len(s) if dynamic else s for s in (SHAPE, batch))
    s = tensor([*batch, *get_slice(shape)], element)
    d, i = tensor(shape, element), tensor([*batch, len(dims)], index)
    functions.append(f"""
    func.func @f{len(functions)}(%s: {s}, %d: {d}, %i: {i}) -> {d} {{
      %y = tensor.scatter %s into %d[%i] scatter_dims({list(dims)}) unique
        : ({s}, {d}, {i}) -> {d}
      return %y : {d}
    }}""")
    cases.append(([np.asarray(source), dest, indices], expected))


add([1], (2,), keeps_rank=False, dynamic=True, index="i32")
for count in 1, 2, 3:
    for n, dims in enumerate(itertools.combinations(range(3), count)):
        add(dims, (3,), keeps_rank=n % 2 == 0, dynamic=count == 2)
add([0, 2], (2, 2), keeps_rank=True, element="index", index="i8")
add([0, 1, 2], (), keeps_rank=True)
add([2], (), keeps_rank=False)

for target in "reference", "cpu":
    module = tk_mlir.compile("".join(functions), target=target)
    for n, (arguments, expected) in enumerate(cases):
        actual = getattr(module, f"f{n}")(*arguments)
        np.testing.assert_array_equal(actual, expected, functions[n])

(source, dest, indices), _ = cases[0]
for arguments, message in [
    ((source, dest, indices + 4), "is out of bounds for shape [3, 4, 5]"),
    ((source[:, :2], dest, indices), "must have shape [2, 3, 5], but has [2, 2, 5]"),
]:
    with np.testing.assert_raises(tk_mlir.Error) as caught:
        module.f0(*arguments)
    assert message in str(caught.exception), caught.exception
