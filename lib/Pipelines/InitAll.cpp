//===- InitAll.cpp - Registering tk with an MLIR tool ---------------------===//

#include "tk/InitAll.h"

#include "Transforms/Workarounds/ExternalModels.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "tk/Conversion/FrontEndsToCore/Passes.h"
#include "tk/Conversion/FuseRows/Passes.h"
#include "tk/Conversion/GPUToRuntime/Passes.h"
#include "tk/Conversion/LinalgToGPU/Passes.h"
#include "tk/Conversion/LinalgToVector/Passes.h"
#include "tk/Conversion/StablehloToTk/Passes.h"
#include "tk/Conversion/TkToGPU/Passes.h"
#include "tk/Conversion/TkToKernels/Passes.h"
#include "tk/Conversion/TkToLLVM/Passes.h"
#include "tk/Conversion/TkToLinalg/Passes.h"
#include "tk/Conversion/TkToOneDNN/Passes.h"
#include "tk/Conversion/TkToVector/Passes.h"
#include "tk/Conversion/TmTensorToTk/Passes.h"
#include "tk/Conversion/UpstreamToTk/Passes.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"
#include "tk/Dialect/Tk/Transforms/TilingInterfaceImpl.h"
#include "tk/Pipelines/Pipelines.h"
#include "tk/Transforms/Passes.h"

#include <mutex>

using namespace mlir;

void tk::registerTk(DialectRegistry &registry) {
  // The pipelines need upstream's external models for most of its dialects.
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registry.insert<TkDialect>();
  registerTilingInterfaceExternalModels(registry);
  registerWorkaroundExternalModels(registry);
  registerTkPasses();
}

void tk::registerTkPasses() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    registerFrontEndsToCorePasses();
    registerFuseRowsPasses();
    registerGPUToRuntimePasses();
    registerLinalgToGPUPasses();
    registerLinalgToVectorPasses();
    registerPipelines();
    registerStablehloToTkPasses();
    registerTkTransformsPasses();
    registerTkToGPUPasses();
    registerTkToKernelsPasses();
    registerTkToOneDNNPasses();
    registerTkToVectorPasses();
    registerTkToLLVMPasses();
    registerTkToLinalgPasses();
    registerTmTensorToTkPasses();
    registerUpstreamToTkPasses();
  });
}
