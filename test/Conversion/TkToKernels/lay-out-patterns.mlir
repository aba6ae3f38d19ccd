// RUN: tk-opt %s --tk-lay-out-patterns=tune=layout-constant-entries=3 | FileCheck %s

// The longer row comes first, and its two entries are one step apart.
// CHECK-LABEL: func @constant
// CHECK: %[[VALUES:.*]] = arith.constant dense<[2, 1, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0]>
// CHECK: %[[LAYOUT:.*]] = arith.constant dense<{{.*}}> : tensor<{{[0-9]+}}xi32>
// CHECK: tk.prepared_matmul %[[LAYOUT]], %[[VALUES]], %arg0 :
func.func @constant(%b: tensor<3x2xi32>) -> tensor<2x2xi32> {
  %offsets = arith.constant dense<[0, 1, 3]> : tensor<3xi32>
  %columns = arith.constant dense<[1, 0, 2]> : tensor<3xindex>
  %values = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %c = tk.sparse_matmul csr(%offsets, %columns, %values) shape[2, 3], %b
    : (tensor<3xi32>, tensor<3xindex>, tensor<3xi32>, tensor<3x2xi32>) -> tensor<2x2xi32>
  return %c : tensor<2x2xi32>
}

// CHECK-LABEL: func @new_values
// CHECK: tk.gather_nd %arg0, {{.*}} out_of_bounds(skip)
// CHECK: tk.prepared_matmul {{.*}}, %arg1
// CHECK: tk.sparse_matmul {{.*}}, %arg2
func.func @new_values(%values: tensor<3xf32>, %wide: tensor<3x64xf32>, %narrow: tensor<3x4xf32>)
    -> (tensor<2x64xf32>, tensor<2x4xf32>) {
  %pairs = arith.constant dense<[[1, 2], [0, 1], [1, 0]]> : tensor<3x2xi64>
  %c = tk.sparse_matmul coo(%pairs, %values) shape[2, 3], %wide
    : (tensor<3x2xi64>, tensor<3xf32>, tensor<3x64xf32>) -> tensor<2x64xf32>
  %d = tk.sparse_matmul coo(%pairs, %values) shape[2, 3], %narrow
    : (tensor<3x2xi64>, tensor<3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %c, %d : tensor<2x64xf32>, tensor<2x4xf32>
}

// CHECK-LABEL: func @dynamic_b
// CHECK: tk.check {{.*}}"sparse_matmul: cannot multiply
// CHECK: tk.prepared_matmul
func.func @dynamic_b(%b: tensor<?x2xi32>) -> tensor<2x2xi32> {
  %offsets = arith.constant dense<[0, 1, 3]> : tensor<3xi32>
  %columns = arith.constant dense<[1, 0, 2]> : tensor<3xi32>
  %c = tk.sparse_matmul csr(%offsets, %columns, %columns) shape[2, 3], %b
    : (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<?x2xi32>) -> tensor<2x2xi32>
  return %c : tensor<2x2xi32>
}

// The op is left to report what is wrong.
// CHECK-LABEL: func @bad
// CHECK-COUNT-2: tk.sparse_matmul
func.func @bad(%b: tensor<3x4xi32>) -> (tensor<2x4xi32>, tensor<2x4xi32>) {
  %good = arith.constant dense<[0, 1, 3]> : tensor<3xi32>
  %short = arith.constant dense<[0, 1, 2]> : tensor<3xi32>
  %column = tk.sparse_matmul csr(%good, %good, %good) shape[2, 3], %b
    : (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3x4xi32>) -> tensor<2x4xi32>
  %offset = tk.sparse_matmul csr(%short, %short, %good) shape[2, 3], %b
    : (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3x4xi32>) -> tensor<2x4xi32>
  return %column, %offset : tensor<2x4xi32>, tensor<2x4xi32>
}

// CHECK-LABEL: func @at_run_time
// CHECK-NOT: tk.sparse_layout
// CHECK: tk.check {{.*}}"sparse_layout: entry {} at
// CHECK-COUNT-2: bufferization.to_tensor
func.func @at_run_time(%pairs: tensor<?x2xi64>) -> (tensor<?xi32>, tensor<?xi32>) {
  %layout, %order = tk.sparse_layout coo(%pairs) shape[2, 3]
    : (tensor<?x2xi64>) -> (tensor<?xi32>, tensor<?xi32>)
  return %layout, %order : tensor<?xi32>, tensor<?xi32>
}
