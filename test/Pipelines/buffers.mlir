// RUN: tk-opt %s --tk-reference-pipeline | FileCheck %s --implicit-check-not=llvm.intr.memcpy

// A buffer lives until the last use of any view of it.
// CHECK-LABEL: llvm.func @tk.entry.view(
// CHECK:         @tkrt_allocate
// CHECK:         llvm.store
// CHECK:         llvm.load {{.*}} -> i8
// CHECK:         @tkrt_deallocate
func.func @view(%i: index, %j: index, %value: i8) -> i8 {
  %buffer = memref.alloc() : memref<8xui8>
  %bytes = builtin.unrealized_conversion_cast %buffer : memref<8xui8> to memref<8xi8>
  memref.store %value, %bytes[%i] : memref<8xi8>
  %result = memref.load %bytes[%j] : memref<8xi8>
  return %result : i8
}

// A donated argument is updated in place, also through a loop.
// CHECK-LABEL: llvm.func @tk.entry.donated(
// CHECK-NOT:     @tkrt_allocate
// CHECK:         llvm.return
func.func @donated(%x: tensor<?xindex> {tk.donated}, %n: index) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%now = %x) -> tensor<?xindex> {
    %next = tensor.insert %i into %now[%i] : tensor<?xindex>
    scf.yield %next : tensor<?xindex>
  }
  return %y : tensor<?xindex>
}
