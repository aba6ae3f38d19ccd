//===- InitAll.cpp - Registering tk with an MLIR tool ---------------------===//

#include "tk/InitAll.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "tk/Conversion/ExpandMath/Passes.h"
#include "tk/Conversion/LinalgToVector/Passes.h"
#include "tk/Conversion/TkToKernels/Passes.h"
#include "tk/Conversion/TkToLLVM/Passes.h"
#include "tk/Conversion/TkToLinalg/Passes.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"
#include "tk/Pipelines/Passes.h"
#include "tk/Pipelines/Pipelines.h"

#include <mutex>

using namespace mlir;

void tk::registerTk(DialectRegistry &registry) {
  // The pipelines need upstream's external models for most of its dialects.
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registry.insert<TkDialect>();

  static std::once_flag registered;
  std::call_once(registered, [] {
    registerExpandMathPasses();
    registerLinalgToVectorPasses();
    registerPipelines();
    registerTkProgramPasses();
    registerTkToKernelsPasses();
    registerTkToLLVMPasses();
    registerTkToLinalgPasses();
  });
}
