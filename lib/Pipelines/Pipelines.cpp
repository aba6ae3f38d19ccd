//===- Pipelines.cpp - From a tensor program to the LLVM dialect ----------===//
//
// Every target takes the same steps, and adds its own lowering of tk's ops
// before bufferization, after it, or both.
//
//===----------------------------------------------------------------------===//

#include "tk/Pipelines/Pipelines.h"

#include "Stages.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"
#include "tk/Conversion/FuseRows/Passes.h"
#include "tk/Conversion/LinalgToVector/Passes.h"
#include "tk/Conversion/TkToKernels/Passes.h"
#include "tk/Conversion/TkToLLVM/Passes.h"
#include "tk/Conversion/TkToLinalg/Passes.h"
#include "tk/Conversion/TkToOneDNN/Passes.h"
#include "tk/Conversion/TkToVector/Passes.h"
#include "tk/Conversion/UpstreamToTk/Passes.h"
#include "tk/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tk;

static void addCleanup(OpPassManager &pm) {
  pm.addPass(createCanonicalizePass());
  pm.addPass(createCSEPass());
}

void tk::addFrontEnd(OpPassManager &pm, const PipelineOptions &options) {
  addImporters(pm);
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createVerifyProgramPass());
  pm.addPass(createInlineResourcesPass());
  pm.addNestedPass<func::FuncOp>(createLiftBranchesPass());
  pm.addPass(createCreateEntriesPass());
  // No canonicalization yet: it would fold away what the checks are about.
  pm.addPass(createInlineCallsPass());
  // Each function needs its own code to get its own remarks.
  if (!options.explain)
    pm.addPass(createMergeEntriesPass());
  // Before an unused scatter is deleted, or an elementwise op gets a
  // destination.
  pm.addPass(createTrackDonorsPass());
  pm.addPass(createSymbolDCEPass());
  pm.addNestedPass<func::FuncOp>(createDecomposeTensorOpsPass());
  pm.addPass(createConvertElementwiseToLinalgPass());
  if (options.shapeFunctions)
    pm.addPass(createCreateShapeFunctionsPass());
  pm.addNestedPass<func::FuncOp>(createInsertChecksPass());
  // The ops that spell out a softmax leave their checks behind.
  pm.addPass(createConvertUpstreamToTkPass(
      {/*recognizeSoftmax=*/true, options.explain}));
  addCleanup(pm);
  pm.addNestedPass<func::FuncOp>(createKeepDonationsPass());
}

void tk::addFusion(OpPassManager &pm, const PipelineOptions &options,
                   Device device) {
  pm.addNestedPass<func::FuncOp>(createPrepareFusionPass());
  // Ops that share a value, as in x * tanh(x), join a kernel only as one op.
  pm.addNestedPass<func::FuncOp>(createFuseLinalgPass());
  pm.addPass(createFormKernelsPass(
      {/*fuse=*/true, options.explain, /*sortRows=*/device == Device::Host}));
}

void tk::addBufferization(OpPassManager &pm, std::unique_ptr<Pass> onBuffers) {
  pm.addPass(createSplitUpdatesPass());
  pm.addNestedPass<func::FuncOp>(createPrepareBufferizationPass());
  pm.addNestedPass<func::FuncOp>(createGuardBufferizationPass());

  bufferization::OneShotBufferizePassOptions bufferize;
  bufferize.bufferizeFunctionBoundaries = true;
  bufferize.allowReturnAllocsFromLoops = true;
  bufferize.functionBoundaryTypeConversion = bufferize.unknownTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  pm.addPass(bufferization::createOneShotBufferizePass(bufferize));
  pm.addPass(createOrderConstantsPass());
  // Makes the two sides of an in-place update one view, and drops their copy.
  pm.addPass(createCSEPass());
  pm.addPass(createCanonicalizePass());
  pm.addNestedPass<func::FuncOp>(createSeparateResultsPass());
  pm.addNestedPass<func::FuncOp>(createFillDonorsPass());
  pm.addPass(createForallToParallelLoopPass());

  // A private function may return a buffer that it does not own, where a public
  // one would have to clone it and so undo a donation.
  pm.addPass(createSymbolPrivatizePass());
  pm.addPass(bufferization::createOwnershipBasedBufferDeallocationPass(
      {/*privateFuncDynamicOwnership=*/true}));
  pm.addPass(createCanonicalizePass());
  pm.addPass(bufferization::createBufferDeallocationSimplificationPass());
  pm.addPass(bufferization::createLowerDeallocationsPass());
  pm.addPass(createCSEPass());
  pm.addPass(createCanonicalizePass());
  pm.addPass(createConvertBufferizationToMemRefPass());
  pm.addNestedPass<func::FuncOp>(
      bufferization::createOptimizeAllocationLivenessPass());
  if (onBuffers)
    pm.addPass(std::move(onBuffers));
  pm.addNestedPass<func::FuncOp>(createDecomposeBufferOpsPass());
}

