//===- OutputFiles.cpp - Writing all of a tool's outputs, or none ---------===//
//
// Every output is prepared first, which changes nothing that a user can see,
// and then all are committed. There are three ways to write one:
//
// - A replacement is written beside the file, and renamed over it. Whoever has
//   the old file open or mapped keeps that.
// - A file that no replacement could stand in for, such as one with hard links,
//   is overwritten. Room for it is reserved first.
// - A stream is written to where it stands.
//
//===----------------------------------------------------------------------===//

#include "OutputFiles.h"

#include "Signals.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <deque>
#include <fcntl.h>
#include <filesystem>
#include <linux/limits.h>
#include <random>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

// The wheel is built with headers older than Linux 5.8, which brought this.
#ifndef STATX_ATTR_MOUNT_ROOT
#define STATX_ATTR_MOUNT_ROOT 0x2000
#endif

using namespace mlir;
using namespace mlir::tk;
using llvm::errnoAsErrorCode;
namespace fs = llvm::sys::fs;

//===----------------------------------------------------------------------===//
// Paths
//===----------------------------------------------------------------------===//

/// Such an entry looks like a link, but stands for a file that is already open.
static bool isDescriptor(const std::filesystem::path &path) {
  return StringRef(path.native()).starts_with("/proc/") &&
         path.parent_path().filename() == "fd";
}

/// Follows links to a descriptor, a file, or the place for a new file. If the
/// path is bad, opening it will say why.
static std::filesystem::path resolve(StringRef name) {
  constexpr int kMaxLinks = 40;
  std::error_code failure;
  std::filesystem::path path = std::filesystem::absolute(
      name == "-" ? "/proc/self/fd/1" : name.str(), failure);
  for (int links = 0; links < kMaxLinks; ++links) {
    auto folder = std::filesystem::canonical(path.parent_path(), failure);
    if (failure)
      break;
    path = folder / path.filename();
    auto target = std::filesystem::read_symlink(path, failure);
    if (failure || isDescriptor(path))
      break;
    path = folder / target;
  }
  return path;
}

/// The descriptor of this process that `path` names.
static std::optional<int> getOwnDescriptor(const std::filesystem::path &path) {
  int descriptor;
  if (isDescriptor(path) &&
      llvm::is_contained({std::string("self"), std::to_string(getpid())},
                         std::next(path.begin(), 2)->native()) &&
      !StringRef(path.filename().native()).getAsInteger(10, descriptor))
    return descriptor;
  return std::nullopt;
}

bool tk::isStream(StringRef path) {
  fs::file_status status;
  return isDescriptor(resolve(path)) ||
         (!fs::status(path, status) && fs::is_other(status));
}

//===----------------------------------------------------------------------===//
// Open files
//===----------------------------------------------------------------------===//

static std::error_code writeAll(int descriptor, ArrayRef<StringRef> pieces) {
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/false);
  for (StringRef piece : pieces)
    os << piece;
  os.flush();
  std::error_code failure = os.error();
  os.clear_error();
  return failure;
}

/// Makes sure that a file can take `bytes` at `offset`, without changing it.
static std::error_code reserve(int descriptor, off_t offset, off_t bytes) {
  rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  if (static_cast<rlim_t>(offset + bytes) > limit.rlim_cur)
    return std::make_error_code(std::errc::file_too_large);
  // Not every file system can reserve.
  if (fallocate(descriptor, FALLOC_FL_KEEP_SIZE, offset, bytes) != 0 &&
      llvm::is_contained({EBADF, EDQUOT, EFBIG, ENOSPC}, errno))
    return errnoAsErrorCode();
  return {};
}

/// These hold a file's access control list.
static bool copyExtendedAttributes(int from, int to) {
  constexpr const char *kAccessList = "system.posix_acl_access";
  // A new file inherits one from its folder.
  fremovexattr(to, kAccessList);
  std::string names(XATTR_LIST_MAX, '\0'), value(XATTR_SIZE_MAX, '\0');
  ssize_t length = flistxattr(from, names.data(), names.size());
  for (const char *name = names.data(); name - names.data() < length;
       name += strlen(name) + 1) {
    ssize_t size = fgetxattr(from, name, value.data(), value.size());
    if (size < 0 || fsetxattr(to, name, value.data(), size, 0) != 0)
      return false;
  }
  return true;
}

/// Makes the file `fresh` like `old` in all but its contents, if that can be.
static bool imitate(int old, int fresh) {
  struct statx status;
  return statx(old, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &status) == 0 &&
         status.stx_nlink <= 1 &&
         !(status.stx_attributes & STATX_ATTR_MOUNT_ROOT) &&
         fchown(fresh, status.stx_uid, status.stx_gid) == 0 &&
         copyExtendedAttributes(old, fresh) &&
         fchmod(fresh, status.stx_mode & ALLPERMS) == 0;
}

//===----------------------------------------------------------------------===//
// One output
//===----------------------------------------------------------------------===//

namespace {
/// In the order of committing, which is that of the risk that it fails.
enum class Method { PipeOrDevice, Append, Overwrite, Replace };

class Output {
public:
  explicit Output(const OutputFile &file)
      : file(file), destination(resolve(file.path)) {}
  Output(const Output &) = delete;
  Output &operator=(const Output &) = delete;
  ~Output() {
    if (descriptor >= 0)
      close(descriptor);
    discardReplacement();
  }

  bool isSameFile(const Output &other) const {
    return destination == other.destination ||
           fs::equivalent(destination.native(), other.destination.native());
  }

