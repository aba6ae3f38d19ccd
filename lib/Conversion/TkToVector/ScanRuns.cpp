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
  ScanMath adding = math;
  adding.combiner = Combiner(CombinerKind::Add, math.combiner.getElement());
  adding.identity = splatParts(adding.combiner.identity(e), math.width);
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

Vals Run::walk(function_ref<Val()> readFirst, Walk walk) const {
  Vals last = readFirst && math.mayOverwrite &&
                      math.combiner.is(CombinerKind::LogAddExp)
                  ? walkAsSum(readFirst(), walk)
                  : walk(*this);
  return carry.empty() ? last : math(carry, math.combiner.toCarry(last));
}
