// RUN: tk-opt %s --convert-tk-to-onednn=explain -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='runs {{as|on}}'

// The remarks name the ops that the user wrote, and none is about their checks.

// CHECK: remark: sampled_matmul runs as generated code: oneDNN has no such primitive
// CHECK: remark: sparse_matmul runs as generated code: it has heads, or is fused by segment
func.func @by_segment(%i: tensor<5xi32>, %b: tensor<4x2x3xf32>) -> tensor<4x2x3xf32> {
  %s = tk.sampled_matmul csr(%i, %i), %b, %b
      : (tensor<5xi32>, tensor<5xi32>, tensor<4x2x3xf32>, tensor<4x2x3xf32>) -> tensor<5x2xf32>
  %c = tk.sparse_matmul csr(%i, %i, %s) shape[4, 4], %b
      : (tensor<5xi32>, tensor<5xi32>, tensor<5x2xf32>, tensor<4x2x3xf32>) -> tensor<4x2x3xf32>
  return %c : tensor<4x2x3xf32>
}
