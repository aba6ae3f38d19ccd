//===- ScatterView.h - A scatter, as its schedules see it -------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_SCATTERVIEW_H
#define TK_LIB_KERNEL_SCATTERVIEW_H

#include "Combiner.h"
#include "Dialect/Tk/IR/IndexChecks.h"
#include "View.h"

namespace mlir::tk {

/// scatter combines `updates`, [batch, slice], into `dest`, [rows, slice].
struct ScatterView {
  static ScatterView get(Emitter &e, ScatterKernelOp op);

  /// The row that an update names, and whether there is such a row.
  struct Place {
    Val row, exists;
  };
  /// The lanes run along `batch`, which need not be linear if there is one.
  Place getPlace(Val update, Lanes lanes = {}) const;
  /// Whether a bad index is an error, rather than skipped or impossible.
  bool checksIndices() const;
  /// Fails the call if the index of `update` is out of bounds.
  void checkIndex(Val update) const;

  Combiner combiner;
  Reader updates;
  Access dest;
  Reader indices;
  /// `batch` suits both `updates` and `indices`, `indexBatch` only the latter.
  Axis batch, indexBatch, rows, slice;
  int64_t depth;

  ScatterKernelOp op;
  Vals batchShape, destShape;

private:
  Vals loadIndex(Val update, Lanes lanes) const;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_SCATTERVIEW_H
