//===- Passes.h - Fusion by blocks of rows ----------------------*- C++ -*-===//

#ifndef TK_CONVERSION_FUSEROWS_PASSES_H
#define TK_CONVERSION_FUSEROWS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tk {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/FuseRows/Passes.h.inc"
} // namespace mlir::tk

#endif // TK_CONVERSION_FUSEROWS_PASSES_H
