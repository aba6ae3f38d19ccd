//===- ScatterView.h - A scatter, as its schedules see it -------*- C++ -*-===//
//
//   indices   [batch,        positions       ]
//   updates   [batch, outer, positions, inner]
//   dest      [batch, outer, chosen,    inner]
//
// Most schedules see a `list` of updates, [batch, positions], each of which
// names one of the `rows`, [batch, chosen], and has a `slice`, [outer, inner].
// A *plane* is all that lies at one place of [batch, outer]: a scatter by
// itself, along its first axis. A *stretch* is a part of the list, within one
// batch, along which the indices are evenly spaced.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_KERNEL_SCATTERVIEW_H
#define TK_LIB_KERNEL_SCATTERVIEW_H

#include "Combiner.h"
#include "Dialect/Tk/IR/IndexChecks.h"
#include "View.h"

namespace mlir::tk {

struct ScatterView {
  static ScatterView get(Emitter &e, ScatterKernelOp op);

  /// The row that an update names, and whether there is such a row.
  struct Place {
    Val row, exists;
  };
  /// Several lanes need a view that `isOneStretch`.
  Place getPlace(Val update, Lanes lanes = {}) const;
  /// Several lanes need a linear `indexList`.
  Val isInBounds(Val update, Lanes lanes = {}) const;
  /// Whether a bad index is an error, rather than skipped or impossible.
  bool checksIndices() const;
  /// Fails the call if the index of `update` is out of bounds. Not for a plane.
  void checkIndex(Val update) const;

  Val countPlanes() const { return batch.getSize() * outer.getSize(); }
  ScatterView getPlane(Val plane) const;
  /// Where the list of `plane` starts in the whole one.
  Val getFirstUpdate(Val plane) const;

  /// If not, finding a place costs divisions.
  bool isOneStretch() const;
  /// Cuts the updates [begin, end) at the ends of stretches. `body` gets a view
  /// that is one stretch, and is good for the updates that come with it.
  void forEachStretch(
      Term begin, Term end,
      function_ref<void(const ScatterView &, Val begin, Val end)> body) const;

  Combiner combiner;
  Reader updates;
  Access dest;
  Axis batch, outer, positions, chosen, inner;
  Axis list, rows, slice;

  /// The indices have an iteration space, and so axes, of their own.
  Reader indices;
  Axis indexBatch, indexPositions, indexList;
  int64_t depth;

  ScatterKernelOp op;
  Vals listShape, destShape;
  /// The place in the batch that all updates have; null if they differ.
  Val commonBatch;

private:
  Vals loadIndex(Val update, Lanes lanes) const;
  ResolvedIndex resolve(Val update, Lanes lanes) const;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_SCATTERVIEW_H
