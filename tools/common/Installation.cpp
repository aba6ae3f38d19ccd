//===- Installation.cpp - The files that come with the tools --------------===//

#include "Installation.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
namespace path = llvm::sys::path;

std::string tk::getInstalledPath(const llvm::Twine &relativePath) {
  std::string tool = llvm::sys::fs::getMainExecutable("", nullptr);
  return (path::parent_path(path::parent_path(tool)) + "/" + relativePath)
      .str();
}

std::string tk::findLinkerFile(llvm::StringRef name) {
  std::string file = getInstalledPath("libexec/tk/" + name);
  return llvm::sys::fs::exists(file) ? file : "";
}

llvm::StringRef tk::getSharedRuntime(llvm::StringRef target) {
  return target == "onednn" ? "libTkOneDNNRuntime.so" : "";
}
