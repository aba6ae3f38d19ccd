//===- ScanColumns.cpp - scan with a line in each lane --------------------===//
//
// A task keeps a carry for each column of its panel, and moves down. If lines
// are too few to share out, or very long, they are cut into blocks, and a first
// pass finds the total of each.
//
//===----------------------------------------------------------------------===//

#include "Scan.h"

using namespace mlir;
using namespace mlir::tk;

/// A run reads and writes this many streams, which may all compete for one set
/// of the cache.
static constexpr int64_t kRunLength = 4;
static constexpr int64_t kMinPanelColumns = 128, kMaxPanelColumns = 1024;
/// With fewer lines than this, they are cut into `kBlocksOfFewLines` blocks.
static constexpr int64_t kManyLines = 256;
static constexpr int64_t kBlocksOfFewLines = 16;
/// Limits the roundings of one carry, which matter if the result is f64 too.
static constexpr int64_t kMaxBlockLength = 8192;

static Val getPosition(const ScanMath &math, const Bundle &lines, Val step) {
  return math.reverse ? lines.length.getSize() - 1 - step : step;
}

Vals tk::scanBundle(const ScanMath &math, const Bundle &lines, Term begin,
                    Term end, const Vals &before) {
  return math.e.loop(begin, end, 1, math.identity, [&](Val i, const Vals &in) {
    Val position = getPosition(math, lines, i);
    Vals out = math(in, math.lift(lines.read(position)));
    const Vals &own = math.exclusive ? in : out;
    lines.write(math.combiner.finish(before.empty() ? own : math(before, own)),
                position);
    return out;
  });
}

static Vals findTotal(const ScanMath &math, const Bundle &lines, Val begin,
                      Val end) {
  return math.e.loop(begin, end, 1, math.identity, [&](Val i, const Vals &in) {
    return math(in, math.lift(lines.read(getPosition(math, lines, i))));
  });
}

static Val chooseBlockLength(const LineView &view) {
  Val length = view.length.getSize(), inner = view.inner.getSize();
  Val shared = max(ceilDiv(length, kBlocksOfFewLines), 2 * kTaskWork / inner);
  Val areFew = view.outer.getSize() * inner < kManyLines;
  return min(select(areFew, shared, length), kMaxBlockLength);
}

/// As wide as leaves a panel for each thread: long streams are fast ones.
static Val chooseColumns(const LineView &view, Val blockLength) {
  Val others =
      view.outer.getSize() * ceilDiv(view.length.getSize(), blockLength);
  Val wanted = ceilDiv(countThreadsFor(view.getNumElements()), others);
  return min(roundUp(ceilDiv(view.inner.getSize(), wanted), kMinPanelColumns),
             kMaxPanelColumns);
}

void tk::emitScanColumns(const ScanMath &math, const LineView &view) {
  Emitter &e = math.e;
  Val blockLength = chooseBlockLength(view);
  Panels panels(view, math.width, blockLength,
                chooseColumns(view, blockLength));
  // Nothing follows the last block, so it needs no total.
  Val numTotals = panels.getNumBlocks() - 1;
  Buffer totals = math.allocateCarries(panels.getNumSlots(numTotals));
  Vals start = math.toCarry(math.identity);

  panels.forEach(numTotals, [&](const Panel &panel) {
    auto slotOf = [&](Val column) {
      return panels.getSlot(panel.outer, panel.block, column);
    };
    e.loop(panel.firstColumn, panel.endColumn, math.width,
           [&](Val column) { math.storeCarry(start, totals, slotOf(column)); });
    panel.forEachRun(2 * kRunLength, [&](const Bundle &lines, Val column,
                                         Val begin, Val end) {
      Vals run = math.toCarry(findTotal(math, lines, begin, end));
      math.storeCarry(math(math.loadCarry(totals, slotOf(column)), run), totals,
                      slotOf(column));
    });
  });

  panels.forEach(panels.getNumBlocks(), [&](const Panel &panel) {
    Buffer carries = math.allocateCarriesOnStack(kMaxPanelColumns);
    e.loop(panel.firstColumn, panel.endColumn, math.width, [&](Val column) {
      Vals carry =
          e.loop(0, panel.block, 1, start, [&](Val block, const Vals &in) {
            Val slot = panels.getSlot(panel.outer, block, column);
            return math(in, math.loadCarry(totals, slot));
          });
      math.storeCarry(carry, carries, column - panel.firstColumn);
    });
    panel.forEachRun(
        kRunLength, [&](const Bundle &lines, Val column, Val begin, Val end) {
          Val slot = column - panel.firstColumn;
          Vals carry = math.loadCarry(carries, slot);
          Vals run = scanBundle(math, lines, begin, end, math.fromCarry(carry));
          math.storeCarry(math(carry, math.toCarry(run)), carries, slot);
        });
  });
  totals.free();
}
