//===- ThreadPerOutput.cpp - Each thread computes outputs of its own ------===//
//
// One kernel takes the whole, aligned vectors at the start of each row, and
// another the remaining elements. Either may be left with nothing.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"

#include "Kernel/GPU/Alignment.h"
#include "Kernel/GPU/Device.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

namespace {
struct Space {
  Axis rows, columns, depth;
};
} // namespace

/// Computes `width` outputs from `column` on, taking all their steps in order.
static void update(const Nest &nest, Reader updates, const Space &space,
                   Val row, Val column, int64_t width) {
  updates = assumeAligned(updates, width).at(space.rows, row);
  SmallVector<Access, 4> places;
  Vals initial;
  for (const Access &output : nest.getOutputs()) {
    places.push_back(
        (width > 1 ? output.aligned() : output).at(space.rows, row));
    initial.append(places.back().load(space.columns, column, width));
  }
  TypeRange types(ValueRange(nest.getOp().getRegionOutputArgs()));
  Vals last = row.getEmitter().loop(
      0, space.depth.getSize(), 1, initial, [&](Val step, const Vals &present) {
        return joinParts(updates.at(space.depth, step)
                             .evaluate(splitParts(present, types),
                                       space.columns, column, width));
      });
  for (auto [place, value] : llvm::zip_equal(places, splitParts(last, types)))
    place.store(value, space.columns, column, width);
}

void device::emitThreadPerOutput(Nest &nest) {
  Reader updates = nest.readUpdates();
  ArrayRef<Access> outputs = nest.getOutputs();
  Axis all = nest.getAxis(nest.getParallelDims(), updates);
  Space space{all.withoutLinearTail(), all.getLinearTail(),
              nest.getAxis(nest.getReducedDims(), updates)};

  auto emitColumns = [&](Val begin, Val end, int64_t width) {
    Val rows = space.rows.getSize(), count = (end - begin) / width;
    auto emit = [&](Val row, Val i) {
      update(nest, updates, space, row, begin + i * width, width);
    };
    if (rows.is(1))
      forEachThread(count, [&](Val i) { emit(rows - 1, i); });
    else if (!count.is(0))
      forEachCell(rows, count, emit);
  };

  // A reduction has too few outputs to give a thread several.
  int64_t width = 1;
  if (nest.getReducedDims().empty())
    width =
        *llvm::min_element(llvm::map_to_vector(outputs, [&](const Access &to) {
          return getFullWidth(updates, Writer(to));
        }));
  Val zero = nest.getEmitter().index(0), covered = zero;
  if (width > 1) {
    SmallVector<Access, 4> accesses = getAccesses(updates, Writer(outputs));
    covered = select(areAligned(accesses, space.columns, width, space.rows),
                     roundDown(space.columns.getSize(), width), zero);
    emitColumns(zero, covered, width);
  }
  emitColumns(covered, space.columns.getSize(), 1);
}
