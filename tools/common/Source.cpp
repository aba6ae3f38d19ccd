//===- Source.cpp - A program, as read from a file ------------------------===//

#include "Source.h"

#include "Advice.h"
#include "Screen.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "tk/Conversion/UpstreamToTk/Passes.h"
#include "tk/Dialect/FrontEnds/StandIns.h"
#include "tk/InitAll.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::tk;

Source::Source()
    : context(MLIRContext::Threading::DISABLED), handler(files, &context) {
  DialectRegistry registry;
  registerTk(registry);
  registerFrontEndStandIns(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    std::string message = replaceAdviceOnFlag(diagnostic.str());
    if (message == diagnostic.str())
      return failure();
    handler.emitDiagnostic(diagnostic.getLocation(), message,
                           diagnostic.getSeverity());
    return success();
  });
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tk::readProgramFile(StringRef path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return llvm::createFileError(path, file.getError());
  if (llvm::Error error = checkProducer(**file))
    return llvm::createFileError(path, std::move(error));
  StringRef text = (*file)->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    return llvm::createFileError(
        path, llvm::createStringError("the text is UTF-16; save it as UTF-8"));
  if (text.consume_front("\xEF\xBB\xBF"))
    return llvm::MemoryBuffer::getMemBufferCopy(text,
                                                (*file)->getBufferIdentifier());
  return std::move(*file);
}

llvm::Error Source::read(StringRef path) {
  auto file = readProgramFile(path);
  if (!file)
    return file.takeError();
  auto screened = screen(std::move(*file), context);
  if (!screened)
    return llvm::createFileError(path, screened.takeError());
  llvm::MemoryBuffer &text = **screened;
  files.AddNewSourceBuffer(std::move(*screened), SMLoc());
  module = parseSourceFile<ModuleOp>(files, &context);
  // Weights make most of a large file, and only diagnostics read it again.
  text.dontNeedIfMmap();
  if (!module)
    return llvm::make_error<DiagnosedError>();
  if (llvm::none_of(module->getOps<func::FuncOp>(),
                    [](auto function) { return function.isPublic(); }))
    return llvm::createFileError(
        path, llvm::createStringError("the program has no public function"));
  // Signatures are read before the pipeline runs.
  expandSparseArguments(*module);
  return llvm::Error::success();
}
