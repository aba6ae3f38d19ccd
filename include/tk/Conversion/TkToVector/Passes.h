//===- Passes.h - tk's ops as SIMD code on all cores -----------*- C++ -*-===//

#ifndef TK_CONVERSION_TKTOVECTOR_PASSES_H
#define TK_CONVERSION_TKTOVECTOR_PASSES_H

#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "tk/Target/Processor.h"

namespace mlir::tk {

/// The rewrites of `--convert-tk-to-vector`, for the greedy driver. They fuse
/// nothing, and need the dialects that the pass depends on.
void populateTkToVectorPatterns(RewritePatternSet &patterns,
                                const Processor &processor,
                                unsigned threads = 1);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/TkToVector/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_CONVERSION_TKTOVECTOR_PASSES_H
