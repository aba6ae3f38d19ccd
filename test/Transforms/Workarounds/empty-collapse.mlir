// Sizes of 0 and ? bufferize to one static size, which the verifier refuses.
// Once they do not, delete the case of tensor::CollapseShapeOp from
// Workarounds/GuardBufferization.cpp.

// RUN: mlir-opt %s %{bufferize} --verify-diagnostics
// RUN: tk-opt %s --tk-guard-bufferization %{bufferize} | FileCheck %s
// RUN: tk-run %s --input='dense<> : tensor<0x3x4xf32>' | FileCheck %s --check-prefix=RESULT

// CHECK-NOT: memref.collapse_shape
// RESULT: tensor<0x4xf32>
func.func @main(%x: tensor<0x?x4xf32>) -> tensor<?x4xf32> {
  // expected-error @+1 {{must be dynamic if and only if}}
  %y = tensor.collapse_shape %x [[0, 1], [2]] : tensor<0x?x4xf32> into tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}
