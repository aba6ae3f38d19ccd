// Stock mlir-opt, with the plugin, takes every op to upstream dialects. From
// there stock tools compile and run the program without tk.

// DEFINE: %{opt} = mlir-opt --load-dialect-plugin=%{build}/lib/TkPlugin.so \
// DEFINE:   --load-pass-plugin=%{build}/lib/TkPlugin.so
// DEFINE: %{bufferize} = mlir-opt --one-shot-bufferize='bufferize-function-boundaries \
// DEFINE:   function-boundary-type-conversion=identity-layout-map' --buffer-deallocation-pipeline
// DEFINE: %{threads} =
// DEFINE: %{to-llvm} = mlir-opt --convert-bufferization-to-memref --convert-linalg-to-loops \
// DEFINE:   --memref-expand --expand-strided-metadata --lower-affine \
// DEFINE:   --convert-vector-to-scf %{threads} --convert-scf-to-cf --convert-vector-to-llvm \
// DEFINE:   --convert-to-llvm --reconcile-unrealized-casts
// DEFINE: %{run} = env MALLOC_PERTURB_=165 mlir-runner --entry-point-result=void \
// DEFINE:   --shared-libs=%{llvm-lib}/libmlir_c_runner_utils.so,%{libomp}

// RUN: %{opt} %s --pass-pipeline='builtin.module(convert-tk-to-linalg)' \
// RUN:   | %{bufferize} | %{to-llvm} | %{run} | FileCheck %s
// RUN: %{opt} %s --pass-pipeline='builtin.module(convert-tk-to-vector{threads=4})' \
// RUN:   | %{bufferize} | %{to-llvm} | %{run} | FileCheck %s

// Bufferized with the program around them, the kernels need no copies.
// RUN: %{opt} %s --pass-pipeline='builtin.module(tk-form-kernels, \
// RUN:     one-shot-bufferize{bufferize-function-boundaries}, \
// RUN:     buffer-deallocation-pipeline, convert-tk-to-vector)' \
// RUN:   | %{to-llvm} | %{run} | FileCheck %s

// The same on four threads.
// REDEFINE: %{threads} = --convert-scf-to-openmp --canonicalize
// RUN: %{opt} %s --pass-pipeline='builtin.module(convert-tk-to-vector{threads=4})' \
// RUN:   | %{bufferize} | %{to-llvm} | env OMP_NUM_THREADS=4 %{run} | FileCheck %s

// Without the plugin, mlir-opt reads and bufferizes the GPU form too.
// RUN: %{opt} %s --pass-pipeline='builtin.module(convert-tk-to-gpu)' \
// RUN:   | mlir-opt --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   | FileCheck %s --check-prefix=GPU
// GPU: gpu.launch

func.func @softmax(%x: tensor<?x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %doubled = linalg.add ins(%x, %x : tensor<?x2xf32>, tensor<?x2xf32>)
                        outs(%x : tensor<?x2xf32>) -> tensor<?x2xf32>
  %y = tk.softmax %doubled axis(1) : tensor<?x2xf32>
  %last = tensor.extract %y[%c0, %c1] : tensor<?x2xf32>
  // CHECK: 0.75
  vector.print %last : f32
  return
}

func.func @softmax_of_f16() {
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<7.0> : tensor<64xf16>
  %y = tk.softmax %x axis(0) : tensor<64xf16>
  %some = tensor.extract %y[%c3] : tensor<64xf16>
  %wide = arith.extf %some : f16 to f32
  // CHECK-NEXT: 0.015625
  vector.print %wide : f32
  return
}

func.func @softmax_of_bf16() {
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<7.0> : tensor<4x20xbf16>
  %y = tk.softmax %x axis(0) : tensor<4x20xbf16>
  %some = tensor.extract %y[%c3, %c3] : tensor<4x20xbf16>
  %wide = arith.extf %some : bf16 to f32
  // CHECK-NEXT: 0.25
  vector.print %wide : f32
  return
}

func.func @scan_of_unsigned(%axis: i64) {
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[[1, 200], [3, 4]]> : tensor<2x2xui8>
  %y = tk.scan max %x axis(%axis : i64) : tensor<2x2xui8>
  %last = tensor.extract %y[%c1, %c1] : tensor<2x2xui8>
  // CHECK-NEXT: 200
  vector.print %last : ui8
  return
}

func.func @long_scan() {
  %end = arith.constant 299999 : index
  %one = arith.constant 1 : i64
  %x = tensor.splat %one : tensor<300000xi64>
  %y = tk.scan add %x axis(0) : tensor<300000xi64>
  %last = tensor.extract %y[%end] : tensor<300000xi64>
  // CHECK-NEXT: 300000
  vector.print %last : i64
  return
}

func.func @scatter_of_bf16() {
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

func.func @scatter_of_i1() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %dest = arith.constant dense<false> : tensor<2x3xi1>
  %indices = arith.constant dense<0> : tensor<1x1xindex>
  %row = arith.constant dense<[[false, false, true]]> : tensor<1x3xi1>
  %y = tk.scatter_nd assign %dest, %indices, %row
    : (tensor<2x3xi1>, tensor<1x1xindex>, tensor<1x3xi1>) -> tensor<2x3xi1>
  %first = tensor.extract %y[%c0, %c0] : tensor<2x3xi1>
  %third = tensor.extract %y[%c0, %c2] : tensor<2x3xi1>
  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  vector.print %first : i1
  vector.print %third : i1
  return
}

