// On tensors, the output suits upstream's deallocation on every processor.

// RUN: tk-opt %s --convert-tk-to-vector='triple=x86_64-linux-gnu chip=haswell' \
// RUN:   | FileCheck %s --implicit-check-not=call_intrinsic --implicit-check-not=memref.alloca
// RUN: tk-opt %s --convert-tk-to-vector='triple=x86_64-linux-gnu chip=znver4' \
// RUN:   | FileCheck %s --implicit-check-not=call_intrinsic --implicit-check-not=memref.alloca

// CHECK-LABEL: @interleaved
func.func @interleaved(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = tk.softmax %x axis(0) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// A task allocates once, and not for each run of a row.
// CHECK-LABEL: @runs
// CHECK: scf.parallel
// CHECK-NOT: scf.for
// CHECK: memref.alloc
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @runs(%x: tensor<64x4096xf32>) -> tensor<64x4096xf32> {
  %y = tk.scan mul %x axis(1) : tensor<64x4096xf32>
  return %y : tensor<64x4096xf32>
}
