//===- Passes.h - tk's ops as calls to oneDNN -------------------*- C++ -*-===//

#ifndef TK_CONVERSION_TKTOONEDNN_PASSES_H
#define TK_CONVERSION_TKTOONEDNN_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tk {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/TkToOneDNN/Passes.h.inc"
} // namespace mlir::tk

#endif // TK_CONVERSION_TKTOONEDNN_PASSES_H
