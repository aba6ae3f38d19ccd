//===- SparseSort.cpp - COO and adjoints, sorted into CSR -----------------===//
//
// A counting sort. Each thread counts the rows of its share of the entries, the
// counts become each thread's place in each row, and the threads move their
// entries there. It is stable, so the shares do not show in the result.
//
// COO entries that are in order already stay where they are.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

/// How many entries are tested for order at a time.
static constexpr int64_t kTestLanes = 8;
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

/// A list with an element for each entry.
struct List {
  Vals load(Val entry, Lanes lanes) const {
    return buffer.load(offset + entry * stride, lanes, stride);
  }
  void prefetch(Val entry) const { buffer.prefetch(offset + entry * stride); }

  Buffer buffer;
  Val offset, stride;
};

class Sorter {
public:
  explicit Sorter(const SparseView &view)
      : view(view), numRows(view.rows.getSize()),
        numEntries(view.entries.getSize()), e(numRows.getEmitter()),
        givenColumns(view.isAdjoint() ? view.rowsOrOffsets : view.entryColumns),
        offsets(Buffer::onHeap(e.getIndexType(), numRows + 1)),
        isSorted(findOffsetsIfSorted()),
        columns(Buffer::onHeap(view.isCsr()
                                   ? e.getIndexType()
                                   : givenColumns.getElement().getType(),
                               select(isSorted, 0, numEntries))),
        values(Buffer::onHeap(view.values.getElement().getType(),
                              select(isSorted, 0, numEntries))) {}

  /// Whether the entries came good and in order.
  Val wasSorted() const { return isSorted; }
  void sort(const BadEntries &bad) const;
  SparseRows getRows() const;

  void free() const {
    for (const Buffer &buffer : {offsets, columns, values})
      buffer.free();
  }

private:
  /// The row in op(A), unchecked. CSR has it only for an adjoint.
  Val getRow(Term entry, Lanes lanes = {}) const {
    return view.isAdjoint() ? view.getColumn(entry, lanes)
                            : view.getRow(entry, lanes);
  }
  /// The row of `entry` if both exist, and otherwise any row.
  Val guessRow(Val entry) const {
    Val row = getRow(min(entry, numEntries - 1));
    return select(unsignedLess(row, numRows), row, 0);
  }
  /// The rows after `previous`, up to `row`, begin at `entry`.
  void beginRows(Term previous, Val row, Term entry) const {
    e.loop(e.index(previous) + 1, row + 1, 1,
           [&](Val i) { offsets.set(i, entry); });
  }
  Val followEntries(Val entry, int64_t width, Val lastRow) const;
  Val areSharesInOrder(Val numShares) const;
  Val findOffsetsIfSorted() const;
  List choose(const Access &given, const Buffer &sorted) const;

  const SparseView &view;
  Val numRows, numEntries;
  Emitter &e;
  Access givenColumns;
  Buffer offsets;
  Val isSorted;
  Buffer columns, values;
};

} // namespace

/// Returns whether the entries are good, and in order up to `lastRow`. If
/// so, it sets the offsets of the rows that they begin.
Val Sorter::followEntries(Val entry, int64_t width, Val lastRow) const {
  Val previous = getRow(entry - 1, width), row = getRow(entry, width);
  Val isBad = !view.isInBounds(entry, width) | (previous > row) |
              (previous < 0) | (row > lastRow);
  Val isGood = getLaneBits(isBad) == 0;
  e.loopWhile(
      {select(isGood, getLaneBits(previous != row), 0)},
      [](const Vals &starts) { return starts[0] != 0; },
      [&](const Vals &starts) -> Vals {
        Val first =
            entry + e.emit<math::CountTrailingZerosOp>(starts[0].getValue());
        beginRows(getRow(first - 1), getRow(first), first);
        return {starts[0] & (starts[0] - 1)};
      });
  return isGood;
}

/// Whether the first entry is good, and shares end in rising rows. No two of
/// them then set the same offset.
Val Sorter::areSharesInOrder(Val numShares) const {
  Vals first = {view.isInBounds(e.index(0)), getRow(0)};
  return e.loop(0, numShares, 1, first, [&](Val share, const Vals &in) -> Vals {
    Val row = getRow(getShare(numEntries, share, numShares).second - 1);
    return {in[0] & (in[1] <= row), row};
  })[0];
}

Val Sorter::findOffsetsIfSorted() const {
  if (view.isCsr())
    return e.boolean(false);
  FirstFailure disorder(e);
  Val numShares = countThreadsFor(numEntries);
  Val mayBeSorted = e.choose(
      numEntries != 0, [&]() -> Vals { return {areSharesInOrder(numShares)}; },
      [&]() -> Vals { return {e.boolean(false)}; })[0];
  e.parallel(select(mayBeSorted, numShares, 0), [&](Val share) {
    auto [first, last] = getShare(numEntries, share, numShares);
    Val lastRow = getRow(last - 1);
    // The state is the next entry, and whether all before it were good.
    Vals state = {max(first, 1), e.boolean(true)};
    for (int64_t width : {kTestLanes, int64_t{1}})
      state = e.loopWhile(
          state,
          [&, end = last](const Vals &in) {
            return (in[0] + width <= end) & in[1];
          },
          [&](const Vals &in) -> Vals {
            return {in[0] + width, followEntries(in[0], width, lastRow)};
          });
    e.when(!state[1], [&] { disorder.record(state[0]); });
  });
  Val isSorted = mayBeSorted & !disorder.hasHappened();
  e.when(isSorted, [&] {
    beginRows(-1, getRow(0), 0);
    beginRows(getRow(numEntries - 1), numRows, numEntries);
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
          values.store(view.values.at(view.entries, entry).load(), place);
        });
  });
  places.free();
}

List Sorter::choose(const Access &given, const Buffer &sorted) const {
  if (isSorted.is(false))
    return {sorted, e.index(0), e.index(1)};
  return {Buffer::select(isSorted, given.getBuffer(), sorted),
          select(isSorted, given.getOffset(), 0),
          select(isSorted, given.getStride(view.entries), 1)};
}

SparseRows Sorter::getRows() const {
  List columnList = choose(givenColumns, columns);
  List valueList = choose(view.values, values);
  return {[this](Val row) {
            Val begin = offsets.get(row);
            return std::pair(begin, offsets.get(row + 1));
          },
          [this, columnList](Val entry, Lanes lanes) {
            return columnList.load(entry, lanes)[0].to(e.getIndexType());
          },
          [this, valueList](Val entry, Lanes lanes) {
            Vals value = valueList.load(entry, lanes);
            return view.isAdjoint() ? conjugate(value) : value;
          },
          [columnList, valueList](Val entry) {
            columnList.prefetch(entry);
            valueList.prefetch(entry);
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
  Val isSorted = sorter.wasSorted();
  e.when(
      isSorted | maySort,
      [&] {
        e.when(!isSorted, [&] { sorter.sort(bad); });
        use(sorter.getRows());
      },
      decline);
  sorter.free();
}
