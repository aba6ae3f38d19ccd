//===- TmTensorSyntax.h - The custom form of tm_tensor ----------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_FRONTENDS_TMTENSORSYNTAX_H
#define TK_LIB_DIALECT_FRONTENDS_TMTENSORSYNTAX_H

#include "mlir/IR/OpImplementation.h"

namespace mlir::tk {

/// The parser of the op called `name`, if tm_tensor has such an op.
std::optional<Dialect::ParseOpHook> getTmTensorParser(StringRef name);

} // namespace mlir::tk

#endif // TK_LIB_DIALECT_FRONTENDS_TMTENSORSYNTAX_H
