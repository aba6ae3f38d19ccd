# REQUIRES: target=cuda-sim
# RUN: %python %s %t %{run}
"""GPU schedules that read slices in place and have fused work on both sides.

Each op gets `x[window] + row`, and its result is doubled. The window decides
whether vectors are aligned, which must not matter.
"""

import re

import numpy as np
import oracle
from program import Program, element_type, rng, sample, tensor_type

f32, i32 = np.float32, np.int32
ALL, COLUMN = "affine_map<(i, j) -> (i, j)>", "affine_map<(i, j) -> (j)>"


def elementwise(name, operands, types, maps, element):
    """Adds the first operand to the last."""
    add = "arith.addi" if element.startswith("i") else "arith.addf"
    arguments = ", ".join(f"%e{n}: {element}" for n in range(len(operands) + 1))
    return f"""
      %{name}_init = tensor.empty() : {types[0]}
      %{name} = linalg.generic {{indexing_maps = [{", ".join([*maps, ALL])}],
                                 iterator_types = ["parallel", "parallel"]}}
          ins({", ".join(operands)} : {", ".join(types)})
          outs(%{name}_init : {types[0]}) {{
      ^bb0({arguments}):
        %sum = {add} %e0, %e{len(operands) - 1} : {element}
        linalg.yield %sum : {element}
      }} -> {types[0]}"""


def fused(dtype, shape, add_op, first=0, step=1):
    """`add_op` adds an op to the program, given its last operand."""
    rows, columns = shape
    x, row = sample((rows + 1, columns * step + 8), dtype), sample(columns, dtype)
    case = add_op(x[1:, first::step][:, :columns] + row)
    stand_in = p.arguments[-1].split(":")[0]

    element = element_type(x)
    (x, x_type), (row, row_type) = p.tensor(x, False), p.tensor(row, False)
    window = tensor_type(shape, element, False)
    types = [window, row_type]
    case.text = f"""scf.execute_region -> {case.type} {{
      %window = tensor.extract_slice {x}[1, {first}] [{rows}, {columns}] [1, {step}]
        : {x_type} to {window}
      {elementwise("input", ["%window", row], types, [ALL, COLUMN], element)}
      %output = {re.sub(rf"{stand_in}(?![0-9])", "%input", case.text)}
      {elementwise("doubled", ["%output"], [case.type], [ALL], element)}
      scf.yield %doubled : {case.type}
    }}"""
    expect = case.expect
    case.expect = lambda: tuple(2 * part for part in expect())


with Program() as p:
    for first, step in (4, 1), (3, 1), (0, 2):
        window = {"first": first, "step": step}
        fused(f32, (2, 9000), p.softmax, **window)
        fused(i32, (700, 36), lambda x: p.scan("add", x, 0, "reverse"), **window)

        structure = [i32([0, 3, 3, 400]), rng.integers(0, 9, 400)]
        matrix = "csr", structure, sample(400, f32), (3, 9)
        fused(f32, (9, 16), lambda b, a=matrix: p.sparse_matmul(*a, b), **window)

        target = "assign", sample((9, 16), f32), rng.integers(0, 9, (30, 1))
        fused(f32, (30, 16), lambda x, t=target: p.scatter_nd(*t, x), **window)

    fused(oracle.bfloat16, (40, 64), lambda x: p.softmax(x, 0, "log"))
    fused(f32, (3, 20_000), lambda x: p.scan("max", x, 1, "exclusive"), first=4)
    matrix = "coo", [rng.integers(0, 9, (50, 2))], sample(50, f32), (9, 9)
    fused(f32, (9, 32), lambda b: p.sparse_matmul(*matrix, b), first=1)
