// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @element(%i: tensor<5x2xi64>, %a: tensor<2x4xi8>, %b: tensor<3x4xi8>) {
  // expected-error @+1 {{(C1) expected float, complex, i32 or i64 elements, but got 'i8'}}
  %y = tk.sampled_matmul coo(%i), %a, %b : (tensor<5x2xi64>, tensor<2x4xi8>, tensor<3x4xi8>) -> tensor<5xi8>
  return
}

// -----

func.func @mixed_elements(%i: tensor<5x2xi64>, %a: tensor<2x4xf32>, %b: tensor<3x4xf16>) {
  // expected-error @+1 {{(C2) expected a, b and the result to have one element type, but got 'f32', 'f16' and 'f32'}}
  %y = tk.sampled_matmul coo(%i), %a, %b : (tensor<5x2xi64>, tensor<2x4xf32>, tensor<3x4xf16>) -> tensor<5xf32>
  return
}

// -----

func.func @csr_form(%i: tensor<3xi64>, %a: tensor<2x4xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C3) expected csr(offsets, columns), but got 1 tensor(s)}}
  %y = tk.sampled_matmul csr(%i), %a, %b : (tensor<3xi64>, tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @coo_form(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C3) expected coo(indices) or coo(rows, columns), but got 0 tensor(s)}}
  %y = tk.sampled_matmul coo(), %a, %b : (tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @index_type(%i: tensor<5xi64>, %j: tensor<5xf32>, %a: tensor<2x4xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C3) expected i32, i64 or index positions, but got 'tensor<5xf32>'}}
  %y = tk.sampled_matmul coo(%i, %j), %a, %b : (tensor<5xi64>, tensor<5xf32>, tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @vector(%i: tensor<5x2xi64>, %a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{(C4) expected a to have rank 2 or 3, but got 'tensor<2xf32>'}}
  %y = tk.sampled_matmul coo(%i), %a, %b : (tensor<5x2xi64>, tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @scalar(%i: tensor<5x2xi64>, %a: tensor<2x4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{(C4) expected b to have shape [?, 4] (that of a, but for its first size), but got []}}
  %y = tk.sampled_matmul coo(%i), %a, %b : (tensor<5x2xi64>, tensor<2x4xf32>, tensor<f32>) -> tensor<5xf32>
  return
}

// -----

func.func @heads(%i: tensor<5x2xi64>, %a: tensor<2x8x4xf32>, %b: tensor<3x7x4xf32>) {
  // expected-error @+1 {{(C4) expected b to have shape [3, 8, 4] (that of a, but for its first size), but got [3, 7, 4]}}
  %y = tk.sampled_matmul coo(%i), %a, %b : (tensor<5x2xi64>, tensor<2x8x4xf32>, tensor<3x7x4xf32>) -> tensor<5x8xf32>
  return
}

// -----

func.func @pairs(%i: tensor<2x5xi64>, %a: tensor<2x4xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C5) expected indices to have shape [2, 2] (a pair for each entry), but got [2, 5]}}
  %y = tk.sampled_matmul coo(%i), %a, %b : (tensor<2x5xi64>, tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @rows(%i: tensor<4xi64>, %j: tensor<5xi64>, %a: tensor<2x4xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C5) expected rows to have shape [5] (one for each entry), but got [4]}}
  %y = tk.sampled_matmul coo(%i, %j), %a, %b : (tensor<4xi64>, tensor<5xi64>, tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @columns(%i: tensor<3xi64>, %j: tensor<i64>, %a: tensor<2x4xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C5) expected columns to have shape [?] (one for each entry), but got []}}
  %y = tk.sampled_matmul csr(%i, %j), %a, %b : (tensor<3xi64>, tensor<i64>, tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @offsets(%i: tensor<2xi64>, %j: tensor<5xi64>, %a: tensor<2x4xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{(C6) expected offsets to have shape [3] (the rows of A plus one), but got [2]}}
  %y = tk.sampled_matmul csr(%i, %j), %a, %b : (tensor<2xi64>, tensor<5xi64>, tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @most_rows(%i: tensor<?xi64>, %j: tensor<5xi64>, %a: tensor<9223372036854775807x0xf32>, %b: tensor<3x0xf32>) {
  // expected-error @+1 {{(C6) expected a to have under 2^63 - 1 rows}}
  %y = tk.sampled_matmul csr(%i, %j), %a, %b : (tensor<?xi64>, tensor<5xi64>, tensor<9223372036854775807x0xf32>, tensor<3x0xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @result(%i: tensor<5x2xi64>, %a: tensor<2x?x4xf32>, %b: tensor<3x8x4xf32>) {
  // expected-error @+1 {{(C7) expected the result to have shape [5, 8] (the entries and any heads), but got [5, 7]}}
  %y = tk.sampled_matmul coo(%i), %a, %b : (tensor<5x2xi64>, tensor<2x?x4xf32>, tensor<3x8x4xf32>) -> tensor<5x7xf32>
  return
}
