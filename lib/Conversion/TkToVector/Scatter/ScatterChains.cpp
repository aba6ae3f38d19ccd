//===- ScatterChains.cpp - f16 and bf16, rounded once ---------------------===//
//
// A hash table links the updates of each row into a chain, which is then
// combined in f32. Scratch memory follows the number of updates.
//
//===----------------------------------------------------------------------===//

#include "Scatter.h"

using namespace mlir;
using namespace mlir::tk;

/// Stands for a row or an update where there is none.
static constexpr int64_t kNone = -1;

/// Fibonacci hashing: the high bits are well mixed.
static Val hash(Val key) { return key * 0x9E3779B97F4A7C15ULL; }

/// Returns the next update of the same row, for each update. In `rows`, only
/// the first update of each chain keeps its row.
Buffer Scatter::linkChains(const Buffer &rows) const {
  // A table with a slot for each row has no collisions to mispredict.
  Val numRows = view.rows.getSize();
  Val isDirect = numRows <= cpu.scatterSlotsPerUpdate * count;
  Val bits = ceilLog2(cpu.scatterSlotsPerUpdate / 2 * count);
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
        getFirstSlot(rows.get(max(update - cpu.scatterPrefetchUpdates, 0))));
    e.when(row != kNone, [&] {
      auto isTaken = [&](Val slot) {
        Val head = heads.get(slot);
        return rows.get(select(head == kNone, update, head)) != row;
      };
      auto advance = [&](Val slot) { return (slot + 1) & (capacity - 1); };
      auto probe = [&]() -> Vals {
        return {iterateWhile(e, getFirstSlot(row), isTaken, advance)};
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

/// Some columns of one strip of every slice.
struct Scatter::Part {
  Access dest;
  Reader updates;
  Val size;
};

/// The sums of a short slice stay in registers.
void Scatter::sumShortChain(const Part &part, const Buffer &next, Val head,
                            Val row, const Pieces &pieces) const {
  Access dest = part.dest.at(view.rows, row);
  struct Walk {
    Val update;
    /// One for each piece.
    Vals sums;
    auto tie() { return std::tie(update, sums); }
  };
  Walk first = {head, {}};
  for (const Piece &piece : pieces)
    first.sums.append(dest.load(columns, piece.column, piece.lanes));
  auto addUpdate = [&](Walk walk) {
    Reader from = part.updates.at(view.list, walk.update);
    walk.update = next.get(walk.update);
    for (auto [sum, piece] : llvm::zip_equal(walk.sums, pieces)) {
      Vals later =
          view.combiner.lift(from.read(columns, piece.column, piece.lanes));
      sum = view.combiner.combine({sum}, later)[0];
    }
    return walk;
  };
  Walk last = iterateWhile(
      e, first, [](const Walk &walk) { return walk.update != kNone; },
      addUpdate);
  for (auto [sum, piece] : llvm::zip_equal(last.sums, pieces))
    dest.store(sum, columns, piece.column, piece.lanes);
}

void Scatter::sumLongChain(const Part &part, const Buffer &next, Val head,
                           Val row, Val rowAhead) const {
  Access dest = part.dest.at(view.rows, row);
  Access sums(
      Buffer::onStack(e, element.getWideType(), cpu.scatterChainColumns),
      e.index(cpu.scatterChainColumns));
  Axis flat(part.size, 0);
  forEachPiece(0, part.size, [&](Val i, Lanes lanes) {
    part.dest.at(view.rows, rowAhead)
        .at(columns, i)
        .prefetch(/*forWriting=*/true);
    sums.store(dest.load(columns, i, lanes), flat, i, lanes);
  });
  iterateWhile(
      e, head, [](Val update) { return update != kNone; },
      [&](Val update) {
        Val following = next.get(update);
        Reader from = part.updates.at(view.list, update).along(columns);
        Reader fromAhead = part.updates.at(
            view.list, select(following == kNone, head, following));
        prefetchLookups(fromAhead);
        forEachPiece(0, part.size, [&](Val i, Lanes lanes) {
          fromAhead.at(columns, i).prefetch();
          combineInto(sums, flat, from, {{i, lanes}});
        });
        return following;
      });
  forEachPiece(0, part.size, [&](Val i, Lanes lanes) {
    dest.store(sums.load(flat, i, lanes), columns, i, lanes);
  });
}

/// Most chains are short, so their first loads are what they wait for. Too many
/// prefetches in one burst would hold those up.
void Scatter::prefetchChain(const Part &part, Val head, Val row) const {
  Val size = min(part.size, cpu.scatterChainPrefetchBytes / element.getBytes());
  auto prefetch = [&](Val i) {
    part.dest.at(view.rows, row).at(columns, i).prefetch(/*forWriting=*/true);
    part.updates.at(view.list, head).at(columns, i).prefetch();
  };
  e.loop(0, size - 1, kCacheLineBytes / element.getBytes(), prefetch);
  prefetch(size - 1);
  prefetchLookups(part.updates.at(view.list, head));
}

void Scatter::emitChains() const {
  Buffer rows = Buffer::onHeap(e.getIndexType(), count);
  checkIndices([&](Val update, Lanes lanes, ScatterView::Place place) {
    rows.set(update, select(place.exists, place.row, kNone), lanes);
  });
  Buffer next = linkChains(rows);
  Val numColumns = columns.getSize();
  Val distance = getPrefetchDistance(numColumns);
  auto sumChains = [&](const Part &part, Val first, Val last) {
    withShortPieces(part.size, [&](const Pieces &pieces) {
      e.loop(first, last, 1, [&](Val update) {
        Val ahead = min(update + distance, count - 1);
        Val row = rows.get(update), rowAhead = rows.get(ahead);
        e.when(rowAhead != kNone,
               [&] { prefetchChain(part, ahead, rowAhead); });
        e.when(row != kNone, [&] {
          pieces.empty()
              ? sumLongChain(part, next, update, row, max(rowAhead, 0))
              : sumShortChain(part, next, update, row, pieces);
        });
      });
    });
  };
  Vals parts = {strips.getSize(), ceilDiv(numColumns, cpu.scatterChainColumns)};
  Val work = min(numColumns, cpu.scatterChainColumns) + kIndexWork;
  parallelRanges(e, e.product(parts) * count, work, [&](Val from, Val to) {
    e.loop(from / count, ceilDiv(to, count), 1, [&](Val part) {
      Vals at = e.delinearize(part, parts);
      Val strip = at[0], begin = at[1] * cpu.scatterChainColumns;
      sumChains({view.dest.at(strips, strip).at(columns, begin),
                 view.updates.at(strips, strip).at(columns, begin),
                 min(numColumns - begin, cpu.scatterChainColumns)},
                max(from - part * count, 0), min(to - part * count, count));
    });
  });
  next.free();
  rows.free();
}
