//===- Gather.cpp - gather_nd on a GPU ------------------------------------===//
//
// Neighbouring threads write neighbouring parts of the result.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TkToGPU/Schedules.h"
#include "Kernel/FlatView.h"
#include "Kernel/GPU/Alignment.h"
#include "Kernel/GPU/Device.h"
#include "Kernel/Nest.h"
#include "Kernel/Schedule.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

namespace {
struct Gather {
  GatherView view;
  Vectors vectors;
};
} // namespace

/// Each thread writes `width` elements.
static void emitThreads(GatherView view, int64_t width) {
  view.reader = assumeAligned(view.reader, width);
  view.writer = assumeAligned(view.writer, width);
  Val numStrips = view.strips.getSize(), count = view.columns.getSize() / width;
  if (numStrips.is(1))
    return forEachThread(count, [&](Val i) { view.copy(i * width, width); });
  forEachCell(numStrips, count, [&](Val strip, Val i) {
    view.at(view.strips, strip).copy(i * width, width);
  });
}

static const Schedules<const Gather> kSchedules(
    Hardware::Gpu, "gather_nd",
    {
        {"chunks",
         {"rows consist of aligned chunks of 16 bytes",
          [](const Gather &op) { return op.vectors.fit; }},
         {},
         [](const Gather &op) { emitThreads(op.view, op.vectors.width); }},
        {"scalars", {}, {}, [](const Gather &op) { emitThreads(op.view, 1); }},
    });

template <>
void device::emitSchedule(Emitter &e, GatherKernelOp op) {
  GatherView view = GatherView::get(e, op);
  e.when(!isEmpty(e, e.shapeOf(op.getInit())), [&] {
    kSchedules.emit(e, {view, Vectors::get(view.reader, view.writer,
                                           view.columns, view.strips)});
  });
}
