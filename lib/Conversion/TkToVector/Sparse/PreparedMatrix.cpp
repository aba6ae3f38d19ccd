//===- PreparedMatrix.cpp - A layout times a dense matrix -----------------===//
//
// A task takes some bands in one panel. A few of those at a time go through the
// blocks, so that a packed block serves them all. In a narrow panel, several
// lanes of a slice go side by side, which hides the latency of an addition.
//
//===----------------------------------------------------------------------===//

#include "Panels.h"
#include "Prepared.h"
#include "StagedRows.h"

using namespace mlir;
using namespace mlir::tk;
using layout::kLanes;
using Lane = layout::Lane<Val>;

namespace {

/// Multiplies slices by the rows `b` of one panel.
class SliceMultiplier {
public:
  /// `distance` is how many entries ahead to prefetch, or 0 for not at all.
  SliceMultiplier(const PreparedView &view, const layout::Words &words,
                  const Panel &panel, const PanelRows &b, Val distance)
      : e(distance.getEmitter()), view(view), words(words), panel(panel), b(b),
        distance(distance), zeros(panel.getZeros()),
        lanesAtOnce(std::clamp<int64_t>(
            llvm::bit_floor(e.getCpu().layoutSums / zeros.size()), 1, kLanes)) {
  }

  /// Until its last lane, a row's sums wait in `scratch`. They then go to that
  /// lane's slot of `staged`, if that is given and in use.
  void multiply(const layout::Tile &tile, Val slice, Val step,
                const Access &scratch,
                const StagedRows *staged = nullptr) const;

private:
  /// For a prefetch, which may name any word.
  Val peek(Val position) const {
    return words.get(min(position, view.words.getSize() - 1));
  }
  Val findSlotsAhead(Val slice, Val lane) const;
  SmallVector<Vals> sumLanes(ArrayRef<Lane> lanes, Val firstSlot,
                             Val slotsAhead) const;

  Emitter &e;
  const PreparedView &view;
  const layout::Words &words;
  const Panel &panel;
  const PanelRows &b;
  Val distance;
  Vals zeros;
  int64_t lanesAtOnce;
};

class LayoutMultiplier {
public:
  LayoutMultiplier(const Machine &machine, const PreparedView &view,
                   const Tiles &tiles)
      : e(view.rows.getSize().getEmitter()), cpu(e.getCpu()), machine(machine),
        view(view), tiles(tiles), words(tiles.getWords()),
        a(tiles.getGeometry()), panels(machine, view),
        isOneBlock(a.countBlocks() == 1),
        scratchRows(select(isOneBlock, 1, cpu.layoutTaskBands) * a.bandRows) {}

  void emit() const;

private:
  using TileVisitor = function_ref<void(const layout::Tile &, Val scratchRow)>;
  /// Calls `body` with a block's first row of B, and a way to visit its tiles.
  void
  forEachBlock(Tiles::Bands share,
               function_ref<void(Val first, function_ref<void(TileVisitor)>)>
                   body) const;
  void withPanel(Val number, function_ref<void(const Panel &)> body) const;

  void multiplyPacked(Tiles::Bands share, const Panel &panel,
                      const Buffer &scratch) const;
  void multiplyInPlace(Tiles::Bands share, Val firstPanel, Val numPanels,
                       const Buffer &scratch) const;

  Emitter &e;
  const CpuModel &cpu;
  const Machine &machine;
  const PreparedView &view;
  const Tiles &tiles;
  const layout::Words &words;
  const layout::Geometry<Val> &a;
  Panels panels;
  Val isOneBlock, scratchRows;
};

} // namespace

/// From a slot of `lane` to the same step of one that comes `distance` entries
/// later, or at most a slice. That lane is no longer, so all of it is fetched.
Val SliceMultiplier::findSlotsAhead(Val slice, Val lane) const {
  if (distance.is(0))
    return distance;
  Val length = words.getLane(slice, 0).getLength();
  Val count = select(length >= distance, 1,
                     select(2 * length >= distance, 2,
                            select(4 * length >= distance, 4, kLanes)));
  count = max(count, lanesAtOnce);
  return count + select(lane + count >= kLanes, (length - 1) * kLanes, 0);
}

