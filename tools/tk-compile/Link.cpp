//===- Link.cpp - Linking a shared library --------------------------------===//

#include "Library.h"

#include "common/Installation.h"
#include "common/OutputFiles.h"
#include "common/Signals.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <unistd.h>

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

namespace {
/// A program that links, and how it is asked to.
struct Linker {
  /// For messages.
  std::string name;
  /// What comes before the inputs and options, and what after.
  SmallVector<std::string> command, libraries;
  bool isCompiler;

  void addOption(const Twine &option) {
    if (isCompiler)
      command.push_back("-Xlinker");
    command.push_back(option.str());
  }
};
} // namespace

/// The parts of the C library that this process runs on. A system with no C
/// compiler has these, but not the files that `-lc` and `-lm` would find.
static SmallVector<std::string> getLoadedCLibrary() {
  SmallVector<std::string> paths;
  // Since glibc 2.34, libc holds all of libdl and libpthread.
  for (const char *name : {LIBM_SO, LIBDL_SO, LIBPTHREAD_SO, LIBC_SO, LD_SO}) {
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    link_map *library = nullptr;
    if (handle &&
        dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&library)) == 0)
      paths.push_back(library->l_name);
  }
  return paths;
}

static Linker getOwnLinker(const std::string &program) {
  // The start file has the __dso_handle that pthread_atfork asks for.
  SmallVector<std::string> command = {
      program,      "--threads=1",   "--eh-frame-hdr",
      "--build-id", "--strip-debug", findLinkerFile("crtbeginS.o")};
  SmallVector<std::string> libraries = {findLinkerFile("libgcc.a")};
  libraries.append(getLoadedCLibrary());
  libraries.append(
      {findLinkerFile("libc_nonshared.a"), findLinkerFile("crtendS.o")});
  return {"ld.lld", command, libraries, /*isCompiler=*/false};
}

static llvm::Expected<Linker> chooseLinker(const llvm::Triple &triple,
                                           bool isHost, StringRef cc) {
  std::string own = findLinkerFile("ld.lld");
  if (cc.empty() && isHost && !own.empty())
    return getOwnLinker(own);
  std::string name = cc.str();
  if (name.empty())
    name = isHost ? "cc" : (triple.getArchName() + "-linux-gnu-gcc").str();
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(name);
  if (!program || !fs::can_execute(*program))
    return llvm::createStringError("cannot find the C compiler '" + name +
                                   "' to link with; install it or pass --cc");
  return Linker{
      name, {*program}, {"-lm", "-ldl", "-pthread"}, /*isCompiler=*/true};
}

/// This process's environment, with another folder for temporary files.
static SmallVector<std::string> getEnvironment(StringRef temporaryFolder) {
  SmallVector<std::string> entries = {("TMPDIR=" + temporaryFolder).str()};
  for (char **entry = environ; *entry; ++entry)
    if (!StringRef(*entry).starts_with("TMPDIR="))
      entries.emplace_back(*entry);
  return entries;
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
  llvm::Expected<Linker> linker = chooseLinker(triple, isHost, cc);
  if (!linker)
    return linker.takeError();

  // All temporary files, the C compiler's too, go in one folder.
  DeferredInterrupts interrupts;
  SmallString<128> parent;
  path::system_temp_directory(/*erasedOnReboot=*/true, parent);
  std::string folder = (parent + "/tk-XXXXXX").str();
  if (!mkdtemp(folder.data()))
    return llvm::createFileError(parent, llvm::errnoAsErrorCode());
  llvm::scope_exit remove(
      [&] { std::ignore = fs::remove_directories(folder); });

  // lld would take a % in the name of the output's folder for a wildcard.
  int descriptor = open(folder.c_str(), O_PATH);
  if (descriptor < 0)
    return llvm::createFileError(folder, llvm::errnoAsErrorCode());
  llvm::scope_exit release([&] { close(descriptor); });
  std::string alias = "/proc/self/fd/" + std::to_string(descriptor);
  std::string output = (linker->isCompiler ? folder : alias) + "/library.so";

  SmallVector<std::string> &arguments = linker->command;
  arguments.append({"-shared", "-o", output});
  for (auto [i, object] : llvm::enumerate(objects)) {
    arguments.push_back(folder + "/" + std::to_string(i) + ".o");
    if (llvm::Error error = writeFiles({{arguments.back(), {object}}}))
      return error;
  }
  arguments.append(getRuntimeArguments(isHost));
  if (!sharedRuntime.empty()) {
    arguments.push_back(getInstalledPath("lib/" + sharedRuntime));
    // A copy beside the library wins over the one beside this tool.
    linker->addOption("--enable-new-dtags");
    linker->addOption("-rpath=$ORIGIN:" + getInstalledPath("lib"));
  }
  // nodelete, because the pool's threads and results' deleters outlive dlclose.
  for (StringRef option : {"-zdefs", "-znodelete", "-Bsymbolic", "--as-needed"})
    linker->addOption(option);
  linker->addOption("-soname=" + soname);
  arguments.append(linker->libraries);
  llvm::ErrorOr<bool> linked =
      interrupts.execute(arguments, getEnvironment(folder));
  if (!linked || !*linked)
    return llvm::createStringError(
        "linking with '" + linker->name + "' failed" +
        (linked ? "" : ": " + linked.getError().message()));
  return readFile(output);
}
