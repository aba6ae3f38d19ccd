//===- SparseLayoutOp.td - tk.sparse_layout ----------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_SPARSELAYOUTOP_TD
#define TK_DIALECT_TK_IR_OPS_SPARSELAYOUTOP_TD

include "tk/Dialect/Tk/IR/TensorOpBase.td"

// It is no Tk_TensorOp: its data decides its sizes, so it has no tile, and it
// runs once, so plain loops serve every target.
def Tk_SparseLayoutOp
    : Tk_Op<"sparse_layout", [AttrSizedOperandSegments, NoMemoryEffect]> {
  let summary = "A sparse pattern, checked and laid out for many products";
  let description = [{
    ```mlir
    %layout, %order = tk.sparse_layout csr(%offsets, %columns) shape[%m, %k]
      : (tensor<?xi32>, tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>)
    ```

    Takes a pattern in one of the forms of `tk.sparse_matmul`, without values,
    and gives the `layout` that `tk.prepared_matmul` takes. A layout has a *slot*
    for each entry, and some empty ones. `order` has the entry in each slot, or
    -1, so a gather by it with `out_of_bounds(skip)` lays out the values.

    An entry outside `shape` fails the call, and so do CSR offsets that decrease,
    do not start at 0 or do not end at nnz, and a size or an nnz of 2^31 or more.

    | keyword | meaning |
    |---|---|
    | `transposed` | The layout is that of the transpose. `shape` is from before it. |
    | `row_bytes(%n)` | Suits the layout to a B whose rows have this size: 4 for a vector of `f32`. The default is wide rows. With any other B, it is only slower. |

    A layout serves any element type, target and processor. Its words are private,
    and a later release may refuse them: store the pattern, and not its layout.

    Constraints:

    - (C1) `layout` is a `tensor<?xi32>`.
    - (C2) So is `order`.
    - (C3) The pattern has one of the three forms. `indices`, `rows`, `columns`
      and `offsets` each have an *index* element type, not necessarily the same.
    - (C4) `shape` has two sizes, neither negative.
    - (C5) The shape of `indices` agrees with nnz x 2, and those of `rows` and
      `columns` with nnz.
    - (C6) `offsets` is a vector whose size agrees with the rows plus one.
  }];
  let arguments = (ins
    Tk_SparseFormatAttr:$format,
    Variadic<AnyRankedTensor>:$structure,
    Variadic<Index>:$dynamic_shape,
    DenseI64ArrayAttr:$static_shape,
    UnitAttr:$transposed,
    Optional<Index>:$row_bytes);
  let results = (outs AnyRankedTensor:$layout, AnyRankedTensor:$order);
  let assemblyFormat = [{
    custom<Keyword>($format) `(` $structure `)`
    `shape` `` custom<DynamicIndexList>($dynamic_shape, $static_shape)
    oilist(`transposed` $transposed | `row_bytes` `(` $row_bytes `)`)
    attr-dict `:` functional-type($structure, results)
  }];
  let extraClassDeclaration = [{
    /// The rows and columns, before any transpose.
    SmallVector<OpFoldResult> getMixedShape();
    OutOfBounds getOutOfBounds() { return OutOfBounds::Error; }

    /// Checks the sizes that the types leave open. Returns the rows, the
    /// columns and nnz.
    SmallVector<Value> checkShapes(OpBuilder &builder);
  }];
  let hasVerifier = 1;
}

#endif // TK_DIALECT_TK_IR_OPS_SPARSELAYOUTOP_TD
