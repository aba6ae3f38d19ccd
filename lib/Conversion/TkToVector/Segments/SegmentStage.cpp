//===- SegmentStage.cpp - A total for each segment ------------------------===//
//
// The features are [strips, columns]. A tile of them stays in registers while
// the entries of a segment go by, in order.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

using namespace mlir;
using namespace mlir::tk;

/// More totals than this hide no more latency.
static constexpr int64_t kMaxVectors = 8;
/// The strips in a tile where their number is not known.
static constexpr int64_t kDynamicStrips = 4;

/// `numStrips` strips from `strip` on, and `pieces` of each from `column` on.
struct SegmentTotals::Tile {
  const Reader &reader;
  const Axis &strips, &columns;
  Val column;
  Val strip = {};
  int64_t numStrips = 1;
  Pieces pieces = {};
};

SegmentTotals::SegmentTotals(const Machine &machine, const Stage &stage,
                             const SegmentShares &shares)
    : e(stage.numStored.getEmitter()), machine(machine), stage(stage),
      shares(shares), writer(*stage.destination, stage.epilogue),
      width(machine.getWidth(stage.element)),
      maxVectors(std::min<int64_t>(machine.getNumRegisters() / 2, kMaxVectors) /
                 stage.element.getNumParts()),
      partial(Buffer::onHeap(stage.element.getWideType(),
                             shares.countFragments() * stage.countFeatures())) {
}

void SegmentTotals::combineTile(const EntryBlock &block,
                                const Tile &tile) const {
  int64_t lanes = tile.pieces.front().lanes.getWidth();
  size_t numParts = stage.element.getNumParts();
  // Calls `visit` for each vector of the tile, with its part of `totals`.
  auto forEachTotal = [&](ArrayRef<Val> totals, auto visit) {
    for (int64_t i : llvm::seq(tile.numStrips))
      for (const Piece &piece : tile.pieces) {
        visit(tile.strip + i, tile.column + piece.column, piece.lanes,
              totals.take_front(numParts));
        totals = totals.drop_front(numParts);
      }
  };
  Vals initial;
  for (size_t i = 0; i < tile.numStrips * tile.pieces.size(); ++i)
    initial.append(stage.getInitial(lanes));
  Reader corner =
      tile.reader.at(tile.strips, tile.strip).at(tile.columns, tile.column);
  int64_t bytes = initial.size() * lanes * stage.element.getBytes() / numParts;

  auto combineSegment = [&](Val segment) {
    auto addEntry = [&](Val place, const Vals &before) {
      block.prefetch(stage, corner, place, bytes);
      Reader entry =
          block.at(stage, tile.reader, place).at(stage.segments, segment);
      Vals after;
      forEachTotal(before, [&](Val strip, Val i, Lanes lanes,
                               ArrayRef<Val> total) {
        Vals read = entry.at(tile.strips, strip).read(tile.columns, i, lanes);
        after.append(stage.accumulate(total, read, lanes.getWidth()));
      });
      return after;
    };
    auto [begin, end] = block.getRange(segment);
    Vals totals = e.loop(begin, end, 1, initial, addEntry);
    auto write = [&](Val strip, Val i, Lanes lanes, ArrayRef<Val> total) {
      writer.at(stage.entries, segment)
          .at(tile.strips, strip)
          .write(total, tile.columns, i, lanes);
    };
    auto keep = [&](Val strip, Val i, Lanes lanes, ArrayRef<Val> total) {
      Val row = block.fragment * tile.strips.getSize() + strip;
      partial.store(total, row * tile.columns.getSize() + i, lanes);
    };
    e.when(
        likely(!block.isFragment), [&] { forEachTotal(totals, write); },
        [&] { forEachTotal(totals, keep); });
  };
  e.loop(block.firstSegment, min(block.endSegment, stage.numStored), 1,
         combineSegment);
}

/// Narrow strips, such as the heads of attention, go side by side, so that each
/// entry is looked up less often. The last tile overlaps the one before it.
void SegmentTotals::combinePanel(const EntryBlock &block, Tile tile,
                                 Term numColumns) const {
  Val allStrips = tile.strips.getSize();
  auto combineStrips = [&](int64_t count) {
    tile.numStrips = count;
    e.loop(0, allStrips, count, [&](Val strip) {
      tile.strip = min(strip, allStrips - count);
      combineTile(block, tile);
    });
  };
  auto combinePieces = [&](const Pieces &pieces) {
    tile.pieces = pieces;
    int64_t most = maxVectors / static_cast<int64_t>(pieces.size());
    if (std::optional<int64_t> known = allStrips.getConstant())
      return combineStrips(
          llvm::divideCeil(*known, llvm::divideCeil(*known, most)));
    e.when((allStrips >= kDynamicStrips) & (most >= kDynamicStrips),
           [&] { combineStrips(kDynamicStrips); }, [&] { combineStrips(1); });
  };
  if (Val size = e.index(numColumns); fitWidth(width, size) < width)
    return combinePieces({{e.index(0), Lanes(fitWidth(width, size), size)}});
  machine.withPieces(e.index(numColumns), stage.element, maxVectors,
                     combinePieces);
}

void SegmentTotals::run(const EntryBlock &block) const {
  Reader reader = block.bind(stage, stage.reader);
  Axis features(e, stage.shape, stage.getFeatureDims(),
                [&](unsigned outer, unsigned inner) {
                  return reader.merges(outer, inner) &&
                         writer.merges(outer, inner);
                });
  Axis strips = features.withoutLinearTail(),
       columns = features.getLinearTail();
  Val size = columns.getSize();
  int64_t panel = maxVectors * width;
  if (!size.getConstant())
    return forEachRange(e, 0, size, panel, [&](Val begin, Val end) {
      combinePanel(block, {reader, strips, columns, begin}, end - begin);
    });
  Val whole = roundDown(size, panel);
  e.loop(0, whole, panel, [&](Val column) {
    combinePanel(block, {reader, strips, columns, column}, panel);
  });
  e.when(whole != size, [&] {
    combinePanel(block, {reader, strips, columns, whole}, size - whole);
  });
}

void SegmentTotals::merge() const {
  Axis features(e, stage.shape, stage.getFeatureDims(),
                [&](unsigned outer, unsigned inner) {
                  return writer.merges(outer, inner);
                });
  Axis strips = features.withoutLinearTail(),
       columns = features.getLinearTail();
  shares.forEachLongSegment([&](Val segment, Val first, Val last) {
    Val count = select(segment < stage.numStored, strips.getSize(), 0);
    e.loop(0, count, 1, [&](Val strip) {
      forEachVector(e, 0, columns.getSize(), width, [&](Val i, Lanes lanes) {
        auto load = [&](Val fragment) {
          Val row = fragment * strips.getSize() + strip;
          return partial.load(row * columns.getSize() + i, lanes);
        };
        Vals total =
            e.loop(first + 1, last, 1, load(first),
                   [&](Val fragment, const Vals &soFar) {
                     return stage.combiner.combine(soFar, load(fragment));
                   });
        writer.at(stage.entries, segment)
            .at(strips, strip)
            .write(total, columns, i, lanes);
      });
    });
  });
}
