//===- ScanChunks.cpp - A few steps of a scan, after their carry ----------===//

#include "Scan.h"

#include "Emit/Math.h"

using namespace mlir;
using namespace mlir::tk;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Past this rise within a chunk, r + log(sum) could cancel too much.
static constexpr double kMaxRise = 16;
/// A result is *near zero* if it is under this share of the terms that give it.
static constexpr double kNearZero = 1.0 / 32;
/// If all that is beside an element is below this, its own term dwarfs theirs.
static constexpr double kDwarfed = -2.5;

Chunk::Chunk(const ScanMath &math, const Vals &carry)
    : math(math), start(carry) {
  if (!math.combiner.boundsError())
    return;
  this->carry = carry;
  base = math.combiner.fromCarry(carry);
  start = math.identity;
}

Chunk Chunk::withoutCarry(const ScanMath &math, const Vals &initial) {
  Chunk chunk(math);
  chunk.start = initial.empty() ? math.identity : initial;
  return chunk;
}

void Chunk::Nearest::reset(Val counts, Type type, int64_t lanes) {
  width = lanes;
  isActive = counts;
  slot = Buffer::onStack(counts.getEmitter(), type, width);
  slot->set(0, kInfinity, width);
}

void Chunk::Nearest::add(Val values, Lanes lanes) const {
  auto smaller = [](const Vals &a, const Vals &b) -> Vals {
    return {min(a[0], b[0])};
  };
  values.getEmitter().when(isActive, [&] {
    Val least =
        narrowLanes({lanes.fill(abs(values), kInfinity)}, width, smaller)[0];
    slot->set(0, min(get(), least), width);
  });
}

Vals Chunk::lift(const Vals &elements, Lanes lanes) const {
  if (math.marks && math.marksElements)
    math.marks->addElements(elements, lanes);
  if (reference.isNull())
    return math.combiner.lift(elements);
  nearestElement.add(elements[0], lanes);
  // Lanes that are not in use must not decide whether the chunk is done again.
  return {lanes.fill(expUpTo(2 * kMaxRise, elements[0] - reference), 1)};
}

Vals Chunk::finish(const Vals &state, Lanes lanes, Val isFirst) const {
  if (!reference.isNull()) {
    Val result = reference + log1pOfNormal(state[0]);
    nearestResult.add(result, lanes);
    return {select((state[0] == -1) & math.exclusive, -kInfinity, result)};
  }
  Val isEmpty = isFirst & math.exclusive;
  Vals results = math.combiner.finish(state, isEmpty);
  if (math.marks)
    math.marks->addResults(results, isEmpty, lanes);
  return results;
}

// Combining two logaddexp states takes an exp. Relative to r, which is about
// what the line has come to so far, a chunk is instead a sum with one exp for
// each element:
//
//   y[i] = r + log1p(excess + exp(x[0] - r) + ... + exp(x[i] - r))
//
// The excess is by how much the carry's own term is above 1. The chunk is done
// again, with care, if
//
//  - the sum turns out too large, or not a number;
//  - y is so small that the terms which the fast exp flushes to 0 count; or
//  - an element near 0 dwarfs all others. Then y is near 0 too, and made of the
//    digits that are lost beside r or, at the start of a line, beside the 1.
Vals Chunk::walkAsSum(Walk walk, ReadElement read, Val r) const {
  Emitter &e = math.e;
  ScanMath adding =
      math.withCombiner({CombinerKind::Add, math.combiner.getElement()});
  Chunk sum = withoutCarry(adding, {});
  Type type = base[0].getElementType(), f64 = e.getF64Type();
  Val startsLine = base[0] == -kInfinity, first = read(0);
  Val ratio = select(startsLine, 0, exp(carry[0] - r.to(f64)));
  Val excess = fma(carry[1], ratio, ratio - 1);
  sum.reference = r;
  sum.base = {excess.to(type)};
  Val mayCancel = !likely(getLaneBits(r < kDwarfed) == 0);
  for (Nearest *nearest : {&sum.nearestElement, &sum.nearestResult})
    nearest->reset(mayCancel, type, std::max(math.width, math.registerWidth));

  Val total = walk(sum)[0], last = total + sum.base[0];
  auto cancels = [&]() -> Vals {
    Val limit = r * -kNearZero;
    auto inAnyLane = [&](Val holds) {
      bool hasOneLane = r.isVector() && !math.isInterleaved;
      return hasOneLane ? holds : getLaneBits(holds) != 0;
    };
    Val result = min(sum.nearestResult.get(), abs(r + log1pOfNormal(last)));
    return {(r < kDwarfed) & inAnyLane(sum.nearestElement.get() < limit) &
            inAnyLane(result < 2 * limit)};
  };
  Val isBad = e.choose(mayCancel, cancels, [&] {
    return Vals{e.boolean(false).splat(math.width)};
  })[0];
  isBad = isBad | !(last <= std::exp(kMaxRise)) |
          (abs(r) + abs(sum.base[0]) < (type.isF32() ? 1e-28 : 1e-290)) |
          (startsLine & (abs(first) < kNearZero) & (read(1) < kDwarfed));
  return {getLaneBits(isBad) == 0, r.to(f64), excess + total.to(f64)};
}

Vals Chunk::walk(Walk walk) const {
  Vals last = walk(*this);
  return carry.empty() ? last : math(carry, math.combiner.toCarry(last));
}

Vals Chunk::walk(Walk walk, ReadElement read,
                 function_ref<Vals()> byPeaks) const {
  Emitter &e = math.e;
  auto walkWithCare = [&] {
    return byPeaks && math.combiner.isHeavy() ? byPeaks() : this->walk(walk);
  };
  if (!math.triesSum)
    return walkWithCare();
  Val r = select(base[0] == -kInfinity, read(0),
                 base[0] + select(base[1] < 1, 0, log1pOfNormal(base[1])));
  // On a steep ramp, the last element tells that a sum would be in vain.
  Val isSteep = read(kMaxChunkSteps * math.registerWidth) > r + kMaxRise;
  Vals sum = e.choose(
      likely(getLaneBits(isSteep) == 0),
      [&] { return walkAsSum(walk, read, r); },
      [&] { return concat({{e.boolean(false)}, carry}); });
  return e.choose(
      likely(sum[0]), [&] { return Vals(llvm::drop_begin(sum)); },
      walkWithCare);
}
