//===- ScatterNd.cpp - The definition of tk.scatter_nd --------------------===//
//
// One pass checks the indices. A second applies the updates in order, one
// element at a time, so it bufferizes in place.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Tensors.h"

#include "Dialect/Tk/IR/IndexChecks.h"
#include "Kernel/Combiner.h"
#include "Kernel/Nest.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

static Vals join(ArrayRef<Val> front, ArrayRef<Val> back) {
  Vals joined(front);
  joined.append(back.begin(), back.end());
  return joined;
}

namespace {
/// Where a slice stands in `updates`, and where it goes in `dest`.
struct Update {
  Vals position, index;
};

class Scatter {
public:
  Scatter(Emitter &e, ScatterNdOp op)
      : e(e), op(op), element(ElementType::of(op.getDest())),
        combiner(op.getKind(), element), shape(e.shapeOf(op.getDest())),
        slice(ArrayRef(shape).drop_front(op.getDepth())),
        batch(e.shapeOf(op.getIndices())) {
    batch.pop_back();
  }

  void checkIndices() {
    forEachPosition(e, batch, {}, [&](const Vals &position, const Vals &) {
      Vals index = readIndex(position);
      checkIndex("scatter_nd", resolve(index).isInBounds, position, index,
                 shape, op.getAxis());
      return Vals();
    });
  }

  Val apply() {
    // Empty slices take no memory, so there can be any number of them.
    for (Val &size : batch)
      size = select(isEmpty(e, slice), 0, size);
    return element.isNarrow() && combiner.rounds() ? applyRoundingOnce()
                                                   : applyDirectly();
  }

private:
  Vals readIndex(ArrayRef<Val> position) {
    Vals index;
    for (int64_t component : llvm::seq(op.getDepth()))
      index.push_back(
          extract(e, op.getIndices(), join(position, e.index(component))));
    return index;
  }

  ResolvedIndex resolve(ArrayRef<Val> index) {
    return resolveIndex(e, index, shape, op.getWrapNegative());
  }

  /// Like forEachPosition, over the updates that are not skipped.
  Vals forEachUpdate(const Vals &initial,
                     function_ref<Vals(const Update &, const Vals &)> body) {
    auto visit = [&](const Vals &position, const Vals &carried) {
      ResolvedIndex index = resolve(readIndex(position));
      auto apply = [&] { return body({position, index.components}, carried); };
      if (op.getOutOfBounds() == OutOfBounds::Error)
        return apply();
      return e.choose(index.isInBounds, apply, [&] { return carried; });
    };
    return forEachPosition(e, batch, initial, visit);
  }

  Val combine(Val old, Val update) {
    if (op.getKind() == CombinerKind::Assign)
      return update;
    Vals parts = element.unpack(old);
    return element.pack(
        combiner.combine(parts, combiner.lift(element.unpack(update))));
  }

  Val applyDirectly() {
    auto applyUpdate = [&](const Update &update, const Vals &start) {
      auto applyElement = [&](const Vals &within, const Vals &result) -> Vals {
        Vals target = join(update.index, within);
        Val old = extract(e, result[0], target);
        Val value = extract(e, op.getUpdates(), join(update.position, within));
        return {insert(combine(old, value), result[0], target)};
      };
      return forEachPosition(e, slice, start, applyElement);
    };
    return forEachUpdate({e.wrap(op.getDest())}, applyUpdate)[0];
  }

  /// For f16 and bf16. Each slice that is touched also lives unrounded, in a
  /// hash table that is keyed by its number and at most half full.
  Val applyRoundingOnce() {
    Val capacity = 2 * e.product(batch) + 1;
    auto applyUpdate = [&](const Update &update, const Vals &carried) -> Vals {
      Val result = carried[0], keys = carried[1], unrounded = carried[2];
      Val key = e.index(0);
      for (auto [component, size] : llvm::zip_first(update.index, shape))
        key = key * size + component;
      Val slot = findSlot(keys, capacity, key);
      Val isFirst = extract(e, keys, slot) == kVacant;
      Vals next = applyToSlot(update, slot, isFirst, result, unrounded);
      return {next[0], insert(key, keys, slot), next[1]};
    };
    Val keys = createFilled(capacity, e.index(kVacant));
    Val unrounded = createEmpty(e, join(capacity, slice), e.getF64Type());
    return forEachUpdate({e.wrap(op.getDest()), keys, unrounded},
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
  Vals applyToSlot(const Update &update, Val slot, Val isFirst, Val result,
                   Val unrounded) {
    auto applyElement = [&](const Vals &within, const Vals &tensors) -> Vals {
      Vals target = join(update.index, within), stored = join(slot, within);
      Vals old = e.choose(
          isFirst, [&] { return extractWide(e, tensors[0], target); },
          [&] { return extractWide(e, tensors[1], stored); });
      Vals value =
          extractWide(e, op.getUpdates(), join(update.position, within));
      value = combiner.combine(old, combiner.lift(value));
      return {insertRounded(value, tensors[0], target),
              insertRounded(value, tensors[1], stored)};
    };
    return forEachPosition(e, slice, {result, unrounded}, applyElement);
  }

  static constexpr int64_t kVacant = -1;

  Emitter &e;
  ScatterNdOp op;
  ElementType element;
  Combiner combiner;
  Vals shape, slice, batch;
};
} // namespace

template <>
Vals reference::define(Emitter &e, ScatterNdOp op, const Vals &shape) {
  Scatter scatter(e, op);
  if (op.getOutOfBounds() == OutOfBounds::Error && op.getDepth() > 0)
    scatter.checkIndices();
  return {scatter.apply()};
}
