//===- Passes.h - Passes over whole programs --------------------*- C++ -*-===//

#ifndef TK_PIPELINES_PASSES_H
#define TK_PIPELINES_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tk {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Pipelines/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_PIPELINES_PASSES_H
