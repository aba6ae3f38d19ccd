func.func @scale(%x: tensor<?xf32>, %factor: f32) -> tensor<?xf32> {
  %y = linalg.map ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) (%a: f32, %old: f32) {
    %product = arith.mulf %a, %factor : f32
    linalg.yield %product : f32
  }
  return %y : tensor<?xf32>
}

func.func @scatter(%dest: tensor<?xf32> {tk.donated}, %rows: tensor<?x1xi64>,
                   %updates: tensor<?xf32>) -> tensor<?xf32> {
  %y = tk.scatter_nd add %dest, %rows, %updates
      : (tensor<?xf32>, tensor<?x1xi64>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @several(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, f32) {
  %c0 = arith.constant 0 : index
  %constant = arith.constant dense<[7.0, 8.0]> : tensor<2xf32>
  %first = tensor.extract %x[%c0] : tensor<2xf32>
  return %x, %x, %constant, %first : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, f32
}
