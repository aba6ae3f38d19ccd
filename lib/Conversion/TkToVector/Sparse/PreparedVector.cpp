//===- PreparedVector.cpp - A layout times one column ---------------------===//
//
// The lanes of a slice are those of a vector. A few bands keep their sums in
// the first-level cache while they go through the blocks.
//
//===----------------------------------------------------------------------===//

#include "ColumnGather.h"
#include "Prepared.h"

using namespace mlir;
using namespace mlir::tk;
using layout::kLanes;

/// Adds the rows of `tile` to their `sums`, which lie along the view's rows.
static void multiplyTile(const PreparedView &view, const Tiles &tiles,
                         const layout::Tile &tile, const Access &sums) {
  Emitter &e = tile.firstRow.getEmitter();
  const layout::Words &words = tiles.getWords();
  const layout::Geometry<Val> &a = words.getGeometry();
  ElementType element = view.dense.getElement();
  Vals zeros = splatParts(element.getZero(e), kLanes);
  // Masks are quickest from integers as wide as what they mask.
  Type counter = e.getIntegerType(8 * getByteWidth(element.getComputeType()));
  ColumnGather gather = {view.dense.at(view.inner, tile.firstColumn),
                         view.inner, view.layout, view.words};
  struct Totals {
    Val remaining;
    Vals sums;
    auto tie() { return std::tie(remaining, sums); }
  };
  // The gather leaves time for this check, which a pass of its own would not.
  Val lastColumn = (tile.numColumns - 1).to(e.getI32Type());
  auto readB = [&](Val position) {
    Val columns = view.layout.read(view.words, position, kLanes)[0];
    Val isSound = getLaneBits(unsignedLess(lastColumn, columns)) == 0;
    return e.choose(
        likely(isSound), [&] { return gather.read(position, kLanes); },
        [&] {
          tiles.noteDamage(tile);
          return zeros;
        });
  };
  auto addStep = [&](Val step, const Totals &before) {
    Vals b = readB(a.findStep(step));
    Vals terms =
        multiply(view.values.read(view.slots, step * kLanes, kLanes), b);
    return Totals{
        before.remaining - 1,
        add(before.sums, selectParts(before.remaining > 0, terms, zeros))};
  };
  words.forEachSlice(tile, [&](Val slice, Val step) {
    layout::Lane<Val> lanes{
        view.layout.read(view.words, a.findSlice(slice), kLanes)[0]};
    Vals totals =
        iterate(e, step, step + words.getLane(slice, 0).getLength(), 1,
                Totals{lanes.getLength().to(counter), zeros}, addStep)
            .sums;
    auto putLanes = [&](bool adds) {
      for (int64_t i : llvm::seq(kLanes)) {
        Access sum = sums.at(view.rows, words.getLane(slice, i).getRow());
        Vals total = sliceParts(totals, i, 1);
        sum.store(adds ? add(sum.load(), total) : total);
      }
    };
    e.when(
        getLaneBits(!lanes.isFirst()) == 0, [&] { putLanes(false); },
        [&] { putLanes(true); });
  });
}

void tk::multiplyTilesByVector(const Machine &machine, const PreparedView &view,
                               const Tiles &tiles) {
  Emitter &e = view.rows.getSize().getEmitter();
  const CpuModel &cpu = e.getCpu();
  const layout::Geometry<Val> &a = tiles.getGeometry();
  ElementType element = view.dense.getElement();
  int64_t width = machine.getWidth(element);
  int64_t capacity = cpu.layoutTaskBands * layout::kMaxBandRows;

  auto multiplyBands = [&](Val begin, Val end) {
    Access sums(Buffer::onStack(e, element.getWideType(), capacity),
                e.index(capacity));
    Val first = begin * a.bandRows;
    Val count = min(end * a.bandRows, a.numRows) - first;
    e.loop(0, count, width,
           [&](Val i) { sums.store(element.getZero(e), view.rows, i, width); });
    e.loop(0, a.countBlocks(), 1, [&](Val block) {
      tiles.forEach({begin, end}, block, [&](const layout::Tile &tile) {
        multiplyTile(view, tiles, tile,
                     sums.at(view.rows, tile.firstRow - first));
      });
    });
    forEachVector(e, 0, count, width, [&](Val i, Lanes lanes) {
      view.writer.write(sums.load(view.rows, i, width), view.rows, first + i,
                        lanes);
    });
  };
  Val threads = countGatherThreads(view.dense, tiles.getCost());
  Val numShares =
      select(threads == 1, 1,
             threads * clamp(a.countBands() / cpu.layoutTaskBands / threads, 1,
                             cpu.segmentTasksPerThread));
  e.parallel(numShares, [&](Val share) {
    Tiles::Bands bands = tiles.getShare(share, numShares);
    forEachRange(e, bands.begin, bands.end, cpu.layoutTaskBands, multiplyBands);
  });
}
