//===- ScatterNd.cpp - The definition of tk.scatter_nd --------------------===//
//
// One pass checks the indices. A second applies the updates in order, one
// element at a time, so it bufferizes in place.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Slices.h"
#include "Tensors.h"

#include "Kernel/Combiner.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

namespace {
class Scatter {
public:
  Scatter(Emitter &e, ScatterNdOp op)
      : e(e), op(op), element(ElementType::of(op.getDest())),
        combiner(op.getKind(), element), slices(e, op, op.getDest()) {}

  Val apply() {
    slices.check();
    return element.isNarrow() && combiner.rounds() ? applyRoundingOnce()
                                                   : applyDirectly();
  }

private:
  Val combine(Val old, Val update) {
    if (op.getKind() == CombinerKind::Assign)
      return update;
    Vals parts = element.unpack(old);
    return element.pack(
        combiner.combine(parts, combiner.lift(element.unpack(update))));
  }

  Val applyDirectly() {
    auto applyUpdate = [&](const Slice &slice, const Vals &start) {
      auto applyElement = [&](const Vals &within, const Vals &result) -> Vals {
        Vals target = slices.inTable(slice, within);
        Val old = extract(e, result[0], target);
        Val value = extract(e, op.getUpdates(), slices.inList(slice, within));
        return {insert(combine(old, value), result[0], target)};
      };
      return forEachPosition(e, slices.getShape(), start, applyElement);
    };
    return slices.forEach({e.wrap(op.getDest())}, applyUpdate)[0];
  }

  /// For f16 and bf16. Each slice that is touched also lives unrounded, in a
  /// hash table that is keyed by its number and at most half full.
  Val applyRoundingOnce() {
    Val capacity = 2 * slices.getCount() + 1;
    auto applyUpdate = [&](const Slice &slice, const Vals &carried) -> Vals {
      Val result = carried[0], keys = carried[1], unrounded = carried[2];
      Val key = slices.getKey(slice);
      Val slot = findSlot(keys, capacity, key);
      Val isFirst = extract(e, keys, slot) == kVacant;
      Vals next = applyToSlot(slice, slot, isFirst, result, unrounded);
      return {next[0], insert(key, keys, slot), next[1]};
    };
    Val keys = createFilled(capacity, e.index(kVacant));
    Val unrounded =
        createEmpty(e, concat({capacity, slices.getShape()}), e.getF64Type());
    return slices.forEach({e.wrap(op.getDest()), keys, unrounded},
                          applyUpdate)[0];
  }

  /// The slot that holds `key`, or else the vacant one where it belongs.
  Val findSlot(Val keys, Val capacity, Val key) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    Val home = unsignedShiftRight(key * kGoldenRatio, 16) % capacity;
    return e.loopWhile(
        {home},
        [&](const Vals &slot) {
          Val occupant = extract(e, keys, slot);
          return (occupant != key) & (occupant != kVacant);
        },
        [&](const Vals &slot) -> Vals {
          return {(slot[0] + 1) % capacity};
        })[0];
  }

  /// Returns the new `result` and `unrounded`.
  Vals applyToSlot(const Slice &slice, Val slot, Val isFirst, Val result,
                   Val unrounded) {
    auto applyElement = [&](const Vals &within, const Vals &tensors) -> Vals {
      Vals target = slices.inTable(slice, within),
           stored = concat({slot, within});
      Vals old = e.choose(
          isFirst, [&] { return extractWide(e, tensors[0], target); },
          [&] { return extractWide(e, tensors[1], stored); });
      Vals value =
          extractWide(e, op.getUpdates(), slices.inList(slice, within));
      value = combiner.combine(old, combiner.lift(value));
      return {insertRounded(value, tensors[0], target),
              insertRounded(value, tensors[1], stored)};
    };
    return forEachPosition(e, slices.getShape(), {result, unrounded},
                           applyElement);
  }

  static constexpr int64_t kVacant = -1;

  Emitter &e;
  ScatterNdOp op;
  ElementType element;
  Combiner combiner;
  Slices slices;
};
} // namespace

template <>
Vals reference::define(Emitter &e, ScatterNdOp op, const Vals &) {
  return {Scatter(e, op).apply()};
}
