// RUN: %python %S/Inputs/run_cases.py %s %{run}

// The operands of a reverse scan keep their order of travel: 3, 32, 321.
// CASE: digits | dense<[1, 2, 3]> : tensor<3xi32>
// GIVES: dense<[1, 12, 123]> : tensor<3xi32> | dense<[321, 32, 3]> : tensor<3xi32> | dense<[932, 93, 9]> : tensor<3xi32>
func.func private @append(%scale: i32, %earlier: i32, %later: i32) -> i32 {
  %shifted = arith.muli %earlier, %scale : i32
  %sum = arith.addi %shifted, %later : i32
  return %sum : i32
}

func.func @digits(%x: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  %tens = arith.constant dense<10> : tensor<3xi32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c9 = arith.constant 9 : i32
  %forward:2 = tk.associative_scan ins(%tens, %x : tensor<3xi32>, tensor<3xi32>)
      identity(%c1, %c0 : i32, i32) axis(0) (%a: i32, %b: i32, %c: i32, %d: i32) {
    %scale = arith.muli %a, %c : i32
    %number = func.call @append(%c, %b, %d) : (i32, i32, i32) -> i32
    tk.yield %scale, %number : i32, i32
  }
  %backward:2 = tk.associative_scan ins(%tens, %x : tensor<3xi32>, tensor<3xi32>)
      identity(%c1, %c0 : i32, i32) axis(0) reverse (%a: i32, %b: i32, %c: i32, %d: i32) {
    %scale = arith.muli %a, %c : i32
    %number = func.call @append(%c, %b, %d) : (i32, i32, i32) -> i32
    tk.yield %scale, %number : i32, i32
  }
  %before:2 = tk.associative_scan ins(%tens, %x : tensor<3xi32>, tensor<3xi32>)
      identity(%c1, %c0 : i32, i32) axis(0) reverse exclusive initial(%c1, %c9 : i32, i32)
      (%a: i32, %b: i32, %c: i32, %d: i32) {
    %scale = arith.muli %a, %c : i32
    %number = func.call @append(%c, %b, %d) : (i32, i32, i32) -> i32
    tk.yield %scale, %number : i32, i32
  }
  return %forward#1, %backward#1, %before#1 : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
}

// A bf16 state rounds at each step, where tk.scan would give 258 at the end.
// CASE: rounds | dense<[256.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]> : tensor<9xbf16>
// GIVES: dense<[256.0, 256.0, 256.0, 256.0, 256.0, 256.0, 256.0, 256.0, 256.0]> : tensor<9xbf16>
func.func @rounds(%x: tensor<9xbf16>) -> tensor<9xbf16> {
  %zero = arith.constant 0.0 : bf16
  %y = tk.associative_scan ins(%x : tensor<9xbf16>) identity(%zero : bf16) axis(0)
      (%a: bf16, %b: bf16) {
    %sum = arith.addf %a, %b : bf16
    tk.yield %sum : bf16
  }
  return %y : tensor<9xbf16>
}

// The limit, the identity and the initial state are known only at run time.
// CASE: saturates | dense<[1, 2, 200, 9]> : tensor<4xui8> | 0 : ui8 | 4 : ui8 | 210 : i32
// GIVES: dense<[5, 7, 207, 210]> : tensor<4xui8>
func.func @saturates(%x: tensor<4xui8>, %zero: ui8, %first: ui8, %limit: i32) -> tensor<4xui8> {
  %y = tk.associative_scan ins(%x : tensor<4xui8>) identity(%zero : ui8) axis(0)
      initial(%first : ui8) (%a: ui8, %b: ui8) {
    %a8 = builtin.unrealized_conversion_cast %a : ui8 to i8
    %b8 = builtin.unrealized_conversion_cast %b : ui8 to i8
    %a32 = arith.extui %a8 : i8 to i32
    %b32 = arith.extui %b8 : i8 to i32
    %sum = arith.addi %a32, %b32 : i32
    %held = arith.minui %sum, %limit : i32
    %held8 = arith.trunci %held : i32 to i8
    %result = builtin.unrealized_conversion_cast %held8 : i8 to ui8
    tk.yield %result : ui8
  }
  return %y : tensor<4xui8>
}

// These two run as plain loops: one can fail, and one reads a table.
// CASE: modular | dense<[2, 3, 4, 5]> : tensor<4xi64> | 7 : i64
// GIVES: dense<[2, 6, 3, 1]> : tensor<4xi64>
// CASE: modular | dense<[2, 3, 4, 5]> : tensor<4xi64> | 0 : i64
// FAILS: by zero
func.func @modular(%x: tensor<?xi64>, %modulus: i64) -> tensor<?xi64> {
  %one = arith.constant 1 : i64
  %y = tk.associative_scan ins(%x : tensor<?xi64>) identity(%one : i64) axis(0)
      (%a: i64, %b: i64) {
    %product = arith.muli %a, %b : i64
    %rest = arith.remui %product, %modulus : i64
    tk.yield %rest : i64
  }
  return %y : tensor<?xi64>
}

// CASE: monoid | dense<[0, 1, 0, 2]> : tensor<4xindex>
// GIVES: dense<[0, 1, 1, 2]> : tensor<4xindex>
// CASE: monoid | dense<[0, 3]> : tensor<2xindex>
// FAILS: index 3 is out of range for dimension 1
func.func @monoid(%x: tensor<?xindex>) -> tensor<?xindex> {
  %table = arith.constant dense<[[0, 1, 2], [1, 1, 2], [2, 1, 2]]> : tensor<3x3xindex>
  %zero = arith.constant 0 : index
  %y = tk.associative_scan ins(%x : tensor<?xindex>) identity(%zero : index) axis(0)
      (%a: index, %b: index) {
    %entry = tensor.extract %table[%a, %b] : tensor<3x3xindex>
    tk.yield %entry : index
  }
  return %y : tensor<?xindex>
}

