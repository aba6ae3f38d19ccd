// RUN: tk-opt %s --loop-invariant-code-motion | FileCheck %s

// The loop may not run at all, so only ops that cannot fail may leave it.

// CHECK-LABEL: @cannot_fail
// CHECK: tk.softmax
// CHECK: tk.scan
// CHECK: tk.scatter_nd
// CHECK: tk.sparse_matmul
// CHECK: scf.for
func.func @cannot_fail(%x: tensor<?x4xf32>, %b: tensor<4x4xf32>, %i: tensor<3x2xi64>, %v: tensor<3xf32>, %n: index) {
  scf.for %step = %n to %n step %n {
    %0 = tk.softmax %x axis(0) : tensor<?x4xf32>
    %1 = tk.scan add %x axis(0) : tensor<?x4xf32>
    %2 = tk.scatter_nd add %x, %i, %v out_of_bounds(skip)
      : (tensor<?x4xf32>, tensor<3x2xi64>, tensor<3xf32>) -> tensor<?x4xf32>
    %3 = tk.sparse_matmul coo(%i, %v) shape[4, 4], %b out_of_bounds(skip)
      : (tensor<3x2xi64>, tensor<3xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  }
  return
}

// CHECK-LABEL: @can_fail
// CHECK-NOT: tk.
// CHECK: scf.for
func.func @can_fail(%x: tensor<?x4xf32>, %b: tensor<4x4xf32>, %i: tensor<3x2xi64>, %v: tensor<3xf32>, %w: tensor<?xf32>, %n: index) {
  scf.for %step = %n to %n step %n {
    %axis = tk.scan add %x axis(%n : index) : tensor<?x4xf32>
    %index = tk.scatter_nd add %x, %i, %v
      : (tensor<?x4xf32>, tensor<3x2xi64>, tensor<3xf32>) -> tensor<?x4xf32>
    %count = tk.scatter_nd add %x, %i, %w out_of_bounds(skip)
      : (tensor<?x4xf32>, tensor<3x2xi64>, tensor<?xf32>) -> tensor<?x4xf32>
    %entry = tk.sparse_matmul coo(%i, %v) shape[4, 4], %b
      : (tensor<3x2xi64>, tensor<3xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %inner = tk.sparse_matmul coo(%i, %v) shape[4, 4], %x out_of_bounds(skip)
      : (tensor<3x2xi64>, tensor<3xf32>, tensor<?x4xf32>) -> tensor<4x4xf32>
    %shape = tk.sparse_matmul coo(%i, %v) shape[%n, 4], %b out_of_bounds(skip)
      : (tensor<3x2xi64>, tensor<3xf32>, tensor<4x4xf32>) -> tensor<?x4xf32>
  }
  return
}
