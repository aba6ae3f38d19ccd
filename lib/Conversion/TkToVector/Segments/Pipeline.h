//===- Pipeline.h - All stages, on one block after another ------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_PIPELINE_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_PIPELINE_H

#include "Stages.h"

namespace mlir::tk {

/// The most bytes that an entry takes in one buffer of a stage; 0 if no stage
/// has a buffer.
Val getEntryBytes(const Machine &machine, const SegmentsView &view);

/// The stages of an op, with what they keep of fragments.
///
/// A fragment cannot be normalised until all of its segment has been measured.
/// So fragments run in *rounds*: round n goes as far as the nth softmax, and
/// measures it. Each round computes the stages before that again, so nothing is
/// kept for each entry. Whole segments run in the last round only.
class StagePipeline {
public:
  /// `shares` is null for an op without a grouping.
  StagePipeline(const Machine &machine, const SegmentsView &view,
                const EntryOrder &order, const SegmentShares *shares);
  void free() const;

  int64_t getLastRound() const { return softmaxes.size(); }
  /// After the tasks of `round` have joined.
  void merge(Val round) const;

  /// One task's buffers, for blocks of up to `capacity` entries.
  class Task {
  public:
    Task(const StagePipeline &pipeline, Val capacity);
    void free() const;

    EntryBlock getBlock(Val begin, Val end) const;
    void run(const EntryBlock &block, Val round) const;

  private:
    StageBuffer allocate(Type type, Val pitch);
    void listSegments(const EntryBlock &block) const;

    const StagePipeline &pipeline;
    Val capacity;
    SmallVector<Buffer> owned;
    /// By stage: what a softmax reads, what the writer is given, and what it
    /// gives. The last two may be one.
    SmallVector<std::optional<StageBuffer>> inputs, totals, results;
    std::optional<Buffer> segmentOf;
  };

private:
  Emitter &e;
  const Machine &machine;
  const SegmentsView &view;
  const EntryOrder &order;
  SmallVector<SegmentSoftmax, 1> softmaxes;
  SmallVector<SegmentTotals, 0> segmentTotals;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_PIPELINE_H
