//===- PlainLookups.h - Lookups that no schedule has taken ------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_PLAINLOOKUPS_H
#define TK_LIB_KERNEL_PLAINLOOKUPS_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// Replaces each lookup within `root` by a tensor.extract or a memref.load.
void lowerLookups(Operation *root);

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_PLAINLOOKUPS_H