  std::error_code prepare() {
    return isStream(file.path) ? prepareStream() : prepareFile();
  }
  std::error_code commit();

  /// Its contents grow if a stream is named again.
  OutputFile file;
  Method method = Method::Replace;

private:
  std::error_code prepareStream();
  std::error_code prepareFile();
  llvm::ErrorOr<int> createReplacement(unsigned mode);
  void discardReplacement();
  off_t countBytes() const {
    return llvm::sum_of(llvm::map_range(
        file.contents, [](StringRef piece) -> off_t { return piece.size(); }));
  }

  std::filesystem::path destination, replacement;
  /// Of the destination, if that exists.
  int descriptor = -1;
};
} // namespace

std::error_code Output::prepareStream() {
  method = Method::PipeOrDevice;
  std::optional<int> own = getOwnDescriptor(destination);
  // Opening a pipe waits for its reader, who may be waiting for another output.
  if (!own && !fs::is_regular_file(file.path))
    return {};
  descriptor = own ? dup(*own) : open(file.path.c_str(), O_WRONLY | O_APPEND);
  struct stat status;
  if (descriptor < 0 || fstat(descriptor, &status) != 0)
    return errnoAsErrorCode();
  if (!S_ISREG(status.st_mode))
    return {};
  method = Method::Append;
  bool appends = fcntl(descriptor, F_GETFL) & O_APPEND;
  return reserve(descriptor,
                 appends ? status.st_size : lseek(descriptor, 0, SEEK_CUR),
                 countBytes());
}

std::error_code Output::prepareFile() {
  // By the user's own path, so that the system says whether it may be written.
  descriptor = open(file.path.c_str(), O_WRONLY);
  bool isNew = descriptor < 0;
  if (isNew && errno != ENOENT)
    return errnoAsErrorCode();

  unsigned newMode = file.isExecutable ? 0777 : 0666;
  llvm::ErrorOr<int> fresh = createReplacement(isNew ? newMode : 0600);
  if (fresh && (isNew || imitate(descriptor, *fresh))) {
    std::error_code failure = writeAll(*fresh, file.contents);
    return close(*fresh) == 0 ? failure : errnoAsErrorCode();
  }
  if (isNew)
    return fresh.getError();
  if (fresh)
    close(*fresh);
  discardReplacement();
  method = Method::Overwrite;
  return reserve(descriptor, 0, countBytes());
}

llvm::ErrorOr<int> Output::createReplacement(unsigned mode) {
  // Not fs::TempFile, which would garble any '%' in the folder's name.
  std::filesystem::path path =
      destination.parent_path() /
      (".tk-" + Twine::utohexstr(std::random_device()())).str();
  DeferredInterrupts untilRegistered;
  int fresh = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, mode);
  if (fresh < 0)
    return errnoAsErrorCode();
  replacement = path;
  llvm::sys::RemoveFileOnSignal(replacement.native());
  return fresh;
}

void Output::discardReplacement() {
  if (!replacement.empty())
    unlink(std::exchange(replacement, {}).c_str());
}

std::error_code Output::commit() {
  if (method == Method::Replace)
    return fs::rename(replacement.native(), destination.native());
  if (descriptor < 0)
    descriptor = open(file.path.c_str(), O_WRONLY | O_NOCTTY);
  if (descriptor < 0)
    return errnoAsErrorCode();
  if (std::error_code failure = writeAll(descriptor, file.contents))
    return failure;
  if (method == Method::Overwrite && ftruncate(descriptor, countBytes()) != 0)
    return errnoAsErrorCode();
  return close(std::exchange(descriptor, -1)) == 0 ? std::error_code()
                                                   : errnoAsErrorCode();
}

//===----------------------------------------------------------------------===//
// All outputs
//===----------------------------------------------------------------------===//

static llvm::Error add(std::deque<Output> &outputs, const OutputFile &file,
                       StringRef program) {
  if (!isStream(file.path) && fs::equivalent(file.path, program))
    return llvm::createStringError("the output '" + file.path +
                                   "' is the program itself");
  Output &added = outputs.emplace_back(file);
  Output &first = *llvm::find_if(
      outputs, [&](const Output &other) { return added.isSameFile(other); });
  if (&first == &added)
    return llvm::Error::success();
  if (!isStream(file.path) || !isStream(first.file.path))
    return llvm::createStringError("'" + file.path +
                                   "' is named for two outputs");
  first.file.contents.append(file.contents);
  outputs.pop_back();
  return llvm::Error::success();
}

static llvm::Error commit(std::deque<Output> &outputs, Method method) {
  for (Output &output : outputs)
    if (output.method == method)
      if (std::error_code failure = output.commit())
        return llvm::createFileError(output.file.path, failure);
  return llvm::Error::success();
}

llvm::Error tk::writeFiles(ArrayRef<OutputFile> files, StringRef program) {
  std::deque<Output> outputs;
  for (const OutputFile &file : files)
    if (llvm::Error error = add(outputs, file, program))
      return error;
  for (Output &output : outputs)
    if (std::error_code failure = output.prepare())
      return llvm::createFileError(output.file.path, failure);

  // A pipe may block for ever, so only the rest is safe from interrupts.
  if (llvm::Error error = commit(outputs, Method::PipeOrDevice))
    return error;
  DeferredInterrupts untilCommitted;
  for (Method method : {Method::Append, Method::Overwrite, Method::Replace})
    if (llvm::Error error = commit(outputs, method))
      return error;
  return llvm::Error::success();
}
