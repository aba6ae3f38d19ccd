// RUN: tk-opt %s --tk-lower-tosa | FileCheck %s --implicit-check-not=tosa
// RUN: tk-run %s --input='dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>' --input='dense<true> : tensor<i1>' \
// RUN:   | FileCheck %s --check-prefix=RUNS

// CHECK: tensor.expand_shape
// CHECK: scf.if
// CHECK: linalg.batch_matmul
// RUNS: dense<{{\[\[\[}}7.0, 10.0], [15.0, 22.0]]]>
func.func @main(%x: tensor<4xf32>, %square: tensor<i1>) -> tensor<1x2x2xf32> {
  %shape = tosa.const_shape {values = dense<[1, 2, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %m = tosa.reshape %x, %shape : (tensor<4xf32>, !tosa.shape<3>) -> tensor<1x2x2xf32>
  %y = tosa.cond_if %square : tensor<i1> -> tensor<1x2x2xf32> {
    %product = tosa.matmul %m, %m, %zero, %zero
        : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
    tosa.yield %product : tensor<1x2x2xf32>
  } else {
    tosa.yield %m : tensor<1x2x2xf32>
  }
  return %y : tensor<1x2x2xf32>
}
