// After the pass, stock MLIR can compile and run the program without tk.

// RUN: tk-opt %s --convert-tk-to-linalg \
// RUN:   | mlir-opt --one-shot-bufferize=bufferize-function-boundaries \
// RUN:       --convert-linalg-to-loops --expand-strided-metadata --lower-affine \
// RUN:       --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | mlir-runner --entry-point-result=void \
// RUN:       --shared-libs=%{llvm-lib}/libmlir_c_runner_utils.so \
// RUN:   | FileCheck %s

func.func @softmax() {
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[0.0, 1.0986123]> : tensor<2xf32>
  %y = tk.softmax %x axis(0) : tensor<2xf32>
  %last = tensor.extract %y[%c1] : tensor<2xf32>
  // CHECK: 0.75
  vector.print %last : f32
  return
}

func.func @scan(%axis: i64) {
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[[1, 200], [3, 4]]> : tensor<2x2xui8>
  %y = tk.scan max %x axis(%axis : i64) : tensor<2x2xui8>
  %last = tensor.extract %y[%c1, %c1] : tensor<2x2xui8>
  // CHECK-NEXT: 200
  vector.print %last : ui8
  return
}

func.func @scatter_nd() {
  %c0 = arith.constant 0 : index
  %dest = arith.constant dense<0.0> : tensor<2xbf16>
  %indices = arith.constant dense<0> : tensor<1024x1xi32>
  %ones = arith.constant dense<1.0> : tensor<1024xbf16>
  %y = tk.scatter_nd add %dest, %indices, %ones
    : (tensor<2xbf16>, tensor<1024x1xi32>, tensor<1024xbf16>) -> tensor<2xbf16>
  %sum = tensor.extract %y[%c0] : tensor<2xbf16>
  %wide = arith.extf %sum : bf16 to f32
  // CHECK-NEXT: 1024
  vector.print %wide : f32
  return
}

func.func @sparse_matmul() {
  %c0 = arith.constant 0 : index
  %offsets = arith.constant dense<[0, 1]> : tensor<2xi32>
  %columns = arith.constant dense<0> : tensor<1xindex>
  %values = arith.constant dense<(0.0, 1.0)> : tensor<1xcomplex<f32>>
  %b = arith.constant dense<(3.0, 0.0)> : tensor<1x1xcomplex<f32>>
  %c = tk.sparse_matmul csr(%offsets, %columns, %values) shape[1, 1], %b adjoint_a
    : (tensor<2xi32>, tensor<1xindex>, tensor<1xcomplex<f32>>, tensor<1x1xcomplex<f32>>) -> tensor<1x1xcomplex<f32>>
  %only = tensor.extract %c[%c0, %c0] : tensor<1x1xcomplex<f32>>
  %imaginary = complex.im %only : complex<f32>
  // CHECK-NEXT: -3
  vector.print %imaginary : f32
  return
}

func.func @main() {
  %axis = arith.constant -2 : i64
  call @softmax() : () -> ()
  call @scan(%axis) : (i64) -> ()
  call @scatter_nd() : () -> ()
  call @sparse_matmul() : () -> ()
  return
}
