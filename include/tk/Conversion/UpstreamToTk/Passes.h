//===- Passes.h - From upstream ops to tk's ---------------------*- C++ -*-===//

#ifndef TK_CONVERSION_UPSTREAMTOTK_PASSES_H
#define TK_CONVERSION_UPSTREAMTOTK_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tk {

/// Converts `linalg.softmax`, `tensor.scatter`, `tensor.gather`, linalg bodies
/// that look elements up, and `linalg.matmul` of a `sparse_tensor.assemble`.
/// Also removes those of TOSA's run-time broadcasts that never change anything,
/// which would hide a softmax.
void populateUpstreamToTkPatterns(RewritePatternSet &patterns);

/// Converts softmax that is spelled out in linalg.
void populateRecognizeSoftmaxPatterns(RewritePatternSet &patterns);

/// Replaces each sparse argument that ends up only in products which tk can
/// compute by its positions, coordinates and values, and assembles it in the
/// function's body.
void expandSparseArguments(ModuleOp module);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/UpstreamToTk/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_CONVERSION_UPSTREAMTOTK_PASSES_H
