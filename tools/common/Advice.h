//===- Advice.h - What to do with input that tk cannot read -----*- C++ -*-===//

#ifndef TK_TOOLS_COMMON_ADVICE_H
#define TK_TOOLS_COMMON_ADVICE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <string>

namespace mlir::tk {

/// Fails for bytecode that only its own maker reads: StableHLO's, and that of a
/// later MLIR, whose ops may store other properties.
llvm::Error checkProducer(llvm::MemoryBufferRef contents);

/// A `message` of MLIR's reader, with other advice in place of a flag that only
/// tk-opt has.
std::string replaceAdviceOnFlag(StringRef message);

} // namespace mlir::tk

#endif // TK_TOOLS_COMMON_ADVICE_H
