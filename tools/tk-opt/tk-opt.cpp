//===- tk-opt.cpp - mlir-opt with the tk dialect and passes ---------------===//

#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tk/InitAll.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllPasses();
  mlir::tk::registerTk(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "tk optimizer driver\n", registry));
}
