//===- SegmentSoftmax.h - Softmax by scatters and gathers -------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_UPSTREAMTOTK_SEGMENTSOFTMAX_H
#define TK_LIB_CONVERSION_UPSTREAMTOTK_SEGMENTSOFTMAX_H

#include "SoftmaxFormula.h"

namespace mlir::tk::upstream {

/// Why the scatters and gathers of `formula` may disagree on the segments, even
/// if all ids are in range. Empty if they cannot.
StringRef findObstacleInIds(const SoftmaxFormula &formula);

/// Replaces `op`, the last step of `formula`, and keeps its rule for bad ids.
void replaceBySegmentSoftmax(RewriterBase &rewriter, Operation *op,
                             const SoftmaxFormula &formula);

/// Whether `op` is what that has left to run on bad ids.
bool isFallbackForBadIds(Operation *op);

} // namespace mlir::tk::upstream

#endif // TK_LIB_CONVERSION_UPSTREAMTOTK_SEGMENTSOFTMAX_H
