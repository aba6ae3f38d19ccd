// RUN: tk-opt %s | tk-opt | FileCheck %s
// RUN: tk-opt %s --mlir-print-op-generic | tk-opt | FileCheck %s
// RUN: tk-opt %s --emit-bytecode | tk-opt | FileCheck %s
// Before version 5 of MLIR's format, properties are stored as attributes.
// RUN: tk-opt %s --emit-bytecode --emit-bytecode-version=0 | tk-opt | FileCheck %s
// RUN: tk-opt %s --emit-bytecode --emit-bytecode-version=4 | tk-opt | FileCheck %s
// RUN: tk-opt %s --emit-bytecode --emit-bytecode-version=5 | tk-opt | FileCheck %s

// CHECK-LABEL: @softmax
func.func @softmax(%x: tensor<?x?xf32>, %y: tensor<8x21x?xbf16>) {
  // CHECK: tk.softmax %arg0 axis(-1) : tensor<?x?xf32>
  %0 = tk.softmax %x axis(-1) : tensor<?x?xf32>
  // CHECK: tk.softmax %arg1 axis(1) log zero_if_masked {note} : tensor<8x21x?xbf16>
  %1 = tk.softmax %y axis(1) zero_if_masked log {note} : tensor<8x21x?xbf16>
  return
}

// CHECK-LABEL: @scan
func.func @scan(%x: tensor<?xui8>, %y: tensor<4x?xf64>, %z: tensor<0xcomplex<f32>>, %a: i64, %b: index) {
  // CHECK: tk.scan max %arg0 axis(0) : tensor<?xui8>
  %0 = tk.scan max %x axis(0) : tensor<?xui8>
  // CHECK: tk.scan mul %arg1 axis(-1) exclusive reverse deterministic : tensor<4x?xf64>
  %1 = tk.scan mul %y axis(-1) deterministic reverse exclusive : tensor<4x?xf64>
  // CHECK: tk.scan logaddexp %arg1 axis(%arg3 : i64) : tensor<4x?xf64>
  %2 = tk.scan logaddexp %y axis(%a : i64) : tensor<4x?xf64>
  // CHECK: tk.scan add %arg2 axis(%arg4 : index) reverse : tensor<0xcomplex<f32>>
  %3 = tk.scan add %z axis(%b : index) reverse : tensor<0xcomplex<f32>>
  return
}

// CHECK-LABEL: @scatter_nd
// CHECK-SAME: %arg0: tensor<?x128xf32> {tk.donated}
func.func @scatter_nd(%dest: tensor<?x128xf32> {tk.donated}, %indices: tensor<?x1xi64>, %updates: tensor<?x?xf32>) {
  // CHECK: tk.scatter_nd add %arg0, %arg1, %arg2 : (tensor<?x128xf32>, tensor<?x1xi64>, tensor<?x?xf32>) -> tensor<?x128xf32>
  %0 = tk.scatter_nd add %dest, %indices, %updates
    : (tensor<?x128xf32>, tensor<?x1xi64>, tensor<?x?xf32>) -> tensor<?x128xf32>
  // CHECK: tk.scatter_nd sub %arg0, %arg1, %arg2 : {{.*}} -> tensor<?x128xf32>
  %1 = tk.scatter_nd sub %dest, %indices, %updates out_of_bounds(error)
    : (tensor<?x128xf32>, tensor<?x1xi64>, tensor<?x?xf32>) -> tensor<?x128xf32>
  // CHECK: tk.scatter_nd assign %arg0, %arg1, %arg2 out_of_bounds(skip) wrap_negative unique deterministic :
  %2 = tk.scatter_nd assign %dest, %indices, %updates unique deterministic out_of_bounds(skip) wrap_negative
    : (tensor<?x128xf32>, tensor<?x1xi64>, tensor<?x?xf32>) -> tensor<?x128xf32>
  return
}

// CHECK-LABEL: @scatter_nd_of_rank_0
func.func @scatter_nd_of_rank_0(%x: tensor<i1>, %index: tensor<0xindex>) {
  // CHECK: tk.scatter_nd assign %arg0, %arg1, %arg0 : (tensor<i1>, tensor<0xindex>, tensor<i1>) -> tensor<i1>
  %0 = tk.scatter_nd assign %x, %index, %x : (tensor<i1>, tensor<0xindex>, tensor<i1>) -> tensor<i1>
  return
}

