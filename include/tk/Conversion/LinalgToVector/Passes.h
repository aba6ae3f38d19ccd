//===- Passes.h - Vector code for linalg ops --------------------*- C++ -*-===//

#ifndef TK_CONVERSION_LINALGTOVECTOR_PASSES_H
#define TK_CONVERSION_LINALGTOVECTOR_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tk {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/LinalgToVector/Passes.h.inc"
} // namespace mlir::tk

#endif // TK_CONVERSION_LINALGTOVECTOR_PASSES_H
