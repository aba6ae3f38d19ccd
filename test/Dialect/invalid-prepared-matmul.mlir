// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @layout_type(%i: tensor<5x2xi64>) {
  // expected-error @+1 {{(C1) expected layout to be a 'tensor<?xi32>', but got 'tensor<8xi32>'}}
  %l, %o = tk.sparse_layout coo(%i) shape[2, 3] : (tensor<5x2xi64>) -> (tensor<8xi32>, tensor<?xi32>)
  return
}

// -----

func.func @order_type(%i: tensor<5x2xi64>) {
  // expected-error @+1 {{(C2) expected order to be a 'tensor<?xi32>', but got 'tensor<?xi64>'}}
  %l, %o = tk.sparse_layout coo(%i) shape[2, 3] : (tensor<5x2xi64>) -> (tensor<?xi32>, tensor<?xi64>)
  return
}

// -----

func.func @form(%i: tensor<5x2xi64>) {
  // expected-error @+1 {{(C3) expected csr(offsets, columns), but got 1 tensor(s)}}
  %l, %o = tk.sparse_layout csr(%i) shape[2, 3] : (tensor<5x2xi64>) -> (tensor<?xi32>, tensor<?xi32>)
  return
}

// -----

func.func @shape(%i: tensor<5x2xi64>) {
  // expected-error @+1 {{(C4) expected two sizes in shape, but got 1}}
  %l, %o = tk.sparse_layout coo(%i) shape[2] : (tensor<5x2xi64>) -> (tensor<?xi32>, tensor<?xi32>)
  return
}

// -----

func.func @pairs(%i: tensor<5x3xi64>) {
  // expected-error @+1 {{(C5)}}
  %l, %o = tk.sparse_layout coo(%i) shape[2, 3] : (tensor<5x3xi64>) -> (tensor<?xi32>, tensor<?xi32>)
  return
}

// -----

func.func @offsets(%i: tensor<5xi64>) {
  // expected-error @+1 {{(C6)}}
  %l, %o = tk.sparse_layout csr(%i, %i) shape[2, 4] transposed : (tensor<5xi64>, tensor<5xi64>) -> (tensor<?xi32>, tensor<?xi32>)
  return
}

// -----

func.func @element(%l: tensor<?xi32>, %v: tensor<?xi8>, %b: tensor<3x4xi8>) {
  // expected-error @+1 {{(C1) expected float, complex, i32 or i64 elements, but got 'i8'}}
  %c = tk.prepared_matmul %l, %v, %b : (tensor<?xi32>, tensor<?xi8>, tensor<3x4xi8>) -> tensor<2x4xi8>
  return
}

// -----

func.func @mixed_elements(%l: tensor<?xi32>, %v: tensor<?xf32>, %b: tensor<3x4xf64>) {
  // expected-error @+1 {{(C2)}}
  %c = tk.prepared_matmul %l, %v, %b : (tensor<?xi32>, tensor<?xf32>, tensor<3x4xf64>) -> tensor<2x4xf32>
  return
}

// -----

func.func @layout(%l: tensor<?xi64>, %v: tensor<?xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C3) expected layout to be a vector of i32, but got 'tensor<?xi64>'}}
  %c = tk.prepared_matmul %l, %v, %b : (tensor<?xi64>, tensor<?xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @heads(%l: tensor<?xi32>, %v: tensor<?x2xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C4) expected values to be a vector}}
  %c = tk.prepared_matmul %l, %v, %b : (tensor<?xi32>, tensor<?x2xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @vector(%l: tensor<?xi32>, %v: tensor<?xf32>) {
  // expected-error @+1 {{(C5) expected B to be a matrix}}
  %c = tk.prepared_matmul %l, %v, %v : (tensor<?xi32>, tensor<?xf32>, tensor<?xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @result(%l: tensor<?xi32>, %v: tensor<?xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C6)}}
  %c = tk.prepared_matmul %l, %v, %b adjoint_b : (tensor<?xi32>, tensor<?xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}
