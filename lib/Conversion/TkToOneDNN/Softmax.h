//===- Softmax.h - One call of oneDNN's softmax -----------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOONEDNN_SOFTMAX_H
#define TK_LIB_CONVERSION_TKTOONEDNN_SOFTMAX_H

#include "Offload.h"

namespace mlir::tk::onednn {

/// The input and the result, both row-major [outer, length, inner].
struct SoftmaxTile {
  Span x, y;
  Val outer, length, inner;
};

/// Up to this length, oneDNN's sum of a line meets the error bound on any data.
int64_t getSafeLength(SoftmaxKernelOp op, bool areRows);

/// Turns oneDNN's result into tk's.
void repairSoftmax(const SoftmaxTile &tile, SoftmaxKernelOp op,
                   const Machine &machine);

} // namespace mlir::tk::onednn

#endif // TK_LIB_CONVERSION_TKTOONEDNN_SOFTMAX_H
