# RUN: %{pytest}
"""Rows of a sparse product that are stored past the caches are right at any address."""

import numpy as np
import pytest
import tk_mlir

# Small results then count as large.
TUNE = {
    "streaming-bytes": 4096,
    "min-streaming-row-bytes": 0,
    "sparse-panel-reuse": 1024,
}
PRODUCTS = {
    "csr": """
  %y = tk.sparse_matmul csr(%offsets, %columns, %values) shape[%m, %k], %b
    : (!list, !list, !values, !matrix) -> !matrix""",
    "prepared": """
  %layout, %order = tk.sparse_layout csr(%offsets, %columns) shape[%m, %k]
    : (!list, !list) -> (!list, !list)
  %size = tensor.dim %order, %c0 : !list
  %at = tensor.expand_shape %order [[0, 1]] output_shape [%size, 1]
    : !list into tensor<?x1xi32>
  %slots = tk.gather_nd %values, %at out_of_bounds(skip)
    : (!values, tensor<?x1xi32>) -> !values
  %y = tk.prepared_matmul %layout, %slots, %b : (!list, !values, !matrix) -> !matrix""",
}
PROGRAM = """
!list = tensor<?xi32>
!values = tensor<?x{type}>
!matrix = tensor<?x?x{type}>
func.func @main(%offsets: !list, %columns: !list, %values: !values, %b: !matrix,
    %addend: !matrix) -> !matrix {{
  %c0 = arith.constant 0 : index
  %m = tensor.dim %addend, %c0 : !matrix
  %k = tensor.dim %b, %c0 : !matrix
  {product}
  %z = {consumer}
  return %z : !matrix
}}"""
ADD = "linalg.add ins(%y, %addend : !matrix, !matrix) outs(%y : !matrix) -> !matrix"
TYPES = {"f32": np.float32, "f16": np.float16, "complex<f32>": np.complex64}


@pytest.mark.parametrize("product", PRODUCTS)
@pytest.mark.parametrize("type", TYPES)
def test_any_address(product, type, tmp_path, monkeypatch):
    monkeypatch.setenv("TK_CACHE_DIR", str(tmp_path))
    text = PROGRAM.format(type=type, product=PRODUCTS[product], consumer=ADD)
    main = tk_mlir.compile(text, tune=TUNE).main
    rng, dtype = np.random.default_rng(0), TYPES[type]

    def draw(*shape):
        return rng.integers(-1, 2, shape).astype(dtype)

    # Some rows are empty, and one is cut into fragments.
    lengths = np.append(rng.integers(0, 4, 299), 4200)
    rows = np.repeat(np.arange(300), rng.permutation(lengths))
    offsets = np.searchsorted(rows, np.arange(301)).astype(np.int32)
    columns, values = rng.integers(0, 40, len(rows), np.int32), draw(len(rows))
    a = np.zeros((300, 40), np.promote_types(dtype, np.float32))
    np.add.at(a, (rows, columns), values)
    for width in 129, 160, 203:
        b, addend = draw(40, width), draw(300, width)
        for start in 0, 1, 7, 15:
            memory = np.full(addend.size + 32, 77, dtype)
            out = memory[start : start + addend.size].reshape(addend.shape)
            main(offsets, columns, values, b, addend, out=out)
            np.testing.assert_array_equal(out, a @ b + addend)
            assert (np.delete(memory, slice(start, start + out.size)) == 77).all()


@pytest.mark.parametrize("product", PRODUCTS)
def test_fast_math_gives_the_same_bits_at_any_address(product, tmp_path, monkeypatch):
    """It rounds differently in vectors and in scalars."""
    monkeypatch.setenv("TK_CACHE_DIR", str(tmp_path))
    consumer = """linalg.map ins(%y : !matrix) outs(%y : !matrix) (%x: f32, %_: f32) {
      %root = math.rsqrt %x fastmath<fast> : f32
      linalg.yield %root : f32
    }"""
    text = PROGRAM.format(type="f32", product=PRODUCTS[product], consumer=consumer)
    main = tk_mlir.compile(text, tune=TUNE).main
    b = np.random.default_rng(0).random((40, 131), np.float32) + 1
    offsets = np.arange(41, dtype=np.int32)
    operands = offsets, offsets[:-1], np.ones(40, np.float32), b, b
    memory = np.empty(b.size + 8, np.float32)
    results = [
        main(*operands, out=memory[start:][: b.size].reshape(b.shape)).copy()
        for start in (0, 4, 8)
    ]
    np.testing.assert_allclose(results[0], b**-0.5, 1e-5)
    np.testing.assert_array_equal(results[1:], results[:2])
