//===- Stages.h - What each kind of stage does to a span --------*- C++ -*-===//
//
// The whole warp must take part in each of these.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_STAGES_H
#define TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_STAGES_H

#include "Conversion/TkToGPU/Softmax/Normalizer.h"
#include "Worker.h"

namespace mlir::tk::device {

void runEntryStage(const Worker &worker);

/// A `softmax` stage. A fragment meets it twice: first to *measure* its own
/// statistics, and then, once those are merged, to be normalised.
class SoftmaxStage {
public:
  /// On the host.
  SoftmaxStage(const Layout &layout, const Fragments &fragments);
  void free() const;

  void measure(const Worker &worker) const;
  void merge(const Merge &merge, const Turn &turn) const;
  void run(const Worker &worker) const;

private:
  Normalizer getNormalizer(const Features &features) const;
  /// Also fills the stage's input. The result is no good unless `isWanted`.
  Statistics findStatistics(const Worker &worker, const Features &features,
                            Val isWanted) const;
  Statistics load(Val fragment, const Features &features) const;
  void store(Statistics statistics, Val fragment,
             const Features &features) const;

  Emitter &e;
  const Layout &layout;
  /// All features, for each fragment.
  Buffer maxima, sums;
};

/// A `segment` stage.
class SegmentStage {
public:
  /// On the host.
  SegmentStage(const Layout &layout, const Fragments &fragments);
  void free() const { totals.free(); }

  void run(const Worker &worker) const;
  void merge(const Merge &merge, const Turn &turn) const;

private:
  /// Combines what the members hold, if `exists`. That is written if it
  /// `isComplete`, and else kept for `fragment`.
  void finish(const Vals &own, const Features &features, Val exists,
              Val isComplete, Val segment, Val fragment) const;
  Val getOffset(Val fragment, const Features &features) const {
    return fragment * layout.features.getSize() + features.first;
  }

  Emitter &e;
  const Layout &layout;
  const Stage &stage;
  /// All features, for each fragment.
  Buffer totals;
};

} // namespace mlir::tk::device

#endif // TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_STAGES_H
