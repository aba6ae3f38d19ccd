// Whole programs: tk ops among upstream ops, loops, branches and calls.

// DEFINE: %{gives} = | FileCheck %s --match-full-lines --check-prefix

#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

// A masked attention row picks out the mean of the rows that it may see.
// RUN: %{run} %s --entry=attention --input='dense<0.0> : tensor<2x4xf32>' \
// RUN:   --input='dense<[true, false, false, true]> : tensor<4xi1>' %{gives}=ATTENTION
// ATTENTION: dense<{{\[}}[4.0, 5.0], [4.0, 5.0]]> : tensor<2x2xf32>
// ATTENTION-NEXT: dense<[9.0, 9.0]> : tensor<2xf32>
func.func @attention(%scores: tensor<2x4xf32>, %mask: tensor<4xi1>) -> (tensor<2x2xf32>, tensor<2xf32>) {
  %hidden = arith.constant 0xFF800000 : f32
  %empty = tensor.empty() : tensor<2x4xf32>
  %masked = linalg.generic {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%scores, %mask : tensor<2x4xf32>, tensor<4xi1>) outs(%empty : tensor<2x4xf32>) {
  ^bb0(%score: f32, %visible: i1, %unused: f32):
    %kept = arith.select %visible, %score, %hidden : f32
    linalg.yield %kept : f32
  } -> tensor<2x4xf32>
  %weights = tk.softmax %masked axis(-1) : tensor<2x4xf32>
  %values = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]]> : tensor<4x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %mixed = linalg.matmul ins(%weights, %values : tensor<2x4xf32>, tensor<4x2xf32>)
    outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %none = arith.constant dense<0.0> : tensor<2xf32>
  %sums = linalg.reduce { arith.addf } ins(%mixed : tensor<2x2xf32>) outs(%none : tensor<2xf32>) dimensions = [1]
  return %mixed, %sums : tensor<2x2xf32>, tensor<2xf32>
}

func.func private @cumsum(%x: tensor<?xi64>) -> tensor<?xi64> {
  %y = tk.scan add %x axis(0) : tensor<?xi64>
  return %y : tensor<?xi64>
}

// Summing ones again and again gives a diagonal of Pascal's triangle.
// RUN: %{run} %s --entry=pascal --input='dense<1> : tensor<5xi64>' --input='3 : index' %{gives}=PASCAL
// PASCAL: dense<[1, 4, 10, 20, 35]> : tensor<5xi64>
// PASCAL-NEXT: dense<[1, 1, 1, 1, 1]> : tensor<5xi64>
// PASCAL-NEXT: 35 : i64
func.func @pascal(%ones: tensor<?xi64>, %times: index) -> (tensor<?xi64>, tensor<?xi64>, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %y = scf.for %i = %c0 to %times step %c1 iter_args(%x = %ones) -> tensor<?xi64> {
    %next = func.call @cumsum(%x) : (tensor<?xi64>) -> tensor<?xi64>
    scf.yield %next : tensor<?xi64>
  }
  %last = tensor.extract %y[%c4] : tensor<?xi64>
  return %y, %ones, %last : tensor<?xi64>, tensor<?xi64>, i64
}

// Counts the entries of each row, turns the counts into offsets, and multiplies.
// RUN: %{run} %s --entry=to_csr --input='dense<[[0], [0], [2]]> : tensor<3x1xi32>' %{gives}=CSR
// CSR: dense<[0, 2, 2, 3]> : tensor<4xi32>
// CSR-NEXT: dense<{{\[}}[11], [0], [10]]> : tensor<3x1xi32>
func.func @to_csr(%rows: tensor<3x1xi32>) -> (tensor<4xi32>, tensor<3x1xi32>) {
  %zeros = arith.constant dense<0> : tensor<4xi32>
  %ones = arith.constant dense<1> : tensor<3xi32>
  %counts = tk.scatter_nd add %zeros, %rows, %ones
    : (tensor<4xi32>, tensor<3x1xi32>, tensor<3xi32>) -> tensor<4xi32>
  %offsets = tk.scan add %counts axis(0) exclusive : tensor<4xi32>
  %columns = arith.constant dense<[0, 1, 1]> : tensor<3xi32>
  %b = arith.constant dense<[[1], [10]]> : tensor<2x1xi32>
  %c = tk.sparse_matmul csr(%offsets, %columns, %ones) shape[3, 2], %b
    : (tensor<4xi32>, tensor<3xi32>, tensor<3xi32>, tensor<2x1xi32>) -> tensor<3x1xi32>
  return %offsets, %c : tensor<4xi32>, tensor<3x1xi32>
}

