//===- SegmentsKernelOp.td - tk.kernel.segments ------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_SEGMENTSKERNELOP_TD
#define TK_DIALECT_TK_IR_OPS_SEGMENTSKERNELOP_TD

include "tk/Dialect/Tk/IR/KernelOpBase.td"

def Tk_SegmentsKernelOp : Tk_KernelOpBase<"segments", "segments",
    (ins Index:$num_entries, OptionalAttr<Tk_GroupingAttr>:$grouping,
         Optional<Index>:$count, Tk_OutOfBoundsAttr:$out_of_bounds,
         TypedArrayAttrBase<Tk_StageAttr, "stages">:$stages,
         Variadic<Index>:$sizes), [{
      `entries` `(` $num_entries `)` (`by` `` $grouping^ `count` `(` $count `)`)?
      `out_of_bounds` `` $out_of_bounds $stages `sizes` `[` $sizes `]`
    }], overrides = [{
      SmallVector<BodyRole> getBodyRoles();

      StageAttr getStage(unsigned stage) {
        return cast<StageAttr>(getStages()[stage]);
      }
      /// The sizes of a stage's reader, after the entries.
      OperandRange getStageSizes(unsigned stage);
    }], hasOneInit = 0> {
  let summary = "Ops over one list of entries, run segment by segment";
  let description = [{
    The kernel op of `tk.segment_softmax`, of `tk.sampled_matmul`, of
    `tk.sparse_matmul` with heads, and of whole chains of such ops.

    Each *stage* has a reader and a writer, in that order. Its reader's space is
    [entries, features..., terms...], and one dimension past that gives the
    entry's segment.

    | kind | combines | the writer's space |
    |---|---|---|
    | `entry` | the terms | [entries, features...] |
    | `softmax` | nothing; normalises within a segment | [entries, features...] |
    | `segment` | the entries of a segment | [segments, features...] |

    Only `entry` has terms. If a reader yields two elements, the stage sums their
    products from +0 on. Stages that are `stored` have the destinations, in order.
    Later stages read what a writer gives for an entry with `tk.kernel.stage`.

    With a grouping, a last body gives the offsets or the ids. Under
    `out_of_bounds<error>` these have been checked. Under `<skip>`, the writer of
    an entry in no segment gets 0, or -inf from a `log` softmax.
  }];
  let hasVerifier = 1;
}

def Tk_KernelStageOp
    : Tk_Op<"kernel.stage", [NoMemoryEffect, HasParent<"SegmentsKernelOp">]> {
  let summary = "What an earlier stage gives for this entry";
  let description = [{
    `map` takes this body's space to that of the stage's writer.
  }];
  let arguments = (ins I64Attr:$stage, AffineMapAttr:$map);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$stage `by` $map attr-dict `:` type($result)";
  let hasVerifier = 1;
}

#endif // TK_DIALECT_TK_IR_OPS_SEGMENTSKERNELOP_TD
