"""Draws scatters and gathers with any dimension numbers, and compares with XLA.

JAX cannot write most of them, so they are written as text, for both to compile.
TK_PROPERTY_EFFORT and TK_PROPERTY_SEED work as in test/Property.
"""

# RUN: %{pytest}

import os
from dataclasses import dataclass

import jax
import numpy as np
import pytest
import tk_mlir
from jax.extend.backend import get_backend
from tk_mlir.stablehlo import to_tk

jax.config.update("jax_enable_x64", True)

EFFORT = int(os.environ.get("TK_PROPERTY_EFFORT", "1"))
SEED = int(os.environ.get("TK_PROPERTY_SEED", "1"))

NAMES = {
    "bool": "i1",
    "complex64": "complex<f32>",
    "float16": "f16",
    "float32": "f32",
    "float64": "f64",
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"ui{bits}" for bits in (8, 16, 32, 64)},
}
INDEX_TYPES = [name for name in NAMES if "int" in name] + ["int32"] * 4
# Each takes %a# and %b#, of type T, to %r#. tk has no kind for the last two.
COMBINERS = {
    "assign": None,
    **{
        name: f"%r# = stablehlo.{name} %a#, %b# : T"
        for name in ("add", "subtract", "multiply", "minimum", "maximum", "or", "xor")
    },
    "affine": """%s# = stablehlo.add %a#, %b# : T
        %r# = stablehlo.add %s#, %b# : T""",
}


def combiners_for(dtype):
    if dtype == "bool":
        return ["assign", "or", "minimum", "maximum", "xor"]
    ordered = [] if "complex" in dtype else ["minimum", "maximum"]
    # A long product of small integers is exact only where it wraps.
    exact = ["multiply", "xor"] if "int" in dtype else []
    return ["assign", "add", "subtract", "affine", *ordered, *exact]


def tensor(shape, dtype):
    return "tensor<" + "".join(f"{n}x" for n in shape) + NAMES[str(dtype)] + ">"


@dataclass
class Case:
    op: str
    """With %x0, %x1 and so on as its operands, and without its type."""
    operands: list
    results: list
    """An array of each one's shape and type."""


