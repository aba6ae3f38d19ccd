//===- LowerTosa.cpp - Upstream's lowerings of TOSA, in order -------------===//

#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToMLProgram/TosaToMLProgram.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Pass/PassManager.h"
#include "tk/Conversion/FrontEndsToCore/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_LOWERTOSAPASS
#include "tk/Conversion/FrontEndsToCore/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;

static bool isTosa(Operation *op) {
  return isa_and_present<tosa::TosaDialect>(op->getDialect());
}

/// Upstream's own pipeline canonicalizes, which would fold away what tk checks
/// in the ops around TOSA's.
static void addLowerings(OpPassManager &pm) {
  pm.addPass(createTosaToMLProgram());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createTosaToSCFPass());
  functions.addPass(tosa::createTosaOptionalDecompositionsPass());
  functions.addPass(tosa::createTosaToLinalgNamed());
  functions.addPass(tosa::createTosaToLinalg());
  functions.addPass(createTosaToTensorPass());
  functions.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
}

namespace {
struct LowerTosaPass : tk::impl::LowerTosaPassBase<LowerTosaPass> {
  void runOnOperation() override {
    ModuleOp program = getOperation();
    auto findTosa = [](Operation *op) {
      return isTosa(op) ? WalkResult::interrupt() : WalkResult::advance();
    };
    if (!program.walk(findTosa).wasInterrupted())
      return markAllAnalysesPreserved();

    OpPassManager pm(ModuleOp::getOperationName());
    addLowerings(pm);
    if (failed(runPipeline(pm, program)))
      return signalPassFailure();
    // Shapes have no lowering, and by now no users.
    program.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
      if (isTosa(op) && isOpTriviallyDead(op))
        op->erase();
    });
  }
};
} // namespace
