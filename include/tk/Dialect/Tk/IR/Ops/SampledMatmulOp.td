//===- SampledMatmulOp.td - tk.sampled_matmul --------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_SAMPLEDMATMULOP_TD
#define TK_DIALECT_TK_IR_OPS_SAMPLEDMATMULOP_TD

include "tk/Dialect/Tk/IR/TensorOpBase.td"

def Tk_SampledMatmulOp : Tk_TensorOp<"sampled_matmul"> {
  let summary = "The elements of a dense product that a sparse pattern names";
  let description = [{
    ```mlir
    %v = tk.sampled_matmul csr(%offsets, %columns), %a, %b
      : (tensor<?xi32>, tensor<?xi32>, tensor<?x64xf32>, tensor<?x64xf32>) -> tensor<?xf32>
    %s = tk.sampled_matmul coo(%indices), %q, %k
      : (tensor<?x2xi64>, tensor<?x8x16xf32>, tensor<?x8x16xf32>) -> tensor<?x8xf32>
    ```

    Also known as SDDMM. The pattern has one of the forms of `tk.sparse_matmul`,
    without values. `a` is M x D and `b` is K x D. The entry at (r, c) gives the
    sum over d of a[r, d] · b[c, d], with no conjugate, and the result lists
    these in the entries' order. With *heads*, `a` is M x H x D, `b` is K x H x D,
    and the result is nnz x H.

    | keyword | meaning |
    |---|---|
    | `out_of_bounds(error)` | The default. An entry outside M x K fails the call, and so do CSR offsets that decrease, do not start at 0 or do not end at nnz. |
    | `out_of_bounds(skip)` | Such an entry gives 0, and so does one in no row. Offsets are clamped to [0, nnz], and a reversed range is empty. An entry in several rows gets its result from the last. |
    | `deterministic` | Every run gives the same bits. |

    Constraints:

    - (C1) The elements are *float*, *complex*, `i32` or `i64`.
    - (C2) `a`, `b` and the result have the same element type.
    - (C3) The pattern has one of the three forms. `indices`, `rows`, `columns`
      and `offsets` each have an *index* element type, not necessarily the same.
    - (C4) `a` has rank 2 or 3, and `b` agrees with it but for its first size.
    - (C5) The shape of `indices` agrees with nnz x 2, and those of `rows` and
      `columns` with nnz.
    - (C6) `offsets` is a vector whose size agrees with the rows of `a` plus one.
    - (C7) The result agrees with nnz, and any heads.
  }];
  let arguments = (ins
    Tk_SparseFormatAttr:$format,
    Variadic<AnyRankedTensor>:$structure,
    AnyRankedTensor:$lhs,
    AnyRankedTensor:$rhs,
    Tk_DefaultOutOfBounds:$out_of_bounds,
    UnitAttr:$deterministic);
  let assemblyFormat = [{
    custom<Keyword>($format) `(` $structure `)` `,` $lhs `,` $rhs
    oilist(`out_of_bounds` `(` custom<Keyword>($out_of_bounds) `)`
         | `deterministic` $deterministic)
    attr-dict `:`
    custom<SparseTypes>(type($structure), type($lhs), type($rhs))
    `->` qualified(type($result))
  }];
}

#endif // TK_DIALECT_TK_IR_OPS_SAMPLEDMATMULOP_TD
