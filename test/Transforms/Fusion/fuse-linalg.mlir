// RUN: tk-opt %s --tk-fuse-linalg | FileCheck %s

!m = tensor<8x8xf16>
!v = tensor<8xf16>

// Each step keeps its type, and so its rounding.
// CHECK-LABEL: @chain
// CHECK-NOT:     linalg.
// CHECK:         linalg.generic {{.*}}["parallel", "reduction"]
// CHECK:           %[[SUM:.*]] = arith.addf {{.*}} : f16
// CHECK-NEXT:      arith.mulf %[[SUM]], %[[SUM]] : f16
// CHECK-NEXT:      arith.maximumf
// CHECK-NEXT:      linalg.yield
// CHECK-NOT:     linalg.
func.func @chain(%x: !m, %bias: !v, %start: !v) -> !v {
  %e = tensor.empty() : !m
  %wide = linalg.broadcast ins(%bias : !v) outs(%e : !m) dimensions = [0]
  %sum = linalg.add ins(%x, %wide : !m, !m) outs(%e : !m) -> !m
  %square = linalg.map { arith.mulf } ins(%sum, %sum : !m, !m) outs(%sum : !m)
  %y = linalg.reduce { arith.maximumf } ins(%square : !m) outs(%start : !v) dimensions = [1]
  return %y : !v
}

// CHECK-LABEL: @apart
// CHECK-NOT:     linalg.generic
func.func @apart(%x: !m, %bias: !v) -> (!m, !m, !m, !m, !m) {
  %e = tensor.empty() : !m
  %shared = linalg.exp ins(%x : !m) outs(%e : !m) -> !m
  %user = linalg.abs ins(%shared : !m) outs(%e : !m) -> !m
  %transposed = linalg.transpose ins(%user : !m) outs(%e : !m) permutation = [1, 0]
  %ev = tensor.empty() : !v
  %costly = linalg.exp ins(%bias : !v) outs(%ev : !v) -> !v
  %repeated = linalg.broadcast ins(%costly : !v) outs(%e : !m) dimensions = [0]
  %factor = linalg.abs ins(%x : !m) outs(%e : !m) -> !m
  %product = linalg.matmul ins(%factor, %x : !m, !m) outs(%x : !m) -> !m
  return %shared, %user, %transposed, %repeated, %product : !m, !m, !m, !m, !m
}

// CHECK-LABEL: @number
// CHECK:         %[[EIGHT:.*]] = arith.constant 8.{{0+}}e+00 : f16
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0 : tensor<8xf16>)
// CHECK:           arith.divf %{{.*}}, %[[EIGHT]]
func.func @number(%x: !v) -> !v {
  %e = tensor.empty() : !v
  %eight = arith.constant dense<8.0> : tensor<f16>
  %wide = linalg.broadcast ins(%eight : tensor<f16>) outs(%e : !v) dimensions = [0]
  %y = linalg.div ins(%x, %wide : !v, !v) outs(%e : !v) -> !v
  return %y : !v
}
