//===- SparseSort.h - COO and adjoints, sorted into CSR ---------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSESORT_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSESORT_H

#include "Kernel/CPU/SegmentSort.h"
#include "Sparse.h"

namespace mlir::tk {

/// Brings the entries of a COO matrix or an adjoint into the order of their
/// rows in op(A), and keeps their own order within each.
class EntrySorter {
public:
  /// Tests whether they came in order, where that is worth knowing.
  explicit EntrySorter(const SparseView &view);
  void free() const;

  /// Whether the test found them in order, in rows that exist.
  Val wasSorted() const { return rows.wasSorted(); }
  /// Sorts them if need be. The offsets of CSR must be in order.
  SparseRows sort(const BadEntries &bad) const;

private:
  /// A list with an element for each entry.
  using List = std::function<Vals(Val entry)>;

  /// `given` if the entries came in order, and otherwise `sorted`.
  List choose(const Reader &given, const Buffer &sorted) const;

  const SparseView &view;
  Emitter &e;
  Reader givenColumns;
  SegmentSort rows;
  Buffer columns, values;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSESORT_H
