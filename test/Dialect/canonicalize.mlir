// RUN: tk-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @empty
// CHECK-NEXT: return %arg0, %arg0
func.func @empty(%x: tensor<?x0xf32>) -> (tensor<?x0xf32>, tensor<?x0xf32>) {
  %0 = tk.softmax %x axis(0) : tensor<?x0xf32>
  %1 = tk.scan add %x axis(0) exclusive : tensor<?x0xf32>
  return %0, %1 : tensor<?x0xf32>, tensor<?x0xf32>
}

// The lone element may be NaN or infinite, so only the axis changes.
// CHECK-LABEL: @softmax_of_one_element
// CHECK: tk.softmax %arg0 axis(1)
func.func @softmax_of_one_element(%x: tensor<4x1xf32>) -> tensor<4x1xf32> {
  %0 = tk.softmax %x axis(-1) : tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// CHECK-LABEL: @scan_of_one_element
// CHECK: %[[EXCLUSIVE:.*]] = tk.scan add %arg0 axis(0) exclusive
// CHECK: return %arg0, %[[EXCLUSIVE]], %arg1
func.func @scan_of_one_element(%x: tensor<1xf32>, %z: tensor<1xcomplex<f32>>)
    -> (tensor<1xf32>, tensor<1xf32>, tensor<1xcomplex<f32>>) {
  %0 = tk.scan logaddexp %x axis(0) reverse : tensor<1xf32>
  %1 = tk.scan add %x axis(0) exclusive : tensor<1xf32>
  %2 = tk.scan mul %z axis(0) : tensor<1xcomplex<f32>>
  return %0, %1, %2 : tensor<1xf32>, tensor<1xf32>, tensor<1xcomplex<f32>>
}

// CHECK-LABEL: @constant_axis
// CHECK: tk.scan add %arg0 axis(1) reverse
func.func @constant_axis(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %axis = arith.constant -1 : i32
  %0 = tk.scan add %x axis(%axis : i32) reverse : tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}

// CHECK-LABEL: @axis_that_must_be_checked
// CHECK: tk.scan add %arg0 axis(%c2 : index)
// CHECK: tk.scan add %{{.*}} axis(%arg1 : index)
func.func @axis_that_must_be_checked(%x: tensor<0x3xi32>, %axis: index) -> tensor<0x3xi32> {
  %c2 = arith.constant 2 : index
  %0 = tk.scan add %x axis(%c2 : index) : tensor<0x3xi32>
  %1 = tk.scan add %0 axis(%axis : index) : tensor<0x3xi32>
  return %1 : tensor<0x3xi32>
}

// CHECK-LABEL: @no_updates
// CHECK-NEXT: return %arg0
func.func @no_updates(%d: tensor<?x4xf32>, %i: tensor<0x1xi64>, %u: tensor<0x4xf32>) -> tensor<?x4xf32> {
  %0 = tk.scatter_nd add %d, %i, %u : (tensor<?x4xf32>, tensor<0x1xi64>, tensor<0x4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @no_updates_but_sizes_to_check
// CHECK: tk.scatter_nd
func.func @no_updates_but_sizes_to_check(%d: tensor<4xf32>, %i: tensor<?x1xi64>, %u: tensor<0xf32>) -> tensor<4xf32> {
  %0 = tk.scatter_nd add %d, %i, %u : (tensor<4xf32>, tensor<?x1xi64>, tensor<0xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @empty_slices
// CHECK: %[[CHECKED:.*]] = tk.scatter_nd add
// CHECK: return %[[CHECKED]], %arg0
func.func @empty_slices(%d: tensor<4x0xf32>, %i: tensor<2x1xi64>, %u: tensor<2x0xf32>) -> (tensor<4x0xf32>, tensor<4x0xf32>) {
  %0 = tk.scatter_nd add %d, %i, %u : (tensor<4x0xf32>, tensor<2x1xi64>, tensor<2x0xf32>) -> tensor<4x0xf32>
  %1 = tk.scatter_nd add %d, %i, %u out_of_bounds(skip) : (tensor<4x0xf32>, tensor<2x1xi64>, tensor<2x0xf32>) -> tensor<4x0xf32>
  return %0, %1 : tensor<4x0xf32>, tensor<4x0xf32>
}

// A negative size, and one that B contradicts, stay to fail at run time.
// CHECK-LABEL: @constant_shape
// CHECK: shape[%arg3, 3]
// CHECK: shape[%c-1, 3]
// CHECK: shape[2, %c4]
func.func @constant_shape(%i: tensor<?x2xi64>, %v: tensor<?xf32>, %b: tensor<3x?xf32>, %m: index)
    -> (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %negative = arith.constant -1 : index
  %0 = tk.sparse_matmul coo(%i, %v) shape[%m, %c3], %b : (tensor<?x2xi64>, tensor<?xf32>, tensor<3x?xf32>) -> tensor<?x?xf32>
  %1 = tk.sparse_matmul coo(%i, %v) shape[%negative, 3], %b : (tensor<?x2xi64>, tensor<?xf32>, tensor<3x?xf32>) -> tensor<?x?xf32>
  %2 = tk.sparse_matmul coo(%i, %v) shape[2, %c4], %b : (tensor<?x2xi64>, tensor<?xf32>, tensor<3x?xf32>) -> tensor<?x?xf32>
  return %0, %1, %2 : tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>
}

// CHECK-LABEL: @unused
// CHECK-NEXT: return
func.func @unused(%d: tensor<?xf32>, %i: tensor<?x1xi64>) {
  %0 = tk.scatter_nd add %d, %i, %d : (tensor<?xf32>, tensor<?x1xi64>, tensor<?xf32>) -> tensor<?xf32>
  return
}

// CHECK-LABEL: @constant_count
// CHECK: count(3)
// CHECK: count(%c-1)
func.func @constant_count(%ids: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c3 = arith.constant 3 : index
  %negative = arith.constant -1 : index
  %0 = tk.segment_softmax ids(%ids) count(%c3), %x : (tensor<?xi32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = tk.segment_softmax ids(%ids) count(%negative), %0 : (tensor<?xi32>, tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
