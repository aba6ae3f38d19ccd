// RUN: tk-opt %s --convert-tk-to-llvm | FileCheck %s

// A product that may be fused is, even if it is shared. No other is.

// CHECK-LABEL: llvm.func internal @sums(
// CHECK-SAME:    %[[A:[^:]*]]: f32, %[[B:[^:]*]]: f32, %[[C:[^:]*]]: f32)
// CHECK:         %[[FIRST:.*]] = llvm.intr.fmuladd(%[[A]], %[[B]], %[[C]])
// CHECK-NEXT:    llvm.intr.fmuladd(%[[A]], %[[B]], %[[FIRST]])
// CHECK-NEXT:    llvm.fadd
func.func @sums(%a: f32, %b: f32, %c: f32) -> f32 {
  %product = arith.mulf %a, %b fastmath<contract> : f32
  %first = arith.addf %product, %c fastmath<contract> : f32
  %second = arith.addf %product, %first fastmath<contract> : f32
  %third = arith.addf %product, %second : f32
  return %third : f32
}
