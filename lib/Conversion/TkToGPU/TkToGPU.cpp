//===- TkToGPU.cpp - From tk's ops to gpu.launch --------------------------===//

#include "Conversion/TkToKernels/Lowering.h"
#include "Dialect/Tk/IR/Visit.h"
#include "Kernel/GPU/Device.h"
#include "Kernel/Schedule.h"
#include "Schedules.h"
#include "Target/Diagnose.h"
#include "Target/Tuning.h"
#include "Transforms/Math/ExpandMath.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tk/Conversion/TkToGPU/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_CONVERTTKTOGPUPASS
#define GEN_PASS_DEF_SCHEDULEFORGPUPASS
#include "tk/Conversion/TkToGPU/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

static LogicalResult scheduleForGPU(Operation *root, const Tuning &tuning) {
  return replaceBufferKernels(root, [&](KernelOpInterface op) {
    auto code = replaceBySchedule(op, tuning, [&](Emitter &e) {
      visit(op, [&](auto kernel) { device::emitSchedule(e, kernel); });
    });
    if (failed(code))
      return failure();
    expandMath(*code);
    return success();
  });
}

static LogicalResult lower(Operation *root, const Tuning &tuning) {
  return lowerForHost(
      root, /*threads=*/1, tuning.explains(),
      [&](Deallocation) { return scheduleForGPU(root, tuning); });
}

/// MLIR 22 lowers `gpu.dynamic_shared_memory` to an array of no bytes, so other
/// compilers get none unless they ask.
static SmallVector<std::string>
withStaticSharedMemory(ArrayRef<std::string> settings) {
  SmallVector<std::string> all = {
      "shared-bytes=" + std::to_string(device::kMaxStaticSharedBytes)};
  llvm::append_range(all, settings);
  return all;
}

void tk::populateTkToGPUPatterns(RewritePatternSet &patterns) {
  populateLoweringPatterns(
      patterns,
      [tuning = cantFail(Tuning::forGpu("", withStaticSharedMemory({})))](
          Operation *root) { return lower(root, tuning); });
}

namespace {
struct ScheduleForGPUPass
    : tk::impl::ScheduleForGPUPassBase<ScheduleForGPUPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    auto tuning = diagnose(root, Tuning::forGpu(chip, tune, explain));
    if (failed(tuning) || failed(verifyBufferized(root)) ||
        failed(scheduleForGPU(root, *tuning)))
      signalPassFailure();
  }
};

struct ConvertTkToGPUPass
    : tk::impl::ConvertTkToGPUPassBase<ConvertTkToGPUPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    auto tuning = diagnose(
        root, Tuning::forGpu(chip, withStaticSharedMemory(tune), explain));
    if (failed(tuning) || failed(lower(root, *tuning)))
      signalPassFailure();
  }
};
} // namespace
