//===- Passes.h - From StableHLO to tk's ops --------------------*- C++ -*-===//

#ifndef TK_CONVERSION_STABLEHLOTOTK_PASSES_H
#define TK_CONVERSION_STABLEHLOTOTK_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tk {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/StablehloToTk/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_CONVERSION_STABLEHLOTOTK_PASSES_H
