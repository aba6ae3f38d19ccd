//===- SparseShares.h - The rows of op(A), shared out -----------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSESHARES_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSESHARES_H

#include "Sparse.h"

namespace mlir::tk {

/// The segments are the rows of op(A). Each fragment of a long one has a row of
/// sums to itself.
class RowShares : public SegmentShares {
public:
  RowShares(const SparseView &view, const SparseRows &a);

  /// Calls one of the two with the place for the sums of `span`.
  void write(const Span &span, function_ref<void(const Writer &)> toResult,
             function_ref<void(const Writer &)> toScratch) const;
  /// Writes the long rows, once all shares are done, and frees all.
  void finish(int64_t width) const;

private:
  const SparseView &view;
  Access sums;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_SPARSESHARES_H
