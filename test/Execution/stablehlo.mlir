// StableHLO in generic form needs no jaxlib where tk converts all of its ops.

// RUN: %{run} %s --input="[3, 1, 2, 1, 3]" --input="[0, 1, 2, 3, 4]" | FileCheck %s

// CHECK: [1, 1, 2, 3, 3]
// CHECK: [1, 3, 2, 0, 4]
// CHECK: [1, 2, 4, 7, 10]
func.func @main(%keys: tensor<?xui8>, %values: tensor<5xi32>)
    -> (tensor<?xui8>, tensor<5xi32>, tensor<5xui8>) {
  %sorted:2 = "stablehlo.sort"(%keys, %values) ({
  ^compare(%a: tensor<ui8>, %b: tensor<ui8>, %c: tensor<i32>, %d: tensor<i32>):
    %less = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction LT>}>
      : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
    "stablehlo.return"(%less) : (tensor<i1>) -> ()
  }) : (tensor<?xui8>, tensor<5xi32>) -> (tensor<?xui8>, tensor<5xi32>)
  %zero = "stablehlo.constant"() <{value = dense<0> : tensor<ui8>}> : () -> tensor<ui8>
  %sums = "stablehlo.reduce_window"(%sorted#0, %zero) <{window_dimensions = array<i64: 5>,
      padding = dense<[[4, 0]]> : tensor<1x2xi64>}> ({
  ^add(%a: tensor<ui8>, %b: tensor<ui8>):
    %sum = "stablehlo.add"(%a, %b) : (tensor<ui8>, tensor<ui8>) -> tensor<ui8>
    "stablehlo.return"(%sum) : (tensor<ui8>) -> ()
  }) : (tensor<?xui8>, tensor<ui8>) -> tensor<5xui8>
  return %sorted#0, %sorted#1, %sums : tensor<?xui8>, tensor<5xi32>, tensor<5xui8>
}
