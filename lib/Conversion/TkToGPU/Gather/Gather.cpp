//===- Gather.cpp - gather_nd on a GPU ------------------------------------===//

#include "Conversion/TkToGPU/Schedules.h"
#include "Kernel/FlatView.h"
#include "Kernel/GPU/Device.h"

using namespace mlir;
using namespace mlir::tk;

template <>
void device::emitSchedule(Emitter &e, GatherKernelOp op) {
  GatherView view = GatherView::get(e, op);
  forEachCell(view.strips.getSize(), view.columns.getSize(),
              [&](Val strip, Val column) {
                view.writer.at(view.strips, strip)
                    .at(view.columns, column)
                    .write(view.reader.at(view.strips, strip)
                               .at(view.columns, column)
                               .read());
              });
}
