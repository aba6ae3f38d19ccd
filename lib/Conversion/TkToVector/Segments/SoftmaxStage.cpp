//===- SoftmaxStage.cpp - Softmax within each segment ---------------------===//
//
// The buffers pad each entry's features to whole vectors, or to a power of two
// that divides one. So every access is a whole vector. With two features in
// eight lanes, a segment of five entries is
//
//   a0 b0 a1 b1 a2 b2 a3 b3 | a4 b4 .. .. .. .. .. ..
//
// The overhang is left out of the maximum and the sum, and the next segment
// overwrites it.
//
//===----------------------------------------------------------------------===//

#include "Emit/CompensatedSum.h"
#include "Stages.h"

using namespace mlir;
using namespace mlir::tk;

/// A plain sum of more terms than this could miss the bound on the error.
static constexpr int64_t kChunkSteps = 32;

/// The vectors at `first`, `first + step`, ... of a buffer, up to `last`.
struct SegmentSoftmax::Line {
  const Buffer &input, &output;
  Val first, last;
};

Val SegmentSoftmax::getPitch(const Machine &machine, const Stage &stage) {
  int64_t width = machine.getWidth(stage.element);
  Val features = stage.countFeatures(), pitch = roundUp(features, width);
  for (int64_t lanes = width / 2; lanes >= 1; lanes /= 2)
    pitch = select(features <= lanes, lanes, pitch);
  return pitch;
}

SegmentSoftmax::SegmentSoftmax(const Machine &machine, const Stage &stage,
                               const SegmentShares &shares)
    : e(stage.numStored.getEmitter()), formula{machine, stage.attr},
      shares(shares), type(stage.element.getComputeType()),
      width(machine.getWidth(stage.element)), pitch(getPitch(machine, stage)),
      step(max(pitch, width)),
      maxima(Buffer::onHeap(type, shares.countFragments() * step)),
      sums(Buffer::onHeap(type, shares.countFragments() * step)) {}

void SegmentSoftmax::free() const {
  maxima.free();
  sums.free();
}

/// Gives each lane the total of all that hold the same feature.
Val SegmentSoftmax::spread(Val vector,
                           function_ref<Val(Val, Val)> combine) const {
  for (int64_t distance = width / 2; distance >= 1; distance /= 2) {
    auto partners = llvm::map_to_vector(
        llvm::seq(width), [&](int64_t lane) { return lane ^ distance; });
    vector = e.choose(
        pitch <= distance,
        [&] {
          return Vals{combine(vector, shuffleLanes(vector, vector, partners))};
        },
        [&] { return Vals{vector}; })[0];
  }
  return vector;
}

/// The lanes at `i` that lie before `last`.
static Lanes getLanes(Val i, Val last, Val pitch, int64_t width) {
  return (pitch >= width).is(true) ? Lanes(width)
                                   : Lanes(width, min(last - i, width));
}

Val SegmentSoftmax::findMaximum(const Line &line) const {
  Val lowest = e.constant(getLaneType(type, width), SoftmaxFormula::kMasked);
  auto raise = [&](Val i, Val soFar) {
    Lanes lanes = getLanes(i, line.last, pitch, width);
    return formula.raise(
        soFar, lanes.fill(line.input.get(i, width), SoftmaxFormula::kMasked));
  };
  return spread(iterate(e, line.first, line.last, step, lowest, raise),
                SoftmaxFormula::raise);
}

/// Keeps the exponentials in the output.
Val SegmentSoftmax::sumExponentials(const Line &line, Val shift) const {
  auto add = [](Val a, Val b) { return a + b; };
  auto keepTerm = [&](Val i, Val sum) {
    Val term = formula.getTerm(line.input.get(i, width), shift);
    term = getLanes(i, line.last, pitch, width).fill(term, 0);
    line.output.set(i, term, width);
    return sum + term;
  };
  Val zero = e.constant(getLaneType(type, width), 0);
  Val plain = iterate(e, line.first, line.last, step, zero, keepTerm);

  auto addChunk = [&](Val first, CompensatedSum sum) {
    return sum.plus(iterate(
        e, first, min(first + kChunkSteps * step, line.last), step, zero,
        [&](Val i, Val chunk) { return chunk + line.output.get(i, width); }));
  };
  Vals sum = e.choose(
      likely(line.last - line.first <= kChunkSteps * step),
      [&] { return Vals{plain}; },
      [&] {
        return Vals{iterate(e, line.first, line.last, kChunkSteps * step,
                            CompensatedSum{zero, zero}, addChunk)
                        .total()};
      });
  return spread(sum.front(), add);
}

void SegmentSoftmax::normalize(const Line &line, Val shift, Val sum) const {
  Val scale = formula.getScale(sum);
  e.loop(line.first, line.last, step, [&](Val i) {
    Val x = line.input.get(i, width), term = line.output.get(i, width);
    line.output.set(i, formula.getResult(x, shift, term, scale), width);
  });
}

void SegmentSoftmax::run(const EntryBlock &block, const Buffer &input,
                         const Buffer &output, Val measures) const {
  auto runLine = [&](const Line &line, Val column) {
    Val slot = block.fragment * step + column;
    auto ownOrMerged = [&](Val own, const Buffer &measured) {
      return e.choose(
          likely(!block.isFragment), [&] { return Vals{own}; },
          [&] {
            e.when(measures, [&] { measured.set(slot, own, width); });
            return measured.load(slot, width);
          })[0];
    };
    Val shift = formula.getShift(ownOrMerged(findMaximum(line), maxima));
    Val sum = ownOrMerged(sumExponentials(line, shift), sums);
    normalize(line, shift, sum);
  };
  e.loop(block.firstSegment, block.endSegment, 1, [&](Val segment) {
    auto [begin, end] = block.getRange(segment);
    Val first = (begin - block.begin) * pitch,
        last = (end - block.begin) * pitch;
    e.when(first < last, [&] {
      e.loop(0, step, width, [&](Val column) {
        runLine({input, output, first + column, last}, column);
      });
    });
  });
}

void SegmentSoftmax::merge() const {
  Type f64 = e.getF64Type();
  shares.forEachLongSegment([&](Val, Val first, Val last) {
    e.loop(0, step, width, [&](Val column) {
      Val begin = first * step + column, end = last * step;
      Val maximum = iterate(
          e, begin, end, step, maxima.get(begin, width),
          [&](Val i, Val soFar) { return max(maxima.get(i, width), soFar); });
      Val shift = formula.getShift(maximum).to(f64);
      Val zero = e.constant(getLaneType(f64, width), 0);
      auto add = [&](Val i, CompensatedSum sum) {
        Val scale = expNonPositive(maxima.get(i, width).to(f64) - shift);
        return sum.plus(sums.get(i, width).to(f64) * scale);
      };
      Val sum =
          iterate(e, begin, end, step, CompensatedSum{zero, zero}, add).total();
      e.loop(begin, end, step, [&](Val i) {
        maxima.set(i, maximum, width);
        sums.set(i, sum, width);
      });
    });
  });
}
