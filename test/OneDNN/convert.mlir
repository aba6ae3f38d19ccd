// RUN: tk-opt %s --convert-tk-to-onednn=explain --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=' tk.'
// RUN: tk-compile %s --target=onednn --explain --emit=llvm -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TOOL

// An op that runs on oneDNN keeps a schedule, as its fallback.

// TOOL: convert.mlir:{{.*}}: remark: softmax runs on oneDNN

// CHECK-LABEL: func @softmax
// CHECK: call @tkrt_onednn_offers
// CHECK: call @tkrt_onednn_softmax
func.func @softmax(%x: tensor<4x64xf32>) -> tensor<4x64xf32> {
  // expected-remark @below {{softmax runs on oneDNN}}
  // expected-remark @below {{softmax takes}}
  // expected-remark @below {{softmax.rows takes}}
  %y = tk.softmax %x axis(1) : tensor<4x64xf32>
  return %y : tensor<4x64xf32>
}

// CHECK-LABEL: func @matmul
// CHECK: call @tkrt_onednn_matmul
// CHECK: linalg.matmul
func.func @matmul(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // expected-remark @below {{matmul runs on oneDNN}}
  %c = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>)
      outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %c : tensor<4x4xf32>
}

// CHECK-LABEL: func @sparse
// CHECK: call @tkrt_onednn_sparse_matmul
func.func @sparse(%i: tensor<5xi32>, %v: tensor<5xf32>, %b: tensor<4x1xf32>)
    -> tensor<4x1xf32> {
  // expected-remark @below {{sparse_matmul runs on oneDNN 3.9 or later}}
  // expected-remark @below {{sparse_matmul takes}}
  %c = tk.sparse_matmul csr(%i, %i, %v) shape[4, 4], %b
      : (tensor<5xi32>, tensor<5xi32>, tensor<5xf32>, tensor<4x1xf32>) -> tensor<4x1xf32>
  return %c : tensor<4x1xf32>
}

// CHECK-LABEL: func @generated
// CHECK-NOT: call
func.func @generated(%x: tensor<4x1xf64>, %i: tensor<5xi32>, %v: tensor<5xf32>,
                     %b: tensor<4x1xf32>) -> (tensor<4x1xf64>, tensor<4x1xf32>) {
  // expected-remark @below {{softmax runs as generated code: oneDNN is used only for f32}}
  // expected-remark @below {{softmax takes}}
  %y = tk.softmax %x axis(1) : tensor<4x1xf64>
  // expected-remark @below {{scan runs as generated code: oneDNN has no such primitive}}
  // expected-remark @below {{scan.overflow takes}}
  // expected-remark @below {{scan takes}}
  %sums = tk.scan add %b axis(0) : tensor<4x1xf32>
  // expected-remark @below {{generated code: oneDNN's COO product is wrong on unsorted entries}}
  // expected-remark @below {{sparse_matmul takes}}
  %c = tk.sparse_matmul coo(%i, %i, %v) shape[4, 4], %sums
      : (tensor<5xi32>, tensor<5xi32>, tensor<5xf32>, tensor<4x1xf32>) -> tensor<4x1xf32>
  // expected-remark @below {{generated code: oneDNN cannot transpose a sparse matrix}}
  // expected-remark @below {{sparse_matmul takes}}
  %d = tk.sparse_matmul csr(%i, %i, %v) shape[4, 4], %c adjoint_a
      : (tensor<5xi32>, tensor<5xi32>, tensor<5xf32>, tensor<4x1xf32>) -> tensor<4x1xf32>
  %squares = linalg.square ins(%v : tensor<5xf32>) outs(%v : tensor<5xf32>) -> tensor<5xf32>
  // expected-remark @below {{generated code: oneDNN takes the sparse matrix from memory}}
  // expected-remark @below {{sparse_matmul takes}}
  %e = tk.sparse_matmul csr(%i, %i, %squares) shape[4, 4], %d
      : (tensor<5xi32>, tensor<5xi32>, tensor<5xf32>, tensor<4x1xf32>) -> tensor<4x1xf32>
  return %y, %e : tensor<4x1xf64>, tensor<4x1xf32>
}

func.func @long_log(%x: tensor<1025xf32>) -> tensor<1025xf32> {
  // expected-remark @below {{generated code: oneDNN's sum of so long a row can miss the error bound}}
  // expected-remark @below {{softmax takes}}
  // expected-remark @below {{softmax.rows takes}}
  %y = tk.softmax %x axis(0) log : tensor<1025xf32>
  return %y : tensor<1025xf32>
}
