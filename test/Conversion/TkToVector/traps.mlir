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

// The lanes past the end of a row would hold 0 here.
// RUN: tk-opt %s --convert-tk-to-vector=chip=x86-64 -o %t.sse.mlir
// RUN: tk-run %t.sse.mlir --entry=floor --input=5 | FileCheck %s --check-prefix=FLOOR
// RUN: tk-run %t.mlir --entry=floor --input=11 | FileCheck %s --check-prefix=FLOOR
// FLOOR: dense<[{{(\[(-4, )+-4\](, )?)+}}]>
func.func @floor(%width: index) -> tensor<40x?xi32> {
  %0 = arith.constant 0 : i32
  %2 = arith.constant 2 : i32
  %dividend = arith.constant -7 : i32
  %empty = tensor.empty(%width) : tensor<40x?xi32>
  %twos = tensor.splat %2[%width] : tensor<1x?xi32>
  %x = tensor.pad %twos low[0, 0] high[39, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %0 : i32
  } : tensor<1x?xi32> to tensor<40x?xi32>
  %y = tk.scan add %x axis(0) : tensor<40x?xi32>
  %quotient = linalg.map ins(%y : tensor<40x?xi32>) outs(%empty : tensor<40x?xi32>) (%element: i32, %unused: i32) {
    %q = arith.floordivsi %dividend, %element : i32
    linalg.yield %q : i32
  }
  return %quotient : tensor<40x?xi32>
}
