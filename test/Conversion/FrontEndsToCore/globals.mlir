// RUN: tk-opt %s --tk-lower-globals | FileCheck %s --implicit-check-not=ml_program
// RUN: tk-run %s --input='dense<1> : tensor<2xi64>' | FileCheck %s --check-prefix=RUNS
// RUN: tk-run %s --input='dense<1> : tensor<2xi64>' --target=cuda-sim | FileCheck %s --check-prefix=RUNS

// CHECK: memref.global "private" @count : memref<i64> = dense<5>
ml_program.global private mutable @count(dense<5> : tensor<i64>) : tensor<i64>
ml_program.global private @step(dense<2> : tensor<i64>) : tensor<i64>
ml_program.global private mutable @unused : tensor<?xf32>

// CHECK-LABEL: func private @advance
// CHECK: arith.constant dense<2> : tensor<i64>
func.func private @advance() -> tensor<i64> {
  %old = ml_program.global_load @count : tensor<i64>
  %step = ml_program.global_load_const @step : tensor<i64>
  %new = arith.addi %old, %step : tensor<i64>
  ml_program.global_store @count = %new : tensor<i64>
  return %old : tensor<i64>
}

// Finding the shape of the last result must not count as a call.
// RUNS: dense<5>
// RUNS: dense<7>
func.func @main(%x: tensor<?xi64>) -> (tensor<i64>, tensor<i64>, tensor<?xi64>) {
  %first = call @advance() : () -> tensor<i64>
  %second = call @advance() : () -> tensor<i64>
  return %first, %second, %x : tensor<i64>, tensor<i64>, tensor<?xi64>
}
