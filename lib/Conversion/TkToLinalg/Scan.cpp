//===- Scan.cpp - The definition of tk.scan -------------------------------===//
//
// One walk along the axis for each row, with floats in f64.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Tensors.h"

#include "Emit/CompensatedSum.h"
#include "Kernel/FullRange.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

/// log(exp(y) + exp(x)), as the larger plus log1p(exp(smaller - larger)).
static CompensatedSum logAddExp(CompensatedSum y, Val x) {
  Emitter &e = x.getEmitter();
  Val rise = x - y.high - y.low;
  Val rises = rise > 0;
  CompensatedSum larger = {select(rises, x, y.high), select(rises, 0, y.low)};
  Val ratio = e.emit<math::ExpOp>(select(rises, -rise, rise));
  CompensatedSum sum = larger.plus(e.emit<math::Log1pOp>(ratio));

  // With an infinity or a NaN on either side, the maximum is the answer.
  Val isFinite = rise * 0 == 0;
  Val max = e.emit<arith::MaximumFOp>(y.high.getValue(), x.getValue());
  return {select(isFinite, sum.high, max),
          select(isFinite, sum.low, larger.low)};
}

namespace {
/// The running value of a row. It is a state with the full range, except for
/// logaddexp, where that would miss the f64 error bound on a long row.
class Accumulator {
public:
  explicit Accumulator(ScanOp op)
      : combiner({op.getKind(), widen(ElementType::of(op.getInput()))}),
        isCompensated(op.getKind() == CombinerKind::LogAddExp) {}

  /// For logaddexp, (-inf, 0) is the identity in either form.
  Vals start(Emitter &e) const { return combiner.identity(e); }

  Vals include(ArrayRef<Val> state, ArrayRef<Val> element, Val isEmpty) const {
    if (!isCompensated)
      return combiner.include(state, element, isEmpty);
    CompensatedSum sum = logAddExp({state[0], state[1]}, element[0]);
    return {sum.high, sum.low};
  }

  Vals read(ArrayRef<Val> state, Val isEmpty) const {
    if (!isCompensated)
      return combiner.finish(state, isEmpty);
    return {CompensatedSum{state[0], state[1]}.total()};
  }

private:
  FullRangeCombiner combiner;
  bool isCompensated;
};
} // namespace

/// `list` with `value` at `axis`, which may be known only at run time.
static Vals replaceAt(ArrayRef<Val> list, Val axis, Term value) {
  Vals replaced;
  for (auto [dim, old] : llvm::enumerate(list))
    replaced.push_back(select(axis == dim, value, old));
  return replaced;
}

template <>
Vals reference::define(Emitter &e, ScanOp op, const Vals &shape) {
  Val axis = e.wrap(op.resolveAxis(e));
  Val length = e.index(0);
  for (auto [dim, size] : llvm::enumerate(shape))
    length = select(axis == dim, size, length);

  Accumulator accumulator(op);
  auto scanRow = [&](const Vals &row, const Vals &result) -> Vals {
    // The loop carries the accumulator's state, then the result.
    Vals initial = accumulator.start(e);
    initial.append(result);
    Vals last =
        e.loop(0, length, 1, initial, [&](Val step, const Vals &carried) {
          Vals position =
              replaceAt(row, axis, op.getReverse() ? length - 1 - step : step);
          Vals before(carried.begin(), carried.end() - 1);
          Vals after = accumulator.include(
              before, extractWide(e, op.getInput(), position), step == 0);
          Vals y = accumulator.read(op.getExclusive() ? before : after,
                                    (step == 0) & op.getExclusive());
          after.push_back(insertRounded(y, carried.back(), position));
          return after;
        });
    return {last.back()};
  };
  Val empty = createEmpty(e, shape, op.getType().getElementType());
  return {forEachPosition(e, replaceAt(shape, axis, min(length, 1)), {empty},
                          scanRow)[0]};
}
