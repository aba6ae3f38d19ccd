// For PTX, LLVM computes x - trunc(x / y) * y, which is not the exact remainder.
// Once it is, delete arith::RemFOp from getFormula and needsMathLibrary in
// Conversion/GPUToRuntime/DeviceMath.cpp.

// RUN: split-file %s %t
// RUN: llc %t/remainder.ll -mtriple=nvptx64 -mcpu=sm_80 -o - | FileCheck %s --check-prefix=FAULT
// RUN: not tk-opt %t/remainder.mlir --tk-cuda-pipeline 2>&1 | FileCheck %s

// FAULT:      div.rn.f32
// FAULT-NEXT: cvt.rzi.f32.f32
// CHECK:      error: 'arith.remf' of 'f64' is not supported on the GPU

//--- remainder.ll
define float @f(float %x, float %y) {
  %r = frem float %x, %y
  ret float %r
}

//--- remainder.mlir
func.func @f(%x: tensor<4xf64>, %y: tensor<4xf64>) -> tensor<4xf64> {
  %r = arith.remf %x, %y : tensor<4xf64>
  return %r : tensor<4xf64>
}
