// A scatter that was stored without `axis` and `batch_dims` gets the defaults,
// in each version of MLIR's format. Stock mlir-opt adds neither. test/Released
// has version 1 of tk's own encoding.

// DEFINE: %{store} = mlir-opt %s --allow-unregistered-dialect --emit-bytecode
// DEFINE: %{load} = tk-opt --mlir-print-op-generic | FileCheck %s
// RUN: %{store} --emit-bytecode-version=0 | %{load}
// RUN: %{store} --emit-bytecode-version=4 | %{load}
// RUN: %{store} --emit-bytecode-version=5 | %{load}
// RUN: %{store} | %{load}

// CHECK: <{axis = 0 : si64, batch_dims = 0 : si64, kind = #tk.kind<add>
func.func @main(%x: tensor<4xf32>, %i: tensor<4x1xi32>) -> tensor<4xf32> {
  %y = "tk.scatter_nd"(%x, %i, %x) {kind = #tk.kind<add>} : (tensor<4xf32>, tensor<4x1xi32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
