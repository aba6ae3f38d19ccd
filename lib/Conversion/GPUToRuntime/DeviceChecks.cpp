//===- DeviceChecks.cpp - Failing without waiting for the device ----------===//
//
// A thread whose check fails writes to the call's TkFailure, and exits. Where
// several may, the lowest wins, and the host commits its message after the
// launch. So all threads of a kernel agree on whether an earlier one failed.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tk/DeviceABI.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"

using namespace mlir;
using namespace mlir::tk;
using LLVM::AtomicBinOp;
using LLVM::AtomicOrdering;

namespace {
/// A TkFailure, as a kernel sees it. Each field is 64 bits wide.
class Failure {
public:
  Failure(Emitter &e, Value record) : e(e), record(record) {}

  Val load(size_t field) const {
    return e.wrap(LLVM::LoadOp::create(e, e.getI64Type(), at(field)));
  }
  void store(size_t field, Term value) const {
    LLVM::StoreOp::create(e, e.constant(e.getI64Type(), value), at(field));
  }
  /// Returns the old value.
  Val update(size_t field, AtomicBinOp kind, Term value) const {
    return e.wrap(LLVM::AtomicRMWOp::create(
        e, kind, at(field), e.constant(e.getI64Type(), value),
        AtomicOrdering::monotonic, "device"));
  }
  void whileLocked(function_ref<void()> body) const;

private:
  Value at(size_t field) const {
    return LLVM::GEPOp::create(e, record.getType(), e.getI8Type(), record,
                               ArrayRef<LLVM::GEPArg>{int32_t(field)});
  }

  Emitter &e;
  Value record;
};
} // namespace

void Failure::whileLocked(function_ref<void()> body) const {
  constexpr size_t kLock = offsetof(TkFailure, lock);
  e.loopWhile(
      {},
      [&](const Vals &) { return update(kLock, AtomicBinOp::xchg, 1) != 0; },
      [](const Vals &) { return Vals(); });
  LLVM::FenceOp::create(e, AtomicOrdering::acq_rel, "device");
  body();
  LLVM::FenceOp::create(e, AtomicOrdering::acq_rel, "device");
  update(kLock, AtomicBinOp::xchg, 0);
}

static bool hasOneThread(gpu::LaunchOp launch) {
  auto isOne = [](gpu::KernelDim3 size) {
    return isOneInteger(size.x) && isOneInteger(size.y) && isOneInteger(size.z);
  };
  return isOne(launch.getGridSizeOperandValues()) &&
         isOne(launch.getBlockSizeOperandValues());
}

static Val getThreadNumber(Emitter &e, gpu::LaunchOp launch) {
  Val number = e.index(0);
  for (auto [id, size] :
       {std::pair(launch.getBlockIds(), launch.getGridSize()),
        std::pair(launch.getThreadIds(), launch.getBlockSize())})
    for (auto dim :
         {&gpu::KernelDim3::z, &gpu::KernelDim3::y, &gpu::KernelDim3::x})
      number = number * e.wrap(size.*dim) + e.wrap(id.*dim);
  return number.to(e.getI64Type());
}

static void lower(CheckOp check, gpu::LaunchOp launch, Value record,
                  Value message) {
  Emitter e(check);
  Failure failure(e, record);
  auto write = [&] {
    failure.store(offsetof(TkFailure, candidate), e.wrap(message));
    failure.store(offsetof(TkFailure, count), check.getValues().size());
    for (auto [i, value] : llvm::enumerate(check.getValues()))
      failure.store(offsetof(TkFailure, values) + i * sizeof(int64_t),
                    e.wrap(value));
  };
  auto writeIfLowest = [&] {
    constexpr size_t kPriority = offsetof(TkFailure, priority);
    Val mine = getThreadNumber(e, launch) ^ -1;
    auto isHighest = [&] {
      return !unsignedLess(mine,
                           failure.update(kPriority, AtomicBinOp::umax, mine));
    };
    // Most threads find out before they would queue for the lock.
    e.when(isHighest(),
           [&] { failure.whileLocked([&] { e.when(isHighest(), write); }); });
  };
  e.when(!e.wrap(check.getCondition()), [&] {
    if (hasOneThread(launch)) {
      write();
      failure.store(offsetof(TkFailure, message), e.wrap(message));
    } else {
      writeIfLowest();
    }
    NVVM::Exit::create(e);
  });
  check.erase();
}

bool tk::hasDeviceChecks(Operation *root) {
  return llvm::any_of(collect<CheckOp>(root), [](CheckOp check) {
    return check->getParentOfType<gpu::LaunchOp>();
  });
}

LogicalResult tk::lowerDeviceChecks(HostBuilder &host, gpu::LaunchOp launch) {
  Value record = host.call("tkrt_cuda_failure", host.getPointerType(), {});
  Emitter e(&launch.getBody().front().front());
  e.when(Failure(e, record).load(offsetof(TkFailure, message)) != 0,
         [&] { NVVM::Exit::create(e); });

  SmallVector<CheckOp> checks = collect<CheckOp>(launch);
  for (CheckOp check : checks) {
    if (check.getValues().size() > TK_MAX_CHECK_VALUES)
      return check.emitOpError("has more than ")
             << int{TK_MAX_CHECK_VALUES} << " values, too many for a kernel";
    // A number, since the device never follows the pointer.
    lower(check, launch, record,
          LLVM::PtrToIntOp::create(host, host.getI64Type(),
                                   host.addressOf(check.getMessage())));
  }
  if (checks.empty() || hasOneThread(launch))
    return success();
  OpBuilder::InsertionGuard guard(host);
  host.setInsertionPointAfter(launch);
  host.call("tkrt_cuda_commit_failure", Type(), {});
  return success();
}
