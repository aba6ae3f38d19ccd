//===- StandIns.h - The dialects of front ends ------------------*- C++ -*-===//

#ifndef TK_DIALECT_FRONTENDS_STANDINS_H
#define TK_DIALECT_FRONTENDS_STANDINS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::tk {

/// Adds a stand-in for each dialect of StableHLO and torch-mlir that `registry`
/// lacks, so call it after adding any real one. A stand-in takes any op, type
/// and attribute in generic form. That of tm_tensor reads its own syntax too.
void registerFrontEndStandIns(DialectRegistry &registry);

/// What to do with a program that holds `dialect`, in which tk finds ops that
/// it cannot convert. Empty if it is no front end's.
StringRef getImportAdvice(StringRef dialect);

} // namespace mlir::tk

#endif // TK_DIALECT_FRONTENDS_STANDINS_H
