//===- TkDialect.cpp - The tk dialect -------------------------------------===//

#include "tk/Dialect/Tk/IR/TkDialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tk;

#include "tk/Dialect/Tk/IR/TkDialect.cpp.inc"
#include "tk/Dialect/Tk/IR/TkEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tk/Dialect/Tk/IR/TkAttrs.cpp.inc"

void TkDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tk/Dialect/Tk/IR/TkAttrs.cpp.inc"
      >();
  registerSupportOps();
}
