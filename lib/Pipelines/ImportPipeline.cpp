//===- ImportPipeline.cpp - From what front ends write to tk's ops --------===//

#include "Stages.h"
#include "mlir/Transforms/Passes.h"
#include "tk/Conversion/FrontEndsToCore/Passes.h"
#include "tk/Conversion/StablehloToTk/Passes.h"
#include "tk/Conversion/TmTensorToTk/Passes.h"
#include "tk/Conversion/UpstreamToTk/Passes.h"
#include "tk/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tk;

void tk::addImporters(OpPassManager &pm) {
  pm.addPass(createConvertStablehloToTkPass());
  pm.addPass(createConvertTmTensorToTkPass());
  pm.addPass(createLowerTosaPass());
  pm.addPass(createLowerGlobalsPass());
  pm.addPass(createConvertUpstreamToTkPass({/*recognizeSoftmax=*/false}));
}

void tk::buildImportPipeline(OpPassManager &pm, const ImportOptions &options) {
  addImporters(pm);
  // JAX puts steps of a softmax into functions of their own.
  pm.addPass(createInlineCallsPass());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createConvertUpstreamToTkPass(
      {/*recognizeSoftmax=*/true, options.explain}));
}
