//===- TkToVector.cpp - tk's ops as SIMD code on all cores ----------------===//

#include "ScheduleForCPU.h"
#include "Target/Diagnose.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tk/Conversion/TkToVector/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_CONVERTTKTOVECTORPASS
#define GEN_PASS_DEF_SCHEDULEFORCPUPASS
#include "tk/Conversion/TkToVector/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

static LogicalResult lower(Operation *root, const Tuning &tuning,
                           unsigned threads, bool deallocationFollows = false) {
  return lowerForHost(
      root, threads, tuning.explains(), [&](Deallocation deallocation) {
        return scheduleForCPU(
            root, tuning,
            {deallocationFollows ? Deallocation::Follows : deallocation,
             /*outlinesLoops=*/false});
      });
}

void tk::populateTkToVectorPatterns(RewritePatternSet &patterns,
                                    const Processor &processor,
                                    unsigned threads) {
  populateLoweringPatterns(
      patterns, [tuning = cantFail(Tuning::forCpu(processor)), threads](
                    Operation *root) { return lower(root, tuning, threads); });
}

namespace {
struct ScheduleForCPUPass
    : tk::impl::ScheduleForCPUPassBase<ScheduleForCPUPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    auto tuning = diagnose(root, Tuning::forCpu(triple, chip, tune, explain));
    if (failed(tuning) || failed(verifyBufferized(root)) ||
        failed(scheduleForCPU(root, *tuning,
                              {Deallocation::IsDone, /*outlinesLoops=*/true})))
      signalPassFailure();
  }
};

struct ConvertTkToVectorPass
    : tk::impl::ConvertTkToVectorPassBase<ConvertTkToVectorPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    auto tuning = diagnose(root, Tuning::forCpu(triple, chip, tune, explain));
    if (failed(tuning) ||
        failed(lower(root, *tuning, threads, deallocationFollows)))
      signalPassFailure();
  }
};
} // namespace
