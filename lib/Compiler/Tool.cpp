//===- Tool.cpp - What tk-run and tk-compile share ------------------------===//

#include "tk/Compiler/Tool.h"

#include "Version.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "tk/Compiler/Installation.h"
#include "tk/Compiler/Source.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <cstdio>
#include <random>

using namespace mlir;
using namespace mlir::tk;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

cl::OptionCategory &tk::getToolCategory() {
  static cl::OptionCategory category("tk options");
  return category;
}

static llvm::Error checkInstalled(StringRef target) {
  StringRef runtime = getSharedRuntime(target);
  if (runtime.empty() || fs::exists(getInstalledPath("lib/" + runtime)))
    return llvm::Error::success();
  return llvm::createStringError(
      "this tk was built without oneDNN, which the target '" + target +
      "' needs; install libdnnl-dev and build again");
}

int tk::runTool(int argc, char **argv, StringRef overview,
                function_ref<llvm::Error(StringRef, CompileOptions)> body) {
  llvm::InitLLVM init(argc, argv);
  cl::cat category(getToolCategory());
  CompileOptions options;
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("<program>"),
                            category);
  cl::opt<std::string, true> target(
      "target", cl::desc("What to generate code for; cpu by default"),
      cl::value_desc("name"), cl::location(options.target), category);
  cl::opt<std::string, true> chip(
      "chip",
      cl::desc("Processor or GPU, as LLVM names it; by default the host's, or "
               "sm_80"),
      cl::value_desc("name"), cl::location(options.chip), category);
  cl::opt<bool, true> explain(
      "explain", cl::desc("Say what is not fused, and which ops run on oneDNN"),
      cl::location(options.explain), category);
  registerAsmPrinterCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  cl::HideUnrelatedOptions(getToolCategory());
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "tk " << kTkVersion << " (LLVM " LLVM_VERSION_STRING ")\n";
  });
  cl::ParseCommandLineOptions(argc, argv, overview);

  llvm::Error error = checkInstalled(options.target);
  if (!error)
    error = body(path, options);
  int status = error ? 1 : 0;
  llvm::handleAllErrors(
      std::move(error), [](const DiagnosedError &) {},
      [&](const llvm::ErrorInfoBase &info) {
        llvm::WithColor::error(llvm::errs(), llvm::sys::path::filename(argv[0]))
            << info.message() << "\n";
      });
  return status;
}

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
