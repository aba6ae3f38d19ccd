//===- SampledMatmul.cpp - Its definition ---------------------------------===//

#include "Definitions.h"

using namespace mlir;
using namespace mlir::tk;

template <>
Vals reference::define(Emitter &, SampledMatmulOp, const Vals &) {
  llvm::reportFatalUsageError("SampledMatmulOp has no definition yet");
}
