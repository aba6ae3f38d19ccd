//===- PreparedMatmul.cpp - prepared_matmul on a GPU ----------------------===//
//
// A layout is made for a CPU's caches, and a GPU does better with CSR. Here a
// thread takes one element of the result, and seeks its row's lanes in a band.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TkToGPU/Schedules.h"
#include "Kernel/GPU/Device.h"
#include "Kernel/GPU/Validation.h"
#include "Kernel/PreparedView.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// The host does not know the number of bands, which is at most that of rows.
static Rule getSoundnessRule(const PreparedView &view) {
  auto isSound = [&](Val band) {
    Emitter &e = band.getEmitter();
    layout::Words words = view.readWords();
    const layout::Geometry<Val> &a = words.getGeometry();
    return e.loop(0, select(band < a.countBands(), a.countBlocks(), 0), 1,
                  {e.boolean(true)}, [&](Val block, const Vals &are) -> Vals {
                    return {are[0] & words.isSound(words.getTile(band, block))};
                  })[0];
  };
  return {view.rows.getSize(), isSound, [&view, isSound](Val band) {
            Val row = band * view.readWords().getGeometry().bandRows;
            layout::Words::checkTile(isSound(band), row);
          }};
}

template <>
void device::emitSchedule(Emitter &e, PreparedMatmulKernelOp op) {
  Vals shape = e.shapeOf(op.getInit());
  PreparedView view(op, shape[1]);
  enforce(getSoundnessRule(view));
  forEachCell(shape[0], shape[1], [&](Val row, Val column) {
    layout::Words words = view.readWords();
    const layout::Geometry<Val> &a = words.getGeometry();
    Reader dense = view.dense.at(view.columns, column);
    auto addEntry = [&](Val slot, Val, Val k, const Vals &sum) {
      Vals value = view.values.at(view.slots, slot).read();
      return multiplyAdd(value, dense.at(view.inner, k).read(), sum);
    };
    Vals sum = e.loop(0, a.countBlocks(), 1, dense.getElement().getZero(e),
                      [&](Val block, const Vals &before) {
                        return words.forEachEntry(
                            words.getTile(row / a.bandRows, block), before,
                            addEntry, row);
                      });
    view.writer.at(view.rows, row).at(view.columns, column).write(sum);
  });
}
