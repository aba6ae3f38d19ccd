//===- CudaPipeline.cpp - From a tensor program to host code and kernels --===//

#include "Stages.h"

#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tk/Conversion/GPUToRuntime/Passes.h"
#include "tk/Conversion/LinalgToGPU/Passes.h"
#include "tk/Conversion/TkToGPU/Passes.h"
#include "tk/Target/Processor.h"
#include "tk/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tk;

void tk::buildCudaPipeline(OpPassManager &pm, const PipelineOptions &options) {
  auto tune = llvm::to_vector(options.tune);
  addFrontEnd(pm, options);
  addFusion(pm, options, Device::Cuda);
  addBufferization(pm);
  // The driver makes a copy only if its target is seen to be fresh.
  pm.addPass(
      createOutlineKernelsPass({/*share=*/!options.explain, /*copies=*/false}));
  pm.addPass(createScheduleForGPUPass({options.chip, tune, options.explain}));
  pm.addPass(
      createConvertLinalgToGPUPass({options.chip, tune, options.explain}));
  addLoopLowering(pm);

  pm.addPass(createConvertComplexToStandardPass());
  pm.addNestedPass<func::FuncOp>(createOffloadAccessesPass());
  pm.addPass(createConvertGPUToRuntimePass({options.chip}));
  pm.addNestedPass<gpu::GPUModuleOp>(createConvertKernelsToNVVMPass());

  PipelineOptions host;
  host.triple = options.triple.getValue();
  host.chip = getBaselineChip(options.triple).str();
  addLLVMLowering(pm, host);
}
