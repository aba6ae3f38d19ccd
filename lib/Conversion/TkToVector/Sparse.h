//===- Sparse.h - What the CPU schedules of sparse_matmul share -*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_H

#include "tk/Conversion/Common/Views.h"
#include "tk/Conversion/TkToVector/Machine.h"

namespace mlir::tk {

/// op(A) as CSR, whether it came that way or was sorted.
struct SparseRows {
  /// The entries of a row.
  std::function<std::pair<Val, Val>(Val row)> getRange;
  std::function<Val(Val entry)> getColumn;
  std::function<Vals(Val entry, Lanes)> getValue;
  Val numEntries;
  /// Whether a column may be out of bounds, and its entry must be skipped.
  bool hasBadColumns;
};

/// Writes op(A) times `view.dense`. The result must not be empty.
void multiplyRows(const Machine &machine, const SparseView &view,
                  const SparseRows &a);

/// Sorts the entries of a COO matrix or an adjoint by their row in op(A),
/// keeping their order within each, and calls `use` on the result.
void withSortedEntries(const SparseView &view,
                       function_ref<void(const SparseRows &)> use);

/// Calls `visit` for each entry of one of `numShares` shares that is in bounds,
/// with its row and column in op(A).
void forEachEntry(const SparseView &view, Val share, Val numShares,
                  function_ref<void(Val entry, Val row, Val column)> visit);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_H
