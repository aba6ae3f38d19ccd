//===- Gather.cpp - gather_nd on the CPU ----------------------------------===//

#include "Conversion/TkToVector/Schedules.h"
#include "Kernel/FlatView.h"

using namespace mlir;
using namespace mlir::tk;

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine, GatherKernelOp op) {
  GatherView view = GatherView::get(e, op);
  Val numColumns = view.columns.getSize();
  auto writeStrip = [&](Val strip) {
    Reader from = view.reader.at(view.strips, strip);
    Writer to = view.writer.at(view.strips, strip);
    forEachVector(e, 0, numColumns, machine.getWidth(from.getElement()),
                  [&](Val i, Lanes lanes) {
                    to.write(from.read(view.columns, i, lanes), view.columns, i,
                             lanes);
                  });
  };
  e.when(numColumns != 0, [&] {
    parallelRanges(
        e, view.strips.getSize(), numColumns,
        [&](Val begin, Val end) { e.loop(begin, end, 1, writeStrip); });
  });
}
