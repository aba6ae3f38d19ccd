//===- RowViews.h - Reshapes and slices of gathered rows --------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_ROWVIEWS_H
#define TK_LIB_TRANSFORMS_FUSION_ROWVIEWS_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// Moves the reshapes and slices that act within the rows of a gather or a
/// scatter from its many rows to those of its table.
void moveRowViews(Operation *root);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_ROWVIEWS_H
