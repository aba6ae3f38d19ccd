//===- ScatterChains.cpp - f16 and bf16, rounded once ---------------------===//
//
// A hash table links the updates of each row into a chain, which is then
// combined in f32. Scratch memory follows the number of updates.
//
//===----------------------------------------------------------------------===//

#include "Scatter.h"

using namespace mlir;
using namespace mlir::tk;

/// The columns that a chain sums at a time.
static constexpr int64_t kChainColumns = 1024;
/// Stands for a row or an update where there is none.
static constexpr int64_t kNone = -1;
static constexpr int64_t kMaxSlotsPerUpdate = 8;

/// Fibonacci hashing: the high bits are well mixed.
static Val hash(Val key) { return key * 0x9E3779B97F4A7C15ULL; }

/// Returns the next update of the same row, for each update. In `rows`, only
/// the first update of each chain keeps its row.
Buffer Scatter::linkChains(const Buffer &rows) const {
  // A table with a slot for each row has no collisions to mispredict.
  Val numRows = view.rows.getSize();
  Val isDirect = numRows <= kMaxSlotsPerUpdate * count;
  Val bits = ceilLog2(kMaxSlotsPerUpdate / 2 * count);
  Val capacity = select(isDirect, numRows, 1 << bits);
  auto getFirstSlot = [&](Val row) {
    return select(isDirect, row, unsignedShiftRight(hash(row), 64 - bits));
  };
  Buffer heads = Buffer::onHeap(e.getIndexType(), capacity);
  Buffer next = Buffer::onHeap(e.getIndexType(), count);
  e.loop(0, capacity, 1, [&](Val slot) { heads.set(slot, kNone); });
  e.loop(0, count, 1, [&](Val back) {
    Val update = count - 1 - back, row = rows.get(update);
    heads.prefetch(
        getFirstSlot(rows.get(max(update - kMaxPrefetchUpdates, 0))));
    e.when(row != kNone, [&] {
      auto probe = [&] {
        return e.loopWhile(
            {getFirstSlot(row)},
            [&](const Vals &slot) {
              Val head = heads.get(slot[0]);
              return rows.get(select(head == kNone, update, head)) != row;
            },
            [&](const Vals &slot) -> Vals {
              return {(slot[0] + 1) & (capacity - 1)};
            });
      };
      Val slot = e.choose(isDirect, [&] { return Vals{row}; }, probe)[0];
      Val head = heads.get(slot);
      next.set(update, head);
      heads.set(slot, update);
      rows.set(select(head == kNone, update, head), kNone);
      rows.set(update, row);
    });
  });
  heads.free();
  return next;
}

void Scatter::emitChains() const {
  Buffer rows = Buffer::onHeap(e.getIndexType(), count);
  checkIndices([&](Val update, Lanes lanes, ScatterView::Target target) {
    rows.set(update, select(target.exists, target.row, kNone), lanes);
  });
  Buffer next = linkChains(rows);
  Val numColumns = columns.getSize();
  Vals parts = {strips.getSize(), ceilDiv(numColumns, kChainColumns)};
  Val distance = getPrefetchDistance(numColumns);
  auto sumChain = [&](const Access &sums, Val head, Val strip, Val begin) {
    Val size = min(numColumns - begin, kChainColumns);
    Axis flat(size, 0);
    Access dest = view.dest.at(view.rows, rows.get(head))
                      .at(strips, strip)
                      .at(columns, begin);
    Access ahead =
        view.dest
            .at(view.rows, max(rows.get(min(head + distance, count - 1)), 0))
            .at(strips, strip)
            .at(columns, begin);
    forEachPiece(0, size, [&](Val i, Lanes lanes) {
      ahead.at(columns, i).prefetch(/*forWriting=*/true);
      sums.store(dest.load(columns, i, lanes), flat, i, lanes);
    });
    e.loopWhile(
        {head}, [](const Vals &update) { return update[0] != kNone; },
        [&](const Vals &update) -> Vals {
          Val following = next.get(update[0]);
          Reader updates = view.updates.at(strips, strip).at(columns, begin);
          Reader from = updates.at(view.batch, update[0]);
          Reader fromAhead = updates.at(
              view.batch, select(following == kNone, head, following));
          forEachPiece(0, size, [&](Val i, Lanes lanes) {
            fromAhead.at(columns, i).prefetch();
            combineInto(sums, flat, from, {{i, lanes}});
          });
          return {following};
        });
    forEachPiece(0, size, [&](Val i, Lanes lanes) {
      dest.store(sums.load(flat, i, lanes), columns, i, lanes);
    });
  };
  Val work = min(numColumns, kChainColumns) + 4;
  parallelRanges(e, e.product(parts) * count, work, [&](Val from, Val to) {
    Access sums(Buffer::onStack(e, element.getWideType(), kChainColumns),
                e.index(kChainColumns));
    e.loop(from / count, ceilDiv(to, count), 1, [&](Val part) {
      Vals at = e.delinearize(part, parts);
      e.loop(max(from - part * count, 0), min(to - part * count, count), 1,
             [&](Val update) {
               e.when(rows.get(update) != kNone, [&] {
                 sumChain(sums, update, at[0], at[1] * kChainColumns);
               });
             });
    });
  });
  next.free();
  rows.free();
}
