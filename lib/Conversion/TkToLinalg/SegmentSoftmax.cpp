//===- SegmentSoftmax.cpp - The definition of tk.segment_softmax ----------===//
//
// Each position in the later dimensions takes the passes of a softmax over all
// entries, with a maximum and a sum for each segment.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Entries.h"
#include "SoftmaxSteps.h"
#include "Tensors.h"

#include "Dialect/Tk/IR/IndexChecks.h"
#include "Kernel/Nest.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

namespace {
class SegmentSoftmax {
public:
  SegmentSoftmax(Emitter &e, SegmentSoftmaxOp op, Val numEntries)
      : e(e), op(op), steps{e, op.getLog(), op.getZeroIfMasked()},
        hasIds(op.getGrouping() == Grouping::Ids),
        skips(op.getOutOfBounds() == OutOfBounds::Skip), numEntries(numEntries),
        count(e.wrap(op.buildCount(e))) {}

  void check() {
    if (skips)
      return;
    if (!hasIds)
      return checkOffsets(op, op.getSegments(), numEntries);
    e.loop(0, numEntries, 1, [&](Val entry) {
      checkSegmentId(entry, extractIndex(e, op.getSegments(), entry), count);
    });
  }

  Val createMasked(const Vals &shape) {
    Type element = op.getType().getElementType();
    return createFilled(shape, e.constant(element, steps.getMasked()));
  }

  /// Fills in `result` at one position of the later dimensions.
  Vals normalize(const Vals &within, const Vals &result) {
    auto read = [&](Val entry) {
      return extract(e, op.getInput(), concat({entry, within}));
    };
    auto createForSegments = [&](double number) {
      return createFilled(count, e.constant(e.getF64Type(), number));
    };
    auto readSum = [&](const Vals &sums, Val segment) -> CompensatedSum {
      return {extract(e, sums[0], segment), extract(e, sums[1], segment)};
    };

    Val maxima = forEachEntry(
        {createForSegments(SoftmaxSteps::kLowest)},
        [&](Val entry, Val segment, const Vals &maxima) -> Vals {
          Val max = extract(e, maxima[0], segment);
          return {insert(steps.raise(max, read(entry)), maxima[0], segment)};
        })[0];
    Vals sums =
        forEachEntry({createForSegments(0), createForSegments(0)},
                     [&](Val entry, Val segment, const Vals &sums) -> Vals {
                       Val x = read(entry), max = extract(e, maxima, segment);
                       CompensatedSum sum =
                           steps.add(readSum(sums, segment), x, max);
                       return {insert(sum.high, sums[0], segment),
                               insert(sum.low, sums[1], segment)};
                     });
    return forEachEntry(
        result, [&](Val entry, Val segment, const Vals &result) -> Vals {
          Val x = read(entry), max = extract(e, maxima, segment);
          Val y = steps.normalize(x, max, readSum(sums, segment));
          return {insert(y, result[0], concat({entry, within}))};
        });
  }

private:
  /// Like forEachPosition, over the entries that are in a segment.
  Vals forEachEntry(const Vals &initial,
                    function_ref<Vals(Val, Val, const Vals &)> body) {
    if (!hasIds)
      return forEachInRanges(op.getSegments(), numEntries, initial, body);
    auto visit = [&](Val entry, const Vals &carried) {
      Val id = extractIndex(e, op.getSegments(), entry);
      return onlyIf(skips ? unsignedLess(id, count) : e.boolean(true), carried,
                    [&] { return body(entry, id, carried); });
    };
    return e.loop(0, numEntries, 1, initial, visit);
  }

  Emitter &e;
  SegmentSoftmaxOp op;
  SoftmaxSteps steps;
  bool hasIds, skips;
  Val numEntries, count;
};
} // namespace

template <>
Vals reference::define(Emitter &e, SegmentSoftmaxOp op, const Vals &shape) {
  SegmentSoftmax softmax(e, op, shape.front());
  softmax.check();
  Vals masked = {softmax.createMasked(shape)};
  // With no entries, there can be any number of positions and segments.
  return onlyIf(!isEmpty(e, shape), masked, [&] {
    return forEachPosition(e, ArrayRef(shape).drop_front(), masked,
                           [&](const Vals &within, const Vals &result) {
                             return softmax.normalize(within, result);
                           });
  });
}
