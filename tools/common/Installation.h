//===- Installation.h - The files that come with the tools ------*- C++ -*-===//

#ifndef TK_TOOLS_COMMON_INSTALLATION_H
#define TK_TOOLS_COMMON_INSTALLATION_H

#include "llvm/ADT/Twine.h"

#include <string>

namespace mlir::tk {

/// A path in the build tree or installed tree that the running tool is in.
std::string getInstalledPath(const llvm::Twine &relativePath);

/// The path of the linker, or of one of the files that it adds to a library.
/// Only the self-contained tools come with these; for others it is empty.
std::string findLinkerFile(llvm::StringRef name);

/// The file name of the shared library in lib/ that code for `target` needs, or
/// nothing.
llvm::StringRef getSharedRuntime(llvm::StringRef target);

} // namespace mlir::tk

#endif // TK_TOOLS_COMMON_INSTALLATION_H
