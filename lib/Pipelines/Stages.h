//===- Stages.h - The steps that every pipeline takes -----------*- C++ -*-===//

#ifndef TK_LIB_PIPELINES_STAGES_H
#define TK_LIB_PIPELINES_STAGES_H

#include "mlir/Pass/Pass.h"
#include "tk/Pipelines/Pipelines.h"

namespace mlir::tk {

/// The start of `--tk-import`, which converts op by op. Raising chains of ops
/// is left until they have their checks.
void addImporters(OpPassManager &pm);
/// Leaves entries whose bodies are checked, canonical, and in linalg wherever
/// they are elementwise. Few functions stay calls; see `tk-inline-calls`.
void addFrontEnd(OpPassManager &pm, const PipelineOptions &options);
/// Leaves kernel ops in place of tk's, with their neighbours fused.
void addFusion(OpPassManager &pm, const PipelineOptions &options,
               Device device);
/// `onBuffers` runs after deallocation, while reshapes can still be told apart.
void addBufferization(OpPassManager &pm,
                      std::unique_ptr<Pass> onBuffers = nullptr);
/// Leaves loops over plain buffers.
void addLoopLowering(OpPassManager &pm);
/// Parallel loops that have not been outlined run serially.
void addLLVMLowering(OpPassManager &pm, const PipelineOptions &options);

} // namespace mlir::tk

#endif // TK_LIB_PIPELINES_STAGES_H
