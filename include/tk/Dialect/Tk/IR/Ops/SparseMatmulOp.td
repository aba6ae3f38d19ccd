//===- SparseMatmulOp.td - tk.sparse_matmul ----------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_SPARSEMATMULOP_TD
#define TK_DIALECT_TK_IR_OPS_SPARSEMATMULOP_TD

include "tk/Dialect/Tk/IR/KernelOpBase.td"
include "tk/Dialect/Tk/IR/TensorOpBase.td"

def Tk_SparseMatmulOp
    : Tk_TensorOp<"sparse_matmul", [AttrSizedOperandSegments]> {
  let summary = "Product of a sparse and a dense matrix";
  let description = [{
    ```mlir
    %c = tk.sparse_matmul csr(%offsets, %columns, %values) shape[2048, 512], %b
      : (tensor<2049xi32>, tensor<?xi32>, tensor<?xf32>, tensor<512x?xf32>) -> tensor<2048x?xf32>
    %d = tk.sparse_matmul coo(%indices, %values) shape[%m, %k], %e adjoint_a
      : (tensor<?x2xi64>, tensor<?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    ```

    Computes op(A) · op(B). A is sparse, with nnz entries, and has the given
    `shape` before any adjoint; each size is a constant or an `index` value. B is
    the dense matrix.

    | form of A | entry e is at |
    |---|---|
    | `coo(%indices, %values)` | row `indices[e, 0]`, column `indices[e, 1]` |
    | `coo(%rows, %columns, %values)` | row `rows[e]`, column `columns[e]` |
    | `csr(%offsets, %columns, %values)` | the row r with `offsets[r] <= e < offsets[r + 1]`, column `columns[e]` |

    COO entries come in any order, and CSR columns in any order within a row.
    Duplicates add up. Absent entries multiply nothing, so an inf in B does not
    spread through them, and no entries give zeros. Scratch memory is at most
    proportional to nnz plus the sizes of B and the result.

    With *heads*, one pattern serves H products: `values` is nnz x H, op(B) is
    K x H x N, and the result is M x H x N. Under `adjoint_b`, B is N x H x K.

    | keyword | meaning |
    |---|---|
    | `adjoint_a`, `adjoint_b` | op transposes and conjugates that matrix. |
    | `out_of_bounds(error)` | The default. An entry outside `shape` fails the call, and so do CSR offsets that decrease, do not start at 0 or do not end at nnz. |
    | `out_of_bounds(skip)` | Such an entry is dropped. Offsets are clamped to [0, nnz], and a reversed range is empty, so the op cannot fail on its data. |
    | `deterministic` | Every run gives the same bits. |

    Constraints:

    - (C1) The elements are *float*, *complex*, `i32` or `i64`.
    - (C2) `values`, B and the result have the same element type.
    - (C3) A has one of the three forms. `indices`, `rows`, `columns` and
      `offsets` each have an *index* element type, not necessarily the same.
    - (C4) `shape` has two sizes, neither negative.
    - (C5) `values` is a vector of nnz elements, or nnz x H. The shape of `indices`
      agrees with nnz x 2, and those of `rows` and `columns` with nnz.
    - (C6) `offsets` is a vector whose size agrees with the rows of A plus one.
    - (C7) B is a matrix, with the heads of `values` between its two dimensions,
      and the rows of op(B) agree with the columns of op(A).
    - (C8) The result agrees with the rows of op(A), any heads, and the columns of
      op(B).
  }];
  let arguments = (ins
    Tk_SparseFormatAttr:$format,
    Variadic<AnyRankedTensor>:$structure,
    AnyRankedTensor:$values,
    AnyRankedTensor:$dense,
    Variadic<Index>:$dynamic_shape,
    DenseI64ArrayAttr:$static_shape,
    UnitAttr:$adjoint_a,
    UnitAttr:$adjoint_b,
    Tk_DefaultOutOfBounds:$out_of_bounds,
    UnitAttr:$deterministic);
  let assemblyFormat = [{
    custom<Keyword>($format) `` custom<SparseOperands>($structure, $values)
    `shape` `` custom<DynamicIndexList>($dynamic_shape, $static_shape) `,` $dense
    oilist(`adjoint_a` $adjoint_a | `adjoint_b` $adjoint_b
         | `out_of_bounds` `(` custom<Keyword>($out_of_bounds) `)`
         | `deterministic` $deterministic)
    attr-dict `:`
    custom<SparseTypes>(type($structure), type($values), type($dense))
    `->` qualified(type($result))
  }];
  let extraClassDeclaration = [{
    /// The rows and columns of A, before any adjoint.
    SmallVector<OpFoldResult> getMixedShape();

    bool hasHeads() { return getValues().getType().getRank() == 2; }
  }];
  let hasFolder = 1;
}

def Tk_SparseMatmulKernelOp : Tk_KernelOp<Tk_SparseMatmulOp,
    (ins Tk_SparseFormatAttr:$format, Index:$num_entries, Index:$inner_size,
         UnitAttr:$adjoint, Tk_OutOfBoundsAttr:$out_of_bounds,
         UnitAttr:$deterministic), [{
      $format `entries` `(` $num_entries `)` `inner` `(` $inner_size `)`
      `out_of_bounds` `` $out_of_bounds
      oilist(`adjoint` $adjoint | `deterministic` $deterministic)
    }], overrides = [{
      enum Body { kDense, kWriter, kRowsOrOffsets, kColumns, kValues };

      SmallVector<BodyRole> getBodyRoles();
    }]> {
  let summary = "tk.sparse_matmul without heads, whose reader gives op(B)";
  let description = [{
    op(A) has as many rows as the result, and `inner_size` columns. Three more
    bodies give the lists that make up A.
  }];
}

#endif // TK_DIALECT_TK_IR_OPS_SPARSEMATMULOP_TD
