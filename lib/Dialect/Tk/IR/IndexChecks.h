//===- IndexChecks.h - An index from the user's data ------------*- C++ -*-===//
//
// Every target fails on the same inputs with the same words, because they all
// build their checks here.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_DIALECT_TK_IR_INDEXCHECKS_H
#define TK_LIB_DIALECT_TK_IR_INDEXCHECKS_H

#include "Emit/Emitter.h"

namespace mlir::tk {

/// An index into the leading dimensions of a shape, in any number of lanes.
struct ResolvedIndex {
  /// Index values; wrapped, if that was asked for.
  Vals components;
  /// Whether each component lies within its own dimension.
  Val isInBounds;
};
ResolvedIndex resolveIndex(Emitter &e, ArrayRef<Val> index, ArrayRef<Val> shape,
                           bool wrapNegative = false);

/// Fails the scatter or gather `op` unless `isInBounds`. `index`, as the user
/// gave it, stands at `position` among the indices, and names a place in
/// `shape` from `axis` on.
void checkIndex(StringRef op, Val isInBounds, ArrayRef<Val> position,
                ArrayRef<Val> index, ArrayRef<Val> shape, int64_t axis);

void checkSegmentId(Val position, Val id, Val count);

} // namespace mlir::tk

#endif // TK_LIB_DIALECT_TK_IR_INDEXCHECKS_H
