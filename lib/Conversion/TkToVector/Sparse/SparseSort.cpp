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

EntrySorter::List EntrySorter::choose(const Reader &given,
                                      const Buffer &sorted) const {
  if (wasSorted().is(false))
    return [sorted](Val entry) { return sorted.load(entry); };
  if (!given.isPlain())
    return [this, given, sorted](Val entry) {
      return e.choose(
          wasSorted(), [&] { return given.at(view.entries, entry).read(); },
          [&] { return sorted.load(entry); });
    };
  // Between two lists in memory, the choice is made once for all entries.
  const Access &list = given.getInputs().front();
  Buffer buffer = Buffer::select(wasSorted(), list.getBuffer(), sorted);
  Val offset = select(wasSorted(), list.getOffset(), 0);
  Val stride = select(wasSorted(), list.getStride(view.entries), 1);
  return [=](Val entry) { return buffer.load(offset + entry * stride); };
}

SparseRows EntrySorter::sort(const BadEntries &bad) const {
  auto visitShare = [&](Val share, Val numShares, SegmentSort::Visitor visit) {
    forEachEntry(
        view, bad, share, numShares, [&](Val entry, Val row, Val column) {
          visit(entry, row, [&](Val place) {
            columns.set(place, column);
            values.store(view.values.at(view.entries, entry).read(), place);
          });
        });
  };
  SegmentList sorted = rows.sort(visitShare, {columns, values});
  List columnList = choose(givenColumns, columns);
  List valueList = choose(view.values, values);
  return {sorted.getRange,
          [this, columnList](Val entry) {
            return columnList(entry)[0].to(e.getIndexType());
          },
          [this, valueList](Val entry) {
            Vals value = valueList(entry);
            return view.isAdjoint() ? conjugate(value) : value;
          },
          [this](Val entry) {
            Val size = view.entries.getSize();
            e.when(
                wasSorted(),
                [&] {
                  for (const Reader &list : {givenColumns, view.values})
                    prefetchList(list, view.entries, entry);
                },
                [&] {
                  for (const Buffer &list : {columns, values})
                    prefetchList(Reader(Access(list, size)), view.entries,
                                 entry);
                });
          },
          sorted.numEntries,
          sorted.areInOrder,
          bad};
}
