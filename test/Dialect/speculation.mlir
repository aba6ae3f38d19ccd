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

// CHECK-LABEL: @skips_bad_indices
// CHECK: tk.gather_nd
// CHECK: tk.segment_softmax offsets
// CHECK: tk.segment_softmax ids
// CHECK: tk.sampled_matmul
// CHECK: scf.for
func.func @skips_bad_indices(%x: tensor<?x4xf32>, %a: tensor<3x4xf32>, %i: tensor<3x2xi64>, %s: tensor<3xi32>, %n: index) {
  scf.for %step = %n to %n step %n {
    %0 = tk.gather_nd %x, %i out_of_bounds(skip) : (tensor<?x4xf32>, tensor<3x2xi64>) -> tensor<3xf32>
    %1 = tk.segment_softmax offsets(%s), %x out_of_bounds(skip) : (tensor<3xi32>, tensor<?x4xf32>) -> tensor<?x4xf32>
    %2 = tk.segment_softmax ids(%s) count(2), %a out_of_bounds(skip) : (tensor<3xi32>, tensor<3x4xf32>) -> tensor<3x4xf32>
    %3 = tk.sampled_matmul coo(%i), %a, %a out_of_bounds(skip)
      : (tensor<3x2xi64>, tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<3xf32>
  }
  return
}

// CHECK-LABEL: @checks_indices_or_sizes
// CHECK-NOT: tk.
// CHECK: scf.for
func.func @checks_indices_or_sizes(%x: tensor<?x4xf32>, %a: tensor<3x4xf32>, %wide: tensor<3x?xf32>, %i: tensor<3x2xi64>,
                                   %picks: tensor<3x1xi64>, %s: tensor<3xi32>, %some: tensor<?xi32>, %n: index) {
  scf.for %step = %n to %n step %n {
    %index = tk.gather_nd %a, %i : (tensor<3x4xf32>, tensor<3x2xi64>) -> tensor<3xf32>
    %batch = tk.gather_nd %x, %picks axis(1) batch_dims(1) out_of_bounds(skip)
      : (tensor<?x4xf32>, tensor<3x1xi64>) -> tensor<3xf32>
    %result = tk.gather_nd %wide, %picks out_of_bounds(skip) : (tensor<3x?xf32>, tensor<3x1xi64>) -> tensor<3x4xf32>
    %offset = tk.segment_softmax offsets(%s), %a : (tensor<3xi32>, tensor<3x4xf32>) -> tensor<3x4xf32>
    %none = tk.segment_softmax offsets(%some), %a out_of_bounds(skip) : (tensor<?xi32>, tensor<3x4xf32>) -> tensor<3x4xf32>
    %count = tk.segment_softmax ids(%s) count(%n), %a out_of_bounds(skip) : (tensor<3xi32>, tensor<3x4xf32>) -> tensor<3x4xf32>
    %ids = tk.segment_softmax ids(%s) count(2), %x out_of_bounds(skip) : (tensor<3xi32>, tensor<?x4xf32>) -> tensor<?x4xf32>
    %entry = tk.sampled_matmul coo(%i), %a, %a : (tensor<3x2xi64>, tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<3xf32>
    %terms = tk.sampled_matmul coo(%i), %a, %wide out_of_bounds(skip)
      : (tensor<3x2xi64>, tensor<3x4xf32>, tensor<3x?xf32>) -> tensor<3xf32>
  }
  return
}
