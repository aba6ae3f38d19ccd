//===- OutputFiles.cpp - Writing all of a tool's outputs, or none ---------===//

#include "tk/Compiler/OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <cstdio>
#include <random>

using namespace mlir;
using namespace mlir::tk;
namespace fs = llvm::sys::fs;

static llvm::Error writeContents(llvm::raw_fd_ostream &os,
                                 const OutputFile &file) {
  for (StringRef piece : file.contents)
    os << piece;
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return error ? llvm::createFileError(file.path, error)
               : llvm::Error::success();
}

bool tk::isStream(StringRef path) {
  fs::file_status status;
  return path == "-" || (!fs::status(path, status) && fs::is_other(status));
}

/// The file that `path` names, through any links.
static std::string resolve(StringRef path) {
  SmallString<128> resolved;
  if (!fs::real_path(path, resolved))
    return std::string(resolved);
  // The file is new, or else creating it will say what is wrong.
  StringRef folder = llvm::sys::path::parent_path(path);
  if (fs::real_path(folder.empty() ? "." : folder, resolved))
    return path.str();
  llvm::sys::path::append(resolved, llvm::sys::path::filename(path));
  return std::string(resolved);
}

llvm::Error tk::writeFiles(ArrayRef<OutputFile> files, StringRef program) {
  SmallVector<std::pair<std::string, std::string>> staged;
  llvm::scope_exit discard([&] {
    for (auto &[temporary, destination] : staged)
      std::remove(temporary.c_str());
  });

  llvm::StringSet<> destinations;
  for (const OutputFile &file : files) {
    if (isStream(file.path))
      continue;
    std::string destination = resolve(file.path);
    if (fs::is_directory(destination))
      return llvm::createFileError(
          file.path, std::make_error_code(std::errc::is_a_directory));
    if (fs::equivalent(destination, program))
      return llvm::createStringError("the output '" + file.path +
                                     "' is the program itself");
    if (!destinations.insert(destination).second)
      return llvm::createStringError("'" + file.path +
                                     "' is named for two outputs");
    // Not fs::TempFile, which would garble any '%' in the folder's name.
    std::string temporary = (llvm::sys::path::parent_path(destination) +
                             "/.tk-" + Twine::utohexstr(std::random_device()()))
                                .str();
    unsigned mode = file.isExecutable ? 0777 : 0666;
    int descriptor;
    if (std::error_code failure = fs::openFileForWrite(
            temporary, descriptor, fs::CD_CreateNew, fs::OF_None, mode))
      return llvm::createFileError(file.path, failure);
    llvm::sys::RemoveFileOnSignal(temporary);
    staged.emplace_back(temporary, destination);
    llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
    if (llvm::Error error = writeContents(os, file))
      return error;
  }

  for (const OutputFile &file : files) {
    if (!isStream(file.path))
      continue;
    std::error_code failure;
    llvm::raw_fd_ostream os(file.path, failure);
    if (failure)
      return llvm::createFileError(file.path, failure);
    if (llvm::Error error = writeContents(os, file))
      return error;
  }
  for (auto &[temporary, destination] : staged)
    if (std::error_code failure = fs::rename(temporary, destination))
      return llvm::createFileError(destination, failure);
  return llvm::Error::success();
}
