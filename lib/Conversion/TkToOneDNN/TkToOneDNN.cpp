//===- TkToOneDNN.cpp - tk's ops as calls to oneDNN -----------------------===//
//
// Which version of the library is installed, and whether the operands suit it,
// shows only at run time. So an op stays, as its own fallback:
//
//   %done = ... oneDNN, if it can ...
//   scf.if !%done { the op }
//
//===----------------------------------------------------------------------===//

#include "Conversion/TkToVector/ScheduleForCPU.h"
#include "Conversion/TkToVector/Scratch.h"
#include "Offload.h"
#include "Target/Diagnose.h"
#include "Transforms/Math/ExpandMath.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tk/Conversion/TkToOneDNN/Passes.h"
#include "tk/Conversion/TkToVector/Passes.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_OFFLOADTOONEDNNPASS
#define GEN_PASS_DEF_CONVERTTKTOONEDNNPASS
#include "tk/Conversion/TkToOneDNN/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::onednn;

bool onednn::readsDenseMemory(KernelOpInterface op, const Reader &reader) {
  std::optional<BodyInput> input = KernelBody(op, 0).getPlainInput();
  return reader.isPlain() && input && isDense(input->value) &&
         input->map.isIdentity();
}

bool onednn::writesDenseMemory(KernelOpInterface op, const Writer &writer) {
  return writer.isPlain() && isDense(op.getDpsInitsMutable()[0].get());
}

template <typename Op>
static void offload(Op op, Library &library, const Tuning &tuning,
                    Surroundings surroundings) {
  if constexpr (std::is_same_v<Op, linalg::MatmulOp>)
    if (op.hasPureTensorSemantics())
      op = cast<Op>(bufferizeAlone(op, /*readsInit=*/true));

  Block code;
  Emitter e(op, tuning);
  e.setInsertionPointToEnd(&code);
  Val isDone = tryOffload(e, library, Machine(tuning.getCpu()), op);
  SmallVector<Operation *> attempt(llvm::make_pointer_range(code));
  e.when(!isDone, [&] { e.clone(*op); });
  op->getBlock()->getOperations().splice(op->getIterator(),
                                         code.getOperations());
  op.erase();
  if (!surroundings.outlinesLoops)
    moveScratchToHeap(attempt,
                      surroundings.deallocation == Deallocation::Follows,
                      /*loopsBecomeFunctions=*/false);
  expandMath(attempt);
}

static StringRef getName(Operation *op) {
  auto kernel = dyn_cast<KernelOpInterface>(op);
  return kernel ? kernel.getTensorOpName() : "matmul";
}

static void explainChoice(Operation *op, StringRef name, Obstacle obstacle) {
  InFlightDiagnostic remark = emitRemark(op->getLoc()) << name;
  if (obstacle)
    remark << " runs as generated code: " << *obstacle;
  else if (isa<SparseMatmulKernelOp>(op))
    remark << " runs on oneDNN 3.9 or later, and otherwise as generated code";
  else
    remark << " runs on oneDNN";
}

/// For a kernel op that is never offloaded.
static void explainAbsence(Operation *op) {
  constexpr StringRef kNoPrimitive = "oneDNN has no such primitive";
  auto segments = dyn_cast<SegmentsKernelOp>(op);
  if (!segments)
    return explainChoice(op, getName(op), kNoPrimitive);
  for (StageAttr stage : segments.getStages().getAsRange<StageAttr>())
    explainChoice(op, stage.getOrigin(),
                  stage.getOrigin() == "sparse_matmul"
                      ? "it has heads, or is fused by segment"
                      : kNoPrimitive);
}

/// Offloads those of the kernel ops and matrix products that `isWanted`.
static void offloadAll(ModuleOp module, const Tuning &tuning,
                       Surroundings surroundings,
                       function_ref<bool(Operation *)> isWanted) {
  Library library(module);
  module.walk([&](Operation *op) {
    if (!isa<KernelOpInterface, linalg::MatmulOp>(op) ||
        isa<CheckKernelOp>(op) || !isWanted(op))
      return;
    TypeSwitch<Operation *>(op)
        .Case<SoftmaxKernelOp, SparseMatmulKernelOp, linalg::MatmulOp>(
            [&](auto op) {
              Obstacle obstacle = findObstacle(op);
              if (SymbolTable::getNearestSymbolTable(op) != module)
                obstacle =
                    "the library cannot be called from within this region";
              if (tuning.forcesScheduleOf(isa<linalg::MatmulOp>(op)
                                              ? "linalg.matmul"
                                              : getName(op)))
                obstacle = "it is tuned to a schedule";
              if (tuning.explains())
                explainChoice(op, getName(op), obstacle);
              if (!obstacle)
                offload(op, library, tuning, surroundings);
            })
        .Default([&](Operation *op) {
          if (tuning.explains())
            explainAbsence(op);
        });
  });
}

static bool isOnBuffers(Operation *op) { return op->getNumResults() == 0; }

static void getNeededDialects(DialectRegistry &registry) {
  registry.insert<func::FuncDialect, TkDialect>();
  createScheduleForCPUPass()->getDependentDialects(registry);
}

namespace {
struct OffloadToOneDNNPass
    : tk::impl::OffloadToOneDNNPassBase<OffloadToOneDNNPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getNeededDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto tuning = diagnose(module, Tuning::forCpu(triple, chip, tune, explain));
    if (failed(tuning) || failed(verifyBufferized(module)))
      return signalPassFailure();
    offloadAll(module, *tuning, {Deallocation::IsDone, /*outlinesLoops=*/true},
               isOnBuffers);
  }
};

struct ConvertTkToOneDNNPass
    : tk::impl::ConvertTkToOneDNNPassBase<ConvertTkToOneDNNPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getNeededDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto tuning = diagnose(module, Tuning::forCpu(triple, chip, tune, explain));
    auto schedule = [&](Deallocation deallocation) {
      Surroundings surroundings = {deallocationFollows ? Deallocation::Follows
                                                       : deallocation,
                                   /*outlinesLoops=*/false};
      // A matrix product stays on memrefs as its own fallback, and must not get
      // a second turn.
      offloadAll(module, *tuning, surroundings, [&](Operation *op) {
        bool isForTensors =
            isa<linalg::MatmulOp>(op) && deallocation == Deallocation::Follows;
        return isOnBuffers(op) != isForTensors;
      });
      return scheduleForCPU(module, *tuning, surroundings);
    };
    if (failed(tuning) ||
        failed(lowerForHost(module, threads, explain, schedule)))
      signalPassFailure();
  }
};
} // namespace
