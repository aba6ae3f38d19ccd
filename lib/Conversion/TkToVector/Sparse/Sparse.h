//===- Sparse.h - What the CPU schedules of sparse_matmul share -*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSE_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSE_H

#include "Kernel/CPU/SegmentShares.h"
#include "Kernel/SparseView.h"
#include "Panels.h"

namespace mlir::tk {

/// Entries are checked where they are first read, which saves a pass over them.
/// A bad one is left out and, unless the op says to skip it, fails the call
/// afterwards.
class BadEntries {
public:
  explicit BadEntries(const SparseView &view);
  /// Runs `use` if `isGood`. Otherwise records `entry`, and gives `unchanged`.
  Vals guard(Val entry, Val isGood, const Vals &unchanged,
             function_ref<Vals()> use) const;
  void report() const;

private:
  const SparseView &view;
  std::optional<FirstFailure> first;
};

/// op(A) as CSR, whether it came that way or was sorted.
struct SparseRows {
  /// The entries of a row.
  std::function<std::pair<Val, Val>(Val row)> getRange;
  std::function<Val(Val entry)> getColumn;
  std::function<Vals(Val entry)> getValue;
  /// Fetches the lists from `entry` on, which may be out of bounds.
  std::function<void(Val entry)> prefetch;
  Val numEntries;
  /// If not, rows may share entries.
  Val areOffsetsInOrder;
  const BadEntries &bad;

  /// Runs `use` on the column of `entry`, unless it is bad.
  Vals withColumn(Val entry, Val numColumns, const Vals &unchanged,
                  function_ref<Vals(Val column)> use) const;
};

/// Fetches two cache lines of `list`, from `entry` on.
void prefetchList(const Reader &list, const Axis &entries, Val entry);

/// Writes CSR, with no adjoint, times `view.dense`, a column that is not empty.
void multiplyByVector(const Machine &machine, const SparseView &view,
                      const SparseRows &a);
/// Writes op(A) times `view.dense`, which has any number of columns but 0, in
/// contiguous rows.
void multiplyByPanels(const Machine &machine, const SparseView &view,
                      const SparseRows &a);
/// The same with B cut into blocks for the caches, and whether that is faster.
void multiplyByBlocks(const Machine &machine, const SparseView &view,
                      const SparseRows &a);
Val areBlocksWorthwhile(const Machine &machine, const SparseView &view,
                        const SparseRows &a);

/// Write COO or an adjoint times one column or more, without a sort.
void multiplyUnsortedByVector(const Machine &machine, const SparseView &view,
                              const BadEntries &bad);
void multiplyUnsortedByMatrix(const Machine &machine, const SparseView &view,
                              const BadEntries &bad);
/// Whether sorting the entries first is faster than those.
Val isSortWorthwhile(const Machine &machine, const SparseView &view);
/// The same with no copy, if the result can hold the sums.
void multiplyInPlace(const Machine &machine, const SparseView &view,
                     const BadEntries &bad);
bool canAddInPlace(const SparseView &view);

/// Calls `visit` for each good entry of one of `numShares` shares, with its row
/// and column in op(A).
void forEachEntry(const SparseView &view, const BadEntries &bad, Val share,
                  Val numShares,
                  function_ref<void(Val entry, Val row, Val column)> visit);
/// Likewise for a COO matrix or an adjoint times one column, with the entry's
/// term of the result. Neighbours in one row may come as their sum.
void forEachProduct(const SparseView &view, const BadEntries &bad, Val share,
                    Val numShares, int64_t width,
                    function_ref<void(Val row, const Vals &product)> visit);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSE_H
