//===- Passes.h - The GPU schedules -----------------------------*- C++ -*-===//

#ifndef TK_CONVERSION_TKTOGPU_PASSES_H
#define TK_CONVERSION_TKTOGPU_PASSES_H

#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tk {

/// The rewrites of `--convert-tk-to-gpu`, for the greedy driver. They fuse
/// nothing, and need the dialects that the pass depends on.
void populateTkToGPUPatterns(RewritePatternSet &patterns);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/TkToGPU/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_CONVERSION_TKTOGPU_PASSES_H
