//===- PreparedMatmulOp.td - tk.prepared_matmul ------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_PREPAREDMATMULOP_TD
#define TK_DIALECT_TK_IR_OPS_PREPAREDMATMULOP_TD

include "tk/Dialect/Tk/IR/KernelOpBase.td"
include "tk/Dialect/Tk/IR/TensorOpBase.td"

def Tk_PreparedMatmulOp : Tk_TensorOp<"prepared_matmul"> {
  let summary = "Product of a sparse matrix that is laid out, and a dense one";
  let description = [{
    ```mlir
    %c = tk.prepared_matmul %layout, %values, %b
      : (tensor<?xi32>, tensor<?xf32>, tensor<?x64xf32>) -> tensor<?x64xf32>
    ```

    Computes A · op(B) as `tk.sparse_matmul` does, where `layout` is what
    `tk.sparse_layout` gave for the pattern of A, and `values` has an element for
    each of its slots. Those of empty slots multiply nothing. Every run gives the
    same bits, on every target.

    Any other `layout` fails the call, or gives a result whose elements are
    unspecified. It never causes an access out of bounds.

    | keyword | meaning |
    |---|---|
    | `adjoint_b` | op transposes and conjugates B. |

    Constraints:

    - (C1) The elements are *float*, *complex*, `i32` or `i64`.
    - (C2) `values`, B and the result have the same element type.
    - (C3) `layout` is a vector of `i32`.
    - (C4) `values` is a vector whose size agrees with the slots.
    - (C5) B is a matrix, and the rows of op(B) agree with the columns of A.
    - (C6) The result agrees with the rows of A and the columns of op(B).
  }];
  let arguments = (ins
    AnyRankedTensor:$layout,
    AnyRankedTensor:$values,
    AnyRankedTensor:$dense,
    UnitAttr:$adjoint_b);
  let assemblyFormat = [{
    $layout `,` $values `,` $dense (`adjoint_b` $adjoint_b^)? attr-dict
    `:` functional-type(operands, results)
  }];
}

def Tk_PreparedMatmulKernelOp : Tk_KernelOp<Tk_PreparedMatmulOp,
    (ins Index:$num_words, Index:$num_slots, Index:$inner_size), [{
      `words` `(` $num_words `)` `slots` `(` $num_slots `)`
      `inner` `(` $inner_size `)`
    }], overrides = [{
      enum Body { kDense, kWriter, kLayout, kValues };

      SmallVector<BodyRole> getBodyRoles();
    }]> {
  let summary = "tk.prepared_matmul, whose reader gives op(B)";
  let description = [{
    Two more bodies give the layout and the values. The layout's header agrees
    with all sizes, but its tiles are yet to be checked.
  }];
}

#endif // TK_DIALECT_TK_IR_OPS_PREPAREDMATMULOP_TD
