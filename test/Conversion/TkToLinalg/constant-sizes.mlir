// RUN: tk-opt %s --convert-tk-to-linalg --canonicalize | FileCheck %s

// Sizes that are constants, and wrong, still give valid IR that fails when run.

// CHECK-LABEL: @negative
// CHECK: cf.assert %false, "sparse_matmul: shape [?, ?] has a negative size"
func.func @negative(%i: tensor<?x2xi64>, %v: tensor<?xf32>, %b: tensor<3x4xf32>) -> tensor<?x4xf32> {
  %m = arith.constant -1 : index
  %c = tk.sparse_matmul coo(%i, %v) shape[%m, 3], %b
    : (tensor<?x2xi64>, tensor<?xf32>, tensor<3x4xf32>) -> tensor<?x4xf32>
  return %c : tensor<?x4xf32>
}

// CHECK-LABEL: @contradicts_the_result
// CHECK: cf.assert %false, "sparse_matmul: the result
func.func @contradicts_the_result(%i: tensor<?x2xi64>, %v: tensor<?xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %m = arith.constant 5 : index
  %c = tk.sparse_matmul coo(%i, %v) shape[%m, 3], %b
    : (tensor<?x2xi64>, tensor<?xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %c : tensor<2x4xf32>
}
