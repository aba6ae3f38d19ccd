//===- InitAll.h - Registering tk with an MLIR tool -------------*- C++ -*-===//

#ifndef TK_INITALL_H
#define TK_INITALL_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::tk {

/// Adds the tk dialect and all that its pipelines need to `registry`, and
/// registers tk's passes and pipelines by name.
void registerTk(DialectRegistry &registry);

/// Registers only the passes and pipelines.
void registerTkPasses();

} // namespace mlir::tk

#endif // TK_INITALL_H
