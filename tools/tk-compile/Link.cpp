//===- Link.cpp - Linking a shared library --------------------------------===//

#include "Library.h"

#include "tk/Compiler/Installation.h"
#include "tk/Compiler/OutputFiles.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <deque>

using namespace mlir;
using namespace mlir::tk;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static llvm::Expected<std::string> readFile(const Twine &name) {
  auto file = llvm::MemoryBuffer::getFile(name);
  if (!file)
    return llvm::createFileError(name, file.getError());
  return (*file)->getBuffer().str();
}

llvm::Expected<std::string> tk::readInstalledFile(StringRef relativePath) {
  return readFile(getInstalledPath(relativePath));
}

/// The runtime is built only for the host; for another system, the C compiler
/// gets its source.
static SmallVector<std::string> getRuntimeArguments(bool isHost) {
  if (isHost)
    return {getInstalledPath("lib/libTkRuntime.a")};
  std::string folder = getInstalledPath("share/tk/runtime");
  SmallVector<std::string> sources;
  std::error_code failure;
  for (fs::recursive_directory_iterator file(folder, failure), end;
       !failure && file != end; file.increment(failure))
    if (path::extension(file->path()) == ".c")
      sources.push_back(file->path());
  llvm::sort(sources);
  sources.append({"-O2", "-fPIC", "-fvisibility=hidden", "-ffunction-sections",
                  "-fdata-sections", "-Wl,--gc-sections",
                  "-I" + folder + "/include"});
  return sources;
}

llvm::Expected<std::string> tk::linkSharedLibrary(ArrayRef<std::string> objects,
                                                  StringRef soname,
                                                  StringRef tripleName,
                                                  StringRef sharedRuntime,
                                                  StringRef cc) {
  llvm::Triple triple(llvm::Triple::normalize(tripleName));
  bool isHost =
      tripleName.empty() ||
      triple.getArch() == llvm::Triple(llvm::sys::getProcessTriple()).getArch();
  if (!isHost && !sharedRuntime.empty())
    return llvm::createStringError(sharedRuntime +
                                   " is built only for this system; pass "
                                   "--emit=object, and link on the other");
  std::string name = cc.str();
  if (name.empty())
    name = isHost ? "cc" : (triple.getArchName() + "-linux-gnu-gcc").str();
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(name);
  if (!program || !fs::can_execute(*program))
    return llvm::createStringError("cannot find the C compiler '" + name +
                                   "' to link with; install it or pass --cc");

  std::deque<llvm::FileRemover> removers;
  auto createFile = [&](StringRef suffix) -> llvm::Expected<std::string> {
    SmallString<128> file;
    if (std::error_code failure = fs::createTemporaryFile("tk", suffix, file))
      return llvm::createStringError("cannot create a temporary file: " +
                                     failure.message());
    removers.emplace_back(file);
    return std::string(file);
  };
  std::string output;
  if (llvm::Error error = createFile("so").moveInto(output))
    return error;
  SmallVector<std::string> arguments = {*program, "-shared", "-o", output};
  for (const std::string &object : objects) {
    std::string &input = arguments.emplace_back();
    if (llvm::Error error = createFile("o").moveInto(input))
      return error;
    if (llvm::Error error = writeFiles({{input, {object}}}))
      return error;
  }
  arguments.append(getRuntimeArguments(isHost));
  // A copy beside the library wins over the one beside this tool.
  if (!sharedRuntime.empty())
    arguments.append({getInstalledPath("lib/" + sharedRuntime),
                      "-Wl,--enable-new-dtags", "-Xlinker",
                      "-rpath=$ORIGIN:" + getInstalledPath("lib")});
  // nodelete, because the pool's threads and results' deleters outlive dlclose.
  arguments.append({"-Wl,-z,defs,-z,nodelete,-Bsymbolic,--as-needed", "-lm",
                    "-ldl", "-pthread", "-Xlinker",
                    ("-soname=" + soname).str()});
  std::string problem;
  if (llvm::sys::ExecuteAndWait(
          *program, SmallVector<StringRef>(arguments.begin(), arguments.end()),
          std::nullopt, {}, 0, 0, &problem) != 0)
    return llvm::createStringError("linking with '" + name + "' failed" +
                                   (problem.empty() ? "" : ": ") + problem);
  return readFile(output);
}
