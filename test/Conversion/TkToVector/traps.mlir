// A fused division sees only values that the program computes: none from a lane
// that is not in use, and none from an attempt that is then made again.

// RUN: tk-opt %s --convert-tk-to-vector -o %t.mlir
// RUN: not grep linalg %t.mlir

// A plain sum of exps would overflow here, and give 88.7.
// RUN: tk-run %t.mlir --entry=steep --input='[0, 200, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]' \
// RUN:   | FileCheck %s --check-prefix=STEEP
// STEEP: dense<[-11, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8]>
func.func @steep(%x: tensor<16xf32>) -> tensor<16xi32> {
  %y = tk.scan logaddexp %x axis(0) : tensor<16xf32>
  %pole = arith.constant 88 : i32
  %thousand = arith.constant 1000 : i32
  %empty = tensor.empty() : tensor<16xi32>
  %quotient = linalg.map ins(%y : tensor<16xf32>) outs(%empty : tensor<16xi32>) (%element: f32, %unused: i32) {
    %whole = arith.fptosi %element : f32 to i32
    %divisor = arith.subi %whole, %pole : i32
    %q = arith.divsi %thousand, %divisor : i32
    linalg.yield %q : i32
  }
  return %quotient : tensor<16xi32>
}

// RUN: tk-run %t.mlir --entry=remainder --input='[7, 8, 9]' --input='[4, 5, 2]' \
// RUN:   | FileCheck %s --check-prefix=REMAINDER
// REMAINDER: dense<[3, 6, 7]>
func.func @remainder(%x: tensor<3xi32>, %divisors: tensor<3xi32>) -> tensor<3xi32> {
  %empty = tensor.empty() : tensor<3xi32>
  %rest = linalg.map { arith.remsi } ins(%x, %divisors : tensor<3xi32>, tensor<3xi32>) outs(%empty : tensor<3xi32>)
  %y = tk.scan add %rest axis(0) : tensor<3xi32>
  return %y : tensor<3xi32>
}
