//===- Passes.h - tk's ops as SIMD code on all cores -----------*- C++ -*-===//

#ifndef TK_CONVERSION_TKTOVECTOR_PASSES_H
#define TK_CONVERSION_TKTOVECTOR_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tk {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/TkToVector/Passes.h.inc"
} // namespace mlir::tk

#endif // TK_CONVERSION_TKTOVECTOR_PASSES_H
