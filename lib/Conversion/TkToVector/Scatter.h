//===- Scatter.h - What the CPU schedules of scatter_nd share ---*- C++ -*-===//
//
// No schedule needs atomics, and none lets the threads decide the order in
// which the updates of one element combine.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SCATTER_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SCATTER_H

#include "tk/Conversion/Common/Views.h"
#include "tk/Conversion/TkToVector/Machine.h"

namespace mlir::tk {

class Scatter {
public:
  Scatter(Emitter &e, const Machine &machine, ScatterKernelOp op);
  /// Builds the schedule that suits the sizes, or a branch between several.
  void emit() const;

private:
  static Val ceilLog2(Val value);

  Val getWork() const { return count * (view.slice.getSize() + 4); }
  /// Covers [begin, end) with whole vectors of falling widths, and no masks: a
  /// load can then take its data from the last store to the same slice.
  void forEachPiece(Term begin, Term end,
                    function_ref<void(Val, Lanes)> body) const;
  /// Combines lanes of `update` into `target`, whose columns are `along`.
  void combineInto(const Access &target, const Axis &along, Val at,
                   const Reader &update, Val column, Lanes lanes) const;
  /// Checks all indices, and shows `visit` each at least once.
  void checkIndices(
      function_ref<void(Val update, Lanes, ScatterView::Target)> visit) const;

  // ScatterCopies.cpp
  Val wantsPrivateCopies() const;
  void emitPrivateCopies() const;

  // ScatterOwners.cpp
  void emitOwners() const;
  /// Applies `size` columns, from `begin` on, of the updates that `picked`
  /// lists as distances from `first`.
  void applyPicked(const Buffer &rows, const Buffer &picked, Val first,
                   Val numPicked, Val begin, Val size) const;

  // ScatterChains.cpp
  void emitChains() const;
  Buffer linkChains(const Buffer &rows) const;

  Emitter &e;
  ScatterView view;
  ElementType element;
  /// A slice is [strips, columns], and usually one strip.
  Axis columns, strips;
  Val count;
  int64_t width, indexWidth;
  bool isUnique;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SCATTER_H
