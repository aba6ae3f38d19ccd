//===- ScanColumns.cpp - scan with a line in each lane --------------------===//
//
// A task keeps a carry for each column of its tile, and moves down. If lines
// are too few to share out, or very long, they are cut into blocks, and a first
// pass finds the total of each.
//
//===----------------------------------------------------------------------===//

#include "Scan.h"

using namespace mlir;
using namespace mlir::tk;

/// These two limit the roundings of a carry that can drift.
static constexpr int64_t kHeavyChunkSteps = 16, kMaxBlockLength = 8192;

static Val getPosition(const ScanMath &math, const LineVector &lines,
                       Val step) {
  return math.reverse ? lines.length.getSize() - 1 - step : step;
}

Vals tk::scanLines(const LineVector &lines, Term begin, Term end,
                   const Chunk &chunk) {
  const ScanMath &math = chunk.getMath();
  return math.e.loop(
      begin, end, 1, chunk.getStart(), [&](Val i, const Vals &before) {
        Val position = getPosition(math, lines, i);
        Vals own = chunk.lift(lines.read(position), lines.lanes);
        Vals after = selectParts((i == 0) & math.combiner.hasInexactIdentity(),
                                 own, math(before, own));
        lines.write(chunk.finish(chunk.inLine(math.exclusive ? before : after),
                                 lines.lanes, i == 0),
                    position);
        return after;
      });
}

/// Like `scanLines`, but writes nothing. Lanes that overhang get a total like
/// any other, so that their marks mean no more than their neighbours'.
static Vals findTotal(const LineVector &lines, Term begin, Term end,
                      const Chunk &chunk) {
  const ScanMath &math = chunk.getMath();
  return math.e.loop(
      begin, end, 1, chunk.getStart(), [&](Val i, const Vals &total) {
        Vals own =
            chunk.lift(lines.read(getPosition(math, lines, i)), lines.lanes);
        return math(total, lines.lanes.fill(own, math.identity));
      });
}

/// Takes the steps [begin, end) of `lines` through `pass`, and returns the
/// carry after them.
static Vals walkChunk(const ScanMath &math, const Vals &carry,
                      const LineVector &lines, Val begin, Val end,
                      decltype(scanLines) pass) {
  auto walk = [&](const Chunk &chunk) {
    return pass(lines, begin, end, chunk);
  };
  auto read = [&](int64_t i) {
    Val position = getPosition(math, lines, min(begin + i, end - 1));
    return lines.lanes.fill(lines.read(position)[0], 1);
  };
  return Chunk(math, carry).walk(walk, read);
}

/// Fetches the results of the chunk that follows [begin, end).
static void prefetchNextResults(const ScanMath &math, const LineVector &lines,
                                Val begin, Val end) {
  math.e.loop(end, end + (end - begin), 1, [&](Val i) {
    lines.writer.at(lines.length, getPosition(math, lines, i)).prefetch();
  });
}

/// A chunk reads and writes a stream for each step, and few streams are fast
/// ones. Against that stands the cost of starting a chunk, which is more with a
/// carry, and most with a heavy combiner. A few columns are a single stream.
static Val chooseChunkSteps(const ScanMath &math, const LineView &view) {
  const CpuModel &cpu = math.e.getCpu();
  if (math.combiner.isHeavy())
    return math.e.index(kHeavyChunkSteps);
  Val bytes = view.inner.getSize() * view.reader.getElement().getBytes();
  bool isLight = math.isCheap() && !math.combiner.boundsError();
  return select(bytes <= cpu.scanNarrowBytes, cpu.scanNarrowSteps,
                isLight ? cpu.scanExactSteps : cpu.scanCarriedSteps);
}

/// Threads can share the columns, or else blocks of the lines. With few columns
/// they would fetch one another's cache lines; with blocks, the input is read
/// twice. So blocks win up to more columns where the second read comes from a
/// cache, and up to most where that is a fast one.
static Val chooseBlockLength(const ScanMath &math, const LineView &view) {
  const CpuModel &cpu = math.e.getCpu();
  Val length = view.length.getSize(), inner = view.inner.getSize();
  ElementType element = view.reader.getElement();
  int64_t bytes =
      element.getBytes() * static_cast<int64_t>(view.reader.getTypes().size());
  Val isCached = view.getNumElements() < cpu.streamingBytes / bytes;
  Val isSlow = isSlowToRead(view.getNumElements(), bytes);
  bool isHeavy = math.combiner.isHeavy();
  Val many =
      select(isCached & !isHeavy,
             select(isSlow, cpu.scanManySlowColumns, cpu.scanManyCachedColumns),
             cpu.scanManyColumns);
  Val shared =
      max(ceilDiv(length, cpu.scanColumnBlocks), 2 * cpu.taskWork / inner);
  Val block = select(view.outer.getSize() * inner < many, shared, length);
  return math.carryCanDrift() ? min(block, kMaxBlockLength) : block;
}

