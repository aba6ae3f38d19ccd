// Offsets past 2^31 elements, with i32 indices. The data comes from arguments,
// so that the compiler cannot know it.

// DEFINE: %{gives} = | FileCheck %s --match-full-lines --check-prefix

// RUN: %{run} %s --entry=softmax --input='3.0 : bf16' %{gives}=SOFTMAX
// SOFTMAX: 1.0 : bf16
func.func @softmax(%value: bf16) -> bf16 {
  %x = tensor.splat %value : tensor<2097153x1024xbf16>
  %y = tk.softmax %x axis(1) : tensor<2097153x1024xbf16>
  %row = tensor.extract_slice %y[2097152, 0] [1, 1024] [1, 1] : tensor<2097153x1024xbf16> to tensor<1024xbf16>
  %sums = tk.scan add %row axis(0) reverse : tensor<1024xbf16>
  %c0 = arith.constant 0 : index
  %sum = tensor.extract %sums[%c0] : tensor<1024xbf16>
  return %sum : bf16
}

// RUN: %{run} %s --entry=scan --input='1 : i8' %{gives}=SCAN
// SCAN: 5 : i8
func.func @scan(%value: i8) -> i8 {
  %x = tensor.splat %value : tensor<2147483653xi8>
  %y = tk.scan add %x axis(0) : tensor<2147483653xi8>
  %end = arith.constant 2147483652 : index
  %last = tensor.extract %y[%end] : tensor<2147483653xi8>
  return %last : i8
}

// RUN: %{run} %s --entry=scatter_nd --input='1 : i8' \
// RUN:   --input='dense<[[65536, 65535]]> : tensor<1x2xi32>' %{gives}=SCATTER
// SCATTER: 8 : i8
func.func @scatter_nd(%value: i8, %indices: tensor<1x2xi32>) -> i8 {
  %dest = tensor.splat %value : tensor<65537x65536xi8>
  %updates = arith.constant dense<7> : tensor<1xi8>
  %y = tk.scatter_nd add %dest, %indices, %updates
    : (tensor<65537x65536xi8>, tensor<1x2xi32>, tensor<1xi8>) -> tensor<65537x65536xi8>
  %row = arith.constant 65536 : index
  %column = arith.constant 65535 : index
  %last = tensor.extract %y[%row, %column] : tensor<65537x65536xi8>
  return %last : i8
}

// nnz x N is 2^31, so the products would not fit in the 4 GB that are allowed.
// RUN: bash -c 'ulimit -d 4000000 && exec "$@"' -- \
// RUN:   %{run} %s --entry=sparse_matmul --input='1.0 : f32' --input='0 : i32' %{gives}=SPARSE
// SPARSE: 65536.0 : f32
func.func @sparse_matmul(%value: f32, %index: i32) -> f32 {
  %indices = tensor.splat %index : tensor<65536x2xi32>
  %values = tensor.splat %value : tensor<65536xf32>
  %b = tensor.splat %value : tensor<1x32768xf32>
  %c = tk.sparse_matmul coo(%indices, %values) shape[1, 1], %b
    : (tensor<65536x2xi32>, tensor<65536xf32>, tensor<1x32768xf32>) -> tensor<1x32768xf32>
  %c0 = arith.constant 0 : index
  %end = arith.constant 32767 : index
  %last = tensor.extract %c[%c0, %end] : tensor<1x32768xf32>
  return %last : f32
}
