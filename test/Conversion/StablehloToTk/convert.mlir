// RUN: tk-opt %s --split-input-file --convert-stablehlo-to-tk | FileCheck %s

// The operands go in as they are. The numbers may be attributes or properties.
// CHECK-LABEL: func @scatter_along_columns(
// CHECK-SAME: %[[X:.*]]: tensor<4x8xui8> {tf.aliasing_output = 0 : i32, tk.donated}, %[[I:.*]]: tensor<4x?x1xi32>, %[[U:.*]]: tensor<4x?xui8>)
// CHECK: tk.check {{.*}} "stablehlo.scatter has updates of shape
// CHECK-NEXT: %[[Y:.*]] = tk.scatter_nd max %[[X]], %[[I]], %[[U]] axis(1) batch_dims(1) out_of_bounds(skip) unique
// CHECK-NEXT: return %[[Y]]
func.func @scatter_along_columns(%x: tensor<4x8xui8> {tf.aliasing_output = 0 : i32},
    %i: tensor<4x?x1xi32>, %u: tensor<4x?xui8>) -> tensor<4x8xui8> {
  %y = "stablehlo.scatter"(%x, %i, %u) ({
  ^body(%a: tensor<ui8>, %b: tensor<ui8>):
    %c = "stablehlo.maximum"(%b, %a) : (tensor<ui8>, tensor<ui8>) -> tensor<ui8>
    "stablehlo.return"(%c) : (tensor<ui8>) -> ()
  }) {unique_indices = true, scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [1], input_batching_dims = [0],
      scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1],
      index_vector_dim = 2>}
    : (tensor<4x8xui8>, tensor<4x?x1xi32>, tensor<4x?xui8>) -> tensor<4x8xui8>
  return %y : tensor<4x8xui8>
}

// -----

// The legaliser has been through the region.
// CHECK-LABEL: func @legalised_region(
// CHECK-NEXT: tk.scatter_nd sub
// CHECK-NEXT: return
#scalar = affine_map<() -> ()>
func.func @legalised_region(%x: tensor<8xui32>, %i: tensor<3x1xi64>, %u: tensor<3xui32>) -> tensor<8xui32> {
  %y = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^body(%a: tensor<ui32>, %b: tensor<ui32>):
    %p = builtin.unrealized_conversion_cast %a : tensor<ui32> to tensor<i32>
    %q = builtin.unrealized_conversion_cast %b : tensor<ui32> to tensor<i32>
    %e = tensor.empty() : tensor<i32>
    %r = linalg.generic {indexing_maps = [#scalar, #scalar, #scalar], iterator_types = []}
        ins(%p, %q : tensor<i32>, tensor<i32>) outs(%e : tensor<i32>) {
    ^scalars(%s: i32, %t: i32, %unused: i32):
      %d = arith.subi %s, %t : i32
      linalg.yield %d : i32
    } -> tensor<i32>
    %c = builtin.unrealized_conversion_cast %r : tensor<i32> to tensor<ui32>
    "stablehlo.return"(%c) : (tensor<ui32>) -> ()
  }) : (tensor<8xui32>, tensor<3x1xi64>, tensor<3xui32>) -> tensor<8xui32>
  return %y : tensor<8xui32>
}

// -----

// Only the indices are computed on, and only the result is transposed.
// CHECK-LABEL: func @gather(
// CHECK-SAME: %[[X:[^:]*]]:
// CHECK: %[[I:.*]] = linalg.generic
// CHECK: arith.minsi
// CHECK: arith.maxsi
// CHECK: %[[Y:.*]] = tk.gather_nd %[[X]], %[[I]] axis(1) out_of_bounds(skip) {{.*}} -> tensor<4x3xf32>
// CHECK: linalg.transpose ins(%[[Y]]
func.func @gather(%x: tensor<4x8xf32>, %i: tensor<3xi32>) -> tensor<3x4xf32> {
  %y = "stablehlo.gather"(%x, %i) <{slice_sizes = array<i64: 4, 1>,
      dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1],
        start_index_map = [1], index_vector_dim = 1>}>
    : (tensor<4x8xf32>, tensor<3xi32>) -> tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

// -----

// The second window does not start from the identity, and stays.
// CHECK-LABEL: func @windows(
// CHECK: tk.scan add %{{.*}} axis(0) reverse
// CHECK: "stablehlo.reduce_window"
func.func @windows(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = "stablehlo.constant"() <{value = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  %y = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 4>,
      padding = dense<[[0, 3]]> : tensor<1x2xi64>}> ({
  ^body(%a: tensor<f32>, %b: tensor<f32>):
    %c = "stablehlo.add"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%c) : (tensor<f32>) -> ()
  }) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %z = "stablehlo.reduce_window"(%y, %zero) <{window_dimensions = array<i64: 4>,
      padding = dense<[[3, 0]]> : tensor<1x2xi64>}> ({
  ^body(%a: tensor<f32>, %b: tensor<f32>):
    %c = "stablehlo.maximum"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%c) : (tensor<f32>) -> ()
  }) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return %z : tensor<4xf32>
}

// -----

// CHECK-LABEL: func @control_flow(
// CHECK: scf.while
// CHECK: scf.condition
// CHECK: scf.if
// CHECK: "stablehlo.tanh"
// CHECK-NOT: stablehlo
func.func @control_flow(%x: tensor<?xf32>, %p: tensor<i1>) -> tensor<?xf32> {
  %y = "stablehlo.while"(%x) ({
  ^condition(%a: tensor<?xf32>):
    "stablehlo.return"(%p) : (tensor<i1>) -> ()
  }, {
  ^body(%a: tensor<?xf32>):
    %b = "stablehlo.if"(%p) ({
      %t = "stablehlo.tanh"(%a) : (tensor<?xf32>) -> tensor<?xf32>
      "stablehlo.return"(%t) : (tensor<?xf32>) -> ()
    }, {
      "stablehlo.return"(%a) : (tensor<?xf32>) -> ()
    }) : (tensor<i1>) -> tensor<?xf32>
    "stablehlo.return"(%b) : (tensor<?xf32>) -> ()
  }) : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// CHECK-LABEL: func @booleans(
// CHECK: arith.ori
// CHECK-NOT: stablehlo
func.func @booleans(%x: tensor<4xi1>) -> tensor<4xi1> {
  %pair = "stablehlo.tuple"(%x, %x) : (tensor<4xi1>, tensor<4xi1>) -> tuple<tensor<4xi1>, tensor<4xi1>>
  %y = "stablehlo.get_tuple_element"(%pair) <{index = 1 : i32}> : (tuple<tensor<4xi1>, tensor<4xi1>>) -> tensor<4xi1>
  %c = arith.constant dense<[true, false, true, false]> : tensor<4xi1>
  %z = "stablehlo.add"(%c, %y) : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %z : tensor<4xi1>
}
