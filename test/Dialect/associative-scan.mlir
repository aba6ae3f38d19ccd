// RUN: tk-opt %s | tk-opt | FileCheck %s
// RUN: tk-opt %s --mlir-print-op-generic | tk-opt | FileCheck %s
// RUN: tk-opt %s --emit-bytecode | tk-opt | FileCheck %s
// RUN: tk-opt %s --canonicalize | FileCheck %s --check-prefix=CANONICAL
// RUN: tk-opt %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST
// RUN: tk-opt %s --inline | FileCheck %s --check-prefix=INLINE
// RUN: tk-opt %s --resolve-ranked-shaped-type-result-dims --canonicalize | FileCheck %s --check-prefix=REIFY

// CHECK-LABEL: @every_keyword
// CHECK-NEXT: %0:2 = tk.associative_scan ins(%arg0, %arg1 : tensor<4x?xi1>, tensor<?x8xf32>)
// CHECK-SAME: identity(%arg2, %arg3 : i1, f32) axis(-1) initial(%arg2, %arg4 : i1, tensor<4xf32>)
// CHECK-SAME: exclusive reverse deterministic attributes {note} (%arg5: i1, %arg6: f32, %arg7: i1, %arg8: f32) {
// CHECK-NEXT: tk.yield %arg5, %arg8 : i1, f32
// CANONICAL-LABEL: @every_keyword
// CANONICAL: axis(1) initial
// REIFY-LABEL: @every_keyword
// REIFY: tensor.dim %arg1
func.func @every_keyword(%x: tensor<4x?xi1>, %y: tensor<?x8xf32>, %no: i1, %zero: f32, %first: tensor<4xf32>) -> (tensor<4x?xi1>, index) {
  %0:2 = tk.associative_scan ins(%x, %y : tensor<4x?xi1>, tensor<?x8xf32>)
      identity(%no, %zero : i1, f32) axis(-1) deterministic reverse
      initial(%no, %first : i1, tensor<4xf32>) exclusive attributes {note}
      (%a: i1, %b: f32, %c: i1, %d: f32) {
    tk.yield %a, %d : i1, f32
  }
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %0#1, %c0 : tensor<?x8xf32>
  return %0#0, %rows : tensor<4x?xi1>, index
}

// An empty scan goes, unless it has sizes to compare. So does an unused one.
// CANONICAL-LABEL: @folds
// CANONICAL-NEXT: %[[CHECKS:.*]] = tk.associative_scan ins(%arg0 {{.*}} initial(%arg3
// CANONICAL: %[[PLAIN:.*]] = tk.associative_scan ins(%arg1 {{.*}} axis(0) (
// CANONICAL-NOT: tk.associative_scan
// CANONICAL: return %arg0, %[[CHECKS]], %[[PLAIN]]
func.func @folds(%empty: tensor<?x0xi8>, %x: tensor<4xi8>, %zero: i8, %first: tensor<?xi8>) -> (tensor<?x0xi8>, tensor<?x0xi8>, tensor<4xi8>) {
  %0 = tk.associative_scan ins(%empty : tensor<?x0xi8>) identity(%zero : i8) axis(1) (%a: i8, %b: i8) {
    tk.yield %b : i8
  }
  %1 = tk.associative_scan ins(%empty : tensor<?x0xi8>) identity(%zero : i8) axis(1) initial(%first : tensor<?xi8>) (%a: i8, %b: i8) {
    tk.yield %b : i8
  }
  %2 = tk.associative_scan ins(%x : tensor<4xi8>) identity(%zero : i8) axis(0) initial(%zero : i8) (%a: i8, %b: i8) {
    tk.yield %b : i8
  }
  %3 = tk.associative_scan ins(%x : tensor<4xi8>) identity(%zero : i8) axis(0) (%a: i8, %b: i8) {
    tk.yield %a : i8
  }
  return %0, %1, %2 : tensor<?x0xi8>, tensor<?x0xi8>, tensor<4xi8>
}

// Only the scan that cannot fail may leave the loop.
// HOIST-LABEL: @speculation
// HOIST: arith.addi
// HOIST: scf.for
// HOIST: arith.divui
// HOIST: tk.associative_scan ins(%arg0, %arg0
func.func @speculation(%x: tensor<?xi8>, %zero: i8, %n: index) {
  scf.for %step = %n to %n step %n {
    %0 = tk.associative_scan ins(%x : tensor<?xi8>) identity(%zero : i8) axis(0) (%a: i8, %b: i8) {
      %quotient = arith.divui %a, %b : i8
      tk.yield %quotient : i8
    }
    %1:2 = tk.associative_scan ins(%x, %x : tensor<?xi8>, tensor<?xi8>) identity(%zero, %zero : i8, i8) axis(0) (%a: i8, %b: i8, %c: i8, %d: i8) {
      tk.yield %c, %d : i8, i8
    }
    %2 = tk.associative_scan ins(%x : tensor<?xi8>) identity(%zero : i8) axis(0) (%a: i8, %b: i8) {
      %sum = arith.addi %a, %b : i8
      tk.yield %sum : i8
    }
  }
  return
}

func.func private @larger(%a: f32, %b: f32) -> f32 {
  %max = arith.maximumf %a, %b : f32
  return %max : f32
}

func.func private @running_max(%x: tensor<?xf32>, %lowest: f32) -> tensor<?xf32> {
  %y = tk.associative_scan ins(%x : tensor<?xf32>) identity(%lowest : f32) axis(0) (%a: f32, %b: f32) {
    %max = func.call @larger(%a, %b) : (f32, f32) -> f32
    tk.yield %max : f32
  }
  return %y : tensor<?xf32>
}

// INLINE-LABEL: @calls
// INLINE-NEXT: tk.associative_scan
// INLINE-NEXT: arith.maximumf
func.func @calls(%x: tensor<?xf32>, %lowest: f32) -> tensor<?xf32> {
  %y = call @running_max(%x, %lowest) : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
