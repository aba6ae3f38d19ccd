//===- SparseView.h - A sparse product, as lists of entries -----*- C++ -*-===//

#ifndef TK_LIB_KERNEL_SPARSEVIEW_H
#define TK_LIB_KERNEL_SPARSEVIEW_H

#include "Dialect/Tk/IR/SparseChecks.h"
#include "ProductView.h"

namespace mlir::tk {

/// The sparse matrix is op(A). A itself is a list along `entries`.
struct SparseView : ProductView {
  static SparseView get(Emitter &e, SparseMatmulKernelOp op);

  /// The view to use where there is one column: it knows the strides.
  SparseView asVector() const;

  bool isCsr() const;
  bool isAdjoint() const;
  bool skipsBadEntries() const;
  /// The shape of A, before any adjoint.
  Vals getSparseShape() const;

  /// These give index values, of A before any adjoint. Only COO has rows, and
  /// only CSR offsets.
  Val getRow(Term entry, Lanes lanes = {}) const;
  Val getColumn(Term entry, Lanes lanes = {}) const;
  Val getOffset(Term row, Lanes lanes = {}) const;
  /// The row in op(A). CSR has it only for an adjoint.
  Val getResultRow(Term entry, Lanes lanes = {}) const;
  /// The column in op(A), a row of `dense`. A CSR adjoint does not have it.
  Val getDenseRow(Term entry) const;
  /// The entries of a CSR row; clamped, if bad offsets are not an error.
  std::pair<Val, Val> getRange(Val row, Lanes lanes = {}) const;
  /// Conjugated for an adjoint.
  Vals getValue(Term entry, Lanes lanes = {}) const;

  /// The offset at `position`. More than one lane needs a position above 0.
  CsrOffset getOffsetInContext(Val position, Lanes lanes = {}) const;
  Val isInBounds(Val entry, Lanes lanes = {}) const;
  /// Fails the call unless `isInBounds`.
  void checkEntry(Val entry) const;

  Reader rowsOrOffsets, entryColumns, values;
  Axis entries;

  SparseMatmulKernelOp op;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_SPARSEVIEW_H
