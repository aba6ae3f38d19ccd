// The sizes of the ops that become tk.softmax are still checked.
// RUN: %{cases} %s tk-run

!m = tensor<?x?xf32>
!v = tensor<?xf32>

// CASE: named | dense<0.0> : tensor<1x2xf32> | dense<0.0> : tensor<1x3xf32>
// FAILS: linalg.softmax: outs has size 3 in dimension 1, but expected 2
func.func @named(%x: !m, %outs: !m) -> !m {
  %y = linalg.softmax dimension(1) ins(%x : !m) outs(%outs : !m) -> !m
  return %y : !m
}

// CASE: spelled | dense<0.0> : tensor<1x2xf32> | dense<0.0> : tensor<1xf32>
// GIVES: dense<[[0.5, 0.5]]> : tensor<1x2xf32>
// CASE: spelled | dense<0.0> : tensor<1x2xf32> | dense<0.0> : tensor<3xf32>
// FAILS: has size 3 in dimension 0, but expected 1
func.func @spelled(%x: !m, %row: !v) -> !m {
  %lowest = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0.0 : f32
  %start = linalg.fill ins(%lowest : f32) outs(%row : !v) -> !v
  %max = linalg.reduce {arith.maximumf} ins(%x : !m) outs(%start : !v) dimensions = [1]
  %maxima = linalg.broadcast ins(%max : !v) outs(%x : !m) dimensions = [1]
  %less = linalg.sub ins(%x, %maxima : !m, !m) outs(%x : !m) -> !m
  %exp = linalg.exp ins(%less : !m) outs(%x : !m) -> !m
  %zeros = linalg.fill ins(%zero : f32) outs(%row : !v) -> !v
  %sum = linalg.reduce {arith.addf} ins(%exp : !m) outs(%zeros : !v) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !v) outs(%x : !m) dimensions = [1]
  %y = linalg.div ins(%exp, %sums : !m, !m) outs(%x : !m) -> !m
  return %y : !m
}

// RUN: tk-opt %s --convert-upstream-to-tk | FileCheck %s --implicit-check-not='= linalg.'
// CHECK-COUNT-2: tk.softmax
