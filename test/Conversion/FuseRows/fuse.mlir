// RUN: tk-opt %s --tk-fuse-rows=tune=row-block-bytes=16384 | FileCheck %s
// RUN: tk-opt %s --tk-fuse-rows=explain 2>&1 >/dev/null | FileCheck %s --check-prefix=WHY

!m = memref<512x512xf32>
!v = memref<512xf32>
#all = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: @then_a_scan
// CHECK-NOT: memref.alloc(
// CHECK: scf.parallel
// CHECK:   %[[BLOCK:.*]] = memref.alloc() {{.*}} : memref<8x512xf32>
// CHECK:   scf.for
// CHECK:     call @[[ROWS:[^(]*]](
// CHECK:   memref.dealloc %[[BLOCK]]
// WHY: remark: rows takes 'blocks'
func.func @then_a_scan(%x: !m, %y: !m) {
  %p = memref.alloc() : !m
  tk.kernel.softmax axis(1) reads(%x : !m) by [#all] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } writes() by [] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } into %p : !m
  tk.kernel.scan <add> axis(1) reads(%p : !m) by [#all] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } writes() by [] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } into %y : !m
  memref.dealloc %p : !m
  return
}

// CHECK-LABEL: @across_rows
// CHECK-NOT: scf.parallel
// WHY: remark: not fused by rows with softmax: it works across the rows
func.func @across_rows(%x: !m, %y: !v) {
  %p = memref.alloc() : !m
  tk.kernel.softmax axis(1) reads(%x : !m) by [#all] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } writes() by [] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } into %p : !m
  linalg.reduce { arith.addf } ins(%p : !m) outs(%y : !v) dimensions = [0]
  return
}

// A row of the result would overwrite what other rows need of B.
// CHECK-LABEL: @onto_b
// CHECK-NOT: scf.parallel
// WHY: remark: not fused by rows with softmax: it shares a buffer with the run, other than row by row
func.func @onto_b(%x: !m, %y: !m) {
  %p = memref.alloc() : !m
  tk.kernel.softmax axis(1) reads(%x : !m) by [#all] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } writes() by [] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } into %p : !m
  linalg.matmul ins(%p, %x : !m, !m) outs(%x : !m)
  return
}

// CHECK-LABEL: @changed_between
// CHECK-NOT: scf.parallel
// WHY: remark: not fused by rows with softmax: an op between them uses or changes what the run does
func.func @changed_between(%x: !m, %y: !v, %i: index, %value: f32) {
  %p = memref.alloc() : !m
  tk.kernel.softmax axis(1) reads(%x : !m) by [#all] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } writes() by [] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } into %p : !m
  memref.store %value, %x[%i, %i] : !m
  linalg.reduce { arith.addf } ins(%p : !m) outs(%y : !v) dimensions = [1]
  return
}

// CHECK-LABEL: @stored_anyway
// CHECK-NOT: scf.parallel
// WHY: remark: softmax is not fused by rows: what lies between the ops is needed in full
func.func @stored_anyway(%x: !m, %p: !m, %y: !v) {
  tk.kernel.softmax axis(1) reads(%x : !m) by [#all] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } writes() by [] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } into %p : !m
  linalg.reduce { arith.addf } ins(%p : !m) outs(%y : !v) dimensions = [1]
  return
}

// The check stays ahead of the run, and the input is freed after it.
// CHECK-LABEL: @checked_between
// CHECK: tk.check
// CHECK: scf.parallel
// CHECK: memref.dealloc %arg0
func.func @checked_between(%x: !m, %y: !v, %holds: i1) {
  %p = memref.alloc() : !m
  tk.kernel.softmax axis(1) reads(%x : !m) by [#all] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } writes() by [] {
  ^bb0(%element: f32):
    tk.kernel.yield %element : f32
  } into %p : !m
  memref.dealloc %x : !m
  tk.check %holds, "it fails"
  linalg.reduce { arith.addf } ins(%p : !m) outs(%y : !v) dimensions = [1]
  return
}

// CHECK: func.func private @[[ROWS]](
// CHECK:   tk.kernel.softmax {{.*}} memref<8x512xf32,
// CHECK:   tk.kernel.scan {{.*}} memref<8x512xf32,
