# RUN: %python %s %t %{flags}
"""tk.sparse_matmul agrees with the oracle, and refuses a bad structure."""

import data
import numpy as np
import oracle
from harness import Case, Suite, cover, run

variants = cover(
    14,
    {
        "form": ["csr", "coo", "coo_vectors"],
        "dtype": oracle.TYPES["sparse_matmul"]["csr"],
        "row_type": data.INDEX_TYPES,
        "column_type": data.INDEX_TYPES,
        "adjoint_a": data.BOOLS,
        "adjoint_b": data.BOOLS,
        "out_of_bounds": ["error", "skip"],
        "deterministic": data.BOOLS,
    },
    required=[
        {"form": form, "dtype": np.float32, "adjoint_a": adjoint_a}
        for form in ("csr", "coo")
        for adjoint_a in data.BOOLS
    ],
    is_valid=lambda v: v.form != "coo" or v.row_type == v.column_type,
)


def make_structure(variant, rng, shape, nnz, spread, bad):
    """Returns the index tensors, and what the message names if they are bad."""
    rows = data.positions(rng, nnz, shape[0], spread)
    columns = data.positions(rng, nnz, shape[1], rng.choice(["uniform", spread]))
    if bad == "columns":
        data.spoil(rng, columns, shape[1], variant.column_type)
    is_bad = (columns < 0) | (columns >= shape[1])

    if variant.form == "csr":
        rows, are_bad = data.offsets(
            rng, rows, shape[0], bad == "rows", variant.row_type
        )
        if rng.random() < 0.5 and not are_bad and not is_bad.any():
            entry_rows = np.repeat(np.arange(shape[0]), np.diff(rows))
            columns = columns[np.lexsort((columns, entry_rows))]
        message = f"columns[{is_bad.argmax()}]" if is_bad.any() else None
        if are_bad:
            message = "_matmul: " if message else "offsets must"
    else:
        if bad == "rows":
            data.spoil(rng, rows, shape[0], variant.row_type)
        is_bad |= (rows < 0) | (rows >= shape[0])
        message = f"entry {is_bad.argmax()} at" if is_bad.any() else None

    if variant.form == "coo":
        return [
            data.as_index_type(np.stack([rows, columns], 1), variant.row_type)
        ], message
    rows = data.as_index_type(rows, variant.row_type)
    return [rows, data.as_index_type(columns, variant.column_type)], message


def make_case(variant, rng, m, k, nnz, n, pattern, specials, spread, bad, heads=()):
    shape = (k, m) if variant.adjoint_a else (m, k)
    structure, message = make_structure(variant, rng, shape, nnz, spread, bad)
    values = data.numbers(rng, (nnz, *heads), variant.dtype, pattern)
    b = data.numbers(
        rng,
        (n, *heads, k) if variant.adjoint_b else (k, *heads, n),
        variant.dtype,
        pattern,
    )
    # Which part of a complex product an infinity spoils is not specified.
    data.sprinkle(rng, b, specials, *[[np.nan]] * (b.dtype.kind == "c"))

    form = variant.form[:3]
    keywords = f"out_of_bounds({variant.out_of_bounds}) " + variant.keywords(
        "adjoint_a", "adjoint_b", "deterministic"
    )

    def expect():
        expected = oracle.sparse_matmul(form, structure, values, shape, b, keywords)
        return data.exactly(expected, b.dtype) if pattern == "whole" else expected

    operands = [
        *(data.as_index_type(size, "index") for size in shape),
        *structure,
        values,
        b,
    ]
    names = [f"%{i}" for i in range(2, len(operands))]
    types = ", ".join(f"{{{i}}}" for i in range(2, len(operands)))

    def spell(sizes):
        return (
            f"%y = tk.sparse_matmul {form}({', '.join(names[:-1])}) shape{sizes},"
            f" {names[-1]} {keywords} : ({types}) -> {{result}}"
        )

    op = "%m = tensor.extract %0[] : {0}\n  %k = tensor.extract %1[] : {1}\n  "
    case = Case(
        op + spell("[%m, %k]"),
        operands,
        (m, *heads, n),
        expect,
        static_op=spell(list(shape)),
    )
    if message and variant.out_of_bounds == "error":
        case.expect, case.message = None, message
    return case


SUITE = Suite(
    make_case,
    variants,
    lambda tables, variant: tables.sparse,
    {
        "pattern": ["whole", "normal", "positive"],
        "specials": [None, "few"],
        "spread": ["uniform", "sorted", "skewed", "hot"],
        "bad": [None, None, None, "rows", "columns"],
    },
)

if __name__ == "__main__":
    run(SUITE)
