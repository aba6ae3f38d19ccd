// RUN: tk-opt %s --convert-tk-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @entry(
// CHECK-SAME:    %[[SCOPE:[^:]*]]: !llvm.ptr)
// CHECK:         llvm.alloca
// CHECK:         llvm.call @tkrt_argument_size(%[[SCOPE]]
// CHECK:         llvm.cond_br %{{.*}} weights({{.*}}), ^[[NEXT:.*]], ^[[REPORT:.*]]
// CHECK:       ^[[NEXT]]:
// CHECK:         llvm.call @tkrt_allocate(%[[SCOPE]]
// CHECK:         llvm.call @tkrt_return(%[[SCOPE]]
// CHECK:       ^[[REPORT]]:
// CHECK:         llvm.call @tkrt_fail(%[[SCOPE]]
// CHECK:       llvm.mlir.global {{.*}}("empty\00")
func.func @entry(%x: memref<?xf32>) -> memref<?xf32> attributes {tk.entry} {
  %c0 = arith.constant 0 : index
  %size = memref.dim %x, %c0 : memref<?xf32>
  %ok = arith.cmpi sgt, %size, %c0 : index
  tk.check %ok, "empty"
  %scratch = memref.alloca() : memref<4xf32>
  %y = memref.alloc(%size) : memref<?xf32>
  return %y : memref<?xf32>
}
