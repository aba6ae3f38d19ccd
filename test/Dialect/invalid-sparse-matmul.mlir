// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @element(%i: tensor<5x2xi64>, %v: tensor<5xi8>, %b: tensor<3x4xi8>) {
  // expected-error @+1 {{(C1) expected float, complex, i32 or i64 elements, but got 'i8'}}
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b : (tensor<5x2xi64>, tensor<5xi8>, tensor<3x4xi8>) -> tensor<2x4xi8>
  return
}

// -----

func.func @mixed_elements(%i: tensor<5x2xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C2) expected values, B and the result to have one element type, but got 'f32', 'f32' and 'f64'}}
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b : (tensor<5x2xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf64>
  return
}

// -----

func.func @coo_form(%v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C3) expected coo(indices, values) or coo(rows, columns, values), but got 1 tensor(s)}}
  %c = tk.sparse_matmul coo(%v) shape[2, 3], %b : (tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @csr_form(%i: tensor<5x2xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C3) expected csr(offsets, columns, values), but got 2 tensor(s)}}
  %c = tk.sparse_matmul csr(%i, %v) shape[2, 3], %b : (tensor<5x2xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @index_type(%i: tensor<3xi32>, %j: tensor<5xi16>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C3) expected i32, i64 or index positions, but got 'tensor<5xi16>'}}
  %c = tk.sparse_matmul csr(%i, %j, %v) shape[2, 3], %b : (tensor<3xi32>, tensor<5xi16>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @three_sizes(%i: tensor<5x2xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C4) expected two sizes in shape, but got 3}}
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3, 4], %b : (tensor<5x2xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @negative_size(%i: tensor<5x2xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C4) expected sizes in [0, 2^63 - 1) in shape, but got -2}}
  %c = tk.sparse_matmul coo(%i, %v) shape[-2, 3], %b : (tensor<5x2xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<?x4xf32>
  return
}

// -----

func.func @values_rank(%i: tensor<5x2xi64>, %v: tensor<f32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C5) expected values to be a vector, or entries x heads, but got 'tensor<f32>'}}
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b : (tensor<5x2xi64>, tensor<f32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @pairs(%i: tensor<2x5xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C5) expected indices to have shape [5, 2] (a pair for each entry), but got [2, 5]}}
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b : (tensor<2x5xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @rows(%i: tensor<4xi64>, %j: tensor<5xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C5) expected rows to have shape [5] (one for each entry), but got [4]}}
  %c = tk.sparse_matmul coo(%i, %j, %v) shape[2, 3], %b : (tensor<4xi64>, tensor<5xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @columns(%i: tensor<3xi64>, %j: tensor<6xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C5) expected columns to have shape [5] (one for each entry), but got [6]}}
  %c = tk.sparse_matmul csr(%i, %j, %v) shape[2, 3], %b : (tensor<3xi64>, tensor<6xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @offsets(%i: tensor<2xi64>, %j: tensor<5xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C6) expected offsets to have shape [3] (the rows of A plus one), but got [2]}}
  %c = tk.sparse_matmul csr(%i, %j, %v) shape[2, 3], %b : (tensor<2xi64>, tensor<5xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @dense_rank(%i: tensor<5x2xi64>, %v: tensor<5xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{(C7) expected B to be a matrix, but got 'tensor<3xf32>'}}
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b : (tensor<5x2xi64>, tensor<5xf32>, tensor<3xf32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @inner_size(%i: tensor<5x2xi64>, %v: tensor<5xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C7) expected B to have shape [2, 4] (a row of op(B) for each column of op(A)), but got [3, 4]}}
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b adjoint_a : (tensor<5x2xi64>, tensor<5xf32>, tensor<3x4xf32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @result(%i: tensor<5x2xi64>, %v: tensor<5xf32>, %b: tensor<4x3xf32>) {
  // expected-error @+1 {{(C8) expected the result to have shape [2, 4] (the rows of op(A) by the columns of op(B)), but got [2, 3]}}
  %c = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b adjoint_b : (tensor<5x2xi64>, tensor<5xf32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @no_heads(%i: tensor<5x2xi64>, %v: tensor<5x8xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C7) expected B to be a matrix with heads, but got 'tensor<3x4xf32>'}}
  %y = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b : (tensor<5x2xi64>, tensor<5x8xf32>, tensor<3x4xf32>) -> tensor<2x8x4xf32>
  return
}

// -----

func.func @other_heads(%i: tensor<5x2xi64>, %v: tensor<5x8xf32>, %b: tensor<4x7x3xf32>) {
  // expected-error @+1 {{(C7) expected B to have shape [4, 8, 3]}}
  %y = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b adjoint_b : (tensor<5x2xi64>, tensor<5x8xf32>, tensor<4x7x3xf32>) -> tensor<2x8x4xf32>
  return
}

// -----

func.func @heads_of_result(%i: tensor<5x2xi64>, %v: tensor<5x?xf32>, %b: tensor<3x8x4xf32>) {
  // expected-error @+1 {{(C8) expected the result to have shape [2, 8, 4]}}
  %y = tk.sparse_matmul coo(%i, %v) shape[2, 3], %b : (tensor<5x2xi64>, tensor<5x?xf32>, tensor<3x8x4xf32>) -> tensor<2x7x4xf32>
  return
}
