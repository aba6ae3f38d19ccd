//===- Segments.cpp - tk.kernel.segments on the CPU -----------------------===//

#include "Conversion/TkToVector/Schedules.h"

using namespace mlir;
using namespace mlir::tk;

template <>
void tk::emitSchedule(Emitter &e, const Machine &, SegmentsKernelOp) {
  e.refuse("tk.kernel.segments has no schedule yet");
}
