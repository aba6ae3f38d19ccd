// RUN: tk-opt %s --resolve-ranked-shaped-type-result-dims --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=tk.

// CHECK-LABEL: @same_shape
// CHECK: tensor.dim %arg0, %c0
func.func @same_shape(%x: tensor<?xf32>, %i: tensor<2x1xi64>, %u: tensor<2xf32>, %axis: i64) -> index {
  %c0 = arith.constant 0 : index
  %0 = tk.softmax %x axis(0) : tensor<?xf32>
  %1 = tk.scan add %0 axis(%axis : i64) : tensor<?xf32>
  %2 = tk.scatter_nd add %1, %i, %u : (tensor<?xf32>, tensor<2x1xi64>, tensor<2xf32>) -> tensor<?xf32>
  %size = tensor.dim %2, %c0 : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: @adjoints
// CHECK: %[[N:.*]] = tensor.dim %arg2, %c0
// CHECK: return %c7, %[[N]]
func.func @adjoints(%i: tensor<?x2xi64>, %v: tensor<?xf32>, %b: tensor<?x?xf32>, %m: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c = tk.sparse_matmul coo(%i, %v) shape[%m, 7], %b adjoint_a adjoint_b
    : (tensor<?x2xi64>, tensor<?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %rows = tensor.dim %c, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %c, %c1 : tensor<?x?xf32>
  return %rows, %columns : index, index
}
