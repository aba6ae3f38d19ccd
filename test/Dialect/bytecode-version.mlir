// RUN: tk-opt %s --emit-bytecode -o %t.mlirbc

// The version is a section of kind 7 and length 1. Bytecode writes a small
// number n as 2n + 1, so this turns version 2 into version 3.
// RUN: %python -c "import sys; sys.stdout.buffer.write( \
// RUN:   sys.stdin.buffer.read().replace(bytes([7, 3, 5]), bytes([7, 3, 7]), 1))" \
// RUN:   < %t.mlirbc > %t.newer.mlirbc
// RUN: not tk-opt %t.newer.mlirbc 2>&1 | FileCheck %s

// CHECK: the bytecode holds version 3 of the tk dialect, but this tk reads versions up to 2
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = tk.softmax %x axis(0) : tensor<4xf32>
  return %y : tensor<4xf32>
}
