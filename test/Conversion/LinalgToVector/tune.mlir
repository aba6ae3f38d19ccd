// Each kind of op has its own schedules, so forcing one leaves the others alone.

// DEFINE: %{lower} = tk-opt %s -o /dev/null --tk-vectorize-linalg
// RUN: %{lower}="explain" 2>&1 | FileCheck %s --check-prefixes=CHECK,CHOSEN
// RUN: %{lower}="explain tune=linalg.matmul=lanes-across" 2>&1 | FileCheck %s --check-prefixes=CHECK,FORCED
// RUN: not %{lower}="tune=linalg.reduction=lanes-along" 2>&1 | FileCheck %s --check-prefix=ILLEGAL

func.func @main(%a: memref<?x64xf32>, %b: memref<64x64xf32>, %c: memref<?x64xf32>, %y: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  // CHECK: remark: linalg.elementwise takes 'lanes-across', its only schedule
  linalg.fill ins(%zero : f32) outs(%c : memref<?x64xf32>)
  // CHOSEN: remark: linalg.matmul chooses at run time: 'streams', else 'packed', else 'lanes-across'
  // CHOSEN: 'packed' is preferred if A has several rows
  // FORCED: remark: linalg.matmul takes 'lanes-across', as it is tuned to
  linalg.matmul ins(%a, %b : memref<?x64xf32>, memref<64x64xf32>) outs(%c : memref<?x64xf32>)
  // CHECK: remark: linalg.reduction takes 'lanes-along', as the terms lie closer together than the outputs
  linalg.reduce { arith.addf } ins(%c : memref<?x64xf32>) outs(%y : memref<?xf32>) dimensions = [1]
  // CHECK: remark: linalg.reduction takes 'lanes-across'
  // ILLEGAL: tune.mlir:[[@LINE+1]]:3: error: cannot tune 'linalg.reduction=lanes-along': it is legal only if the terms may be reordered
  linalg.reduce { arith.divf } ins(%c : memref<?x64xf32>) outs(%y : memref<?xf32>) dimensions = [1]
  return
}
