// RUN: tk-opt %s --convert-tk-to-linalg \
// RUN:   --one-shot-bufferize=bufferize-function-boundaries --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy

// A scatter works in place.
// CHECK-LABEL: @scatter_nd
// CHECK: return %arg0
func.func @scatter_nd(%d: tensor<1000x8xf32>, %i: tensor<5x1xi32>, %u: tensor<5x8xf32>) -> tensor<1000x8xf32> {
  %y = tk.scatter_nd add %d, %i, %u out_of_bounds(skip)
    : (tensor<1000x8xf32>, tensor<5x1xi32>, tensor<5x8xf32>) -> tensor<1000x8xf32>
  return %y : tensor<1000x8xf32>
}

// Rounding once takes scratch memory for the 5 updates, not the 1000 rows.
// CHECK-LABEL: @scatter_nd_of_bf16
// CHECK-DAG: memref.alloc() {{.*}} memref<11xindex>
// CHECK-DAG: memref.alloc() {{.*}} memref<11x8xf64>
// CHECK: return %arg0
func.func @scatter_nd_of_bf16(%d: tensor<1000x8xbf16>, %i: tensor<5x1xi32>, %u: tensor<5x8xbf16>) -> tensor<1000x8xbf16> {
  %y = tk.scatter_nd add %d, %i, %u out_of_bounds(skip)
    : (tensor<1000x8xbf16>, tensor<5x1xi32>, tensor<5x8xbf16>) -> tensor<1000x8xbf16>
  return %y : tensor<1000x8xbf16>
}

// The only scratch memory is the unrounded result.
// CHECK-LABEL: @sparse_matmul
// CHECK: memref.alloc() {{.*}} memref<2x4xf64>
// CHECK: memref.alloc() {{.*}} memref<2x4xf32>
func.func @sparse_matmul(%i: tensor<?x2xi64>, %v: tensor<?xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b out_of_bounds(skip)
    : (tensor<?x2xi64>, tensor<?xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %c : tensor<2x4xf32>
}
