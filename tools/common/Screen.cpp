//===- Screen.cpp - A first reading of a program, at a safe distance ------===//
//
// MLIR trusts its input. One wrong byte can make the bytecode reader write out
// of bounds, loop for ever or take all memory. The parser recurses without a
// limit, and some verifiers index by an attribute that they have not checked.
// So a child process reads the program first.
//
//===----------------------------------------------------------------------===//

#include "Screen.h"

#include "Advice.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tk;

namespace {
/// What a child process wrote, and how it ended.
struct Outcome {
  std::string output;
  bool succeeded, crashed;
};
} // namespace

/// Far more time and memory than a sound file of this size needs. Whatever fits
/// in this stack leaves room for the passes, which recurse too.
static void limitResources(size_t bytes) {
  auto limit = [](auto resource, rlim_t value) {
    rlimit both = {value, value};
    setrlimit(resource, &both);
  };
  limit(RLIMIT_CPU, 2 + (bytes >> 18));
  limit(RLIMIT_DATA, (rlim_t{1} << 30) + 256 * bytes);
  limit(RLIMIT_STACK, 1 << 20);
  limit(RLIMIT_CORE, 0);
}

static llvm::Expected<Outcome>
runApart(size_t bytes, function_ref<LogicalResult(raw_ostream &)> work) {
  // If it is ignored, as a parent may arrange, the child leaves no status.
  std::signal(SIGCHLD, SIG_DFL);
  int ends[2];
  pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  if (child == 0) {
    llvm::sys::unregisterHandlers();
    close(STDERR_FILENO);
    limitResources(bytes);
    llvm::raw_fd_ostream os(ends[1], /*shouldClose=*/false);
    LogicalResult result = work(os);
    os.flush();
    _exit(failed(result));
  }

  close(ends[1]);
  auto output = llvm::MemoryBuffer::getOpenFile(ends[0], "", /*FileSize=*/-1);
  close(ends[0]);
  int status = -1;
  llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  if (!output)
    return llvm::errorCodeToError(output.getError());
  return Outcome{(*output)->getBuffer().str(), status == 0, !WIFEXITED(status)};
}

/// Writes the program as text, with its locations; or else what is wrong.
static LogicalResult convert(StringRef bytecode, MLIRContext &context,
                             raw_ostream &os) {
  std::string problem;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (problem.empty())
      problem = replaceAdviceOnFlag(diagnostic.str());
  });
  // A resource is read in place, and may ask for any alignment.
  auto aligned = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytecode.size(), "", llvm::Align(4096));
  llvm::copy(bytecode, aligned->getBufferStart());
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(
      aligned->getMemBufferRef().getBuffer(), &context);
  if (module)
    module->print(os, OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  else
    os << problem;
  return success(static_cast<bool>(module));
}

static llvm::Expected<std::string> screenBytecode(StringRef bytecode,
                                                  MLIRContext &context) {
  llvm::Expected<Outcome> outcome =
      runApart(bytecode.size(),
               [&](raw_ostream &os) { return convert(bytecode, context, os); });
  if (!outcome)
    return outcome.takeError();
  if (outcome->succeeded)
    return std::move(outcome->output);
  return llvm::createStringError("cannot read the bytecode: " +
                                 (outcome->crashed || outcome->output.empty()
                                      ? "it is damaged"
                                      : outcome->output));
}

/// Names each op on a line before it is verified, so the last is the culprit.
static LogicalResult verifyOneByOne(StringRef text, StringRef name,
                                    MLIRContext &context, raw_ostream &os) {
  Block block;
  if (failed(parseSourceString(
          text, &block, ParserConfig(&context, /*verifyAfterParse=*/false),
          name)))
    return failure();
  block.walk([&](Operation *op) {
    os << "\n'" << op->getName() << "'";
    if (auto location = op->getLoc()->findInstanceOf<FileLineColLoc>())
      os << " at line " << location.getLine();
    os.flush();
    (void)verify(op, /*verifyRecursively=*/false);
  });
  return success();
}

static llvm::Error screenText(StringRef text, StringRef name,
                              MLIRContext &context) {
  llvm::Expected<Outcome> outcome = runApart(text.size(), [&](raw_ostream &) {
    parseSourceString<ModuleOp>(text, &context, name);
    return success();
  });
  if (!outcome || !outcome->crashed)
    return outcome.takeError();
  outcome = runApart(text.size(), [&](raw_ostream &os) {
    return verifyOneByOne(text, name, context, os);
  });
  if (!outcome)
    return outcome.takeError();
  StringRef culprit = StringRef(outcome->output).rsplit('\n').second;
  if (outcome->crashed && !culprit.empty())
    return llvm::createStringError(culprit +
                                   " is malformed, and breaks MLIR's verifier");
  return llvm::createStringError(
      "the program breaks MLIR's parser: it is malformed or nested too deeply");
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tk::screen(std::unique_ptr<llvm::MemoryBuffer> file, MLIRContext &context) {
  std::string name = file->getBufferIdentifier().str();
  if (isBytecode(*file)) {
    llvm::Expected<std::string> text =
        screenBytecode(file->getBuffer(), context);
    if (!text)
      return text.takeError();
    file = llvm::MemoryBuffer::getMemBufferCopy(*text, name);
  }
  if (llvm::Error error = screenText(file->getBuffer(), name, context))
    return error;
  return file;
}