void tk::addLoopLowering(OpPassManager &pm) {
  pm.addPass(createLinalgToLoopsPass());
  pm.addPass(memref::createExpandOpsPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  addCleanup(pm);
}

void tk::addLLVMLowering(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createConvertComplexToStandardPass());
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMultiReductionPass());
  pm.addPass(createConvertVectorToSCFPass());
  pm.addPass(createExpandMathPass({options.triple, options.chip}));
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createSCFToControlFlowPass());

  ConvertVectorToLLVMPassOptions vectors;
  vectors.force32BitVectorIndices = false;
  pm.addPass(createConvertVectorToLLVMPass(vectors));
  pm.addPass(createConvertTkToLLVMPass());
  pm.addPass(createBFloatToBitsPass());
}

void tk::buildReferencePipeline(OpPassManager &pm,
                                const PipelineOptions &options) {
  addFrontEnd(pm, options);
  pm.addPass(createInlineDefinitionsPass());
  addBufferization(pm);
  pm.addPass(createOutlineKernelsPass());
  addLoopLowering(pm);
  addLLVMLowering(pm, options);
}

/// For the processor's own cores.
static void buildHostPipeline(OpPassManager &pm, const PipelineOptions &options,
                              bool usesOneDNN) {
  auto tune = llvm::to_vector(options.tune);
  addFrontEnd(pm, options);
  pm.addPass(createLayOutPatternsPass(
      {options.triple, options.chip, tune, options.explain}));
  addFusion(pm, options, Device::Host);
  // oneDNN takes whole ops.
  if (usesOneDNN) {
    addBufferization(pm);
  } else {
    pm.addNestedPass<func::FuncOp>(createPrepareRowsPass());
    addBufferization(pm, createFuseRowsPass({options.triple, options.chip, tune,
                                             options.explain}));
  }
  // Each kernel needs a function of its own to get its own remark.
  pm.addPass(createOutlineKernelsPass({/*share=*/!options.explain}));
  if (usesOneDNN)
    pm.addPass(createOffloadToOneDNNPass(
        {options.triple, options.chip, tune, options.explain}));
  pm.addPass(createScheduleForCPUPass(
      {options.triple, options.chip, tune, options.explain}));
  pm.addPass(createVectorizeLinalgPass(
      {options.triple, options.chip, tune, options.explain}));
  addLoopLowering(pm);
  pm.addPass(createOutlineParallelLoopsPass());
  addLLVMLowering(pm, options);
}

void tk::buildCpuPipeline(OpPassManager &pm, const PipelineOptions &options) {
  buildHostPipeline(pm, options, /*usesOneDNN=*/false);
}

void tk::buildOneDNNPipeline(OpPassManager &pm,
                             const PipelineOptions &options) {
  buildHostPipeline(pm, options, /*usesOneDNN=*/true);
}

ArrayRef<Target> tk::getTargets() {
  static constexpr Target targets[] = {
      {"cpu", buildCpuPipeline},
      {"cuda", buildCudaPipeline, Device::Cuda},
      {"cuda-sim", buildCudaPipeline, Device::Simulator},
      {"onednn", buildOneDNNPipeline},
      {"reference", buildReferencePipeline, Device::Host,
       /*hasSchedules=*/false},
  };
  return targets;
}

void tk::registerPipelines() {
  PassPipelineRegistration<ImportOptions>(
      "tk-import", "Bring what front ends write to tk's ops",
      buildImportPipeline);
  for (const Target &target : getTargets())
    PassPipelineRegistration<PipelineOptions>(
        ("tk-" + target.name + "-pipeline").str(),
        ("Lower a program for the " + target.name + " target").str(),
        target.buildPipeline);
}
