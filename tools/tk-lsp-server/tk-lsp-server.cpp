//===- tk-lsp-server.cpp - mlir-lsp-server with the tk dialect ------------===//

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "tk/Dialect/FrontEnds/StandIns.h"
#include "tk/InitAll.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::tk::registerTk(registry);
  mlir::tk::registerFrontEndStandIns(registry);
  return failed(mlir::MlirLspServerMain(argc, argv, registry)) ? 1 : 0;
}
