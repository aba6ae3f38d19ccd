// In the pipeline, neither a fused producer nor a slice costs a temporary.

// RUN: tk-opt %s --tk-cpu-pipeline | FileCheck %s

// CHECK-LABEL: llvm.func {{.*}}@tk.entry.main(
// CHECK-COUNT-1: llvm.call @tkrt_allocate
// CHECK-NOT: llvm.call @tkrt_allocate
// CHECK-NOT: memcpy
func.func @main(%x: tensor<640x1000xf32>, %bias: tensor<300xf32>) -> tensor<320x300xf32> {
  %slice = tensor.extract_slice %x[1, 7] [320, 300] [2, 3]
    : tensor<640x1000xf32> to tensor<320x300xf32>
  %empty = tensor.empty() : tensor<320x300xf32>
  %wide = linalg.broadcast ins(%bias : tensor<300xf32>)
    outs(%empty : tensor<320x300xf32>) dimensions = [0]
  %sum = arith.addf %slice, %wide : tensor<320x300xf32>
  %y = tk.softmax %sum axis(1) : tensor<320x300xf32>
  %z = arith.mulf %y, %y : tensor<320x300xf32>
  return %z : tensor<320x300xf32>
}