// Donation never changes what a program means: %x is read as it was.
// RUN: %{run} %s --entry=shared --input='dense<[1, 2, 3]> : tensor<3xi32>' %{gives}=SHARED
// SHARED: dense<[3, 1, 2]> : tensor<3xi32>
// SHARED-NEXT: dense<[1, 3, 6]> : tensor<3xi32>
// SHARED-NEXT: dense<[1, 2, 3]> : tensor<3xi32>
func.func @shared(%x: tensor<3xi32> {tk.donated}) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  %next = arith.constant dense<[[1], [2], [0]]> : tensor<3x1xi32>
  %rotated = tk.scatter_nd assign %x, %next, %x
    : (tensor<3xi32>, tensor<3x1xi32>, tensor<3xi32>) -> tensor<3xi32>
  %sums = tk.scan add %x axis(0) : tensor<3xi32>
  return %rotated, %sums, %x : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
}

// A permutation scattered into itself gives its inverse.
// RUN: %{run} %s --entry=invert --input='dense<[[1], [2], [0]]> : tensor<3x1xi32>' %{gives}=INVERT
// INVERT: dense<{{\[}}[2], [0], [1]]> : tensor<3x1xi32>
func.func @invert(%x: tensor<3x1xi32> {tk.donated}) -> tensor<3x1xi32> {
  %places = arith.constant dense<[[0], [1], [2]]> : tensor<3x1xi32>
  %y = tk.scatter_nd assign %x, %x, %places
    : (tensor<3x1xi32>, tensor<3x1xi32>, tensor<3x1xi32>) -> tensor<3x1xi32>
  return %y : tensor<3x1xi32>
}

// A cache is filled step by step, and a guard keeps the scatter in bounds.
// RUN: %{run} %s --entry=cache --input='dense<7> : tensor<3x2xi32>' %{gives}=CACHE
// CACHE: dense<{{\[}}[7, 7], [8, 8], [9, 9]]> : tensor<3x2xi32>
func.func @cache(%start: tensor<3x2xi32> {tk.donated}) -> tensor<3x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %full = scf.for %step = %c0 to %c9 step %c1 iter_args(%cache = %start) -> tensor<3x2xi32> {
    %fits = arith.cmpi slt, %step, %c3 : index
    %next = scf.if %fits -> tensor<3x2xi32> {
      %index = tensor.from_elements %step : tensor<1xindex>
      %value = arith.index_cast %step : index to i32
      %row = tensor.splat %value : tensor<2xi32>
      %added = tk.scatter_nd add %cache, %index, %row
        : (tensor<3x2xi32>, tensor<1xindex>, tensor<2xi32>) -> tensor<3x2xi32>
      scf.yield %added : tensor<3x2xi32>
    } else {
      scf.yield %cache : tensor<3x2xi32>
    }
    scf.yield %next : tensor<3x2xi32>
  }
  return %full : tensor<3x2xi32>
}

// Operands and results that are slices of larger tensors.
// RUN: %{run} %s --entry=slices --input='dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>' \
// RUN:   --input='0 : i32' %{gives}=SLICES
// SLICES: dense<{{\[}}[2, 2, 6, 4], [6, 6, 14, 8]]> : tensor<2x4xi32>
// SLICES-NEXT: dense<{{\[}}[2, 4], [12, 32]]> : tensor<2x2xi32>
func.func @slices(%x: tensor<2x4xi32>, %axis: i32) -> (tensor<2x4xi32>, tensor<2x2xi32>) {
  %odd = tensor.extract_slice %x[0, 1] [2, 2] [1, 2] : tensor<2x4xi32> to tensor<2x2xi32>
  %sums = tk.scan add %odd axis(1) : tensor<2x2xi32>
  %y = tensor.insert_slice %sums into %x[0, 0] [2, 2] [1, 2] : tensor<2x2xi32> into tensor<2x4xi32>
  %products = tk.scan mul %odd axis(%axis : i32) : tensor<2x2xi32>
  return %y, %products : tensor<2x4xi32>, tensor<2x2xi32>
}

// Large splats are filled in at run time, in types that arith has no constant for.
// RUN: %{run} %s --entry=splats %{gives}=SPLATS
// SPLATS: dense<[64, 120]> : tensor<2xui8>
// SPLATS-NEXT: dense<[(5000.0, -10000.0), (4999.0, -9998.0)]> : tensor<2xcomplex<f32>>
func.func @splats() -> (tensor<2xui8>, tensor<2xcomplex<f32>>) {
  %bytes = arith.constant dense<200> : tensor<5000xui8>
  %points = arith.constant dense<(1.0, -2.0)> : tensor<5000xcomplex<f32>>
  %a = tk.scan add %bytes axis(0) reverse : tensor<5000xui8>
  %b = tk.scan add %points axis(0) reverse : tensor<5000xcomplex<f32>>
  %first_a = tensor.extract_slice %a[0] [2] [1] : tensor<5000xui8> to tensor<2xui8>
  %first_b = tensor.extract_slice %b[0] [2] [1] : tensor<5000xcomplex<f32>> to tensor<2xcomplex<f32>>
  return %first_a, %first_b : tensor<2xui8>, tensor<2xcomplex<f32>>
}
