!matrix = tensor<?x?xf32>
!cube = tensor<?x?x?xf32>

func.func @softmax(%x: !cube) -> !cube {
  %y = tk.softmax %x axis(1) : !cube
  return %y : !cube
}

func.func @log_softmax(%x: !cube) -> !cube {
  %y = tk.softmax %x axis(1) log zero_if_masked : !cube
  return %y : !cube
}

func.func @half_softmax(%x: tensor<3x40xf16>) -> tensor<3x40xf16> {
  %y = tk.softmax %x axis(1) : tensor<3x40xf16>
  return %y : tensor<3x40xf16>
}

func.func @fused_softmax(%x: tensor<70x600xf32>, %mask: tensor<70x600xf32>)
    -> tensor<70x600xf32> {
  %masked = arith.addf %x, %mask : tensor<70x600xf32>
  %y = tk.softmax %masked axis(1) zero_if_masked : tensor<70x600xf32>
  %negated = arith.negf %y : tensor<70x600xf32>
  return %negated : tensor<70x600xf32>
}

func.func @sliced_softmax(%x: tensor<9x50xf32>) -> tensor<4x20xf32> {
  %slice = tensor.extract_slice %x[1, 3] [4, 20] [2, 2]
      : tensor<9x50xf32> to tensor<4x20xf32>
  %y = tk.softmax %slice axis(1) : tensor<4x20xf32>
  return %y : tensor<4x20xf32>
}

func.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %d = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %d : !matrix
}

func.func @transposed_matmul(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %d = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>,
                                      affine_map<(m, n, k) -> (n, k)>,
                                      affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %d : !matrix
}

// Takes every `step`th column of A, from the second on.
func.func @sliced_matmul(%a: tensor<9x50xf32>, %step: index, %b: tensor<20x7xf32>,
                         %c: tensor<9x7xf32>) -> tensor<9x7xf32> {
  %slice = tensor.extract_slice %a[0, 1] [9, 20] [1, %step]
      : tensor<9x50xf32> to tensor<9x20xf32>
  %d = linalg.matmul ins(%slice, %b : tensor<9x20xf32>, tensor<20x7xf32>)
      outs(%c : tensor<9x7xf32>) -> tensor<9x7xf32>
  return %d : tensor<9x7xf32>
}

func.func @sparse(%offsets: tensor<?xi32>, %columns: tensor<?xi32>,
                  %values: tensor<?xf32>, %m: index, %k: index, %b: !matrix)
    -> !matrix {
  %c = tk.sparse_matmul csr(%offsets, %columns, %values) shape[%m, %k], %b
      : (tensor<?xi32>, tensor<?xi32>, tensor<?xf32>, !matrix) -> !matrix
  return %c : !matrix
}

// Every operand, and the result, needs a copy.
func.func @fused_sparse(%offsets: tensor<?xi64>, %columns: tensor<?xi64>,
                        %values: tensor<?xf32>, %m: index, %k: index, %b: !matrix)
    -> !matrix {
  %c = tk.sparse_matmul csr(%offsets, %columns, %values) shape[%m, %k], %b
      adjoint_b out_of_bounds(skip)
      : (tensor<?xi64>, tensor<?xi64>, tensor<?xf32>, !matrix) -> !matrix
  %negated = arith.negf %c : !matrix
  return %negated : !matrix
}
