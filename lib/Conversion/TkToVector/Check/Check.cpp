//===- Check.cpp - Checks on data, on the CPU -----------------------------===//

#include "Conversion/TkToVector/Schedules.h"
#include "Kernel/CPU/FirstFailure.h"
#include "Kernel/FlatView.h"
#include "Kernel/Nest.h"

using namespace mlir;
using namespace mlir::tk;

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine, CheckKernelOp op) {
  CheckView view = CheckView::get(e, op);
  const Axis &all = view.positions;
  Axis rows = all.withoutLinearTail(), columns = all.getLinearTail();
  int64_t width = machine.getVectorBytes() / 4;
  FirstFailure failure(e);
  auto testStretch = [&](const Stretch &stretch, const Vals &) {
    Reader row = view.reader.at(rows, stretch.outer);
    Val start = stretch.outer * columns.getSize();
    failure.test(start + stretch.begin, start + stretch.end, width,
                 [&](Val position, Lanes lanes) {
                   return row.passes(columns, position - start, lanes);
                 });
    return Vals();
  };
  parallelRanges(
      e, all.getSize(), 1,
      [&](Val begin, Val end) {
        forEachStretch(begin, end, columns.getSize(), {}, testStretch);
      },
      width);
  failure.report([&](Val position) { view.reader.at(all, position).check(); });
}
