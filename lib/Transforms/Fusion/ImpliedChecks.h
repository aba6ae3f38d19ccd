//===- ImpliedChecks.h - Checks that an earlier one has made ----*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_IMPLIEDCHECKS_H
#define TK_LIB_TRANSFORMS_FUSION_IMPLIEDCHECKS_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// Erases each tk.kernel.check on tensors whose conditions an earlier one in
/// its block has tested, as where several gathers share a list of indices.
void dropImpliedChecks(Operation *root);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_IMPLIEDCHECKS_H