/// The sums of neighbouring `lanes`, of which the first is the longest.
SmallVector<Vals> SliceMultiplier::sumLanes(ArrayRef<Lane> lanes, Val firstSlot,
                                            Val slotsAhead) const {
  Val columns = words.getGeometry().findStep(e.index(0));
  auto getSums = [&](const Vals &all, size_t lane) {
    return Vals(ArrayRef(all).slice(lane * zeros.size(), zeros.size()));
  };
  auto addSteps = [&](Term begin, Val end, const Vals &start, bool areFull) {
    return e.loop(begin, end, 1, start, [&](Val step, const Vals &before) {
      Val slot = firstSlot + step * kLanes;
      Val skips = distance == 0;
      e.when(panel.isNarrow() ? likely(skips) : skips, nullptr, [&] {
        for (int64_t i : llvm::seq(lanesAtOnce))
          b.prefetch(peek(columns + slot + slotsAhead + i));
      });
      Vals after;
      for (auto [i, lane] : llvm::enumerate(lanes)) {
        Vals sums = getSums(before, i);
        Vals value = view.values.at(view.slots, slot + i).read();
        Vals more = b.addProduct(value, words.get(columns + slot + i), sums);
        after.append(areFull || i == 0
                         ? more
                         : selectParts(step < lane.getLength(), more, sums));
      }
      return after;
    });
  };
  Val shortest = lanes.back().getLength();
  Vals all = addSteps(0, shortest, Vals(lanes.size() * zeros.size(), zeros[0]),
                      /*areFull=*/true);
  if (lanes.size() > 1)
    all = addSteps(shortest, lanes.front().getLength(), all, /*areFull=*/false);
  return llvm::map_to_vector(llvm::seq(lanes.size()),
                             [&](size_t lane) { return getSums(all, lane); });
}

void SliceMultiplier::multiply(const layout::Tile &tile, Val slice, Val step,
                               const Access &scratch,
                               const StagedRows *staged) const {
  auto finish = [&](Val number, Vals sums) {
    Lane lane = words.getLane(slice, number);
    Val row = lane.getRow();
    sums = e.choose(
        lane.isFirst(), [&] { return sums; },
        [&] { return add(panel.loadSums(scratch, row), sums); });
    auto getResult = [&] {
      return view.writer.at(view.rows, tile.firstRow + row);
    };
    auto stage = [&] {
      panel.write(sums, staged->redirect(getResult(), number));
    };
    auto write = [&] {
      // Rows come in no order that the processor could foresee.
      Lane next{peek(words.getGeometry().findSlice(slice + 1) + number)};
      panel.writeResult(sums, getResult(),
                        /*prefetches=*/distance != 0, next.getRow() - row);
    };
    e.when(
        lane.isLast(),
        [&] { staged ? e.when(staged->areUsed(), stage, write) : write(); },
        [&] { panel.storeSums(sums, scratch, row); });
  };
  e.loop(0, kLanes, lanesAtOnce, [&](Val first) {
    auto lanes = llvm::map_to_vector(llvm::seq(lanesAtOnce), [&](int64_t i) {
      return words.getLane(slice, first + i);
    });
    SmallVector<Vals> sums =
        sumLanes(lanes, step * kLanes + first, findSlotsAhead(slice, first));
    for (auto [i, sum] : llvm::enumerate(sums))
      finish(first + i, sum);
  });
}

/// With one block, each band is done before the next begins. So all can share
/// the packed block, and the scratch memory of one.
void LayoutMultiplier::forEachBlock(
    Tiles::Bands share,
    function_ref<void(Val, function_ref<void(TileVisitor)>)> body) const {
  Val atOnce = select(isOneBlock, a.countBands(), cpu.layoutTaskBands);
  forEachRange(e, share.begin, share.end, atOnce, [&](Val from, Val to) {
    e.loop(0, a.countBlocks(), 1, [&](Val block) {
      body(block * a.blockColumns, [&](TileVisitor visit) {
        tiles.forEach({from, to}, block, [&](const layout::Tile &tile) {
          Val row = select(isOneBlock, 0, tile.firstRow - from * a.bandRows);
          e.when(
              likely(words.hasSoundColumns(tile, kLanes)),
              [&] { visit(tile, row); }, [&] { tiles.noteDamage(tile); });
        });
      });
    });
  });
}

void LayoutMultiplier::withPanel(Val number,
                                 function_ref<void(const Panel &)> body) const {
  Val column = number * panels.getNumColumns();
  panels.withPieces(column, panels.getNumColumns(), [&](const Pieces &pieces) {
    body(Panel(panels, column, pieces));
  });
}

