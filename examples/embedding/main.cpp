//===- main.cpp - A compiler that gets its softmax from tk ----------------===//
//
// Prints a tensor program in the LLVM dialect, ready for mlir-runner.
//
//===----------------------------------------------------------------------===//

#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tk/Conversion/TkToLinalg/Passes.h"
#include "tk/Conversion/TkToVector/Passes.h"
#include "tk/Conversion/UpstreamToTk/Passes.h"
#include "tk/InitAll.h"

using namespace mlir;

/// The compiler's own passes, which know nothing of tk.
static constexpr StringLiteral kBackEnd = R"(
    one-shot-bufferize{bufferize-function-boundaries},
    buffer-deallocation-pipeline, convert-bufferization-to-memref,
    convert-linalg-to-loops, memref-expand, expand-strided-metadata,
    lower-affine, convert-vector-to-scf, convert-scf-to-cf,
    convert-vector-to-llvm, convert-to-llvm, reconcile-unrealized-casts)";

/// For debugging: tk's ops as plain loops, by patterns instead of passes.
static LogicalResult lowerPlainly(ModuleOp program) {
  program.getContext()->loadAllAvailableDialects();
  RewritePatternSet patterns(program.getContext());
  tk::populateUpstreamToTkPatterns(patterns);
  tk::populateRecognizeSoftmaxPatterns(patterns);
  tk::populateTkToLinalgPatterns(patterns);
  return applyPatternsGreedily(program, std::move(patterns));
}

int main(int argc, char **argv) {
  bool plain = argc == 3 && StringRef(argv[2]) == "--plain";
  if (argc != 2 && !plain) {
    llvm::errs() << "usage: my-compiler FILE.mlir [--plain]\n";
    return 1;
  }
  registerAllPasses();

  DialectRegistry registry;
  tk::registerTk(registry);
  MLIRContext context(registry);

  PassManager pm(&context);
  pm.addPass(tk::createConvertUpstreamToTkPass());
  pm.addPass(tk::createConvertTkToVectorPass());
  if (failed(parsePassPipeline(kBackEnd, pm)))
    return 1;

  auto program = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!program || (plain && failed(lowerPlainly(*program))) ||
      failed(pm.run(*program)))
    return 1;
  program->print(llvm::outs());
  return 0;
}
