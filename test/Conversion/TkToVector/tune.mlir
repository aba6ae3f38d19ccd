// DEFINE: %{lower} = tk-opt %s -o /dev/null --convert-tk-to-vector
// DEFINE: %{haswell} = triple=x86_64-linux-gnu chip=haswell explain

// RUN: %{lower}="%{haswell} tune=softmax=columns" 2>&1 | FileCheck %s --check-prefix=FORCED
// FORCED: remark: softmax takes 'columns', as it is tuned to

// A field moves a threshold, and so does another machine's row.
// RUN: %{lower}="%{haswell}" 2>&1 | FileCheck %s -DSOFTMAX=transposed -DSCAN=interleaved
// RUN: %{lower}="%{haswell} tune=softmax-transposed-line=8" 2>&1 | FileCheck %s -DSOFTMAX=rows -DSCAN=interleaved
// RUN: %{lower}="%{haswell} tune=model=zen4" 2>&1 | FileCheck %s -DSOFTMAX=transposed -DSCAN=columns
// CHECK: remark: softmax takes '[[SOFTMAX]]'
// CHECK: remark: scan takes '[[SCAN]]'

// The length at which threads share every row is one too.
// RUN: %{lower}="explain" 2>&1 | FileCheck %s --check-prefix=LONG -DROWS=shared
// RUN: %{lower}="explain tune=scan-whole-row=300000" 2>&1 | FileCheck %s --check-prefix=LONG -DROWS=whole
// LONG: tensor<100x300000xi32>
// LONG: remark: scan.rows takes '[[ROWS]]'

// An illegal choice fails the compile if sizes or types show it.
// RUN: not %{lower}="tune=scan=rows" 2>&1 | FileCheck %s --check-prefix=STATIC
// STATIC: error: cannot tune 'scan=rows': it is legal only if all dimensions after the axis have size 1
// RUN: not %{lower}="tune=scatter_nd.hot-row=shared" 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL: error: cannot tune 'scatter_nd.hot-row=shared': it is legal only if {{.*}} task-work for several tasks

// Otherwise it fails the call.
// DEFINE: %{call} = tk-run %s --entry=dynamic --tune=softmax=rows
// RUN: %{call} --input='[[0], [0]]' | FileCheck %s --check-prefix=LEGAL
// RUN: not %{call} --input='[[0, 0], [0, 0]]' 2>&1 | FileCheck %s --check-prefix=ILLEGAL
// LEGAL{LITERAL}: dense<[[0.5], [0.5]]>
// ILLEGAL: cannot tune 'softmax=rows': it is legal only if all dimensions after the axis have size 1

func.func @short_rows(%x: tensor<100x9xf32>) -> tensor<100x9xf32> {
  %y = tk.softmax %x axis(1) : tensor<100x9xf32>
  return %y : tensor<100x9xf32>
}

func.func @few_columns(%x: tensor<100x5xi32>) -> tensor<100x5xi32> {
  %y = tk.scan add %x axis(0) : tensor<100x5xi32>
  return %y : tensor<100x5xi32>
}

func.func @dynamic(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = tk.softmax %x axis(0) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func @one_task(%dest: tensor<900xf32>, %indices: tensor<64x1xi64>,
                    %updates: tensor<64xf32>) -> tensor<900xf32> {
  %y = tk.scatter_nd add %dest, %indices, %updates
    : (tensor<900xf32>, tensor<64x1xi64>, tensor<64xf32>) -> tensor<900xf32>
  return %y : tensor<900xf32>
}

func.func @long_rows(%x: tensor<100x300000xi32>) -> tensor<100x300000xi32> {
  %y = tk.scan add %x axis(1) : tensor<100x300000xi32>
  return %y : tensor<100x300000xi32>
}
