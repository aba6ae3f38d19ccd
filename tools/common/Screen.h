//===- Screen.h - A first, safe reading of a program ------------*- C++ -*-===//

#ifndef TK_TOOLS_COMMON_SCREEN_H
#define TK_TOOLS_COMMON_SCREEN_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::tk {

/// `file` as text that MLIR's parser survives, though it may be no valid
/// program. Bytecode is converted. Forks, so `context` must not use threads.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
screen(std::unique_ptr<llvm::MemoryBuffer> file, MLIRContext &context);

} // namespace mlir::tk

#endif // TK_TOOLS_COMMON_SCREEN_H
