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

// CHECK-LABEL: @gather
// CHECK-DAG: %[[BATCH:.*]] = tensor.dim %arg0, %c0
// CHECK-DAG: %[[POSITIONS:.*]] = tensor.dim %arg1, %c1
// CHECK-DAG: %[[SLICE:.*]] = tensor.dim %arg0, %c3
// CHECK: return %[[BATCH]], %[[POSITIONS]], %[[SLICE]]
func.func @gather(%x: tensor<?x?x?x?xf32>, %i: tensor<?x?x2xi64>) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %y = tk.gather_nd %x, %i axis(1) batch_dims(1) : (tensor<?x?x?x?xf32>, tensor<?x?x2xi64>) -> tensor<?x?x?xf32>
  %batch = tensor.dim %y, %c0 : tensor<?x?x?xf32>
  %positions = tensor.dim %y, %c1 : tensor<?x?x?xf32>
  %slice = tensor.dim %y, %c2 : tensor<?x?x?xf32>
  return %batch, %positions, %slice : index, index, index
}

// CHECK-LABEL: @attention
// CHECK-DAG: %[[ENTRIES:.*]] = tensor.dim %arg1, %c0
// CHECK-DAG: %[[HEADS:.*]] = tensor.dim %arg2, %c1
// CHECK-DAG: %[[COLUMNS:.*]] = tensor.dim %arg3, %c2
// CHECK: return %[[ENTRIES]], %[[HEADS]], %[[COLUMNS]]
!list = tensor<?xi32>
!nodes = tensor<?x?x?xf32>
!edges = tensor<?x?xf32>
func.func @attention(%offsets: !list, %columns: !list, %q: !nodes, %v: !nodes, %n: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %s = tk.sampled_matmul csr(%offsets, %columns), %q, %q : (!list, !list, !nodes, !nodes) -> !edges
  %w = tk.segment_softmax offsets(%offsets), %s : (!list, !edges) -> !edges
  %y = tk.sparse_matmul csr(%offsets, %columns, %w) shape[%n, %n], %v : (!list, !list, !edges, !nodes) -> !nodes
  %entries = tensor.dim %w, %c0 : !edges
  %heads = tensor.dim %y, %c1 : !nodes
  %width = tensor.dim %y, %c2 : !nodes
  return %entries, %heads, %width : index, index, index
}