// Lines that share a vector, so that lanes of `index` are permuted.
// CASE: offsets | dense<[[1, 10, 100], [2, 20, 200], [3, 30, 300], [4, 40, 400]]> : tensor<4x3xindex>
// GIVES: dense<[[1, 10, 100], [3, 30, 300], [6, 60, 600], [10, 100, 1000]]> : tensor<4x3xindex>
func.func @offsets(%x: tensor<?x?xindex>) -> tensor<?x?xindex> {
  %zero = arith.constant 0 : index
  %y = tk.associative_scan ins(%x : tensor<?x?xindex>) identity(%zero : index) axis(0)
      (%a: index, %b: index) {
    %sum = arith.addi %a, %b : index
    tk.yield %sum : index
  }
  return %y : tensor<?x?xindex>
}

// A fused producer, a consumer of both results, and an initial state from a slice.
// CASE: mean | dense<[[2.0, 4.0], [7.0, 6.0]]> : tensor<2x2xf32> | dense<[[2.0, 9.0], [0.0, 9.0]]> : tensor<2x2xf32>
// GIVES: dense<[[2.0, 2.0], [3.6666667, 3.3333333]]> : tensor<2x2xf32>
// CASE: mean | dense<1.0> : tensor<2x2xf32> | dense<1.0> : tensor<3x2xf32>
// FAILS: associative_scan: initial value 1 must have shape [2], but has [3]
func.func @mean(%x: tensor<?x2xf32>, %pairs: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x2xf32>
  %blank = tensor.empty(%rows) : tensor<?x2xi32>
  %ones = linalg.fill ins(%one : i32) outs(%blank : tensor<?x2xi32>) -> tensor<?x2xi32>
  %columns = tensor.dim %pairs, %c0 : tensor<?x2xf32>
  %first = tensor.extract_slice %pairs[0, 0] [%columns, 1] [1, 1] : tensor<?x2xf32> to tensor<?xf32>
  %counts, %sums = tk.associative_scan ins(%ones, %x : tensor<?x2xi32>, tensor<?x2xf32>)
      identity(%none, %zero : i32, f32) axis(0) initial(%one, %first : i32, tensor<?xf32>)
      (%m: i32, %a: f32, %n: i32, %b: f32) {
    %count = arith.addi %m, %n : i32
    %sum = arith.addf %a, %b : f32
    tk.yield %count, %sum : i32, f32
  }
  %divisors = arith.sitofp %counts : tensor<?x2xi32> to tensor<?x2xf32>
  %means = arith.divf %sums, %divisors : tensor<?x2xf32>
  return %means : tensor<?x2xf32>
}

// CASE: pairs | dense<true> : tensor<2xi1> | dense<true> : tensor<3xi1>
// FAILS: associative_scan: input 1 must have shape [2], but has [3]
// CASE: pairs | dense<[false, true, false]> : tensor<3xi1> | dense<true> : tensor<3xi1>
// GIVES: dense<[false, true, true]> : tensor<3xi1> | dense<[true, false, true]> : tensor<3xi1>
func.func @pairs(%x: tensor<?xi1>, %y: tensor<3xi1>) -> (tensor<?xi1>, tensor<3xi1>) {
  %false = arith.constant false
  %any, %odd = tk.associative_scan ins(%x, %y : tensor<?xi1>, tensor<3xi1>)
      identity(%false, %false : i1, i1) axis(0) (%a: i1, %b: i1, %c: i1, %d: i1) {
    %or = arith.ori %a, %c : i1
    %xor = arith.xori %b, %d : i1
    tk.yield %or, %xor : i1, i1
  }
  return %any, %odd : tensor<?xi1>, tensor<3xi1>
}

// Complex and f16 values from outside: a + b + k * a * b is associative for any k.
// CASE: captures | dense<[(1.0, 0.0), (0.0, 1.0)]> : tensor<2xcomplex<f32>> | dense<[1.0, 2.0]> : tensor<2xf16> | 2.0 : f32 | 0.5 : f16
// GIVES: dense<[(1.0, 0.0), (-1.0, 1.0)]> : tensor<2xcomplex<f32>> | dense<[2.0, 8.0]> : tensor<2xf16>
func.func @captures(%x: tensor<2xcomplex<f32>>, %y: tensor<2xf16>, %imaginary: f32, %first: f16)
    -> (tensor<2xcomplex<f32>>, tensor<2xf16>) {
  %real = arith.constant 0.0 : f32
  %zero = arith.constant 0.0 : f16
  %origin = complex.create %real, %real : complex<f32>
  %k = complex.create %real, %imaginary : complex<f32>
  %twice = arith.addf %first, %first : f16
  %z:2 = tk.associative_scan ins(%x, %y : tensor<2xcomplex<f32>>, tensor<2xf16>)
      identity(%origin, %zero : complex<f32>, f16) axis(0) initial(%origin, %first : complex<f32>, f16)
      (%a: complex<f32>, %c: f16, %b: complex<f32>, %d: f16) {
    %ab = complex.mul %a, %b : complex<f32>
    %kab = complex.mul %k, %ab : complex<f32>
    %sum = complex.add %a, %b : complex<f32>
    %left = complex.add %sum, %kab : complex<f32>
    %cd = arith.mulf %c, %d : f16
    %scaled = arith.mulf %twice, %cd : f16
    %both = arith.addf %c, %d : f16
    %right = arith.addf %both, %scaled : f16
    tk.yield %left, %right : complex<f32>, f16
  }
  return %z#0, %z#1 : tensor<2xcomplex<f32>>, tensor<2xf16>
}
