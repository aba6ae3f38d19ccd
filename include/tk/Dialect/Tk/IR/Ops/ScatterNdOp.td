//===- ScatterNdOp.td - tk.scatter_nd ----------------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_SCATTERNDOP_TD
#define TK_DIALECT_TK_IR_OPS_SCATTERNDOP_TD

include "tk/Dialect/Tk/IR/KernelOpBase.td"
include "tk/Dialect/Tk/IR/TensorOpBase.td"

def Tk_ScatterNdOp : Tk_TensorOp<"scatter_nd", [DestinationStyleOpInterface]> {
  let summary = "Combines updates into the slices that indices name";
  let description = [{
    ```mlir
    %y = tk.scatter_nd add %dest, %indices, %updates
      : (tensor<?x128xf32>, tensor<?x1xi64>, tensor<?x128xf32>) -> tensor<?x128xf32>
    %z = tk.scatter_nd assign %grid, %points, %values out_of_bounds(skip) wrap_negative
      : (tensor<8x8xf16>, tensor<4x5x2xi32>, tensor<4x5xf16>) -> tensor<8x8xf16>
    %w = tk.scatter_nd add %table, %columns, %parts axis(1)
      : (tensor<8x100xf32>, tensor<?x1xi64>, tensor<8x?xf32>) -> tensor<8x100xf32>
    ```

    An *index* is `depth` numbers. With a the `axis`, it names a place in the
    dimensions a to a + depth - 1 of `dest`. The first b dimensions, the
    `batch_dims`, are shared: each place in them has indices of its own. With S
    the shape of `dest`:

    | tensor | shape |
    |---|---|
    | `indices` | S[:b] x positions... x depth |
    | `updates` | S[:a] x positions... x S[a + depth:] |

    The result starts as `dest`. Then, for each position, the slice that its
    index names is combined with the slice of `updates` at that position. At
    depth 0, that slice is the whole tensor. PyTorch's `index_add` on dimension 1
    is `axis(1)`, and its `scatter_add` on the last of two is
    `axis(1) batch_dims(1)`.

    | kind | element types | new value |
    |---|---|---|
    | `assign` | *float*, *integer*, *complex*, `i1`, `index` | the update |
    | `add`, `sub`, `mul` | *float*, *integer*, *complex* | old + update, old - update, old · update |
    | `min`, `max` | *float*, *integer* | the smaller, the larger; NaN wins |

    Duplicate indices all combine. Under `assign` the last one in row-major order
    wins, whole slice, on every target. An `f16` or `bf16` sum rounds once: 1024
    `bf16` ones added to one element give 1024. Time and scratch memory follow
    the size of the updates, not of a donated destination.

    | keyword | meaning |
    |---|---|
    | `axis(a)`, `batch_dims(b)` | As above. Both are 0 by default. |
    | `out_of_bounds(error)` | The default. A component of an index outside its own dimension fails the call before anything is written. The message names the position, the index and the shape. |
    | `out_of_bounds(skip)` | Such an update is dropped. |
    | `wrap_negative` | The dimension's size is first added to a negative component. |
    | `unique` | A promise that no index occurs twice. Breaking it may give either value, but never touches other memory. |
    | `deterministic` | Every run gives the same bits. |

    Constraints:

    - (C1) The kind is in the table, and the elements have a type listed for it.
    - (C2) `dest` and `updates` have the same element type.
    - (C3) `indices` has an *index* element type.
    - (C4) `indices` has a last dimension, the depth, which is static and at most
      the rank of `dest` less `axis`.
    - (C5) The shapes of `indices` and `updates` agree with the table.
    - (C6) The result has the type of `dest`.
    - (C7) 0 <= `batch_dims` <= `axis` <= the rank of `dest`, and `indices` has
      more than `batch_dims` dimensions.
  }];
  let arguments = (ins
    Tk_CombinerKindAttr:$kind,
    AnyRankedTensor:$dest,
    AnyRankedTensor:$indices,
    AnyRankedTensor:$updates,
    Tk_DefaultOutOfBounds:$out_of_bounds,
    UnitAttr:$wrap_negative,
    UnitAttr:$unique,
    UnitAttr:$deterministic,
    Tk_DefaultZero:$axis,
    Tk_DefaultZero:$batch_dims);
  let assemblyFormat = [{
    custom<Keyword>($kind) $dest `,` $indices `,` $updates
    oilist(`axis` `(` $axis `)` | `batch_dims` `(` $batch_dims `)`
         | `out_of_bounds` `(` custom<Keyword>($out_of_bounds) `)`
         | `wrap_negative` $wrap_negative | `unique` $unique
         | `deterministic` $deterministic)
    attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    /// How many dimensions of `dest` one index names.
    int64_t getDepth() { return getIndices().getType().getShape().back(); }

    /// How many dimensions `indices` has before the last.
    int64_t getBatchRank() { return getIndices().getType().getRank() - 1; }

    MutableOperandRange getDpsInitsMutable() { return getDestMutable(); }
  }];
  let hasFolder = 1;
  let useCustomPropertiesEncoding = 1;
}

def Tk_ScatterKernelOp : Tk_KernelOp<Tk_ScatterNdOp,
    (ins Tk_CombinerKindAttr:$kind, I64Attr:$axis, I64Attr:$batch_dims,
         Variadic<Index>:$positions, Tk_OutOfBoundsAttr:$out_of_bounds,
         UnitAttr:$wrap_negative, UnitAttr:$unique, UnitAttr:$deterministic), [{
      $kind `axis` `(` $axis `)` `batch_dims` `(` $batch_dims `)`
      `positions` `[` $positions `]` `out_of_bounds` `` $out_of_bounds
      oilist(`wrap_negative` $wrap_negative | `unique` $unique
           | `deterministic` $deterministic)
    }], overrides = [{
      enum Body { kUpdates, kWriter, kIndices };

      bool readsInit() { return true; }
      SmallVector<BodyRole> getBodyRoles();
      int64_t getDepth();
    }], mnemonic = "scatter"> {
  let summary = "tk.scatter_nd in place, whose reader gives the updates";
  let description = [{
    Most elements are never written, so the writer must yield its argument. A
    third body yields the numbers of an index, over the batch dimensions and
    `positions`.
  }];
}

#endif // TK_DIALECT_TK_IR_OPS_SCATTERNDOP_TD
