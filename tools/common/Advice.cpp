//===- Advice.cpp - What to do with input that tk cannot read -------------===//

#include "Advice.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "tk/Dialect/FrontEnds/StandIns.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace mlir::tk;

llvm::Error tk::checkProducer(llvm::MemoryBufferRef contents) {
  if (!isBytecode(contents))
    return llvm::Error::success();
  // After the magic number and one byte of version: "MLIR22.1.8".
  auto [producer, rest] = contents.getBuffer().substr(5).split('\0');
  StringRef version = producer;
  unsigned major = 0;
  bool isNumbered =
      version.consume_front("MLIR") && !version.consumeInteger(10, major);
  if (isNumbered && major == LLVM_VERSION_MAJOR)
    return llvm::Error::success();

  auto holds = [rest = rest](StringRef dialect) {
    return rest.contains(dialect.str() + '\0');
  };
  std::string advice;
  if (producer.starts_with("StableHLO") || holds("stablehlo"))
    advice = getImportAdvice("stablehlo");
  else if (major > LLVM_VERSION_MAJOR)
    advice = "save the program as text, as str(module) gives it in torch-mlir";
  else
    return llvm::Error::success();
  return llvm::createStringError(
      "cannot read the bytecode: it is from " + producer.take_front(40) +
      ", and tk is built on MLIR " + Twine(LLVM_VERSION_MAJOR) + "; " + advice);
}

std::string tk::replaceAdviceOnFlag(StringRef message) {
  if (!message.contains("-allow-unregistered-dialect"))
    return message.str();
  return (message.split(". If this is intended").first +
          "; check its spelling, or lower it to linalg, tensor, scf and arith "
          "with the tool that wrote it")
      .str();
}
