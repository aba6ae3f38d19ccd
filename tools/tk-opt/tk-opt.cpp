//===- tk-opt.cpp - mlir-opt with the tk dialect and passes ---------------===//

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tk/Conversion/ExpandMath/Passes.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  mlir::tk::registerExpandMathPasses();
  registry.insert<mlir::tk::TkDialect>();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "tk optimizer driver\n", registry));
}
