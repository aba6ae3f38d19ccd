//===- RuntimeCalls.h - Connecting functions to the runtime -----*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOLLVM_RUNTIMECALLS_H
#define TK_LIB_CONVERSION_TKTOLLVM_RUNTIMECALLS_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tk {

/// Turns all that needs the runtime into the calls of tk/RuntimeABI.h. Values
/// cross to their LLVM types by casts, which cancel once the rest is converted.
void insertRuntimeCalls(ModuleOp module, const LLVMTypeConverter &converter);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOLLVM_RUNTIMECALLS_H
