//===- GatherNd.cpp - Its definition --------------------------------------===//

#include "Definitions.h"

using namespace mlir;
using namespace mlir::tk;

template <>
Vals reference::define(Emitter &, GatherNdOp, const Vals &) {
  llvm::reportFatalUsageError("GatherNdOp has no definition yet");
}
