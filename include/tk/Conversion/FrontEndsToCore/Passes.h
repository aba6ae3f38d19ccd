//===- Passes.h - TOSA and ml_program ---------------------------*- C++ -*-===//

#ifndef TK_CONVERSION_FRONTENDSTOCORE_PASSES_H
#define TK_CONVERSION_FRONTENDSTOCORE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tk {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/FrontEndsToCore/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_CONVERSION_FRONTENDSTOCORE_PASSES_H
