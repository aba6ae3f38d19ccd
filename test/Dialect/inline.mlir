// RUN: tk-opt %s --inline | FileCheck %s

func.func private @cumsum(%x: tensor<?xf32>, %axis: i64) -> tensor<?xf32> {
  %y = tk.scan add %x axis(%axis : i64) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @main
// CHECK-NEXT: tk.scan add %arg0 axis(0)
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %axis = arith.constant 0 : i64
  %y = call @cumsum(%x, %axis) : (tensor<?xf32>, i64) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
