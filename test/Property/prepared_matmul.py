# RUN: %python %s %t %{flags}
"""tk.sparse_layout and tk.prepared_matmul give the product, whatever B is hinted."""

import data
import numpy as np
import oracle
import sparse_matmul
from harness import Case, Suite, Variant, run
from program import element_type


def variant(form, dtype, index_type, is_transposed):
    return Variant(
        form=form,
        dtype=dtype,
        row_type=index_type,
        column_type=index_type,
        transposed=is_transposed,
        adjoint_b=is_transposed,
    )


OP = """%m = tensor.extract %0[] : {{0}}
  %k = tensor.extract %1[] : {{1}}
  %bytes = tensor.extract %2[] : {{2}}
  %layout, %order = tk.sparse_layout {form}(%3, %4) shape[%m, %k] {transposed}
    row_bytes(%bytes) : ({{3}}, {{4}}) -> (tensor<?xi32>, tensor<?xi32>)
  %c0 = arith.constant 0 : index
  %size = tensor.dim %order, %c0 : tensor<?xi32>
  %indices = tensor.expand_shape %order [[0, 1]] output_shape [%size, 1]
    : tensor<?xi32> into tensor<?x1xi32>
  %slots = tk.gather_nd %5, %indices out_of_bounds(skip)
    : ({{5}}, tensor<?x1xi32>) -> {slots}
  %y = tk.prepared_matmul %layout, %slots, %6 {adjoint_b}
    : (tensor<?xi32>, {slots}, {{6}}) -> {{result}}"""


def make_case(variant, rng, m, k, nnz, n, pattern, specials, spread, bad, row_bytes):
    shape = (k, m) if variant.transposed else (m, k)
    structure, message = sparse_matmul.make_structure(
        variant, rng, shape, nnz, spread, bad
    )
    values = data.numbers(rng, (nnz,), variant.dtype, pattern)
    b = data.numbers(
        rng, (n, k) if variant.adjoint_b else (k, n), variant.dtype, pattern
    )
    data.sprinkle(rng, b, specials)
    form = variant.form[:3]

    def expect():
        keywords = "adjoint_a " * variant.transposed + variant.keywords("adjoint_b")
        expected = oracle.sparse_matmul(form, structure, values, shape, b, keywords)
        return data.exactly(expected, b.dtype) if pattern == "whole" else expected

    op = OP.format(
        form=form,
        transposed=variant.keywords("transposed"),
        adjoint_b=variant.keywords("adjoint_b"),
        slots=f"tensor<?x{element_type(b)}>",
    )
    sizes = [data.as_index_type(size, "index") for size in (*shape, row_bytes)]
    case = Case(op, [*sizes, *structure, values, b], (m, n), expect)
    if message:
        case.expect, case.message = None, message.replace("_matmul", "_layout")
    return case


SUITE = Suite(
    make_case,
    [
        variant("csr", np.float32, data.INDEX_TYPES[0], False),
        variant("coo_vectors", oracle.bfloat16, data.INDEX_TYPES[1], True),
    ],
    lambda tables, variant: tables.layouts,
    sparse_matmul.SUITE.data | {"row_bytes": [256, 4, 32, -1]},
)

if __name__ == "__main__":
    run(SUITE)
