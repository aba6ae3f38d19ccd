// Upstream ops whose operands or results are statically empty.

// RUN: %python %S/Inputs/run_cases.py %s %{run}

// CASE: empty | [1, 2]
// GIVES: dense<[7, 7]> : tensor<2xi32> | dense<> : tensor<0x3xi32> | dense<[1, 2]> : tensor<2xi32> | dense<> : tensor<0x2xi32>
func.func @empty(%x: tensor<2xi32>) -> (tensor<2xi32>, tensor<0x3xi32>, tensor<2xi32>, tensor<0x2xi32>) {
  %seven = arith.constant 7 : i32
  %none = tensor.empty() : tensor<0xi32>
  %flat = tensor.empty() : tensor<0x1xi32>
  %padding = tensor.pad %none low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %seven : i32
  } : tensor<0xi32> to tensor<2xi32>
  %padded = tensor.pad %flat low[0, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %seven : i32
  } : tensor<0x1xi32> to tensor<0x3xi32>
  %same = tensor.concat dim(0) %x, %none : (tensor<2xi32>, tensor<0xi32>) -> tensor<2xi32>
  %both = tensor.concat dim(1) %flat, %flat : (tensor<0x1xi32>, tensor<0x1xi32>) -> tensor<0x2xi32>
  return %padding, %padded, %same, %both : tensor<2xi32>, tensor<0x3xi32>, tensor<2xi32>, tensor<0x2xi32>
}