class Layout:
    """Dimension numbers, and the shapes that go with them."""

    def __init__(self, rng):
        def some(items, chance):
            return [int(i) for i in rng.permutation(items) if rng.random() < chance]

        dims = range(rng.choice([1, 2, 2, 3, 3, 4]))
        self.operand = [int(rng.integers(1, 6)) for _ in dims]
        self.batch = sorted(some(dims, 0.2))
        others = [d for d in dims if d not in self.batch]
        self.indexed = some(others, 0.6)
        self.dropped = sorted(
            d for d in others if rng.random() < (0.6 if d in self.indexed else 0.1)
        )
        kept = [d for d in others if d not in self.dropped]
        self.window = [1] * len(dims)
        for d in kept:
            is_whole = rng.random() < (0.2 if d in self.indexed else 0.7)
            size = self.operand[d]
            self.window[d] = size if is_whole else int(rng.integers(1, size + 1))

        # Half of the layouts are in tk's own order, or nearly.
        is_tidy = rng.random() < 0.5
        places = [*self.batch, *[None] * rng.integers(0, 3)]
        if not is_tidy:
            rng.shuffle(places)
        positions = [
            int(rng.choice([0, 1, 2, 3, 3, 4, 4, 7])) if d is None else self.operand[d]
            for d in places
        ]
        self.vector = len(places) if is_tidy else int(rng.integers(len(places) + 1))
        self.indices_batch = [
            (i := places.index(d)) + (i >= self.vector) for d in self.batch
        ]
        self.positions = positions
        rank = len(positions) + len(kept)
        slots = range(rank)[::-1] if is_tidy else rng.permutation(rank)
        self.windows = sorted(int(slot) for slot in slots[: len(kept)])
        self.slices = list(positions)
        for slot, d in zip(self.windows, kept, strict=True):
            self.slices.insert(slot, self.window[d])

    def draw_indices(self, rng):
        dtype = np.dtype(rng.choice(INDEX_TYPES))
        sizes = np.array([self.operand[d] for d in self.indexed], int)
        shape = (*self.positions, len(sizes))
        indices = rng.integers(0, sizes, shape).astype(dtype)
        info = np.iinfo(dtype)
        bad = np.array([info.min, info.max // 2, 5, -1 if info.min else 6], dtype)
        indices = np.where(rng.random(shape) < 0.15, rng.choice(bad, shape), indices)
        if (
            len(sizes) == 1
            and self.vector == len(self.positions)
            and rng.random() < 0.5
        ):
            return indices[..., 0]
        return np.moveaxis(indices, -1, self.vector).copy()

    def spell(self, names):
        lists = self.windows, self.dropped, self.batch, self.indices_batch, self.indexed
        fields = [f"{n} = {v}" for n, v in zip(names.split(), lists, strict=True) if v]
        return ", ".join([*fields, f"index_vector_dim = {self.vector}"])


def draw_elements(rng, shape, dtype):
    """Small integers, so that no order of arithmetic rounds."""
    values = rng.integers(-4, 5, shape)
    if dtype == "bool":
        return np.asarray(values > 0)
    return np.asarray(values * (1 + 2j) if "complex" in dtype else values).astype(dtype)


def draw_gather(rng):
    layout, dtype = Layout(rng), rng.choice(list(NAMES))
    numbers = layout.spell(
        "offset_dims collapsed_slice_dims operand_batching_dims "
        "start_indices_batching_dims start_index_map"
    )
    return Case(
        f""""stablehlo.gather"(%x0, %x1) <{{
          dimension_numbers = #stablehlo.gather<{numbers}>,
          slice_sizes = array<i64: {str(layout.window)[1:-1]}>}}>""",
        [draw_elements(rng, layout.operand, dtype), layout.draw_indices(rng)],
        [np.empty(layout.slices, dtype)],
    )


def draw_scatter(rng):
    layout = Layout(rng)
    dtypes = [rng.choice(list(NAMES))]
    # XLA refuses floats of different precisions.
    if rng.random() < 0.25:
        dtypes.append(rng.choice([dtypes[0], "bool", "int32", "uint8"]))
    scalars = [tensor((), dtype) for dtype in dtypes]
    lines, returned = [], []
    for i, dtype in enumerate(dtypes):
        name = rng.choice(combiners_for(dtype))
        # XLA takes a scatter by empty indices for a reduction, and regroups it.
        if name in ("subtract", "affine") and not layout.indexed:
            name = "add"
        combiner = COMBINERS[name]
        returned.append(f"%r{i}" if combiner else f"%b{i}")
        lines.append((combiner or "").replace("#", str(i)).replace("T", scalars[i]))
    arguments = [f"%{side}{i}: {t}" for side in "ab" for i, t in enumerate(scalars)]
    numbers = layout.spell(
        "update_window_dims inserted_window_dims input_batching_dims "
        "scatter_indices_batching_dims scatter_dims_to_operand_dims"
    )
    inputs = [draw_elements(rng, layout.operand, dtype) for dtype in dtypes]
    updates = [draw_elements(rng, layout.slices, dtype) for dtype in dtypes]
    operands = [*inputs, layout.draw_indices(rng), *updates]
    return Case(
        f""""stablehlo.scatter"({", ".join(f"%x{i}" for i in range(len(operands)))})
          <{{scatter_dimension_numbers = #stablehlo.scatter<{numbers}>}}> ({{
        ^body({", ".join(arguments)}):
          {" ".join(lines)}
          stablehlo.return {", ".join(returned)} : {", ".join(scalars)}
        }})""",
        operands,
        inputs,
    )


def write_program(cases, is_dynamic):
    def types_of(arrays):
        return [
            tensor(["?"] * a.ndim if is_dynamic else a.shape, a.dtype) for a in arrays
        ]

    arguments, ops, values, types = [], [], [], []
    for n, case in enumerate(cases):
        given, results = types_of(case.operands), types_of(case.results)
        arguments += [f"%c{n}x{i}: {t}" for i, t in enumerate(given)]
        ops.append(
            f"%y{n}:{len(results)} = {case.op.replace('%x', f'%c{n}x')}"
            f" : ({', '.join(given)}) -> ({', '.join(results)})\n"
        )
        values += [f"%y{n}#{i}" for i in range(len(results))]
        types += results
    return f"""func.func @main({", ".join(arguments)}) -> ({", ".join(types)}) {{
        {"".join(ops)} return {", ".join(values)} : {", ".join(types)} }}"""


def run_on_xla(text, arguments):
    backend = get_backend("cpu")
    program = backend.compile_and_load(text, backend.devices()[:1])
    return program.execute([jax.device_put(a) for a in arguments])


@pytest.mark.parametrize("number", range(3 * EFFORT))
@pytest.mark.parametrize("draw", [draw_gather, draw_scatter])
def test_against_xla(draw, number):
    rng = np.random.default_rng([SEED, number, draw is draw_gather])
    # Dynamic sizes take far longer to compile.
    is_dynamic = number % 3 == 2
    cases = [draw(rng) for _ in range(4 if is_dynamic else 12)]
    arguments = [operand for case in cases for operand in case.operands]
    expected = run_on_xla(write_program(cases, is_dynamic=False), arguments)

    text = to_tk(write_program(cases, is_dynamic))
    assert draw is draw_scatter or text.count("tk.gather_nd") == len(cases)
    owners = [case for case in cases for _ in case.results]
    for target in ["cpu", "cuda-sim"]:
        results = tk_mlir.compile(text, target).main(*arguments)
        for case, result, wanted in zip(owners, results, expected, strict=True):
            np.testing.assert_array_equal(
                result, np.asarray(wanted), f"{target}: {case}", strict=True
            )
