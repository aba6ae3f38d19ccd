//===- ScanRuns.cpp - A short stretch of a scan, after its carry ----------===//

#include "Scan.h"

#include "tk/Conversion/ExpandMath/Math.h"

using namespace mlir;
using namespace mlir::tk;

/// Past this rise within a run, reference + log(sum) could cancel too much.
static constexpr double kMaxRise = 16;

Run::Run(const ScanMath &math, const Vals &carry) : math(math), start(carry) {
  if (!math.combiner.boundsError())
    return;
  this->carry = carry;
  base = math.combiner.fromCarry(carry);
  start = math.identity;
}

Run Run::withoutCarry(const ScanMath &math, const Vals &initial) {
  Run run(math);
  run.start = initial.empty() ? math.identity : initial;
  return run;
}

Vals Run::lift(const Vals &element) const {
  return reference.isNull() ? math.combiner.lift(element)
                            : Vals{exp(element[0] - reference)};
}

Vals Run::finish(const Vals &state) const {
  if (checksum) {
    int64_t width = std::min(math.registerWidth, state[0].getWidth());
    auto plus = [](const Vals &a, const Vals &b) { return add(a, b); };
    Val sum = narrowLanes({state[0]}, width, plus)[0];
    checksum->set(0, checksum->get(0, width) + sum, width);
  }
  if (reference.isNull())
    return math.combiner.finish(state);
  // Only an exclusive scan has a sum of nothing.
  return {reference + (math.exclusive ? log(state[0]) : logOfNormal(state[0]))};
}

// Combining two logaddexp states takes an exp. Relative to r, which the line
// has come to so far, a run is instead a sum with one exp for each element:
//
//   y[i] = r + log(1 + exp(x[0] - r) + ... + exp(x[i] - r))
//
// If that sum turns out too large, or not a number, the run is done again.
Vals Run::walkAsSum(Val first, Walk walk) const {
  Emitter &e = math.e;
  constexpr double kNothing = -std::numeric_limits<double>::infinity();
  ScanMath adding =
      math.withUnguarded({CombinerKind::Add, math.combiner.getElement()});
  Run sum = withoutCarry(adding, {});
  sum.reference = select(base[0] == kNothing, first, finish(base)[0]);
  sum.base = {base[1] * exp(base[0] - sum.reference)};
  Val total = walk(sum)[0];
  Val isGood = total + sum.base[0] <= std::exp(kMaxRise);
  return e.choose(
      getLaneBits(!isGood) == 0,
      [&]() -> Vals { return {sum.reference, total}; },
      [&] { return walk(*this); });
}

// The guard makes a difference only where 0 meets a part that has overflowed,
// which shows as NaN. The same may yet happen to a total that is not finite.
Vals Run::walkAsPlainProduct(Walk walk) const {
  ScanMath plain = math.withUnguarded(math.combiner.forSerialScan());
  Run product = withoutCarry(plain, finish(start));
  if (!base.empty())
    product.base = finish(base);
  int64_t width = math.registerWidth;
  product.checksum = Buffer::onStack(math.e, start[0].getElementType(), width);
  product.checksum->set(0, 0, width);
  Vals total = walk(product);
  auto findNaNs = [](Val x) { return getLaneBits(x != x); };
  Val nans = findNaNs(product.checksum->get(0, width)) | findNaNs(total[0] * 0);
  return math.e.choose(
      likely(nans == 0), [&] { return lift(total); },
      [&] { return walk(*this); });
}

Vals Run::walk(Walk walk, function_ref<Val()> readFirst) const {
  Vals last;
  if (math.triesUnguarded && !math.combiner.isHeavy())
    last = walkAsPlainProduct(walk);
  else if (math.triesUnguarded && readFirst)
    last = walkAsSum(readFirst(), walk);
  else
    last = walk(*this);
  return carry.empty() ? last : math(carry, math.combiner.toCarry(last));
}
