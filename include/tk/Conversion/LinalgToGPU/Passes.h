//===- Passes.h - From linalg ops to GPU kernels ----------------*- C++ -*-===//

#ifndef TK_CONVERSION_LINALGTOGPU_PASSES_H
#define TK_CONVERSION_LINALGTOGPU_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tk {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/LinalgToGPU/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_CONVERSION_LINALGTOGPU_PASSES_H