// CHECK-LABEL: @sparse_matmul
func.func @sparse_matmul(%pairs: tensor<?x2xi64>, %i: tensor<?xi32>, %j: tensor<?xindex>, %values: tensor<?xf32>, %b: tensor<?x?xf32>, %m: index, %k: index) {
  // CHECK: tk.sparse_matmul coo(%arg0, %arg3) shape[%arg5, %arg6], %arg4 adjoint_a adjoint_b out_of_bounds(skip) deterministic : (tensor<?x2xi64>, tensor<?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %0 = tk.sparse_matmul coo(%pairs, %values) shape[%m, %k], %b deterministic out_of_bounds(skip) adjoint_b adjoint_a
    : (tensor<?x2xi64>, tensor<?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  // CHECK: tk.sparse_matmul coo(%arg1, %arg2, %arg3) shape[0, %arg6], %arg4 :
  %1 = tk.sparse_matmul coo(%i, %j, %values) shape[0, %k], %b
    : (tensor<?xi32>, tensor<?xindex>, tensor<?xf32>, tensor<?x?xf32>) -> tensor<?x3xf32>
  // CHECK: tk.sparse_matmul csr(%arg1, %arg2, %arg3) shape[2048, 512], %arg4 : (tensor<?xi32>, tensor<?xindex>, tensor<?xf32>, tensor<?x?xf32>) -> tensor<2048x?xf32>
  %2 = tk.sparse_matmul csr(%i, %j, %values) shape[2048, 512], %b
    : (tensor<?xi32>, tensor<?xindex>, tensor<?xf32>, tensor<?x?xf32>) -> tensor<2048x?xf32>
  return
}

// CHECK-LABEL: @axes
func.func @axes(%x: tensor<?x?x64xf32>, %i: tensor<?x?x1xi64>, %rows: tensor<?x1xi32>) {
  // CHECK: tk.gather_nd %arg0, %arg1 axis(1) batch_dims(1) out_of_bounds(skip) wrap_negative : (tensor<?x?x64xf32>, tensor<?x?x1xi64>) -> tensor<?x?x64xf32>
  %0 = tk.gather_nd %x, %i wrap_negative batch_dims(1) out_of_bounds(skip) axis(1)
    : (tensor<?x?x64xf32>, tensor<?x?x1xi64>) -> tensor<?x?x64xf32>
  // CHECK: tk.gather_nd %arg0, %arg2 : (
  %1 = tk.gather_nd %x, %rows axis(0) batch_dims(0) out_of_bounds(error)
    : (tensor<?x?x64xf32>, tensor<?x1xi32>) -> tensor<5x?x?xf32>
  // CHECK: tk.scatter_nd max %arg0, %arg1, %arg0 axis(2) batch_dims(1) unique : (
  %2 = tk.scatter_nd max %x, %i, %x unique batch_dims(1) axis(2)
    : (tensor<?x?x64xf32>, tensor<?x?x1xi64>, tensor<?x?x64xf32>) -> tensor<?x?x64xf32>
  return
}

// CHECK-LABEL: @segment_softmax
func.func @segment_softmax(%s: tensor<?xi32>, %x: tensor<?x8xf32>, %n: index) {
  // CHECK: tk.segment_softmax offsets(%arg0), %arg1 log zero_if_masked : (tensor<?xi32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  %0 = tk.segment_softmax offsets(%s), %x zero_if_masked log : (tensor<?xi32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  // CHECK: tk.segment_softmax ids(%arg0) count(%arg2), %arg1 out_of_bounds(skip) deterministic : (
  %1 = tk.segment_softmax ids(%s) count(%n), %x deterministic out_of_bounds(skip)
    : (tensor<?xi32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  // CHECK: tk.segment_softmax ids(%arg0) count(0), %arg1 {note} : (
  %2 = tk.segment_softmax ids(%s) count(0), %x {note} : (tensor<?xi32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  return
}

// CHECK-LABEL: @heads
func.func @heads(%pairs: tensor<?x2xi64>, %i: tensor<?xi32>, %a: tensor<?x64xf32>, %q: tensor<?x8x16xf32>) {
  // CHECK: tk.sampled_matmul csr(%arg1, %arg1), %arg2, %arg2 : (tensor<?xi32>, tensor<?xi32>, tensor<?x64xf32>, tensor<?x64xf32>) -> tensor<?xf32>
  %0 = tk.sampled_matmul csr(%i, %i), %a, %a
    : (tensor<?xi32>, tensor<?xi32>, tensor<?x64xf32>, tensor<?x64xf32>) -> tensor<?xf32>
  // CHECK: %[[SCORES:.*]] = tk.sampled_matmul coo(%arg0), %arg3, %arg3 out_of_bounds(skip) deterministic : (
  %1 = tk.sampled_matmul coo(%pairs), %q, %q deterministic out_of_bounds(skip)
    : (tensor<?x2xi64>, tensor<?x8x16xf32>, tensor<?x8x16xf32>) -> tensor<?x8xf32>
  // CHECK: tk.sparse_matmul coo(%arg0, %[[SCORES]]) shape[3, 4], %arg3 : (tensor<?x2xi64>, tensor<?x8xf32>, tensor<?x8x16xf32>) -> tensor<3x8x16xf32>
  %2 = tk.sparse_matmul coo(%pairs, %1) shape[3, 4], %q
    : (tensor<?x2xi64>, tensor<?x8xf32>, tensor<?x8x16xf32>) -> tensor<3x8x16xf32>
  return
}

// A scatter from before there was an axis has neither property.
// CHECK-LABEL: @no_axis
func.func @no_axis(%x: tensor<4xf32>, %i: tensor<4x1xi32>) {
  // CHECK: tk.scatter_nd add %arg0, %arg1, %arg0 : (
  %0 = "tk.scatter_nd"(%x, %i, %x) <{kind = #tk.kind<add>}> : (tensor<4xf32>, tensor<4x1xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}
