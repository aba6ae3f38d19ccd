//===- Prepared.cpp - prepared_matmul on the CPU --------------------------===//

#include "Prepared.h"

#include "Conversion/TkToVector/Schedules.h"
#include "Kernel/CPU/SegmentShares.h"
#include "Kernel/Schedule.h"
#include "Panels.h"

using namespace mlir;
using namespace mlir::tk;

Tiles::Tiles(const PreparedView &view)
    : words(view.readWords()), damaged(view.rows.getSize().getEmitter()) {}

static Val getCostOf(Val numSlices, Val numSteps) {
  return (numSlices * getCpu(numSteps).segmentCost + numSteps) * layout::kLanes;
}

Val Tiles::getCost() const {
  return getCostOf(getGeometry().numSlices, getGeometry().numSteps);
}

Tiles::Bands Tiles::getShare(Val share, Val numShares) const {
  auto [begin, end] = getShareByCost(
      getGeometry().countBands(), getCost(), share, numShares, [&](Val band) {
        layout::Tile tile = words.getTile(band, band.getEmitter().index(0));
        return getCostOf(tile.firstSlice, tile.firstStep);
      });
  return {begin, end};
}

void Tiles::forEach(Bands bands, Val block,
                    function_ref<void(const layout::Tile &)> body) const {
  Emitter &e = block.getEmitter();
  e.loop(bands.begin, bands.end, 1, [&](Val band) {
    layout::Tile tile = words.getTile(band, block);
    e.when(
        likely(words.hasSoundSlices(tile, layout::kLanes)), [&] { body(tile); },
        [&] { noteDamage(tile); });
  });
}

void Tiles::report() const {
  damaged.report([](Val row) {
    layout::Words::checkTile(row.getEmitter().boolean(false), row);
  });
}

namespace {
struct PreparedMatmul {
  void multiplyVector() const {
    Emitter &e = view.rows.getSize().getEmitter();
    multiplyTilesByVector(machine, PreparedView(op, e.index(1)), tiles);
  }
  void multiplyPanels() const {
    withContiguousRows(machine, view, [&](const Reader &dense) {
      PreparedView contiguous = view;
      contiguous.dense = dense;
      multiplyTilesByMatrix(machine, contiguous, tiles);
    });
  }

  const Machine &machine;
  PreparedMatmulKernelOp op;
  const PreparedView &view;
  const Tiles &tiles;
};
} // namespace

static const Schedules<const PreparedMatmul>
    kSchedules(Hardware::Cpu, "prepared_matmul",
               {
                   {"vector",
                    {"B is one column",
                     [](const PreparedMatmul &op) {
                       return op.view.columns.getSize() == 1;
                     }},
                    {},
                    &PreparedMatmul::multiplyVector},
                   {"panels", {}, {}, &PreparedMatmul::multiplyPanels},
               });

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine,
                      PreparedMatmulKernelOp op) {
  Vals shape = e.shapeOf(op.getInit());
  PreparedView view(op, shape[1]);
  e.when(shape[0] * shape[1] != 0, [&] {
    Tiles tiles(view);
    kSchedules.emit(e, {machine, op, view, tiles});
    tiles.report();
  });
}
