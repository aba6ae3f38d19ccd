//===- SparseInPlace.cpp - Few entries, added into the result -------------===//
//
// With few entries for each row, clearing and merging a private copy would cost
// more than they do.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

using namespace mlir;
using namespace mlir::tk;

bool tk::canAddInPlace(const SparseView &view) {
  if (!view.writer.isPlain())
    return false;
  return !view.writer.getDestination().getElement().isNarrow();
}

static void clear(const Access &result, const SparseView &view, int64_t width) {
  Val numRows = view.rows.getSize(), size = view.columns.getSize();
  Emitter &e = size.getEmitter();
  Vals zero = result.getElement().getZero(e);
  auto clearRange = [&](const Access &start, Val begin, Val end) {
    forEachVector(e, begin, end, width, [&](Val i, Lanes lanes) {
      start.store(zero, view.columns, i, lanes);
    });
  };
  Val isFlat =
      result.getStride(view.rows) == size * result.getStride(view.columns);
  parallelRanges(e, numRows, size, [&](Val from, Val to) {
    e.when(
        isFlat, [&] { clearRange(result, from * size, to * size); },
        [&] {
          e.loop(from, to, 1, [&](Val row) {
            clearRange(result.at(view.rows, row), e.index(0), size);
          });
        });
  });
}

/// Fetches the rows that a later entry than `entry` reads and writes.
static void prefetchRows(const SparseView &view, Val entry) {
  Val ahead = min(entry + getCpu(entry).sparsePrefetchEntries,
                  view.entries.getSize() - 1);
  view.writer.getDestination()
      .at(view.rows, view.getResultRow(ahead))
      .prefetch(/*forWriting=*/true);
  if (!view.isCsr())
    view.dense.at(view.inner, view.getDenseRow(ahead)).prefetch();
}

static void addEntries(const SparseView &view, const BadEntries &bad,
                       int64_t width) {
  Val size = view.columns.getSize();
  Emitter &e = size.getEmitter();
  Val share = e.index(0), numShares = e.index(1);
  const Access &result = view.writer.getDestination();
  if (size.is(1) && view.isCsr())
    return forEachProduct(view, bad, share, numShares, width,
                          [&](Val row, const Vals &product) {
                            Access sum = result.at(view.rows, row);
                            sum.store(add(sum.load(), product));
                          });
  width = fitWidth(width, size);
  forEachEntry(view, bad, share, numShares, [&](Val entry, Val row, Val k) {
    prefetchRows(view, entry);
    Vals value = splatParts(view.getValue(entry), width);
    Reader b = view.dense.at(view.inner, k);
    Access sums = result.at(view.rows, row);
    forEachVector(e, 0, size, width, [&](Val i, Lanes lanes) {
      Vals factor = b.read(view.columns, i, lanes);
      sums.store(multiplyAdd(value, factor, sums.load(view.columns, i, lanes)),
                 view.columns, i, lanes);
    });
  });
}

void tk::multiplyInPlace(const Machine &machine, const SparseView &view,
                         const BadEntries &bad) {
  const Access &result = view.writer.getDestination();
  int64_t width = machine.getWidth(result.getElement());
  clear(result, view, width);
  Val size = view.columns.getSize();
  size.getEmitter().when(
      size == 1, [&] { addEntries(view.asVector(), bad, width); },
      [&] { addEntries(view, bad, width); });
}
