//===- TilingInterfaceImpl.h - Tiling the tensor ops ------------*- C++ -*-===//

#ifndef TK_DIALECT_TK_TRANSFORMS_TILINGINTERFACEIMPL_H
#define TK_DIALECT_TK_TRANSFORMS_TILINGINTERFACEIMPL_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::tk {

/// `registerTk` includes this.
void registerTilingInterfaceExternalModels(DialectRegistry &registry);

} // namespace mlir::tk

#endif // TK_DIALECT_TK_TRANSFORMS_TILINGINTERFACEIMPL_H
