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
/// logaddexp is bound by arithmetic, much of which goes to starting a run.
static constexpr int64_t kLogAddExpRunLength = 16;
static constexpr int64_t kMinPanelColumns = 128, kMaxPanelColumns = 1024;
/// With fewer lines than this, they are cut into `kBlocksOfFewLines` blocks.
/// Threads that share short rows fetch one another's cache lines, so the second
/// limit applies where reading twice is cheap.
static constexpr int64_t kManyLines = 256, kManyCachedLines = 2048;
static constexpr int64_t kBlocksOfFewLines = 16;
/// Limits the roundings of one carry where they count against an f64 bound.
static constexpr int64_t kMaxBlockLength = 8192;

static Val getPosition(const ScanMath &math, const Bundle &lines, Val step) {
  return math.reverse ? lines.length.getSize() - 1 - step : step;
}

Vals tk::scanBundle(const Bundle &lines, Term begin, Term end, const Run &run) {
  const ScanMath &math = run.getMath();
  return math.e.loop(begin, end, 1, run.getStart(), [&](Val i, const Vals &in) {
    Val position = getPosition(math, lines, i);
    Vals out = math(in, run.lift(lines.read(position)));
    lines.write(run.finish(run.inLine(math.exclusive ? in : out)), position);
    return out;
  });
}

/// Like `scanBundle`, but writes nothing.
static Vals findTotal(const Bundle &lines, Term begin, Term end,
                      const Run &run) {
  const ScanMath &math = run.getMath();
  return math.e.loop(begin, end, 1, run.getStart(), [&](Val i, const Vals &in) {
    return math(in, run.lift(lines.read(getPosition(math, lines, i))));
  });
}

/// Scans the steps [begin, end) of `lines`, and returns the carry after them.
static Vals scanRun(const Run &run, const Bundle &lines, Val begin, Val end) {
  auto readFirst = [&] {
    return lines.read(getPosition(run.getMath(), lines, begin))[0];
  };
  // A faster stand-in is more code, which the last few columns are not worth.
  return run.walk(
      lines.lanes.isPartial() ? nullptr : function_ref<Val()>(readFirst),
      [&](const Run &run) { return scanBundle(lines, begin, end, run); });
}

static Val chooseBlockLength(const ScanMath &math, const LineView &view) {
  Val length = view.length.getSize(), inner = view.inner.getSize();
  ElementType element = view.reader.getElement();
  Val isCached = view.getNumElements() < kStreamingBytes / element.getBytes();
  bool isLogAddExp = math.combiner.is(CombinerKind::LogAddExp);
  Val many = select(isCached & !isLogAddExp, kManyCachedLines, kManyLines);
  Val shared = max(ceilDiv(length, kBlocksOfFewLines), 2 * kTaskWork / inner);
  Val block = select(view.outer.getSize() * inner < many, shared, length);
  return isLogAddExp && element.getType().isF64() ? min(block, kMaxBlockLength)
                                                  : block;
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
  bool isLogAddExp = math.combiner.is(CombinerKind::LogAddExp);
  int64_t runLength = isLogAddExp ? kLogAddExpRunLength : kRunLength;
  Val blockLength = chooseBlockLength(math, view);
  Panels panels(view, math.width, blockLength,
                chooseColumns(view, blockLength));
  // Nothing follows the last block, so it needs no total.
  Val numTotals = panels.getNumBlocks() - 1;
  Carries totals = Carries::onHeap(math, panels.getNumSlots(numTotals));

  panels.forEach(numTotals, [&](const Panel &panel) {
    auto slotOf = [&](Val column) {
      return panels.getSlot(panel.outer, panel.block, column);
    };
    e.loop(panel.firstColumn, panel.endColumn, math.width, [&](Val column) {
      totals.store(math.getFirstCarry(), slotOf(column));
    });
    panel.forEachRun(2 * runLength, [&](const Bundle &lines, Val column,
                                        Val begin, Val end) {
      auto walk = [&](const Run &run) {
        return findTotal(lines, begin, end, run);
      };
      Run run(math, totals.load(slotOf(column)));
      totals.store(run.walk(/*readFirst=*/nullptr, walk), slotOf(column));
    });
  });

  panels.forEach(panels.getNumBlocks(), [&](const Panel &panel) {
    Carries carries = Carries::onStack(math, kMaxPanelColumns);
    auto keep = [&](const Vals &carry, Val column) {
      carries.store(math.combiner.dropUnneededParts(carry),
                    column - panel.firstColumn);
    };
    panel.forEachColumn([&](Val column, Lanes lanes) {
      Vals first =
          math.getFirstCarry(Bundle::of(panel.view, column, lanes).initial);
      auto addTotal = [&](Val block, const Vals &in) {
        Val slot = panels.getSlot(panel.outer, block, column);
        return math(in, totals.load(slot));
      };
      keep(e.loop(0, panel.block, 1, first, addTotal), column);
    });
    panel.forEachRun(runLength,
                     [&](const Bundle &lines, Val column, Val begin, Val end) {
                       Run run(math, carries.load(column - panel.firstColumn));
                       keep(scanRun(run, lines, begin, end), column);
                     });
  });
  totals.free();
}
