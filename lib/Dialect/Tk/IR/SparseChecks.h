//===- SparseChecks.h - What can fail in a sparse matrix --------*- C++ -*-===//
//
// Every target fails on the same inputs with the same words, because they all
// build their checks here.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_DIALECT_TK_IR_SPARSECHECKS_H
#define TK_LIB_DIALECT_TK_IR_SPARSECHECKS_H

#include "IndexChecks.h"

namespace mlir::tk {

/// Fails if an entry lies outside of A, whose `shape` is before any adjoint.
void checkCooEntry(StringRef op, Val position, Val row, Val column,
                   ArrayRef<Val> shape);
void checkCsrColumn(StringRef op, Val position, Val column,
                    ArrayRef<Val> shape);

/// A CSR offset and what it must agree with, in any number of lanes. Bad
/// offsets are reported before bad columns.
struct CsrOffset {
  Val isValid() const;
  void check(StringRef op) const;

  /// In [0, numRows].
  Val position;
  Val value;
  /// The offset before it; at position 0, `value` again.
  Val previous;
  Val numRows, numEntries;
};

} // namespace mlir::tk

#endif // TK_LIB_DIALECT_TK_IR_SPARSECHECKS_H
