//===- Registration.cpp - Registering tk through MLIR's C API -------------===//

#include "tk-c/Registration.h"

#include "mlir/CAPI/Registration.h"
#include "tk/Dialect/FrontEnds/StandIns.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"
#include "tk/InitAll.h"

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Tk, tk, mlir::tk::TkDialect)

void mlirTkRegisterAll(MlirDialectRegistry registry) {
  mlir::tk::registerTk(*unwrap(registry));
}

void mlirTkRegisterFrontEndStandIns(MlirDialectRegistry registry) {
  mlir::tk::registerFrontEndStandIns(*unwrap(registry));
}
