//===- Pipeline.h - The launches that take spans through stages -*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_PIPELINE_H
#define TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_PIPELINE_H

#include "Stages.h"

namespace mlir::tk::device {

/// Some neighbouring stages, which one team runs on each span.
///
/// A fragment cannot be normalised until all of its segment has been measured.
/// So for each softmax, an earlier launch takes the fragments as far as that,
/// and later ones compute those stages again.
class StagePipeline {
public:
  /// In a kernel: the buffers of all the op's stages.
  struct Memory {
    SmallVector<StageBuffers> buffers;
    Val firstSlot;
  };
  using MemorySource = function_ref<Memory(const Span &)>;

  /// The op's stages [first, last), for teams of at least 2^`logLeastTeam`.
  StagePipeline(const SegmentsView &view, const Places &places, unsigned first,
                unsigned last, Val logLeastTeam);

  Val getLogTeam() const { return logTeam; }
  /// If `sharesMemory`, stages pass their results on in shared memory.
  void launch(const Fragments &fragments, MemorySource getMemory,
              bool sharesMemory) const;

private:
  class Launches;

  const SegmentsView &view;
  const Places &places;
  unsigned first;
  SmallVector<Layout, 0> layouts;
  Val logTeam;
};

} // namespace mlir::tk::device

#endif // TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_PIPELINE_H
