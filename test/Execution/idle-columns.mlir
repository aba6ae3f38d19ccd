// With three heads, a GPU's team has a column of threads with nothing to do. They
// must still join the shuffles of the others, and not wait at the next barrier.

// RUN: %python %S/Inputs/run_cases.py %s %{run}

!nodes = tensor<4x3x3xi32>

// CASE: main | dense<[0, 0, 1, 1, 1]> : tensor<5xi32> | dense<2> : tensor<1xi32> | dense<2> : tensor<4x3x3xi32>
// GIVES: dense<[[[0], [0], [0]], [[12], [24], [36]], [[0], [0], [0]], [[0], [0], [0]]]> : tensor<4x3x1xi32>
func.func @main(%offsets: tensor<5xi32>, %columns: tensor<1xi32>, %x: !nodes) -> tensor<4x3x1xi32> {
  %b = arith.constant dense<[[[0], [0], [0]], [[0], [0], [0]], [[1], [2], [3]], [[0], [0], [0]]]> : tensor<4x3x1xi32>
  %scores = tk.sampled_matmul csr(%offsets, %columns), %x, %x
    : (tensor<5xi32>, tensor<1xi32>, !nodes, !nodes) -> tensor<1x3xi32>
  %y = tk.sparse_matmul csr(%offsets, %columns, %scores) shape[4, 4], %b
    : (tensor<5xi32>, tensor<1xi32>, tensor<1x3xi32>, tensor<4x3x1xi32>) -> tensor<4x3x1xi32>
  return %y : tensor<4x3x1xi32>
}
