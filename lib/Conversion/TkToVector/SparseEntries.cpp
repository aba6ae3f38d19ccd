//===- SparseEntries.cpp - The entries of op(A), as they come -------------===//

#include "Sparse.h"

using namespace mlir;
using namespace mlir::tk;

/// A batch of CSR rows with more entries than this is taken row by row.
static constexpr int64_t kBatchRows = 64, kBatchEntries = 4096;

/// The row and column in op(A) of an entry that stands in `row` of A.
static std::pair<Val, Val> locate(const SparseView &view, Val entry, Val row) {
  Val column = view.getColumn(entry);
  return view.isAdjoint() ? std::pair(column, row) : std::pair(row, column);
}

/// A loop over each short row would end in a mispredicted branch. This one
/// takes all entries of the rows [from, to), and looks up the row of each.
static void takeInOneLoop(const SparseView &view, Val from, Val to,
                          function_ref<void(Val entry, Val row)> visit) {
  constexpr int64_t kLanes = 32;
  Emitter &e = from.getEmitter();
  Buffer rows = Buffer::onStack(e, e.getI8Type(), kBatchEntries + kLanes);
  Val first = view.getOffset(from);
  // What a row spills, the next one overwrites.
  e.loop(from, to, 1, [&](Val row) {
    auto [begin, end] = view.getRange(row);
    e.loop(begin - first, max(end, begin + 1) - first, kLanes,
           [&](Val i) { rows.set(i, (row - from).to(e.getI8Type()), kLanes); });
  });
  e.loop(first, view.getOffset(to), 1, [&](Val entry) {
    visit(entry, from + rows.get(entry - first).to(e.getIndexType()));
  });
}

void tk::forEachEntry(const SparseView &view, const BadEntries &bad, Val share,
                      Val numShares, function_ref<void(Val, Val, Val)> visit) {
  Emitter &e = share.getEmitter();
  auto visitIfGood = [&](Val entry, Val rowOfA) {
    bad.guard(entry, view.isInBounds(entry), {}, [&] {
      auto [row, column] = locate(view, entry, rowOfA);
      visit(entry, row, column);
      return Vals();
    });
  };
  auto [first, last] = getEvenShare(view.isCsr() ? view.getSparseShape().front()
                                                 : view.entries.getSize(),
                                    share, numShares);
  if (!view.isCsr())
    return e.loop(first, last, 1,
                  [&](Val i) { visitIfGood(i, view.getRow(i)); });
  auto takeRowByRow = [&](Val from, Val to) {
    e.loop(from, to, 1, [&](Val row) {
      auto [begin, end] = view.getRange(row);
      e.loop(begin, end, 1, [&](Val entry) { visitIfGood(entry, row); });
    });
  };
  // Clamped offsets may be out of order, and wider rows hide a misprediction.
  if (view.skipsBadEntries() || !view.columns.getSize().is(1))
    return takeRowByRow(first, last);
  forEachRange(e, first, last, kBatchRows, [&](Val from, Val to) {
    e.when(
        view.getOffset(to) - view.getOffset(from) <= kBatchEntries,
        [&] { takeInOneLoop(view, from, to, visitIfGood); },
        [&] { takeRowByRow(from, to); });
  });
}
