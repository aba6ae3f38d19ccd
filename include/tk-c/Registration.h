//===- Registration.h - Registering tk through MLIR's C API -------*- C -*-===//

#ifndef TK_C_REGISTRATION_H
#define TK_C_REGISTRATION_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// `mlirGetDialectHandle__tk__()`: the dialect alone, enough to build and parse
/// its ops.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Tk, tk);

/// Adds the tk dialect and all that its pipelines need to `registry`, and
/// registers tk's passes and pipelines by name.
MLIR_CAPI_EXPORTED void mlirTkRegisterAll(MlirDialectRegistry registry);

/// Adds a stand-in for each dialect of StableHLO and torch-mlir that `registry`
/// lacks, so that their programs parse. Call it after adding any real one.
MLIR_CAPI_EXPORTED void
mlirTkRegisterFrontEndStandIns(MlirDialectRegistry registry);

#ifdef __cplusplus
}
#endif

#endif // TK_C_REGISTRATION_H
