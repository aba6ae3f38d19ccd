//===- Layout.h - How a team's threads share a stage ------------*- C++ -*-===//
//
// Neighbouring threads take neighbouring terms, or else vectors of features.
// The members of the team take the entries in turn. For 32 threads:
//
//   stage                       terms x features x members
//   dot products of 2 x 64        8   x    2     x    2
//   softmax of 8 heads            1   x    8     x    4
//   sums of 8 x 8, in vectors     1   x   16     x    2
//
// Sizes alone decide this, so alignment changes no bit of a result.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_LAYOUT_H
#define TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_LAYOUT_H

#include "Kernel/GPU/Alignment.h"
#include "Kernel/GPU/Team.h"
#include "Kernel/SegmentsView.h"

namespace mlir::tk::device {

/// Where several teams take one span, each takes every 2^`logCount`th panel.
struct Turn {
  Val number, logCount;
};

/// A thread's part of a *panel*: the features that a team takes at once.
struct Features {
  Val first;
  int64_t width;
  /// If not, they repeat the last ones.
  Val exist;
};

/// One of a member's items. One that does not exist repeats another of its own.
struct Item {
  Val number, exists;
};

class Layout {
public:
  /// On the host.
  explicit Layout(const Stage &stage);
  /// The threads that one entry can keep busy with whole vectors.
  Val getLogThreadsPerEntry() const;
  /// Shares out a team, of which 2^`logBusyMembers` members would have entries.
  void fit(Val logTeam, Val logBusyMembers);
  Val getLogPanels() const;

  bool hasTerms() const { return !stage.getTermDims().empty(); }
  /// Calls `body` in all threads of the warp, for the panels of their turn.
  void forEachPanel(const Turn &turn,
                    function_ref<void(const Features &)> body) const;

  const Stage &stage;
  Axis features, terms;
  /// They lie along the terms if there are any, and else along the features.
  Vectors vectors;
  /// The neighbours that a thread takes, whether or not they are aligned.
  Val chunk;
  /// Its columns are the terms and the features.
  TeamShape shape;
  Val logTermThreads;

private:
  Val countFeatureChunks() const;
};

/// Takes the member's share of `count` items through `step`, a batch at a time,
/// and carries a state. Each batch has an item that exists, unless the whole
/// warp makes the same steps, `inStep`.
Vals forEachBatch(const Team &team, Val count, const Vals &initial,
                  function_ref<Vals(ArrayRef<Item>, const Vals &)> step,
                  bool inStep = false);

} // namespace mlir::tk::device

#endif // TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_LAYOUT_H
