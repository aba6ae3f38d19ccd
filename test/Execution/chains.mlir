// RUN: %python %S/Inputs/run_cases.py %s %{run}

// Offsets from one formula are one pattern only if there are as many. The first
// softmax leaves the last two entries in no segment.
// CASE: formula | dense<[0.0, 0.0, 0.0, 9.0]> : tensor<4xf32>
// GIVES: dense<[0.5, 0.5, 0.5, 0.5]> : tensor<4xf32>
func.func @formula(%x: tensor<4xf32>) -> tensor<4xf32> {
  %two = arith.constant 2 : index
  %few = tensor.generate {
  ^bb0(%i: index):
    %offset = arith.muli %i, %two : index
    tensor.yield %offset : index
  } : tensor<2xindex>
  %all = tensor.generate {
  ^bb0(%i: index):
    %offset = arith.muli %i, %two : index
    tensor.yield %offset : index
  } : tensor<3xindex>
  %first = tk.segment_softmax offsets(%few), %x out_of_bounds(skip)
    : (tensor<2xindex>, tensor<4xf32>) -> tensor<4xf32>
  %second = tk.segment_softmax offsets(%all), %first
    : (tensor<3xindex>, tensor<4xf32>) -> tensor<4xf32>
  return %second : tensor<4xf32>
}

// The sums serve only as room for another result.
// CASE: room | dense<[0, 0, 1]> : tensor<3xi64> | dense<0.0> : tensor<3xf32>
// GIVES: dense<[-0.5, -1.0]> : tensor<2xf32>
func.func @room(%ids: tensor<3xi64>, %x: tensor<3xf32>) -> tensor<2xf32> {
  %w = tk.segment_softmax ids(%ids) count(2), %x
    : (tensor<3xi64>, tensor<3xf32>) -> tensor<3xf32>
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %rows = tensor.expand_shape %ids [[0, 1]] output_shape [3, 1]
    : tensor<3xi64> into tensor<3x1xi64>
  %sums = tk.scatter_nd add %zeros, %rows, %w
    : (tensor<2xf32>, tensor<3x1xi64>, tensor<3xf32>) -> tensor<2xf32>
  %largest = tk.scatter_nd max %zeros, %rows, %w
    : (tensor<2xf32>, tensor<3x1xi64>, tensor<3xf32>) -> tensor<2xf32>
  %y = linalg.negf ins(%largest : tensor<2xf32>) outs(%sums : tensor<2xf32>)
    -> tensor<2xf32>
  return %y : tensor<2xf32>
}
