!v = tensor<?xi32>

func.func @main(%a: !v, %b: !v) -> !v {
  %sum = arith.addi %a, %b : !v
  return %sum : !v
}

// Every kind of result: donated, donated again, borrowed, constant and scalar.
func.func @exp(%x: !v {tk.donated}, %y: !v) -> (!v, !v, !v, tensor<2xi32>, i32) {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %y[%c0] : !v
  %updated = tensor.insert %first into %x[%c0] : !v
  %constant = arith.constant dense<[3, 4]> : tensor<2xi32>
  return %updated, %updated, %y, %constant, %first : !v, !v, !v, tensor<2xi32>, i32
}

// The size of the result depends on the data.
func.func @prefix(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %square = arith.muli %x, %x : !v
  %first = tensor.extract %square[%c0] : !v
  %size = arith.index_cast %first : i32 to index
  %prefix = tensor.extract_slice %x[0] [%size] [1] : !v to !v
  return %prefix : !v
}

// table[indices[i]] squared, in parallel, with temporaries inside and outside.
func.func @lookup(%table: !v, %indices: !v) -> !v {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %indices, %c0 : !v
  %squares = arith.muli %table, %table : !v
  %empty = tensor.empty(%n) : !v
  %result = scf.forall (%i) in (%n) shared_outs(%out = %empty) -> !v {
    %number = tensor.extract %indices[%i] : !v
    %index = arith.index_cast %number : i32 to index
    %element = tensor.extract %squares[%index] : !v
    %tile = tensor.from_elements %element : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [1] [1] : tensor<1xi32> into !v
    }
  }
  return %result : !v
}

func.func @halve(%x: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %y = arith.mulf %x, %half : f32
  return %y : f32
}
