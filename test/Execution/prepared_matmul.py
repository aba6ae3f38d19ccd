# RUN: %python %s %t %{run}
"""tk.prepared_matmul in every type, and the patterns that the compiler lays out."""

import itertools

import numpy as np
import oracle
from patterns import draw_pattern
from program import Program, element_type, sample, tensor_type

WORDS = "tensor<?xi32>"


def type_of(array):
    return tensor_type(array.shape, element_type(array), False)


def constant(array):
    name = f"%constant{len(p.prologue)}"
    bits = array.tobytes().hex()
    p.prologue.append(f'{name} = arith.constant dense<"0x{bits}"> : {type_of(array)}')
    return name, type_of(array)


def multiply_constant(form, dtype, n, keywords="", are_values_known=True):
    shape, nnz = (90, 300), 2100
    form, structure = draw_pattern(form, shape, nnz, keywords)
    values = sample(nnz, dtype)
    b = sample((shape["adjoint_a" not in keywords], n), dtype)
    b = b.T.copy() if "adjoint_b" in keywords else b
    names, types = zip(
        *map(constant, structure),
        constant(values) if are_values_known else p.tensor(values, False),
        p.tensor(b, False),
        strict=True,
    )
    result = tensor_type((shape["adjoint_a" in keywords], n), element_type(b), False)
    text = (
        f"tk.sparse_matmul {form}({', '.join(names[:-1])}) shape{list(shape)},"
        f" {names[-1]} {keywords} : ({', '.join(types)}) -> {result}"
    )
    operands = form, structure, values, shape, b, keywords
    p.add(text, result, b.dtype, oracle.sparse_matmul, *operands)


with Program() as p:
    shape, nnz = (13, 9), 70
    form, structure = draw_pattern("pairs", shape, nnz, "")
    indices, index_type = p.tensor(structure[0], False)
    p.prologue += [
        f"%layout, %order = tk.sparse_layout coo({indices}) shape{list(shape)}"
        f" : ({index_type}) -> ({WORDS}, {WORDS})",
        "%c0 = arith.constant 0 : index",
        f"%size = tensor.dim %order, %c0 : {WORDS}",
        "%entries = tensor.expand_shape %order [[0, 1]] output_shape [%size, 1]"
        f" : {WORDS} into tensor<?x1xi32>",
    ]
    for i, (dtype, n) in enumerate(zip(oracle.FACTORS, itertools.cycle([1, 3, 35]))):
        values, b = sample(nnz, dtype), sample((shape[1], n), dtype)
        (v, v_type), (dense, b_type) = (p.tensor(x, False) for x in (values, b))
        slots = f"tensor<?x{element_type(b)}>"
        p.prologue.append(
            f"%slots{i} = tk.gather_nd {v}, %entries out_of_bounds(skip)"
            f" : ({v_type}, tensor<?x1xi32>) -> {slots}"
        )
        result = tensor_type((shape[0], n), element_type(b), False)
        text = (
            f"tk.prepared_matmul %layout, %slots{i}, {dense}"
            f" : ({WORDS}, {slots}, {b_type}) -> {result}"
        )
        operands = form, structure, values, shape, b
        p.add(text, result, b.dtype, oracle.sparse_matmul, *operands)

    multiply_constant("csr", np.float32, 1)
    multiply_constant("pairs", np.complex64, 5, "adjoint_a adjoint_b")
    multiply_constant("vectors", np.float32, 64, are_values_known=False)
    multiply_constant("csr", np.float32, 8, "out_of_bounds(skip)")
