// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @no_input() {
  // expected-error @+1 {{(C1) expected at least one input}}
  "tk.associative_scan"() <{axis = 0 : si64, operandSegmentSizes = array<i32: 0, 0, 0>}> ({
    tk.yield
  }) : () -> ()
  return
}

// -----

func.func @element(%x: tensor<4xi4>, %e: i4) {
  // expected-error @+1 {{(C1) expected float, integer, complex, i1 or index elements, but got 'i4'}}
  %y = tk.associative_scan ins(%x : tensor<4xi4>) identity(%e : i4) axis(0) (%a: i4, %b: i4) {
    tk.yield %a : i4
  }
  return
}

// -----

func.func @rank(%x: tensor<f32>, %e: f32) {
  // expected-error @+1 {{(C2) expected a rank of 1 or more, but got 0}}
  %y = tk.associative_scan ins(%x : tensor<f32>) identity(%e : f32) axis(0) (%a: f32, %b: f32) {
    tk.yield %a : f32
  }
  return
}

// -----

func.func @axis(%x: tensor<4xf32>, %e: f32) {
  // expected-error @+1 {{(C3) expected an axis in [-1, 1), but got -2}}
  %y = tk.associative_scan ins(%x : tensor<4xf32>) identity(%e : f32) axis(-2) (%a: f32, %b: f32) {
    tk.yield %a : f32
  }
  return
}

// -----

func.func @ranks(%x: tensor<4xf32>, %e: f32, %z: tensor<4x1xf32>) {
  // expected-error @+1 {{(C4) expected input 1 to have shape [4] (that of the inputs before it), but got [4, 1]}}
  %y:2 = tk.associative_scan ins(%x, %z : tensor<4xf32>, tensor<4x1xf32>) identity(%e, %e : f32, f32) axis(0) (%a: f32, %b: f32, %c: f32, %d: f32) {
    tk.yield %a, %b : f32, f32
  }
  return
}

// -----

func.func @sizes(%x: tensor<4xf32>, %e: f32, %w: tensor<?xf32>, %z: tensor<5xf32>) {
  // expected-error @+1 {{(C4) expected input 2 to have shape [4]}}
  %y:3 = tk.associative_scan ins(%w, %x, %z : tensor<?xf32>, tensor<4xf32>, tensor<5xf32>) identity(%e : f32) axis(0) (%a: f32, %b: f32) {
    tk.yield %a : f32
  }
  return
}

// -----

func.func @result(%x: tensor<4xf32>, %e: f32) {
  // expected-error @+1 {{(C5) expected results of the types ('tensor<4xf32>'), but got ('tensor<?xf32>')}}
  %y = "tk.associative_scan"(%x, %e) <{axis = 0 : si64, operandSegmentSizes = array<i32: 1, 1, 0>}> ({
  ^bb0(%a: f32, %b: f32):
    tk.yield %a : f32
  }) : (tensor<4xf32>, f32) -> tensor<?xf32>
  return
}

// -----

func.func @identity(%x: tensor<4xf32>, %e: f32) {
  // expected-error @+1 {{(C6) expected an identity of the types ('f32', 'f32'), but got ('f32')}}
  %y:2 = tk.associative_scan ins(%x, %x : tensor<4xf32>, tensor<4xf32>) identity(%e : f32) axis(0) (%a: f32, %b: f32, %c: f32, %d: f32) {
    tk.yield %a, %b : f32, f32
  }
  return
}

// -----

func.func @initial_type(%x: tensor<4xf32>, %e: f32, %s: tensor<f64>) {
  // expected-error @+1 {{(C7) expected an initial state with the elements ('f32'), but got ('f64')}}
  %y = tk.associative_scan ins(%x : tensor<4xf32>) identity(%e : f32) axis(0) initial(%s : tensor<f64>) (%a: f32, %b: f32) {
    tk.yield %a : f32
  }
  return
}

// -----

func.func @initial_shape(%x: tensor<4xf32>, %e: f32) {
  // expected-error @+1 {{(C7) expected initial value 0 to have shape [] (the inputs' without the axis), but got [4]}}
  %y = tk.associative_scan ins(%x : tensor<4xf32>) identity(%e : f32) axis(0) initial(%x : tensor<4xf32>) (%a: f32, %b: f32) {
    tk.yield %a : f32
  }
  return
}

// -----

func.func @arguments(%x: tensor<4xf32>, %e: f32) {
  // expected-error @+1 {{(C8) expected the region to take ('f32', 'f32'), but got ('f32')}}
  %y = tk.associative_scan ins(%x : tensor<4xf32>) identity(%e : f32) axis(0) (%a: f32) {
    tk.yield %a : f32
  }
  return
}

// -----

func.func @yielded(%x: tensor<4xf32>, %e: f32) {
  // expected-error @+1 {{(C8) expected the region to yield ('f32'), but got ('f32', 'f32')}}
  %y = tk.associative_scan ins(%x : tensor<4xf32>) identity(%e : f32) axis(0) (%a: f32, %b: f32) {
    tk.yield %a, %b : f32, f32
  }
  return
}

// -----

func.func @terminator(%x: tensor<4xf32>, %e: f32) {
  // expected-error @+1 {{(C8) expected the region to end in tk.yield}}
  %y = tk.associative_scan ins(%x : tensor<4xf32>) identity(%e : f32) axis(0) (%a: f32, %b: f32) {
    linalg.yield %a : f32
  }
  return
}

// -----

func.func @encoding(%x: tensor<4xf32, "e">, %e: f32) {
  // expected-error @+1 {{(G2) expected a tensor without an encoding}}
  %y = tk.associative_scan ins(%x : tensor<4xf32, "e">) identity(%e : f32) axis(0) (%a: f32, %b: f32) {
    tk.yield %a : f32
  }
  return
}
