//===- Normalizer.cpp - The arithmetic of softmax on a GPU ----------------===//

#include "Normalizer.h"

#include "Emit/Math.h"
#include "Kernel/GPU/Instructions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;
using llvm::numbers::ln2;
using llvm::numbers::log2e;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// Its exponential is 0 in f32.
static constexpr double kVanishing = -128;

Val Statistics::getShift() const {
  return select(largest == -kInfinity, 0, largest);
}

Normalizer::Normalizer(SoftmaxKernelOp op, const Tiling &tiling)
    : e(tiling.getEmitter()), isLog(op.getLog()),
      zeroIfMasked(op.getZeroIfMasked()),
      linesPerThread(tiling.getLinesPerThread()),
      element(tiling.view.reader.getElement()), type(element.getComputeType()) {
}

Normalizer::Normalizer(Emitter &e, StageAttr stage, ElementType element,
                       int64_t numLines)
    : e(e), isLog(stage.getLog()), zeroIfMasked(stage.getZeroIfMasked()),
      linesPerThread(numLines), element(element),
      type(element.getComputeType()) {}

// Relative errors in f32, in units of 1e-6, of which the op may have 10. With
// d = x - max, only results with |d| < 85.2 count.
//
//   rounding d                          3.8, or 4.8 in two steps
//   rounding d * log2(e), and log2(e)   2.7 + 1.2
//   ex2.approx                          0.3
//
// In the sum, large |d| have little weight: their mean is at most the log of
// the length. So the sum errs by under 8 with its own roundings, for any line
// that fits in memory. That does for `log`, where nothing else takes an exp,
// and all of it is far below the last place of a 16-bit float.
//
// An f32 result needs more. What the product lost comes back as a factor 1 + r,
// which leaves 0.4 for each exp and 0.3 for the rounding of log(2). Then a
// numerator, scaled from its piece to its line, errs by 4.8 + 0.8 + 0.3. The
// sum of such a line errs by 0.9 for d, 0.8 for exps and 1.0 for 16 roundings.
// A line that is read twice has no such scaling, which saves 1.4, and its sum
// costs at most 1.7 more. With the division, that is under 9.2.
Val Normalizer::exp(Val difference) const {
  if (type.isF64())
    return expNonPositive(difference);
  if (isLog || element.isNarrow())
    return approximateExp2(difference * log2e);
  auto constant = [&](double value) {
    return e.constant(difference.getType(), value);
  };
  // This keeps NaN, and keeps -inf from making one.
  Val finite = e.emit<arith::MaximumFOp>(difference.getValue(),
                                         constant(kVanishing).getValue());
  Val exponent = finite * log2e, power = approximateExp2(exponent);
  // Upstream would make `math.fma` a call to libdevice.
  Val lost = e.emit<LLVM::FMAOp>(exponent.getValue(), constant(-ln2).getValue(),
                                 finite.getValue());
  return fma(power, lost, power);
}

/// It ignores NaN, which reaches the sum anyway.
Monoid Normalizer::getMaximum() const {
  return {{e.constant(type, -kInfinity).splat(linesPerThread)},
          [](ArrayRef<Val> a, ArrayRef<Val> b) -> Vals {
            return {a.front().getEmitter().emit<arith::MaxNumFOp>(
                a.front().getValue(), b.front().getValue())};
          }};
}

Monoid Normalizer::getSum(Type sumType) const {
  return {{e.constant(sumType, 0).splat(linesPerThread)}, add};
}

static Val reduceInPairs(const Monoid &monoid, ArrayRef<Val> values) {
  if (values.size() == 1)
    return values.front();
  size_t half = values.size() / 2;
  Val low = reduceInPairs(monoid, values.take_front(half));
  Val high = reduceInPairs(monoid, values.drop_front(half));
  return monoid.combine(low, high).front();
}

Val Normalizer::reduce(const Team &team, const Monoid &monoid,
                       ArrayRef<Val> chunks) const {
  Vals terms;
  for (Val chunk : chunks)
    terms.append(linesPerThread == 1 ? joinParts(splitLanes(chunk))
                                     : Vals{chunk});
  return team.reduce(monoid, {reduceInPairs(monoid, terms)}).front();
}

Vals Normalizer::read(const Tile &tile) const {
  return joinParts(tile.read(e.constant(type, -kInfinity)));
}

Vals Normalizer::getNumerators(ArrayRef<Val> chunks,
                               Statistics statistics) const {
  Val shift = statistics.getShift();
  return llvm::map_to_vector<4>(
      chunks, [&](Val x) { return isLog ? x : exp(x - shift); });
}

std::pair<Statistics, Vals> Normalizer::measure(const Team &team,
                                                ArrayRef<Val> chunks) const {
  Statistics statistics;
  statistics.largest = reduce(team, getMaximum(), chunks);
  Val shift = statistics.getShift();
  Vals powers =
      llvm::map_to_vector<4>(chunks, [&](Val x) { return exp(x - shift); });
  statistics.sum = reduce(team, getSum(type), powers);
  return {statistics, isLog ? Vals(chunks) : powers};
}

/// Each sum is rescaled once and added in f64, so errors do not pile up.
Statistics Normalizer::merge(const Team &team, Val numPieces,
                             function_ref<Statistics(Val)> load) const {
  auto reducePieces = [&](const Monoid &monoid,
                          function_ref<Val(Statistics)> getTerm) {
    // All members take as many steps, so that a known count unrolls.
    auto addPieces = [&](Val first, const Vals &partial) {
      Val piece = first + team.getMember();
      Val term = getTerm(load(min(piece, numPieces - 1)));
      return monoid.combine(
          partial, selectParts(piece < numPieces, term, monoid.identity));
    };
    Vals own = e.loop(0, numPieces, team.getShape().getNumMembers(),
                      monoid.identity, addPieces);
    return team.reduce(monoid, own).front();
  };
  Statistics line;
  line.largest = reducePieces(getMaximum(),
                              [](Statistics piece) { return piece.largest; });
  Val sum = reducePieces(getSum(e.getF64Type()), [&](Statistics piece) {
    Val scale = exp(piece.largest - line.getShift());
    return (piece.sum * scale).to(e.getF64Type());
  });
  line.sum = sum.to(type);
  return line;
}

Vals Normalizer::normalize(ArrayRef<Val> numerators, Statistics line,
                           std::optional<Statistics> piece) const {
  Val shift = line.getShift();
  Val sum = zeroIfMasked ? select(line.sum == 0, 1, line.sum) : line.sum;
  Val factor = isLog   ? tk::log(sum)
               : piece ? exp(piece->largest - shift) / sum
                       : 1 / sum;
  return llvm::map_to_vector<4>(numerators, [&](Val numerator) {
    return isLog ? numerator - shift - factor : numerator * factor;
  });
}

void Normalizer::write(const Tile &tile, ArrayRef<Val> numerators,
                       Statistics line, Val isActive,
                       std::optional<Statistics> piece) const {
  SmallVector<Vals> chunks;
  for (Val result : normalize(numerators, line, piece))
    chunks.push_back({result});
  tile.write(chunks, isActive);
}
