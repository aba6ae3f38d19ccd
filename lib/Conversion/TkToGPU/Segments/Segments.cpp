//===- Segments.cpp - tk.kernel.segments on a GPU -------------------------===//

#include "Conversion/TkToGPU/Schedules.h"

using namespace mlir;
using namespace mlir::tk;

template <>
void device::emitSchedule(Emitter &e, SegmentsKernelOp) {
  e.refuse("tk.kernel.segments has no schedule yet");
}
