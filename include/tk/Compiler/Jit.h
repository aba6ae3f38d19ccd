//===- Jit.h - Loading compiled code into this process ----------*- C++ -*-===//

#ifndef TK_COMPILER_JIT_H
#define TK_COMPILER_JIT_H

#include "tk/CInterface.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace mlir::tk {

/// Links an object from `compile` to this process's runtime. The code stays
/// loaded for as long as the result is held. Code for `onednn` also needs the
/// `sharedRuntime` libTkOneDNNRuntime.so. The functions that LLVM calls for
/// arithmetic, as on f16, come from the archive `builtins`, or else from this
/// process.
llvm::Expected<std::shared_ptr<const TkLibrary>>
loadObject(llvm::StringRef object, llvm::StringRef sharedRuntime = "",
           llvm::StringRef builtins = "");

} // namespace mlir::tk

#endif // TK_COMPILER_JIT_H
