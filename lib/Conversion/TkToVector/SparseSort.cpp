//===- SparseSort.cpp - COO and adjoints, sorted into CSR -----------------===//
//
// A counting sort. Each thread counts the rows of its share of the entries, the
// counts become each thread's place in each row, and the threads move their
// entries there. It is stable, so the shares do not show in the result.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

/// How many entries are copied at a time, if they are in order.
static constexpr int64_t kCopyLanes = 8;
/// How many entries ahead the sort fetches the place that one goes to.
static constexpr int64_t kPrefetchEntries = 16;

/// The row and column in op(A) of an entry that stands in `row` of A.
static std::pair<Val, Val> locate(const SparseView &view, Val entry, Val row,
                                  Lanes lanes = {}) {
  Val column = view.getColumn(entry, lanes);
  return view.isAdjoint() ? std::pair(column, row) : std::pair(row, column);
}

static std::pair<Val, Val> getShare(Val total, Val share, Val numShares) {
  Val size = ceilDiv(total, numShares);
  return {share * size, min((share + 1) * size, total)};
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
  auto [first, last] = getShare(view.isCsr() ? view.getSparseShape().front()
                                             : view.entries.getSize(),
                                share, numShares);
  e.loop(first, last, 1, [&](Val i) {
    if (!view.isCsr())
      return visitIfGood(i, view.getRow(i));
    auto [begin, end] = view.getRange(i);
    e.loop(begin, end, 1, [&](Val entry) { visitIfGood(entry, i); });
  });
}

namespace {

class Sorter {
public:
  explicit Sorter(const SparseView &view)
      : view(view), numRows(view.rows.getSize()),
        numEntries(view.entries.getSize()), e(numRows.getEmitter()),
        offsets(Buffer::onHeap(e.getIndexType(), numRows + 1)),
        columns(Buffer::onHeap(e.getIndexType(), numEntries)),
        values(Buffer::onHeap(view.values.getElement().getWideType(),
                              numEntries)) {}

  /// Copies COO entries that are all good and in order already, and returns
  /// whether they were.
  Val copyIfSorted() const;
  void sort(const BadEntries &bad) const;
  SparseRows getRows() const;

  void free() const {
    for (const Buffer &buffer : {offsets, columns, values})
      buffer.free();
  }

private:
  std::pair<Val, Val> locateCoo(Val entry, Lanes lanes = {}) const {
    return locate(view, entry, view.getRow(entry, lanes), lanes);
  }
  /// The row in op(A) of `entry` if both exist, and otherwise any row.
  Val guessRow(Val entry) const {
    entry = min(entry, numEntries - 1);
    Val row = view.isAdjoint() ? view.getColumn(entry) : view.getRow(entry);
    return select(unsignedLess(row, numRows), row, 0);
  }
  Val copyLanes(Val entry, Val following, int64_t width) const;

  const SparseView &view;
  Val numRows, numEntries;
  Emitter &e;
  Buffer offsets, columns, values;
};

} // namespace

/// Returns whether the entries are good, and in order with those from
/// `following` on. The last entry of each row also sets where that row ends.
Val Sorter::copyLanes(Val entry, Val following, int64_t width) const {
  auto [row, column] = locateCoo(entry, width);
  Val next = locateCoo(following, width).first;
  columns.set(entry, column, width);
  values.store(view.getValue(entry, width), entry, width);
  Val isGood = getLaneBits(!view.isInBounds(entry, width) | (row > next)) == 0;
  e.loopWhile(
      {select(isGood, getLaneBits(row != next), 0)},
      [](const Vals &ends) { return ends[0] != 0; },
      [&](const Vals &ends) -> Vals {
        Val last =
            entry + e.emit<math::CountTrailingZerosOp>(ends[0].getValue());
        offsets.set(locateCoo(last).first + 1, last + 1);
        return {ends[0] & (ends[0] - 1)};
      });
  return isGood;
}

Val Sorter::copyIfSorted() const {
  if (view.isCsr())
    return e.boolean(false);
  e.loop(0, numRows + 1, 1, [&](Val row) { offsets.set(row, 0); });
  FirstFailure disorder(e);
  Val numShares = countThreadsFor(2 * numEntries);
  e.parallel(numShares, [&](Val share) {
    auto [first, last] = getShare(numEntries, share, numShares);
    // The state is the next entry, and whether all before it were good.
    auto copyUpTo = [&](Val end, int64_t width, const Vals &state) {
      return e.loopWhile(
          state, [&](const Vals &in) { return (in[0] + width <= end) & in[1]; },
          [&](const Vals &in) -> Vals {
            Val following = min(in[0] + 1, numEntries - 1);
            return {in[0] + width, copyLanes(in[0], following, width)};
          });
    };
    Vals state = copyUpTo(min(last, numEntries - 1), kCopyLanes,
                          {first, e.boolean(true)});
    state = copyUpTo(last, 1, state);
    e.when(!state[1], [&] { disorder.record(state[0]); });
  });
  Val isSorted = !disorder.hasHappened();
  e.when(isSorted & (numEntries != 0), [&] {
    offsets.set(locateCoo(numEntries - 1).first + 1, numEntries);
    // An empty row ends where the one before it does.
    e.loop(1, numRows + 1, 1, {e.index(0)}, [&](Val row, const Vals &end) {
      Val here = max(offsets.get(row), end[0]);
      offsets.set(row, here);
      return Vals{here};
    });
  });
  return isSorted;
}

void Sorter::sort(const BadEntries &bad) const {
  // Each share has a counter for every row, so it needs as many entries.
  Val numShares =
      min(countThreadsFor(4 * numEntries), max(numEntries / numRows, 1));
  Buffer places = Buffer::onHeap(e.getIndexType(), numShares * numRows);
  auto advance = [&](Val share, Val row) {
    Val place = places.get(share * numRows + row);
    places.set(share * numRows + row, place + 1);
    return place;
  };

  e.parallel(numShares, [&](Val share) {
    e.loop(0, numRows, 1,
           [&](Val row) { places.set(share * numRows + row, 0); });
    forEachEntry(view, bad, share, numShares,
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
    forEachEntry(
        view, bad, share, numShares, [&](Val entry, Val row, Val column) {
          Val ahead =
              places.get(share * numRows + guessRow(entry + kPrefetchEntries));
          columns.prefetch(ahead, /*forWriting=*/true);
          values.prefetch(ahead, /*forWriting=*/true);
          Val place = advance(share, row);
          columns.set(place, column);
          values.store(view.getValue(entry), place);
        });
  });
  places.free();
}

SparseRows Sorter::getRows() const {
  return {[this](Val row) {
            Val begin = offsets.get(row);
            return std::pair(begin, offsets.get(row + 1));
          },
          [this](Val entry, Lanes lanes) { return columns.get(entry, lanes); },
          [this](Val entry, Lanes lanes) { return values.load(entry, lanes); },
          [this](Val entry) {
            columns.prefetch(entry);
            values.prefetch(entry);
          },
          offsets.get(numRows),
          /*areOffsetsInOrder=*/e.boolean(true),
          /*bad=*/nullptr};
}

void tk::withSortedEntries(const SparseView &view, const BadEntries &bad,
                           Val maySort,
                           function_ref<void(const SparseRows &)> use,
                           function_ref<void()> decline) {
  Emitter &e = maySort.getEmitter();
  Sorter sorter(view);
  Val isSorted = sorter.copyIfSorted();
  e.when(
      isSorted | maySort,
      [&] {
        e.when(!isSorted, [&] { sorter.sort(bad); });
        use(sorter.getRows());
      },
      decline);
  sorter.free();
}
