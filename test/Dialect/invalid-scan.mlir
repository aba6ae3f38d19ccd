// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @unknown_kind(%x: tensor<4xf32>) {
  // expected-error @+1 {{for how two elements combine, got: sum}}
  %y = tk.scan sum %x axis(0) : tensor<4xf32>
  return
}

// -----

func.func @kind(%x: tensor<4xf32>) {
  // expected-error @+1 {{(C1) expected one of the kinds add, mul, min, max, logaddexp, but got sub}}
  %y = tk.scan sub %x axis(0) : tensor<4xf32>
  return
}

// -----

func.func @boolean(%x: tensor<4xi1>) {
  // expected-error @+1 {{(C1) expected float, integer or complex elements for add, but got 'i1'}}
  %y = tk.scan add %x axis(0) : tensor<4xi1>
  return
}

// -----

func.func @signed(%x: tensor<4xsi32>) {
  // expected-error @+1 {{(C1) expected float, integer or complex elements for mul, but got 'si32'}}
  %y = tk.scan mul %x axis(0) : tensor<4xsi32>
  return
}

// -----

func.func @unordered(%x: tensor<4xcomplex<f32>>) {
  // expected-error @+1 {{(C1) expected float or integer elements for max, but got 'complex<f32>'}}
  %y = tk.scan max %x axis(0) : tensor<4xcomplex<f32>>
  return
}

// -----

func.func @logaddexp(%x: tensor<4xi32>) {
  // expected-error @+1 {{(C1) expected float elements for logaddexp, but got 'i32'}}
  %y = tk.scan logaddexp %x axis(0) : tensor<4xi32>
  return
}

// -----

func.func @rank_0(%x: tensor<f32>, %a: i64) {
  // expected-error @+1 {{(C2) expected a rank of 1 or more, but got 0}}
  %y = tk.scan add %x axis(%a : i64) : tensor<f32>
  return
}

// -----

func.func @axis(%x: tensor<4xf32>) {
  // expected-error @+1 {{(C3) expected an axis in [-1, 1), but got 1}}
  %y = tk.scan add %x axis(1) : tensor<4xf32>
  return
}

// -----

func.func @axis_type(%x: tensor<4xf32>, %a: i8) {
  // expected-error @+1 {{(C4) expected an i32, i64 or index axis, but got 'i8'}}
  %y = tk.scan add %x axis(%a : i8) : tensor<4xf32>
  return
}

// -----

func.func @no_axis(%x: tensor<4xf32>) {
  // expected-error @+1 {{(C4) expected either a constant axis or an axis operand, but got neither}}
  %y = "tk.scan"(%x) <{kind = #tk.kind<add>}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @two_axes(%x: tensor<4xf32>, %a: i64) {
  // expected-error @+1 {{(C4) expected either a constant axis or an axis operand, but got both}}
  %y = "tk.scan"(%x, %a) <{kind = #tk.kind<add>, static_axis = 0 : si64}> : (tensor<4xf32>, i64) -> tensor<4xf32>
  return
}
