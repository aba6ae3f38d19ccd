// RUN: tk-opt %s --tk-form-kernels=explain --verify-diagnostics | tk-opt | FileCheck %s

!T = tensor<64xf32>

// Both neighbours fuse, and the unused product is not written.
// CHECK-LABEL: @gated
// CHECK-NOT: linalg
// CHECK: tk.kernel.associative_scan
// CHECK: reads(%arg1, %arg0 :
// CHECK: math.exp
// CHECK: writes(%arg2 :
// CHECK: arith.mulf
// CHECK: into %{{[0-9]+}} : tensor<64xf32> -> tensor<64xf32>
// CHECK-NEXT: return
func.func @gated(%log: !T, %b: !T, %gate: !T, %one: f32, %zero: f32) -> !T {
  %a = linalg.exp ins(%log : !T) outs(%b : !T) -> !T
  %p, %h = tk.associative_scan ins(%a, %b : !T, !T) identity(%one, %zero : f32, f32) axis(0)
      (%a1: f32, %b1: f32, %a2: f32, %b2: f32) {
    %product = arith.mulf %a1, %a2 : f32
    %state = math.fma %a2, %b1, %b2 : f32
    tk.yield %product, %state : f32, f32
  }
  %y = linalg.mul ins(%h, %gate : !T, !T) outs(%b : !T) -> !T
  return %y : !T
}

// CHECK-LABEL: @needed_early
// CHECK: arith.select
// CHECK: into %{{.*}}, %{{.*}} : tensor<64xf32>, tensor<64xf32>
// CHECK: tensor.extract
// CHECK: linalg.exp
func.func @needed_early(%x: !T, %zero: f32, %i: index) -> (f32, !T) {
  %y:2 = tk.associative_scan ins(%x, %x : !T, !T) identity(%zero, %zero : f32, f32) axis(0)
      (%a: f32, %b: f32, %c: f32, %d: f32) {
    %sum = arith.addf %a, %c : f32
    %rises = arith.cmpf ogt, %d, %b : f32
    %max = scf.if %rises -> f32 {
      %raised = arith.addf %d, %zero : f32
      scf.yield %raised : f32
    } else {
      scf.yield %b : f32
    }
    tk.yield %sum, %max : f32, f32
  }
  %one = tensor.extract %y#0[%i] : !T
  // expected-remark @+1 {{another result is needed before it}}
  %z = linalg.exp ins(%y#1 : !T) outs(%x : !T) -> !T
  return %one, %z : f32, !T
}

// CHECK-LABEL: @serial
// CHECK-NOT: tk.kernel
// CHECK-COUNT-2: scf.for
func.func @serial(%x: tensor<8xindex>, %zero: index, %table: tensor<4x4xindex>) -> tensor<8xindex> {
  // expected-remark @+1 {{runs as a serial loop: its combiner can fail}}
  %y = tk.associative_scan ins(%x : tensor<8xindex>) identity(%zero : index) axis(0) (%a: index, %b: index) {
    %rest = arith.remui %a, %b : index
    tk.yield %rest : index
  }
  // expected-remark @+1 {{runs as a serial loop: tensor.extract cannot run on vectors}}
  %z = tk.associative_scan ins(%y : tensor<8xindex>) identity(%zero : index) axis(0) (%a: index, %b: index) {
    %entry = tensor.extract %table[%a, %b] : tensor<4x4xindex>
    tk.yield %entry : index
  }
  return %z : tensor<8xindex>
}
