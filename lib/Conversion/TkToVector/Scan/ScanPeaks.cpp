//===- ScanPeaks.cpp - logaddexp along a row, however steeply it rises ----===//
//
// The state (m, s) stands for m + log1p(s), where the *peak* m is the largest
// element so far. Peaks are a scan of their own, which takes no exp. Given
// them, an element is a linear step for s, with t = exp(-|x - m|):
//
//   s <- t s + t   if x is a new peak,   and else   s <- s + t
//
// So a vector takes one exp, and not one for each round of a scan.
//
//===----------------------------------------------------------------------===//

#include "Scan.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

/// Limits how many terms are multiplied, whose roundings add up.
static constexpr int64_t kMaxUnroll = 2;

static Val expOfDifference(Val low, Val high) {
  // Equal infinities have no difference.
  return low.getEmitter().emit<math::ExpOp>(select(low == high, 0, low - high));
}

static Vals higher(const Vals &a, const Vals &b) { return {max(a[0], b[0])}; }

/// A step is s <- step[0] s + step[1].
static Vals composeSteps(const Vals &earlier, const Vals &later) {
  return {earlier[0] * later[0], fma(earlier[1], later[0], later[1])};
}

namespace {
struct Progress {
  /// `added` is the part of `sum` that is not owed to the carry's.
  Val peak, sum, added;
  auto tie() { return std::tie(peak, sum, added); }
};
} // namespace

Vals tk::scanByPeaks(const ScanMath &math, const Rows &row, Val begin, Val end,
                     const Vals &carry) {
  Emitter &e = math.e;
  Vals base = math.combiner.fromCarry(carry);
  Val lowest = math.identity[0], zero = math.identity[1];
  Vals noStep = {e.constant(zero.getType(), 1), zero};
  Progress first = {base[0], base[1], zero};

  auto scanVector = [&](Val i, Lanes lanes, const Vals &values) {
    Progress before = unflattenState(first, values);
    Val x = lanes.fill(row.read(i, lanes)[0], lowest);
    // Peaks pass over NaN, which reaches s.
    Vals own = row.scanLanes({max(x, lowest)}, {lowest}, higher);
    Val previous = max(row.shiftLanes(own, {lowest})[0], before.peak);
    Val rises = x > previous, peaks = select(rises, x, previous);
    Val term = expOfDifference(select(rises, previous, x), peaks);
    Vals steps =
        row.scanLanes({select(rises, term, 1), term}, noStep, composeSteps);

    Vals step = math.exclusive ? row.shiftLanes(steps, noStep) : steps;
    Vals state = {math.exclusive ? previous : peaks,
                  fma(step[0], before.sum, step[1])};
    row.write(math.combiner.finish(state, e.boolean(false)), i, lanes);

    // The product of the terms would bring all their roundings along.
    Val peak = max(row.getLast(own)[0], before.peak);
    Val scale = expOfDifference(before.peak, peak);
    Val added = row.getLast({steps[1]})[0];
    return flattenState(Progress{peak, fma(scale, before.sum, added),
                                 fma(scale, before.added, added)});
  };
  Progress last = unflattenState(
      first, row.withUnrollAtMost(kMaxUnroll)
                 .forEachVector(begin, end, flattenState(first), scanVector));
  Val peak = last.peak.to(e.getF64Type());
  return {peak, fma(expOfDifference(carry[0], peak), carry[1],
                    last.added.to(e.getF64Type()))};
}
