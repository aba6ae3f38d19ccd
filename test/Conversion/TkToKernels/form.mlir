// RUN: tk-opt %s --tk-form-kernels --canonicalize | tk-opt | FileCheck %s

// CHECK-LABEL: @softmax
// CHECK: %[[INIT:.*]] = tensor.empty(%{{.*}}) : tensor<?x8xbf16>
// CHECK: tk.kernel.softmax axis(1) log reads(%arg0 : tensor<?x8xbf16>)
// CHECK: into %[[INIT]]
func.func @softmax(%x: tensor<?x8xbf16>) -> tensor<?x8xbf16> {
  %y = tk.softmax %x axis(-1) log : tensor<?x8xbf16>
  return %y : tensor<?x8xbf16>
}

// CHECK-LABEL: @run_time_axis
// CHECK: tk.check {{.*}} "scan: axis {} is out of range
// CHECK: %[[VIEW:.*]] = tensor.reshape %arg0
// CHECK: tk.kernel.scan <add> axis(1) reverse reads(%[[VIEW]] : tensor<?x?x?xf32>)
func.func @run_time_axis(%x: tensor<?x4xf32>, %axis: i32) -> tensor<?x4xf32> {
  %y = tk.scan add %x axis(%axis : i32) reverse : tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL: @scatter
// CHECK: tk.check {{.*}} "scatter_nd: updates must have shape
// CHECK: tk.kernel.scatter <max>
// CHECK-SAME: reads(%arg2 : tensor<?x4xf32>)
// CHECK: reads(%arg1 : tensor<?x1xi64>)
// CHECK: into %arg0
func.func @scatter(%dest: tensor<9x4xf32>, %indices: tensor<?x1xi64>,
                   %updates: tensor<?x4xf32>) -> tensor<9x4xf32> {
  %y = tk.scatter_nd max %dest, %indices, %updates
    : (tensor<9x4xf32>, tensor<?x1xi64>, tensor<?x4xf32>) -> tensor<9x4xf32>
  return %y : tensor<9x4xf32>
}

// The reader transposes and conjugates B.
// CHECK-LABEL: @adjoint_b
// CHECK: tk.kernel.sparse_matmul <coo>
// CHECK: complex.conj
// CHECK: into %{{.*}} : tensor<2x5xcomplex<f32>>
func.func @adjoint_b(%indices: tensor<7x2xi32>, %values: tensor<7xcomplex<f32>>,
                     %b: tensor<5x3xcomplex<f32>>) -> tensor<2x5xcomplex<f32>> {
  %c = tk.sparse_matmul coo(%indices, %values) shape[2, 3], %b adjoint_b
    : (tensor<7x2xi32>, tensor<7xcomplex<f32>>, tensor<5x3xcomplex<f32>>)
    -> tensor<2x5xcomplex<f32>>
  return %c : tensor<2x5xcomplex<f32>>
}

// CHECK-LABEL: @negative_size
// CHECK: tk.check {{.*}} has a negative size
func.func @negative_size(%indices: tensor<1x2xi32>, %values: tensor<1xf32>,
                         %b: tensor<1x1xf32>) -> tensor<?x1xf32> {
  %m = arith.constant -1 : index
  %c = tk.sparse_matmul coo(%indices, %values) shape[%m, 1], %b
    : (tensor<1x2xi32>, tensor<1xf32>, tensor<1x1xf32>) -> tensor<?x1xf32>
  return %c : tensor<?x1xf32>
}
