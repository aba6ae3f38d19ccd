//===- Check.cpp - Checks on data, on the CPU -----------------------------===//

#include "Conversion/TkToVector/Schedules.h"
#include "Kernel/CPU/FirstFailure.h"
#include "Kernel/FlatView.h"

using namespace mlir;
using namespace mlir::tk;

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine, CheckKernelOp op) {
  CheckView view = CheckView::get(e, op);
  const Axis &all = view.positions;
  int64_t width = all.isLinear() ? machine.getVectorBytes() / 4 : 1;
  testAll(e.index(0), all.getSize(), width, [&](Val position, Lanes lanes) {
    return lanes.getWidth() == 1 ? view.reader.at(all, position).passes()
                                 : view.reader.passes(all, position, lanes);
  }).report([&](Val position) { view.reader.at(all, position).check(); });
}
