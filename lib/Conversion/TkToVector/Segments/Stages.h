//===- Stages.h - What each kind of stage does to a block -------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_STAGES_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_STAGES_H

#include "Block.h"
#include "SoftmaxFormula.h"

namespace mlir::tk {

/// Combines the terms of each entry of `block`, into `totals`.
void combineTerms(const EntryBlock &block, const Stage &stage,
                  const StageBuffer &totals);

/// A `softmax` stage. A fragment meets it twice: first to *measure* its own
/// maximum and sum, and then, once those are merged, to be normalised.
class SegmentSoftmax {
public:
  SegmentSoftmax(const Machine &machine, const Stage &stage,
                 const SegmentShares &shares);
  void free() const;

  /// The elements for each entry in its two buffers.
  static Val getPitch(const Machine &machine, const Stage &stage);

  /// Takes `input` to `output`, unless `block` is a fragment and it `measures`.
  void run(const EntryBlock &block, const Buffer &input, const Buffer &output,
           Val measures) const;
  /// Gives each fragment the measures of its whole segment.
  void merge() const;

private:
  struct Line;
  Val spread(Val vector, function_ref<Val(Val, Val)> combine) const;
  Val findMaximum(const Line &line) const;
  Val sumExponentials(const Line &line, Val shift) const;
  void normalize(const Line &line, Val shift, Val sum) const;

  Emitter &e;
  SoftmaxFormula formula;
  const SegmentShares &shares;
  Type type;
  int64_t width;
  /// A vector has one step down each of its columns, or several down all.
  Val pitch, step;
  /// `step` of each for a fragment.
  Buffer maxima, sums;
};

/// An op with ids whose only stage is a softmax in f32, without features.
void emitSoftmaxOnCopies(const Machine &machine, const SegmentsView &view);

/// A `segment` stage.
class SegmentTotals {
public:
  SegmentTotals(const Machine &machine, const Stage &stage,
                const SegmentShares &shares);
  void free() const { partial.free(); }

  void run(const EntryBlock &block) const;
  /// Writes the segments that were cut.
  void merge() const;

private:
  struct Tile;
  void combineTile(const EntryBlock &block, const Tile &tile) const;
  void combinePanel(const EntryBlock &block, Tile tile, Term numColumns) const;

  Emitter &e;
  const Machine &machine;
  const Stage &stage;
  const SegmentShares &shares;
  Writer writer;
  int64_t width, maxVectors;
  /// All features, for each fragment.
  Buffer partial;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_STAGES_H
