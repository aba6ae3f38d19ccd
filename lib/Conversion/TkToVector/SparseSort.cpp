//===- SparseSort.cpp - COO and adjoints, sorted into CSR -----------------===//
//
// A counting sort. Each thread counts the rows of its share of the entries, the
// counts become each thread's place in each row, and the threads move their
// entries there. It is stable, so the shares do not show in the result.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

using namespace mlir;
using namespace mlir::tk;

void tk::forEachEntry(const SparseView &view, Val share, Val numShares,
                      function_ref<void(Val, Val, Val)> visit) {
  Emitter &e = share.getEmitter();
  auto visitIfInBounds = [&](Val entry, Val row) {
    e.when(view.skipsBadEntries() ? view.isInBounds(entry) : e.boolean(true),
           [&] {
             Val column = view.getColumn(entry);
             if (view.isAdjoint())
               std::swap(row, column);
             visit(entry, row, column);
           });
  };
  Val total =
      view.isCsr() ? view.getSparseShape().front() : view.entries.getSize();
  Val size = ceilDiv(total, numShares);
  e.loop(share * size, min((share + 1) * size, total), 1, [&](Val i) {
    if (!view.isCsr())
      return visitIfInBounds(i, view.getRow(i));
    auto [begin, end] = view.getRange(i);
    e.loop(begin, end, 1, [&](Val entry) { visitIfInBounds(entry, i); });
  });
}

void tk::withSortedEntries(const SparseView &view,
                           function_ref<void(const SparseRows &)> use) {
  Val numRows = view.rows.getSize(), numEntries = view.entries.getSize();
  Emitter &e = numRows.getEmitter();
  Type index = e.getIndexType();
  // Each share has a counter for every row, so it needs as many entries.
  Val numShares =
      min(countThreadsFor(4 * numEntries), max(numEntries / numRows, 1));
  Buffer places = Buffer::onHeap(index, numShares * numRows);
  Buffer offsets = Buffer::onHeap(index, numRows + 1);
  Buffer columns = Buffer::onHeap(index, numEntries);
  Buffer values =
      Buffer::onHeap(view.values.getElement().getWideType(), numEntries);
  auto advance = [&](Val share, Val row) {
    Val place = places.get(share * numRows + row);
    places.set(share * numRows + row, place + 1);
    return place;
  };

  e.parallel(numShares, [&](Val share) {
    e.loop(0, numRows, 1,
           [&](Val row) { places.set(share * numRows + row, 0); });
    forEachEntry(view, share, numShares,
                 [&](Val, Val row, Val) { advance(share, row); });
  });
  Vals total =
      e.loop(0, numRows, 1, {e.index(0)}, [&](Val row, const Vals &in) {
        offsets.set(row, in[0]);
        return e.loop(0, numShares, 1, in,
                      [&](Val share, const Vals &next) -> Vals {
                        Val count = places.get(share * numRows + row);
                        places.set(share * numRows + row, next[0]);
                        return {next[0] + count};
                      });
      });
  offsets.set(numRows, total[0]);
  e.parallel(numShares, [&](Val share) {
    forEachEntry(view, share, numShares, [&](Val entry, Val row, Val column) {
      Val place = advance(share, row);
      columns.set(place, column);
      values.store(view.getValue(entry), place);
    });
  });

  use({[&](Val row) {
         Val begin = offsets.get(row);
         return std::pair(begin, offsets.get(row + 1));
       },
       [&](Val entry) { return columns.get(entry); },
       [&](Val entry, Lanes lanes) { return values.load(entry, lanes); },
       total[0], /*hasBadColumns=*/false});
  for (const Buffer &buffer : {places, offsets, columns, values})
    buffer.free();
}
