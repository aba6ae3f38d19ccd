//===- SegmentSoftmaxOp.td - tk.segment_softmax ------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_SEGMENTSOFTMAXOP_TD
#define TK_DIALECT_TK_IR_OPS_SEGMENTSOFTMAXOP_TD

include "tk/Dialect/Tk/IR/TensorOpBase.td"

def Tk_SegmentSoftmaxOp : Tk_TensorOp<"segment_softmax"> {
  let summary = "Softmax over the entries that share a segment";
  let description = [{
    ```mlir
    %w = tk.segment_softmax offsets(%offsets), %x log zero_if_masked
      : (tensor<?xi32>, tensor<?x8xf32>) -> tensor<?x8xf32>
    %v = tk.segment_softmax ids(%ids) count(%n), %y deterministic
      : (tensor<?xi64>, tensor<?xf32>) -> tensor<?xf32>
    ```

    This is `tk.softmax`, with its special values and its bounds, over the
    *entries* of dimension 0 that share a segment. Each position in the other
    dimensions stands apart. Segments may be empty.

    | form | entry e is in |
    |---|---|
    | `offsets(%offsets)` | the segment s with `offsets[s] <= e < offsets[s + 1]` |
    | `ids(%ids) count(%n)` | segment `ids[e]`, of n; they come in any order |

    The count is a constant or an `index` value. Scratch memory is at most
    proportional to it plus the size of the input.

    | keyword | meaning |
    |---|---|
    | `log`, `zero_if_masked` | As in `tk.softmax`. |
    | `out_of_bounds(error)` | The default. An id outside [0, n) fails the call, and so do offsets that decrease, do not start at 0 or do not end at the number of entries. |
    | `out_of_bounds(skip)` | An entry in no segment gives 0 (-inf under `log`). Offsets are clamped, and a reversed range is empty. An entry in several ranges gets its result from the last. |
    | `deterministic` | Every run gives the same bits. |

    Constraints:

    - (C1) The elements are *float*.
    - (C2) The rank is 1 or more.
    - (C3) `offsets` or `ids` is a vector with an *index* element type.
    - (C4) There is at least one offset. The size of `ids` agrees with the number
      of entries.
    - (C5) `ids` has a count that is not negative, and `offsets` has none.
    - (C6) The result has the type of the input.
  }];
  let arguments = (ins
    Tk_GroupingAttr:$grouping,
    AnyRankedTensor:$segments,
    Optional<Index>:$dynamic_count,
    OptionalAttr<SI64Attr>:$static_count,
    AnyRankedTensor:$input,
    UnitAttr:$log,
    UnitAttr:$zero_if_masked,
    Tk_DefaultOutOfBounds:$out_of_bounds,
    UnitAttr:$deterministic);
  let assemblyFormat = [{
    custom<Keyword>($grouping) `(` $segments `)`
    `` custom<Count>($static_count, $dynamic_count) `,` $input
    oilist(`log` $log | `zero_if_masked` $zero_if_masked
         | `out_of_bounds` `(` custom<Keyword>($out_of_bounds) `)`
         | `deterministic` $deterministic)
    attr-dict `:` ` ` `(` qualified(type($segments)) `,` qualified(type($input)) `)`
    `->` qualified(type($result))
  }];
  let extraClassDeclaration = [{
    /// The number of segments, in either form.
    Value buildCount(OpBuilder &builder);
  }];
  let hasFolder = 1;
}

#endif // TK_DIALECT_TK_IR_OPS_SEGMENTSOFTMAXOP_TD
