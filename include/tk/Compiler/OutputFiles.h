//===- OutputFiles.h - Writing all of a tool's outputs, or none -*- C++ -*-===//

#ifndef TK_COMPILER_OUTPUTFILES_H
#define TK_COMPILER_OUTPUTFILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::tk {

struct OutputFile {
  /// "-" is standard output.
  std::string path;
  /// The file's contents, in pieces.
  SmallVector<StringRef, 2> contents;
  bool isExecutable = false;
};

/// Whether `path` is a pipe or a device, which cannot be replaced.
bool isStream(StringRef path);

/// Replaces each file whole, and none until all have been written. Refuses to
/// replace the file `program`.
llvm::Error writeFiles(ArrayRef<OutputFile> files, StringRef program = "");

} // namespace mlir::tk

#endif // TK_COMPILER_OUTPUTFILES_H
