//===- SparseSort.cpp - COO and adjoints, sorted into CSR -----------------===//

#include "SparseSort.h"

using namespace mlir;
using namespace mlir::tk;

EntrySorter::EntrySorter(const SparseView &view)
    : view(view), e(view.rows.getSize().getEmitter()),
      givenColumns(view.isAdjoint() ? view.rowsOrOffsets : view.entryColumns),
      rows(
          view.rows.getSize(), view.entries.getSize(),
          [&view](Term entry, Lanes lanes) {
            return view.getResultRow(entry, lanes);
          },
          // For one column, the test costs more than the order saves.
          (view.columns.getSize() != 1) & !view.isCsr()),
      columns(Buffer::onHeap(view.isCsr() ? e.getIndexType()
                                          : givenColumns.getElement().getType(),
                             select(wasSorted(), 0, view.entries.getSize()))),
      values(Buffer::onHeap(view.values.getElement().getType(),
                            select(wasSorted(), 0, view.entries.getSize()))) {}

void EntrySorter::free() const {
  rows.free();
  columns.free();
  values.free();
}

EntrySorter::List EntrySorter::choose(const Access &given,
                                      const Buffer &sorted) const {
  Val isSorted = wasSorted();
  if (isSorted.is(false))
    return {sorted, e.index(0), e.index(1)};
  return {Buffer::select(isSorted, given.getBuffer(), sorted),
          select(isSorted, given.getOffset(), 0),
          select(isSorted, given.getStride(view.entries), 1)};
}

SparseRows EntrySorter::sort(const BadEntries &bad) const {
  auto visitShare = [&](Val share, Val numShares, SegmentSort::Visitor visit) {
    forEachEntry(
        view, bad, share, numShares, [&](Val entry, Val row, Val column) {
          visit(entry, row, [&](Val place) {
            columns.set(place, column);
            values.store(view.values.at(view.entries, entry).load(), place);
          });
        });
  };
  SegmentList sorted = rows.sort(visitShare, [&](Val place) {
    columns.prefetch(place, /*forWriting=*/true);
    values.prefetch(place, /*forWriting=*/true);
  });
  List columnList = choose(givenColumns, columns);
  List valueList = choose(view.values, values);
  return {sorted.getRange,
          [this, columnList](Val entry) {
            return columnList.load(entry)[0].to(e.getIndexType());
          },
          [this, valueList](Val entry) {
            Vals value = valueList.load(entry);
            return view.isAdjoint() ? conjugate(value) : value;
          },
          sorted.numEntries,
          sorted.areInOrder,
          bad};
}
