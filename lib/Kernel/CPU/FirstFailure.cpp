//===- FirstFailure.cpp - Checks in parallel loops ------------------------===//

#include "FirstFailure.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tk;

static constexpr int64_t kNowhere = std::numeric_limits<int64_t>::max();

FirstFailure::FirstFailure(Emitter &e)
    : lowest(Buffer::onStack(e, e.getI64Type(), 1)) {
  lowest.set(0, kNowhere);
}

void FirstFailure::record(Val position) const {
  Emitter &e = position.getEmitter();
  memref::AtomicRMWOp::create(e, arith::AtomicRMWKind::mins,
                              position.to(e.getI64Type()), lowest.getMemory(),
                              e.index(0).getValue());
}

void FirstFailure::test(Val begin, Val end, int64_t width,
                        function_ref<Val(Val, Lanes)> isValid) const {
  Emitter &e = begin.getEmitter();
  Val whole = begin + roundDown(end - begin, width);
  Val all = e.constant(getLaneType(e.getI32Type(), width), -1);
  Val passed = iterate(e, begin, whole, width, all, [&](Val i, Val soFar) {
    return select(isValid(i, width), soFar, 0);
  });
  Val ok = reduceLanes(passed, [](Val a, Val b) { return a & b; }) != 0;
  // The tail one by one; after a failure, everything.
  e.loop(select(ok, whole, begin), end, 1,
         [&](Val i) { e.when(!isValid(i, Lanes()), [&] { record(i); }); });
}

Val FirstFailure::hasHappened() const { return lowest.get(0) != kNowhere; }

void FirstFailure::report(function_ref<void(Val)> check) const {
  Emitter &e = lowest.getEmitter();
  e.when(hasHappened(), [&] { check(lowest.get(0).to(e.getIndexType())); });
}

FirstFailure tk::testAll(Val begin, Val end, int64_t width,
                         function_ref<Val(Val, Lanes)> isValid) {
  Emitter &e = begin.getEmitter();
  FirstFailure failure(e);
  parallelRanges(
      e, end - begin, 1,
      [&](Val from, Val to) {
        failure.test(begin + from, begin + to, width, isValid);
      },
      width);
  return failure;
}
