//===- SegmentsView.h - The stages of tk.kernel.segments --------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_SEGMENTSVIEW_H
#define TK_LIB_KERNEL_SEGMENTSVIEW_H

#include "Combiner.h"
#include "View.h"

namespace mlir::tk {

/// The space of a stage is [entries, features..., terms..., segments, places].
/// Nothing in the op moves along `places`: it is for a schedule's own memory,
/// where entries stand in another order. The writer of a `segment` stage has
/// the segments along `entries`.
struct Stage {
  bool is(StageKind kind) const { return attr.getKind() == kind; }
  SmallVector<unsigned> getFeatureDims() const;
  SmallVector<unsigned> getTermDims() const;
  Val countFeatures() const;
  Val countTerms() const;
  /// Whether its reader asks which segment an entry is in.
  bool usesSegment() const;

  /// A total of nothing.
  Vals getInitial(int64_t width) const;
  /// `total`, combined with what the reader has given in the lanes in use.
  Vals accumulate(ArrayRef<Val> total, ArrayRef<Val> read, Lanes lanes) const;
  /// What the writer gets for an entry in no segment.
  Vals getDropped() const;

  StageAttr attr;
  Vals shape;
  Axis entries, segments, places;
  /// Neither knows yet where earlier stages are; see `Reader::withStages`.
  Reader reader;
  std::optional<Reader> epilogue;
  std::optional<Access> destination;
  /// How many segments the destination of a `segment` stage has room for. The
  /// op may have more.
  Val numStored;

  /// What the writer takes, and what it gives.
  ElementType element, result;
  Combiner combiner;
  /// Whether a later stage reads it.
  bool isUsed;
  /// Whether it reads an earlier one.
  bool readsStages;
};

struct SegmentsView {
  static SegmentsView get(Emitter &e, SegmentsKernelOp op);

  /// Whether the offsets or ids may be bad.
  bool skips() const;
  /// Whether any destination has an element. If none has, the sizes are not
  /// bounded by any memory.
  Val hasResults() const;
  /// An offset or an id, as an index value.
  Val getListed(Term position, Lanes lanes = {}) const;
  /// The entries between two offsets; clamped, if need be.
  std::pair<Val, Val> getRange(Val segment) const;

  SmallVector<Stage, 0> stages;
  std::optional<Grouping> grouping;
  /// The next three are only for an op with a grouping.
  std::optional<Reader> list;
  Val listSize, numSegments;
  Val numEntries;

  SegmentsKernelOp op;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_SEGMENTSVIEW_H
