//===- Sort.h - A stable sort as plain loops --------------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_IMPORTSUPPORT_SORT_H
#define TK_LIB_CONVERSION_IMPORTSUPPORT_SORT_H

#include "mlir/IR/Builders.h"

namespace mlir::tk {

/// Builds an i1 that says whether the elements `left`, one of each operand,
/// must come before `right`. It is false for equals.
using BuildComparison = function_ref<Value(OpBuilder &builder, Location loc,
                                           ValueRange left, ValueRange right)>;

/// Sorts tensors of one shape together along `dimension`. Equals keep their
/// order, and whatever the comparison says, each line is only permuted. Builds
/// ops of arith, scf and tensor.
SmallVector<Value> buildStableSort(OpBuilder &builder, Location loc,
                                   ValueRange operands, unsigned dimension,
                                   BuildComparison comesBefore);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_IMPORTSUPPORT_SORT_H
