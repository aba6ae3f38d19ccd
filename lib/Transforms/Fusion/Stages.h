//===- Stages.h - Other ops as stages of tk.kernel.segments -----*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_STAGES_H
#define TK_LIB_TRANSFORMS_FUSION_STAGES_H

#include "Obstacles.h"
#include "SegmentPattern.h"

namespace mlir::tk {

/// Why `op` cannot become a stage. It is a scatter, a sparse product, a
/// tk.kernel.segments, or a linalg op whose first result dimension counts
/// entries.
Obstacle findStageObstacle(Operation *op);

/// Replaces such an op by its checks and a tk.kernel.segments.
SegmentsKernelOp makeStage(Operation *op);

/// Whether its indices are one list, of rows.
bool scattersRows(ScatterKernelOp op);
/// Checks the indices of such a scatter in an op of its own, in front of it.
void separateCheck(ScatterKernelOp op);

/// Whether the first dimension of `body` counts the entries of its op.
bool isOverEntries(KernelBody body);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_STAGES_H