void LayoutMultiplier::multiplyPacked(Tiles::Bands share, const Panel &panel,
                                      const Buffer &scratch) const {
  Access copy = panel.makeCopy(a.blockColumns);
  Access sums = panel.getSums(scratch, scratchRows);
  forEachBlock(share, [&](Val first, auto forEachTile) {
    PanelRows b =
        panel.pack(copy, first, min(a.numColumns - first, a.blockColumns));
    SliceMultiplier slices(view, words, panel, b, e.index(0));
    forEachTile([&](const layout::Tile &tile, Val row) {
      words.forEachSlice(tile, [&](Val slice, Val step) {
        slices.multiply(tile, slice, step, sums.at(view.rows, row));
      });
    });
  });
  copy.getBuffer().free();
}

/// Each slice goes through all of the panels before the next.
void LayoutMultiplier::multiplyInPlace(Tiles::Bands share, Val firstPanel,
                                       Val numPanels,
                                       const Buffer &scratch) const {
  // Loops that end as foreseen run far enough ahead to cover a nearby cache.
  Val distance = select(panels.suitsWholeRows(a.blockColumns),
                        panels.getPrefetchDistance(numPanels), 0);
  StagedRows staged(machine, view, /*takesWholeRows=*/numPanels > 1, kLanes);
  auto multiplyTile = [&](const layout::Tile &tile, Val row) {
    words.forEachSlice(tile, [&](Val slice, Val step) {
      auto forEachStaged = [&](function_ref<void(Val, const Writer &)> body) {
        e.loop(0, select(staged.areUsed(), kLanes, 0), 1, [&](Val number) {
          Lane lane = words.getLane(slice, number);
          e.when(lane.isLast(), [&] {
            body(number,
                 view.writer.at(view.rows, tile.firstRow + lane.getRow()));
          });
        });
      };
      forEachStaged([&](Val, const Writer &to) { staged.prefetch(to); });
      e.loop(0, numPanels, 1, [&](Val i) {
        withPanel(firstPanel + i, [&](const Panel &panel) {
          PanelRows b = panel.getRows(tile.firstColumn);
          Access sums = panel.getSums(scratch, scratchRows, i);
          SliceMultiplier(
              view, words, panel, b,
              select(panel.shouldPrefetch(a.blockColumns), distance, 0))
              .multiply(tile, slice, step, sums.at(view.rows, row), &staged);
        });
      });
      forEachStaged(
          [&](Val slot, const Writer &to) { staged.flush(slot, to); });
    });
  };
  forEachBlock(share,
               [&](Val, auto forEachTile) { forEachTile(multiplyTile); });
  staged.free();
}

void LayoutMultiplier::emit() const {
  Val numColumns = view.columns.getSize(), numBands = a.countBands();
  Val numPanels = ceilDiv(numColumns, panels.getNumColumns());
  Val hasLittleReuse = isOneBlock & (numPanels > 1) &
                       panels.hasLittleReuse(view.slots.getSize());
  Val mayPack =
      panels.isCached(a.blockColumns, min(numColumns, panels.getNumColumns())) &
      !panels.isPackedAlready() & !hasLittleReuse;
  Val takesWholeRows = hasLittleReuse | (isOneBlock & !mayPack &
                                         panels.suitsWholeRows(a.blockColumns));
  Val panelsPerTask = select(takesWholeRows, numPanels, 1);
  Val numGroups = numPanels / panelsPerTask;

  Val reuse = view.slots.getSize() / max(view.inner.getSize(), 1);
  Val numShares = min(panels.countShares(panels.countThreads(tiles.getCost()),
                                         numGroups, mayPack, reuse),
                      numBands);
  Val numCopies = select(isOneBlock, numShares,
                         max(numShares, numBands / cpu.layoutTaskBands));
  Val packs = mayPack & (reuse >= cpu.sparseMinReuse * numCopies);
  e.parallel(numGroups * numShares, [&](Val task) {
    Val firstPanel = task / numShares;
    Tiles::Bands share = tiles.getShare(task % numShares, numShares);
    Buffer scratch = panels.makeSums(scratchRows * panelsPerTask);
    e.when(
        packs,
        [&] {
          withPanel(firstPanel, [&](const Panel &panel) {
            multiplyPacked(share, panel, scratch);
          });
        },
        [&] { multiplyInPlace(share, firstPanel, panelsPerTask, scratch); });
    scratch.free();
  });
}

void tk::multiplyTilesByMatrix(const Machine &machine, const PreparedView &view,
                               const Tiles &tiles) {
  LayoutMultiplier(machine, view, tiles).emit();
}
