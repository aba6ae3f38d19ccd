// Programs whose host code touches tensors.

func.func @running_sum(%x: tensor<?xi32>) -> (tensor<?xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %empty = tensor.empty(%n) : tensor<?xi32>
  %y:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sums = %empty, %sum = %zero) -> (tensor<?xi32>, i32) {
    %element = tensor.extract %x[%i] : tensor<?xi32>
    %next = arith.addi %sum, %element : i32
    %updated = tensor.insert %next into %sums[%i] : tensor<?xi32>
    scf.yield %updated, %next : tensor<?xi32>, i32
  }
  return %y#0, %y#1 : tensor<?xi32>, i32
}

func.func @ones_by_sum(%x: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %one = arith.constant 1 : i32
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<?xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  %count = tensor.extract %sum[] : tensor<i32>
  %n = arith.index_cast %count : i32 to index
  %ones = tensor.splat %one[%n] : tensor<?xi32>
  return %ones : tensor<?xi32>
}

func.func @look_up(%indices: tensor<4xindex>) -> tensor<4xi32> {
  %table = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
  %out = memref.alloc() : memref<4xi32>
  scf.forall (%i) in (4) {
    %index = tensor.extract %indices[%i] : tensor<4xindex>
    %element = tensor.extract %table[%index] : tensor<3xi32>
    memref.store %element, %out[%i] : memref<4xi32>
  }
  %y = bufferization.to_tensor %out restrict : memref<4xi32> to tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @scatter_then_copy(%dest: tensor<2xi32> {tk.donated}, %other: tensor<2xi32> {tk.donated},
                             %indices: tensor<1x1xi64>, %updates: tensor<1xi32>, %fails: i1)
    -> (tensor<2xi32>, tensor<2xi32>) {
  %y = tk.scatter_nd add %dest, %indices, %updates
      : (tensor<2xi32>, tensor<1x1xi64>, tensor<1xi32>) -> tensor<2xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %gathered = linalg.map ins(%y : tensor<2xi32>) outs(%empty : tensor<2xi32>) (%i: i32, %old: i32) {
    %position = arith.index_cast %i : i32 to index
    %element = tensor.extract %y[%position] : tensor<2xi32>
    linalg.yield %element : i32
  }
  %copy = bufferization.materialize_in_destination %gathered in %other
      : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  scf.if %fails {
    %zero = arith.constant 0 : index
    %first = tensor.extract %y[%zero] : tensor<2xi32>
    %one = arith.constant 1 : i32
    %is_one = arith.cmpi eq, %first, %one : i32
    cf.assert %is_one, "a later failure"
  }
  return %y, %copy : tensor<2xi32>, tensor<2xi32>
}
