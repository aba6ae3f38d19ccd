//===- SegmentSoftmax.cpp - Its definition --------------------------------===//

#include "Definitions.h"

using namespace mlir;
using namespace mlir::tk;

template <>
Vals reference::define(Emitter &, SegmentSoftmaxOp, const Vals &) {
  llvm::reportFatalUsageError("SegmentSoftmaxOp has no definition yet");
}
