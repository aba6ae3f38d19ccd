//===- SparseShares.cpp - The rows of op(A), shared out -------------------===//

#include "SparseShares.h"

using namespace mlir;
using namespace mlir::tk;

/// With as many entries as columns, the sums take room in proportion to the
/// entries.
static Val chooseFragmentSize(const SparseView &view) {
  Val all = view.entries.getSize();
  int64_t fewest = getCpu(all).fragmentEntries;
  return (all <= fewest).is(true) ? all : max(view.columns.getSize(), fewest);
}

RowShares::RowShares(const SparseView &view, const SparseRows &a)
    : SegmentShares(
          {view.rows.getSize(), a.numEntries, a.getRange, a.areOffsetsInOrder},
          chooseFragmentSize(view), view.entries.getSize()),
      view(view),
      sums(Buffer::onHeap(view.dense.getElement().getWideType(),
                          countFragments() * view.columns.getSize()),
           {countFragments(), view.columns.getSize()}) {}

void RowShares::write(const Span &span,
                      function_ref<void(const Writer &)> toResult,
                      function_ref<void(const Writer &)> toScratch) const {
  span.number.getEmitter().when(
      likely(!span.isFragment),
      [&] { toResult(view.writer.at(view.rows, span.number)); },
      [&] { toScratch(Writer(sums.at(view.rows, span.number))); });
}

void RowShares::finish(int64_t width) const {
  forEachLongSegment([&](Val row, Val first, Val last) {
    Emitter &e = row.getEmitter();
    forEachVector(e, 0, view.columns.getSize(), width, [&](Val i, Lanes lanes) {
      auto load = [&](Val fragment) {
        return sums.at(view.rows, fragment).load(view.columns, i, lanes);
      };
      Vals total = e.loop(first + 1, last, 1, load(first),
                          [&](Val fragment, const Vals &sum) {
                            return add(sum, load(fragment));
                          });
      view.writer.at(view.rows, row).write(total, view.columns, i, lanes);
    });
  });
  sums.getBuffer().free();
  free();
}
