//===- tk-opt.cpp - mlir-opt with the tk dialect and passes ---------------===//
//
// It opens its files as tk's other tools do. mlir-opt empties its output before
// it starts, and deletes it on failure.
//
//===----------------------------------------------------------------------===//

#include "common/OutputFiles.h"
#include "common/Signals.h"
#include "common/Source.h"
#include "common/Tool.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tk/Dialect/FrontEnds/StandIns.h"
#include "tk/InitAll.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::tk;

static llvm::Error run(StringRef inputPath, const std::string &outputPath,
                       DialectRegistry &registry,
                       const MlirOptMainConfig &config) {
  if (inputPath == "-" && llvm::sys::Process::StandardInIsUserInput())
    llvm::errs() << "(reading the program from standard input)\n";
  auto input = readProgramFile(inputPath);
  if (!input)
    return input.takeError();

  std::string output;
  llvm::raw_string_ostream os(output);
  LogicalResult result = MlirOptMain(os, std::move(*input), registry, config);
  llvm::outs().flush();
  // The sound parts of a split input are still printed.
  if (succeeded(result) || outputPath == "-")
    if (llvm::Error error = writeFiles({{outputPath, {output}}}))
      return error;
  return succeeded(result) ? llvm::Error::success()
                           : llvm::make_error<DiagnosedError>();
}

int main(int argc, char **argv) {
  muteHarmlessSignals();
  DialectRegistry registry;
  registerAllPasses();
  registerTk(registry);
  registerFrontEndStandIns(registry);
  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, "tk optimizer driver\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM init(argc, argv);
  return reportOutcome(argv[0], run(input, output, registry, config));
}
