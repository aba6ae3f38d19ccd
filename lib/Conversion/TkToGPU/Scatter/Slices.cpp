//===- Slices.cpp - What the schedules of scatter_nd share ----------------===//

#include "Slices.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

std::optional<Rule> device::getIndexRule(const ScatterView &view) {
  if (!view.checksIndices())
    return std::nullopt;
  return Rule{view.list.getSize(),
              [&](Val update) { return view.getPlace(update).exists; },
              [&](Val update) { view.checkIndex(update); }};
}

Vectors device::getSliceVectors(const ScatterView &view) {
  return Vectors::get(view.updates, Writer(view.dest), view.slice,
                      {view.list, view.rows});
}

/// A slice that is not linear has no lanes, but can be moved along.
static Vals readSlice(const ScatterView &view, const Reader &slice,
                      Columns columns) {
  if (columns.width == 1)
    return slice.at(view.slice, columns.first).read();
  return assumeAligned(slice, columns.width)
      .read(view.slice, columns.first, columns.width);
}

Vals device::readUpdate(const ScatterView &view, Val update, Columns columns) {
  return view.combiner.lift(
      readSlice(view, view.updates.at(view.list, update), columns));
}

Vals device::readRow(const ScatterView &view, Val row, Columns columns) {
  return readSlice(view, Reader(view.dest.at(view.rows, row)), columns);
}

void device::writeRow(const ScatterView &view, Val row, Columns columns,
                      const Vals &state) {
  Access slice = view.dest.at(view.rows, row);
  if (columns.width == 1)
    slice.at(view.slice, columns.first).store(state);
  else
    slice.aligned().store(state, view.slice, columns.first, columns.width);
}

void device::combineInto(const ScatterView &view, Val row, Columns columns,
                         const Vals &state) {
  writeRow(view, row, columns,
           view.combiner.is(CombinerKind::Assign)
               ? state
               : view.combiner.combine(readRow(view, row, columns), state));
}
