//===- Plugin.cpp - tk as a dialect and pass plugin of mlir-opt -----------===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "tk/Dialect/FrontEnds/StandIns.h"
#include "tk/InitAll.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "tk", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) {
            tk::registerTk(*registry);
            tk::registerFrontEndStandIns(*registry);
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "tk", LLVM_VERSION_STRING,
          tk::registerTkPasses};
}
