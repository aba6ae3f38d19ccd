//===- Check.cpp - Checks on data, on a GPU -------------------------------===//

#include "Conversion/TkToGPU/Schedules.h"
#include "Kernel/FlatView.h"
#include "Kernel/GPU/Validation.h"

using namespace mlir;
using namespace mlir::tk;

template <>
void device::emitSchedule(Emitter &e, CheckKernelOp op) {
  CheckView view = CheckView::get(e, op);
  auto at = [&](Val position) {
    return view.reader.at(view.positions, position);
  };
  enforce(Rule{view.positions.getSize(),
               [&](Val position) { return at(position).passes(); },
               [&](Val position) { at(position).check(); }});
}
