// Ops that fusion brings together still round one by one.

// RUN: %python %S/Inputs/run_cases.py %s %{run}

!i = tensor<1xi64>
!d = tensor<1xf64>
!f = tensor<1xf32>

// 2^60 + 2^36 + 1 loses its 1 in f64, which leaves f32 a tie that goes to 2^60.
// Rounded once, it would go up.
// CASE: twice | [1152921573326323713]
// GIVES: dense<[1152921504606846976]> : tensor<1xi64> | dense<[1152921504606846976]> : tensor<1xi64>
func.func @twice(%x: !i) -> (!i, !i) {
  %signed = arith.sitofp %x : !i to !d
  %read = arith.truncf %signed : !d to !f
  %peak = tk.scan max %read axis(0) : !f
  %in_kernel = arith.fptosi %peak : !f to !i

  %unsigned = arith.uitofp %x : !i to !d
  %narrow = arith.truncf %unsigned : !d to !f
  %in_linalg = arith.fptoui %narrow : !f to !i
  return %in_kernel, %in_linalg : !i, !i
}

!n = tensor<1xindex>

// CASE: narrowed | [456]
// GIVES: dense<[-56]> : tensor<1xi64> | dense<[200]> : tensor<1xi64>
func.func @narrowed(%x: !i) -> (!i, !i) {
  %wide = arith.index_cast %x : !i to !n
  %low = arith.index_cast %wide : !n to tensor<1xi8>
  %signed = arith.index_cast %low : tensor<1xi8> to !n
  %low_bits = arith.index_castui %wide : !n to tensor<1xi8>
  %unsigned = arith.index_castui %low_bits : tensor<1xi8> to !n
  %first = arith.index_cast %signed : !n to !i
  %second = arith.index_cast %unsigned : !n to !i
  return %first, %second : !i, !i
}

!c = tensor<1xcomplex<f32>>

// CASE: absorbed | [(1.0, 1.0)] | [(1.0e10, 1.0e10)]
// GIVES: dense<[(0.0, 0.0)]> : tensor<1xcomplex<f32>> | dense<[(0.0, 0.0)]> : tensor<1xcomplex<f32>>
func.func @absorbed(%x: !c, %y: !c) -> (!c, !c) {
  %sum = linalg.add ins(%x, %y : !c, !c) outs(%x : !c) -> !c
  %less = linalg.sub ins(%sum, %y : !c, !c) outs(%x : !c) -> !c
  %in_kernel = tk.scan add %less axis(0) : !c

  %difference = linalg.sub ins(%x, %y : !c, !c) outs(%x : !c) -> !c
  %in_linalg = linalg.add ins(%difference, %y : !c, !c) outs(%x : !c) -> !c
  return %in_kernel, %in_linalg : !c, !c
}

// An angle of 10 comes back as 10 - 4π, here rounded to a whole number.
// CASE: principal | [(1.0, 10.0)]
// GIVES: dense<[(1.0, -3.0)]> : tensor<1xcomplex<f32>>
func.func @principal(%x: !c) -> !c {
  %power = linalg.map { complex.exp } ins(%x : !c) outs(%x : !c)
  %log = linalg.map ins(%power : !c) outs(%x : !c) (%z: complex<f32>, %unused: complex<f32>) {
    %exact = complex.log %z : complex<f32>
    %re = complex.re %exact : complex<f32>
    %im = complex.im %exact : complex<f32>
    %whole_re = math.round %re : f32
    %whole_im = math.round %im : f32
    %whole = complex.create %whole_re, %whole_im : complex<f32>
    linalg.yield %whole : complex<f32>
  }
  %y = tk.scan add %log axis(0) : !c
  return %y : !c
}

!bits = tensor<1x?xi32>
!row = tensor<1x?xf32>

// Nor is a signalling NaN made quiet, in a scalar or in a vector.
// CASE: signalling | [[2139095041]] | [[0]]
// GIVES: dense<[[2139095041]]> : tensor<1x1xi32>
// CASE: signalling | [[2139095041, 0, 2139095042]] | [[0, 0, 0]]
// GIVES: dense<[[2139095041, 0, 2139095042]]> : tensor<1x3xi32>
func.func @signalling(%x: !bits, %zeros: !row) -> !bits {
  %dest = arith.bitcast %x : !bits to !row
  %first = arith.constant dense<0> : tensor<1x1xi32>
  %y = tk.scatter_nd max %dest, %first, %zeros : (!row, tensor<1x1xi32>, !row) -> !row
  %result = arith.bitcast %y : !row to !bits
  return %result : !bits
}
