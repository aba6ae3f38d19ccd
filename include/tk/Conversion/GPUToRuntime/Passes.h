//===- Passes.h - From gpu.launch to kernels and the runtime ----*- C++ -*-===//

#ifndef TK_CONVERSION_GPUTORUNTIME_PASSES_H
#define TK_CONVERSION_GPUTORUNTIME_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tk {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/GPUToRuntime/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_CONVERSION_GPUTORUNTIME_PASSES_H
