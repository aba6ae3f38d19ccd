//===- StagedRows.h - Whole rows on their way past the caches ---*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_STAGEDROWS_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_STAGEDROWS_H

#include "Kernel/CPU/Machine.h"
#include "Kernel/ProductView.h"

namespace mlir::tk {

/// A panel can store past the caches only in whole cache lines. If the rows of
/// a large result start anywhere, they wait here until all panels are in.
class StagedRows {
public:
  /// Room for `numRows`, in a task that `takesWholeRows`.
  StagedRows(const Machine &machine, const ProductView &view,
             Val takesWholeRows, Term numRows);
  void free() const { rows.getBuffer().free(); }

  Val areUsed() const { return isUsed; }
  /// `row` with `slot` as its destination. Fused work thus runs at the same
  /// columns wherever the result lies, and gives the same bits.
  Writer redirect(const Writer &row, Term slot) const {
    return {rows.at(view.rows, slot), row.getEpilogue()};
  }
  void flush(Term slot, const Writer &row) const;
  /// Fetches the two lines that `flush` will store the usual way.
  void prefetch(const Writer &row) const;

private:
  const ProductView &view;
  int64_t width;
  Val isUsed;
  Access rows;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_STAGEDROWS_H
