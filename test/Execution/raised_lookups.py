# RUN: %python %s %t %{run}
"""A linalg body that looks elements up gives the same once it is a gather."""

import numpy as np
from program import Program, rng, sample, tensor_type

SIZES = {"i": 3, "j": 5, "k": 4}


def look_up(program, shape, indices, dynamic, loops="ijk", kept="ijk"):
    """Adds up table[indices] over the loops that are not `kept`.

    An index is a loop, a number, or the loops of a list of indices in brackets. That
    list counts from the end too if a minus sign comes first.
    """
    table = sample(shape, np.int32)
    name, table_type = program.tensor(table, dynamic)
    grid = dict(zip(loops, np.indices([SIZES[loop] for loop in loops]), strict=True))
    start = sample([SIZES[loop] for loop in kept], np.int32)
    # This input gives every loop its size.
    operands = [(*program.tensor(grid[loops[0]], dynamic), loops)]
    body, chosen = [], []
    for dim, index in enumerate(indices.split()):
        if index in grid:
            body.append(f"%at{dim} = linalg.index {loops.index(index)} : index")
            chosen.append(grid[index])
            continue
        if index.isdigit():
            body.append(f"%at{dim} = arith.constant {index} : index")
            chosen.append(np.full_like(grid[loops[0]], index, np.int64))
            continue
        own, wraps = index.strip("-[]"), index.startswith("-")
        listed = rng.integers(-shape[dim] * wraps, shape[dim], [SIZES[n] for n in own])
        element = f"%in{len(operands)}"
        operands.append((*program.tensor(listed, dynamic), own))
        chosen.append(listed[tuple(grid[loop] for loop in own)])
        if wraps:
            body += [
                f"%zero{dim} = arith.constant 0 : i64",
                f"%dim{dim} = arith.constant {dim} : index",
                f"%size{dim} = tensor.dim {name}, %dim{dim} : {table_type}",
                f"%wide{dim} = arith.index_cast %size{dim} : index to i64",
                f"%sum{dim} = arith.addi {element}, %wide{dim} : i64",
                f"%is{dim} = arith.cmpi slt, {element}, %zero{dim} : i64",
                f"%id{dim} = arith.select %is{dim}, %sum{dim}, {element} : i64",
            ]
            element = f"%id{dim}"
        body.append(f"%at{dim} = arith.index_cast {element} : i64 to index")

    names, types, maps = zip(*operands, strict=True)
    maps = [
        f"affine_map<({','.join(loops)}) -> ({','.join(m)})>" for m in (*maps, kept)
    ]
    kinds = ['"parallel"' if loop in kept else '"reduction"' for loop in loops]
    result_type = tensor_type(start.shape, "i32", dynamic)
    position = ", ".join(f"%at{dim}" for dim in range(len(shape)))
    arguments = "".join(f"%in{n}: i64, " for n in range(len(operands)))
    text = "\n".join(
        [
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}],",
            f"iterator_types = [{', '.join(kinds)}]}}",
            f"ins({', '.join(names)} : {', '.join(types)})",
            f"outs({program.tensor(start, dynamic)[0]} : {result_type}) {{",
            f"^bb0({arguments}%old: i32):",
            *body,
            f"%x = tensor.extract {name}[{position}] : {table_type}",
            "%new = arith.addi %old, %x : i32",
            f"linalg.yield %new : i32 }} -> {result_type}",
        ]
    )
    want = start + np.einsum(f"{loops}->{kept}", table[tuple(chosen)])
    program.add(text, result_type, want.dtype, lambda: (want, 0))


with Program() as program:
    for dynamic in False, True:
        look_up(program, (9, 4), "[ij] k", dynamic)
        look_up(program, (3, 9, 4), "i -[j] k", dynamic)
        look_up(program, (4, 9, 6), "i [ij] k", dynamic)
        look_up(program, (5, 3, 9), "j i [ik]", dynamic)
        look_up(program, (9, 5), "[ji] j", dynamic, "ij", "ij")
        look_up(program, (7, 4, 9), "-[i] k [j]", dynamic)
        look_up(program, (1, 3, 9, 3), "0 i -[j] i", dynamic, "ij", "ij")
        look_up(program, (6, 9), "2 [i]", dynamic, "i", "i")
        look_up(program, (9, 4), "[ij] k", dynamic, kept="ik")
        look_up(program, (9, 4), "-[i] k", dynamic, kept="i")
