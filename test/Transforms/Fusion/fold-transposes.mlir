// RUN: tk-opt %s --tk-inline-resources --tk-fuse-linalg --mlir-print-local-scope | FileCheck %s

!m = tensor<8x8xf32>

// It stays a linalg.matmul, which oneDNN takes.
// CHECK-LABEL: @matrices
// CHECK-NOT:     linalg.transpose
// CHECK:         linalg.matmul {{.*}}-> (d2, d0)>, {{.*}}-> (d1, d2)>, {{.*}} ins(%arg0, %arg0 :
func.func @matrices(%x: !m, %c: !m) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%x : !m) outs(%e : !m) permutation = [1, 0]
  %y = linalg.matmul ins(%t, %t : !m, !m) outs(%c : !m) -> !m
  return %y : !m
}

// CHECK-LABEL: @one_row
// CHECK-NOT:     linalg.transpose
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
func.func @one_row(%x: tensor<8xf32>, %w: !m, %c: tensor<8xf32>) -> tensor<8xf32> {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%w : !m) outs(%e : !m) permutation = [1, 0]
  %y = linalg.vecmat ins(%x, %t : tensor<8xf32>, !m) outs(%c : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

!heads = tensor<2x3x8x8xf32>
!merged = tensor<6x8x8xf32>

// CHECK-LABEL: @merged_batches
// CHECK-NOT:     linalg.transpose
// CHECK:         linalg.generic {{.*}}-> (d0, d3, d1, d4)>, {{.*}} ins(%{{.*}}, %arg1 :
func.func @merged_batches(%q: !merged, %k: tensor<2x8x3x8xf32>, %c: !merged) -> !merged {
  %e = tensor.empty() : !heads
  %t = linalg.transpose ins(%k : tensor<2x8x3x8xf32>) outs(%e : !heads) permutation = [0, 2, 3, 1]
  %b = tensor.collapse_shape %t [[0, 1], [2], [3]] : !heads into !merged
  %y = linalg.batch_matmul ins(%q, %b : !merged, !merged) outs(%c : !merged) -> !merged
  return %y : !merged
}

// CHECK-LABEL: @needed_anyway
// CHECK:         %[[T:.*]] = linalg.transpose
// CHECK:         linalg.matmul ins(%arg0, %[[T]] :
func.func @needed_anyway(%x: !m, %c: !m) -> (!m, !m) {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%x : !m) outs(%e : !m) permutation = [1, 0]
  %y = linalg.matmul ins(%x, %t : !m, !m) outs(%c : !m) -> !m
  return %y, %t : !m, !m
}

// CHECK-LABEL: @source_is_updated
// CHECK:         linalg.transpose
func.func @source_is_updated(%x: !m, %c: !m) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%c : !m) outs(%e : !m) permutation = [1, 0]
  %y = linalg.matmul ins(%x, %t : !m, !m) outs(%c : !m) -> !m
  return %y : !m
}

// CHECK-LABEL: @scatter_of_few
// CHECK-SAME:    (%[[X:[^:]*]]:
// CHECK:         %[[U:.*]] = linalg.transpose ins(%{{.*}} : tensor<2x8xf32>)
// CHECK-NEXT:    %[[Y:.*]] = tk.scatter_nd add %[[X]], %{{.*}}, %[[U]] axis(1)
// CHECK-NEXT:    return %[[Y]]
func.func @scatter_of_few(%x: !m, %at: tensor<2x1xi32>, %u: tensor<2x8xf32>) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%x : !m) outs(%e : !m) permutation = [1, 0]
  %s = tk.scatter_nd add %t, %at, %u : (!m, tensor<2x1xi32>, tensor<2x8xf32>) -> !m
  %y = linalg.transpose ins(%s : !m) outs(%e : !m) permutation = [1, 0]
  return %y : !m
}

// CHECK-LABEL: @scatter_of_many
// CHECK-NOT:     axis(1)
func.func @scatter_of_many(%x: !m, %at: tensor<99x1xi32>, %u: tensor<99x8xf32>) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%x : !m) outs(%e : !m) permutation = [1, 0]
  %s = tk.scatter_nd add %t, %at, %u : (!m, tensor<99x1xi32>, tensor<99x8xf32>) -> !m
  %y = linalg.transpose ins(%s : !m) outs(%e : !m) permutation = [1, 0]
  return %y : !m
}

// CHECK-LABEL: @gather_between_transposes
// CHECK-NOT:     linalg.transpose
// CHECK:         tk.gather_nd %{{.*}} axis(1)
// CHECK-NOT:     linalg.transpose
func.func @gather_between_transposes(%x: !m, %at: tensor<8x1xi32>) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%x : !m) outs(%e : !m) permutation = [1, 0]
  %g = tk.gather_nd %t, %at : (!m, tensor<8x1xi32>) -> !m
  %y = linalg.transpose ins(%g : !m) outs(%e : !m) permutation = [1, 0]
  return %y : !m
}

// CHECK-LABEL: @constants
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    arith.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]>
// CHECK-NEXT:    arith.constant dense<{{\[}}[7, 10], [8, 11], [9, 12]]>
// CHECK-NEXT:    return
func.func @constants() -> (tensor<3x2xi8>, tensor<3x2xi8>) {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %b = arith.constant dense_resource<b> : tensor<2x3xi8>
  %e = tensor.empty() : tensor<3x2xi8>
  %x = linalg.transpose ins(%a : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
  %y = linalg.transpose ins(%b : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
  return %x, %y : tensor<3x2xi8>, tensor<3x2xi8>
}

{-# dialect_resources: { builtin: { b: "0x010000000708090A0B0C" } } #-}