/// As wide as leaves a tile for each thread: long streams are fast ones.
static Val chooseColumns(const LineView &view, Val blockLength) {
  const CpuModel &cpu = getCpu(blockLength);
  Val others =
      view.outer.getSize() * ceilDiv(view.length.getSize(), blockLength);
  Val wanted = ceilDiv(countThreadsFor(view.getNumElements()), others);
  return min(
      roundUp(ceilDiv(view.inner.getSize(), wanted), cpu.scanMinTileColumns),
      cpu.scanMaxTileColumns);
}

/// The first pass: the total of each line within `tile`.
static void findTotals(const ScanMath &math, const ColumnTiles &tiles,
                       const ColumnTile &tile, Val steps,
                       const Carries &totals) {
  auto slotOf = [&](Val column) {
    return tiles.getSlot(tile.outer, tile.block, column);
  };
  math.e.loop(tile.firstColumn, tile.endColumn, math.width, [&](Val column) {
    totals.store(math.getFirstCarry(), slotOf(column));
  });
  auto addChunk = [&](const LineVector &lines, Val column, Val begin, Val end) {
    Val slot = slotOf(column);
    totals.store(
        walkChunk(math, totals.load(slot), lines, begin, end, findTotal), slot);
  };
  tile.forEachChunk(steps, addChunk);
}

/// The second pass, which starts from the totals of the blocks above `tile`.
static void scanTile(const ScanMath &math, const ColumnTiles &tiles,
                     const ColumnTile &tile, const Carries &totals) {
  const CpuModel &cpu = math.e.getCpu();
  Carries carries = Carries::onStack(math, cpu.scanMaxTileColumns);
  auto keep = [&](const Vals &carry, Val column) {
    carries.store(math.combiner.dropUnneededParts(carry),
                  column - tile.firstColumn);
  };
  tile.forEachColumn([&](Val column, Lanes lanes) {
    BlockCarry first(
        math,
        math.getFirstCarry(LineVector::of(tile.view, column, lanes).initial));
    auto addTotal = [&](Val block, const BlockCarry &carry) {
      return carry.plus(math,
                        totals.load(tiles.getSlot(tile.outer, block, column)));
    };
    keep(iterate(math.e, 0, tile.block, 1, first, addTotal).carry, column);
  });
  auto scan = [&](const LineVector &lines, Val column, Val begin, Val end) {
    if (cpu.hasSlowSharedCache)
      prefetchNextResults(math, lines, begin, end);
    Vals carry = carries.load(column - tile.firstColumn);
    keep(walkChunk(math, carry, lines, begin, end, scanLines), column);
  };
  tile.forEachChunk(chooseChunkSteps(math, tile.view), scan);
}

void tk::emitScanColumns(const ScanMath &math, const LineView &view) {
  // Finding a total writes nothing, and so can take more streams.
  Val totalSteps =
      max(chooseChunkSteps(math, view), math.e.getCpu().scanTotalSteps);
  Val blockLength = chooseBlockLength(math, view);
  ColumnTiles tiles(view, math.width, blockLength,
                    chooseColumns(view, blockLength));
  if (math.isCheap() && !math.reverse)
    tiles.allowOverhang();
  // Nothing follows the last block, so it needs no total.
  Val numTotals = tiles.getNumBlocks() - 1;
  Carries totals = Carries::onHeap(math, tiles.getNumSlots(numTotals));

  tiles.forEach(numTotals, [&](const ColumnTile &tile) {
    findTotals(math, tiles, tile, totalSteps, totals);
  });
  // Without carries, a single block is a serial walk.
  Val formsGroups = (numTotals != 0) | math.combiner.boundsError();
  tiles.forEach(tiles.getNumBlocks(), [&](const ColumnTile &tile) {
    math.watchTask(
        tile.outer, tile.outer + 1, formsGroups,
        [&](const ScanMath &math) { scanTile(math, tiles, tile, totals); });
  });
  totals.free();
}
