// Each op says which schedule it takes and why, or which it chooses between.

// RUN: tk-opt %s --tk-cpu-pipeline="triple=x86_64-linux-gnu chip=haswell explain" -o /dev/null 2>&1 \
// RUN:   | grep -E "remark:|^  (not )?'" | FileCheck %s

// CHECK: explain.mlir:[[@LINE+6]]:8: remark: softmax takes 'rows'
// CHECK-NEXT:   not 'transposed': it is legal only if lines have at most 32 elements
// CHECK-NEXT: remark: softmax.rows takes 'blocks'
// CHECK-NEXT:   not 'overlapped': it is legal only if a row is one line
// CHECK-NEXT:   not 'whole': it is legal only if a row has at most softmax-whole-row elements
func.func @static_softmax(%x: tensor<2x20000xf32>) -> tensor<2x20000xf32> {
  %y = tk.softmax %x axis(1) : tensor<2x20000xf32>
  return %y : tensor<2x20000xf32>
}

// A step is explained for each schedule in which it chooses otherwise.
// CHECK-NEXT: remark: softmax chooses at run time: 'transposed', else 'rows', else 'interleaved', else 'short-columns', else 'columns'
// CHECK-NEXT:   'transposed' is legal if
// CHECK-NEXT:   'transposed' is preferred if
// CHECK-NEXT:   'rows' is legal if all dimensions after the axis have size 1
// CHECK-NEXT:   'interleaved' is legal if
// CHECK-NEXT:   'short-columns' is legal if
// CHECK-NEXT:   'short-columns' is preferred if
// CHECK-NEXT: remark: softmax.rows chooses at run time: 'whole', else 'blocks'
// CHECK-NEXT:   not 'overlapped': it is preferred only if there are several rows
// CHECK-NEXT:   'whole' is legal if
// CHECK-NEXT: remark: softmax.rows chooses at run time: 'whole', else 'blocks'
// CHECK-NEXT:   not 'overlapped': it is legal only if a row is one line
// CHECK-NEXT:   'whole' is legal if
func.func @dynamic_softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = tk.softmax %x axis(0) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// A choice that two schedules share is explained once.
// CHECK-NEXT: remark: scan chooses at run time:
// CHECK: remark: scan.rows chooses at run time:
// CHECK-NEXT:   'whole' is preferred if
func.func @first_axis(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %y = tk.scan add %x axis(0) : tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// Conditions that are sure to hold are not listed.
// CHECK-NEXT: remark: scan.overflow takes 'recheck', its first choice
// CHECK-NEXT: remark: scan chooses at run time: 'segments', else 'rows'
// CHECK-NEXT:   'segments' is legal if
// CHECK-NEXT:   not 'scalars'
// CHECK-NEXT:   not 'transposed'
// CHECK-NEXT: remark: scan.rows chooses at run time: 'whole', else 'shared'
// CHECK-NEXT:   'whole' is preferred if
func.func @last_axis(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = tk.scan add %x axis(1) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-NEXT: remark: scatter_nd takes 'owners'
// CHECK-NEXT:   not 'private-copies': it is legal only if the combiner is neither assign nor a float mul
// CHECK-NEXT:   not 'planes': it is preferred only if an axis,
// CHECK-NEXT: remark: scatter_nd.hot-row takes 'owned'
// CHECK-NEXT:   not 'shared': it is legal only if
func.func @assign(%dest: tensor<?xf32> {tk.donated}, %indices: tensor<?x1xi64>,
                  %updates: tensor<?xf32>) -> tensor<?xf32> {
  %y = tk.scatter_nd assign %dest, %indices, %updates
    : (tensor<?xf32>, tensor<?x1xi64>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// The order of the entries shows only at run time.
// CHECK-NEXT: remark: sparse_matmul chooses at run time: 'sorted', else 'private-copies'
// CHECK-NEXT:   not 'vector'
// CHECK-NEXT:   not 'panels'
// CHECK-NEXT:   not 'in-place'
// CHECK-NEXT:   'sorted' is preferred if {{.*}} entries come in order
// CHECK-NEXT: remark: sparse_matmul.panels takes 'whole'
// CHECK-NEXT:   not 'blocks'
func.func @coo(%rows: tensor<90xi32>, %columns: tensor<90xi32>, %values: tensor<90xf32>,
               %b: tensor<20x4xf32>) -> tensor<10x4xf32> {
  %c = tk.sparse_matmul coo(%rows, %columns, %values) shape[10, 20], %b
    : (tensor<90xi32>, tensor<90xi32>, tensor<90xf32>, tensor<20x4xf32>) -> tensor<10x4xf32>
  return %c : tensor<10x4xf32>
}

// A schedule can be legal, and yet lose.
// CHECK-NEXT: remark: scatter_nd takes 'chains'
// CHECK-NEXT:   not 'private-copies': it is preferred only if the updates are many
// CHECK-NEXT:   not 'planes': it is preferred only if an axis,
// CHECK-NEXT:   not 'owners': it is legal only if no f16 or bf16 element would be rounded more than once
func.func @few_updates(%dest: tensor<9000xf16> {tk.donated}, %indices: tensor<9x1xi64>,
                       %updates: tensor<9xf16>) -> tensor<9000xf16> {
  %y = tk.scatter_nd add %dest, %indices, %updates
    : (tensor<9000xf16>, tensor<9x1xi64>, tensor<9xf16>) -> tensor<9000xf16>
  return %y : tensor<9000xf16>
}