func.func @csr_of_complex() {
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

func.func @coo() {
  %c1 = arith.constant 1 : index
  %indices = arith.constant dense<[[1, 0], [0, 0], [1, 1]]> : tensor<3x2xi64>
  %values = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %b = arith.constant dense<[[1.0, 10.0], [2.0, 100.0]]> : tensor<2x2xf64>
  %c = tk.sparse_matmul coo(%indices, %values) shape[2, 2], %b
    : (tensor<3x2xi64>, tensor<3xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  %last = tensor.extract %c[%c1, %c1] : tensor<2x2xf64>
  // CHECK-NEXT: 310
  vector.print %last : f64
  return
}

func.func @running_argmax() {
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[3, 5, 5, 1]> : tensor<4xi8>
  %positions = arith.constant dense<[0, 1, 2, 3]> : tensor<4xi32>
  %lowest = arith.constant -128 : i8
  %nowhere = arith.constant -1 : i32
  %y:2 = tk.associative_scan ins(%x, %positions : tensor<4xi8>, tensor<4xi32>)
      identity(%lowest, %nowhere : i8, i32) axis(0) (%a: i8, %i: i32, %b: i8, %j: i32) {
    %rises = arith.cmpi sgt, %b, %a : i8
    %max = arith.select %rises, %b, %a : i8
    %at = arith.select %rises, %j, %i : i32
    tk.yield %max, %at : i8, i32
  }
  %largest = tensor.extract %y#0[%c2] : tensor<4xi8>
  %first = tensor.extract %y#1[%c2] : tensor<4xi32>
  // CHECK-NEXT: 5
  // CHECK-NEXT: 1
  vector.print %largest : i8
  vector.print %first : i32
  return
}

func.func @gather_and_scatter() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>
  %picks = arith.constant dense<[[[2], [0]], [[1], [1]]]> : tensor<2x2x1xi32>
  %picked = tk.gather_nd %x, %picks axis(1) batch_dims(1)
    : (tensor<2x3xi16>, tensor<2x2x1xi32>) -> tensor<2x2xi16>
  %y = tk.scatter_nd add %x, %picks, %picked axis(1) batch_dims(1)
    : (tensor<2x3xi16>, tensor<2x2x1xi32>, tensor<2x2xi16>) -> tensor<2x3xi16>
  %first = tensor.extract %picked[%c0, %c0] : tensor<2x2xi16>
  %twice = tensor.extract %y[%c1, %c1] : tensor<2x3xi16>
  // CHECK-NEXT: 3
  // CHECK-NEXT: 15
  vector.print %first : i16
  vector.print %twice : i16
  return
}

// Node 1 attends to nodes 0 and 1, with weights of 1 to 3 in its second head.
func.func @attention() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant dense<[1, 0, 1]> : tensor<3xi32>
  %columns = arith.constant dense<[0, 0, 1]> : tensor<3xi32>
  %q = arith.constant dense<[[[0.0], [0.0]], [[0.0], [1.0]]]> : tensor<2x2x1xf32>
  %k = arith.constant dense<[[[0.0], [0.0]], [[0.0], [1.0986123]]]> : tensor<2x2x1xf32>
  %scores = tk.sampled_matmul coo(%rows, %columns), %q, %k
    : (tensor<3xi32>, tensor<3xi32>, tensor<2x2x1xf32>, tensor<2x2x1xf32>) -> tensor<3x2xf32>
  %weights = tk.segment_softmax ids(%rows) count(2), %scores
    : (tensor<3xi32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  %y = tk.sparse_matmul coo(%rows, %columns, %weights) shape[2, 2], %q
    : (tensor<3xi32>, tensor<3xi32>, tensor<3x2xf32>, tensor<2x2x1xf32>) -> tensor<2x2x1xf32>
  %last = tensor.extract %y[%c1, %c1, %c0] : tensor<2x2x1xf32>
  // CHECK-NEXT: 0.75
  vector.print %last : f32
  return
}

func.func @main() {
  %x = arith.constant dense<[[0.0, 0.54930615]]> : tensor<1x2xf32>
  %rows = tensor.cast %x : tensor<1x2xf32> to tensor<?x2xf32>
  %axis = arith.constant -2 : i64
  call @softmax(%rows) : (tensor<?x2xf32>) -> ()
  call @softmax_of_f16() : () -> ()
  call @softmax_of_bf16() : () -> ()
  call @scan_of_unsigned(%axis) : (i64) -> ()
  call @long_scan() : () -> ()
  call @scatter_of_bf16() : () -> ()
  call @scatter_of_i1() : () -> ()
  call @csr_of_complex() : () -> ()
  call @coo() : () -> ()
  call @running_argmax() : () -> ()
  call @gather_and_scatter() : () -> ()
  call @attention() : () -> ()
  return
}
