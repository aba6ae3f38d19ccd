//===- Pipelines.h - From a tensor program to the LLVM dialect --*- C++ -*-===//

#ifndef TK_PIPELINES_PIPELINES_H
#define TK_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::tk {

struct ImportOptions : PassPipelineOptions<ImportOptions> {
  Option<bool> explain{*this, "explain",
                       llvm::cl::desc("Say why a near miss is not raised"),
                       llvm::cl::init(false)};
};

/// Brings what front ends write to tk's ops and upstream's, and stops there.
/// Each target's pipeline starts with the same passes.
void buildImportPipeline(OpPassManager &pm, const ImportOptions &options = {});

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> triple{
      *this, "triple", llvm::cl::desc("Target triple; the host's by default")};
  Option<std::string> chip{
      *this, "chip",
      llvm::cl::desc("Processor, the host's by default; or GPU")};
  Option<bool> shapeFunctions{
      *this, "shape-functions",
      llvm::cl::desc("Also generate functions that find result shapes"),
      llvm::cl::init(false)};
  ListOption<std::string> tune{
      *this, "tune",
      llvm::cl::desc("Schedules to force and fields of the machine model")};
  Option<bool> explain{
      *this, "explain",
      llvm::cl::desc("Say what is not fused, and which schedule each op gets"),
      llvm::cl::init(false)};
};

void buildOneDNNPipeline(OpPassManager &pm, const PipelineOptions &options);
void buildReferencePipeline(OpPassManager &pm, const PipelineOptions &options);
void buildCpuPipeline(OpPassManager &pm, const PipelineOptions &options);
/// Leaves host code, and one `gpu.module` of kernels in NVVM. `chip` is a GPU.
void buildCudaPipeline(OpPassManager &pm, const PipelineOptions &options);

/// What runs a target's kernels.
enum class Device { Host, Cuda, Simulator };

/// A value of `--target`.
struct Target {
  StringLiteral name;
  void (*buildPipeline)(OpPassManager &, const PipelineOptions &);
  Device device = Device::Host;
  bool hasSchedules = true;
};

ArrayRef<Target> getTargets();

/// Registers `--tk-import`, and `--tk-NAME-pipeline` for each target.
void registerPipelines();

} // namespace mlir::tk

#endif // TK_PIPELINES_PIPELINES_H
