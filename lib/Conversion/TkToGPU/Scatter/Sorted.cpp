//===- Sorted.cpp - A scatter that writes each row once -------------------===//
//
// Sorting brings the updates of a row together. If rows have many, each row is
// a segment. If not, a team would have little to load at a time, and the sorted
// positions are cut into *spans*. One launch applies the rows that lie within a
// span, and a segment for each span takes the row that goes on past its end:
//
//   rows      | 1 3 3 4 6 6 7 7 | 7 7 8 9 9 9 9 9 | 9 9 9 9 9 9 9 9 | 9 ...
//   spans       ^ ^^^ ^ ^^^           ^
//   segments                ^^^^^^^^^   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
//
//===----------------------------------------------------------------------===//

#include "Slices.h"

#include "Kernel/GPU/Device.h"
#include "Kernel/GPU/Sort.h"
#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// From here on the sort takes a fourth pass, and a launch for spans would be
/// the eleventh.
static constexpr int64_t kMaxRowsWithSpans = (1 << 24) - 1;

/// Applies the rows that lie within the span from `first` on.
static void applySpan(const ScatterView &view, const SortedEntries &sorted,
                      Val first, Columns columns) {
  Emitter &e = first.getEmitter();
  int64_t size = e.getGpu().sortedSpan;
  Vals rows = sorted.getRows(first, size);
  Vals updates = sorted.getEntries(first, size);
  Val before = sorted.getRowBefore(first);
  Val after = sorted.getRowOrEnd(first + size);
  rows.push_back(after);
  Vals ends;
  Val hasAny = e.boolean(false);
  for (int64_t i : llvm::seq(size)) {
    ends.push_back((before < rows[i]) & (rows[i] != rows[i + 1]));
    hasAny = hasAny | ends.back();
  }

  e.when(hasAny, [&] {
    // All loads come first, and have no branches, so that none waits for
    // another. The first update stands in for those that are dropped.
    SmallVector<Vals> terms, olds;
    for (int64_t i : llvm::seq(size)) {
      Val exists = rows[i] < view.rows.getSize();
      terms.push_back(
          readUpdate(view, select(exists, updates[i], updates[0]), columns));
      olds.push_back(readRow(view, select(exists, rows[i], rows[0]), columns));
    }
    Vals state = terms.front();
    for (int64_t i : llvm::seq(size)) {
      if (i > 0)
        state = selectParts(rows[i] == rows[i - 1],
                            view.combiner.combine(state, terms[i]), terms[i]);
      e.when(ends[i], [&] {
        writeRow(view, rows[i], columns, view.combiner.combine(olds[i], state));
      });
    }
  });
}

static void applySpans(const ScatterView &view, const SortedEntries &sorted,
                       Val numSpans) {
  Emitter &e = numSpans.getEmitter();
  const GpuModel &gpu = e.getGpu();
  // Small elements grow once they are loaded, and would fill the registers.
  Vectors vectors = getSliceVectors(view);
  vectors.width = std::min<int64_t>(vectors.width, 4);
  vectors.dispatch([&](int64_t width) {
    Val numVectors = view.slice.getSize() / width;
    Val numThreads = numSpans * numVectors;
    int64_t blockSize = gpu.segmentThreads;
    // A thread holds rows as well as updates, so it gets more registers than
    // one of a segment: twice as many if its loads are of 16 bytes.
    bool isWide = width * view.dest.getElement().getBytes() >= 16;
    int64_t residents = gpu.segmentResidents * (isWide ? 2 : 3) / 4;
    LaunchOptions options = {blockSize, residents / blockSize};
    forEachBlock(ceilDiv(numThreads, blockSize), options, [&](Val block) {
      Val thread = block * blockSize + getThread(e);
      Val span = thread / numVectors, vector = thread - span * numVectors;
      e.when(thread < numThreads, [&] {
        applySpan(view, sorted, span * gpu.sortedSpan, {vector * width, width});
      });
    });
  });
}

void device::emitSortedScatter(const ScatterView &view) {
  Val numUpdates = view.list.getSize(), numRows = view.rows.getSize();
  Emitter &e = numUpdates.getEmitter();
  auto getRow = [&](Val update) {
    ScatterView::Place place = view.getPlace(update);
    return select(place.exists, place.row, numRows);
  };
  SortedEntries sorted(numUpdates, numRows, getRow, getIndexRule(view));

  // Without their launch, spans are of one position, and segments take all.
  Val isByRow = numRows * e.getGpu().segmentUnroll <= numUpdates;
  Val appliesSpans = !isByRow & (numRows <= kMaxRowsWithSpans);
  Val spanSize = select(appliesSpans, e.getGpu().sortedSpan, 1);
  Val numSpans = ceilDiv(numUpdates, spanSize);
  e.when(appliesSpans, [&] { applySpans(view, sorted, numSpans); });

  enum { Begin, End };
  auto findRangeOfRow = [&](Val row) -> Vals {
    Val begin = sorted.find(row);
    return {begin, sorted.find(row + 1)};
  };
  auto findRangeOfSpan = [&](Val span) {
    Val first = span * spanSize, next = first + spanSize;
    Val row = sorted.getRowOrEnd(next - 1);
    Val isLeft = (sorted.getRowBefore(first) < row) & (row < numRows) &
                 (!appliesSpans | (sorted.getRowOrEnd(next) == row));
    return e.choose(
        isLeft, [&] { return sorted.findRangeFrom(first, row); },
        [&] { return Vals{first, first}; });
  };

  Segments segments;
  segments.count = select(isByRow, numRows, numSpans);
  segments.numEntries = numUpdates;
  segments.numColumns = view.slice.getSize();
  Buffer ranges = Buffer::onHeap(e.getIndexType(), segments.count * 2);
  segments.prepare = [&](Val segment) {
    Vals range = e.choose(
        isByRow, [&] { return findRangeOfRow(segment); },
        [&] { return findRangeOfSpan(segment); });
    ranges.aligned().store(fromLanes(range), segment * 2, 2);
  };
  segments.getRange = [&](Val segment) -> std::pair<Val, Val> {
    Val range = ranges.aligned().get(segment * 2, 2);
    return {range.lane(Begin), range.lane(End)};
  };
  segments.shareSegment = [&](Val first, Val last) {
    return sorted.shareRow(first, last);
  };
  segments.getEntry = [&](Val position) {
    return Entry{sorted.getEntry(position)};
  };
  segments.readRow = [&](Val update, Columns columns) {
    return readUpdate(view, update, columns);
  };
  segments.finish = [&](const Vals &state, Val segment, Columns columns) {
    std::pair<Val, Val> range = segments.getRange(segment);
    e.when(range.first < range.second, [&] {
      combineInto(view, sorted.getRow(range.first), columns, state);
    });
  };
  segments.reduce(view.combiner, getSliceVectors(view));
  ranges.free();
  sorted.free();
}
