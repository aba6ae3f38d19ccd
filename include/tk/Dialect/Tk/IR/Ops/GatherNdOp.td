//===- GatherNdOp.td - tk.gather_nd ------------------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_GATHERNDOP_TD
#define TK_DIALECT_TK_IR_OPS_GATHERNDOP_TD

include "tk/Dialect/Tk/IR/KernelOpBase.td"
include "tk/Dialect/Tk/IR/TensorOpBase.td"

def Tk_GatherNdOp : Tk_TensorOp<"gather_nd"> {
  let summary = "Takes the slices that indices name";
  let description = [{
    ```mlir
    %y = tk.gather_nd %table, %rows
      : (tensor<?x128xf32>, tensor<?x1xi64>) -> tensor<?x128xf32>
    %z = tk.gather_nd %source, %indices axis(1) batch_dims(1) out_of_bounds(skip) wrap_negative
      : (tensor<?x?x64xf32>, tensor<?x?x1xi64>) -> tensor<?x?x64xf32>
    ```

    Indices name slices of `source` as they do those of `dest` in
    `tk.scatter_nd`, and the result has the shape of that op's `updates`.
    PyTorch's `index_select` on dimension 1 is `axis(1)`, and NumPy's
    `take_along_axis` on the last of two is `axis(1) batch_dims(1)`.

    | keyword | meaning |
    |---|---|
    | `axis(a)`, `batch_dims(b)` | As in `tk.scatter_nd`. Both are 0 by default. |
    | `out_of_bounds(error)` | The default. A component of an index outside its own dimension fails the call. The message names the position, the index and the shape. |
    | `out_of_bounds(skip)` | Such an index gives zeros. |
    | `wrap_negative` | The dimension's size is first added to a negative component. |

    Constraints:

    - (C1) The elements are *float*, *integer*, *complex*, `i1` or `index`.
    - (C2) `source` and the result have the same element type.
    - (C3) `indices` has an *index* element type.
    - (C4) `indices` has a last dimension, the depth, which is static and at most
      the rank of `source` less `axis`.
    - (C5) With S the shape of `source`, that of `indices` agrees with
      S[:b] x positions... x depth, and that of the result with
      S[:a] x positions... x S[a + depth:].
    - (C6) 0 <= `batch_dims` <= `axis` <= the rank of `source`, and `indices` has
      more than `batch_dims` dimensions.
  }];
  let arguments = (ins
    AnyRankedTensor:$source,
    AnyRankedTensor:$indices,
    Tk_DefaultZero:$axis,
    Tk_DefaultZero:$batch_dims,
    Tk_DefaultOutOfBounds:$out_of_bounds,
    UnitAttr:$wrap_negative);
  let assemblyFormat = [{
    $source `,` $indices
    oilist(`axis` `(` $axis `)` | `batch_dims` `(` $batch_dims `)`
         | `out_of_bounds` `(` custom<Keyword>($out_of_bounds) `)`
         | `wrap_negative` $wrap_negative)
    attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    /// How many dimensions of `source` one index names.
    int64_t getDepth() { return getIndices().getType().getShape().back(); }
  }];
}

def Tk_GatherKernelOp : Tk_KernelOp<Tk_GatherNdOp, (ins), "",
                                    mnemonic = "gather"> {
  let summary = "Writes what its reader looks up";
  let description = [{
    The reader has the shape of the result. Indices have been checked.
  }];
}

#endif // TK_DIALECT_TK_IR_OPS_GATHERNDOP_TD
