//===- PrivateCopies.cpp - A copy of a result for each task ---------------===//

#include "PrivateCopies.h"

using namespace mlir;
using namespace mlir::tk;

/// So many elements fill whole cache lines, whatever their type.
static constexpr int64_t kWholeLines = kCacheLineBytes;

// An even number shares out better.
Val PrivateCopies::countFor(Val numTasks, Val numAffordable) {
  Val count =
      clamp(min(numAffordable, numTasks), 2, getCpu(numTasks).maxCopies);
  return select(numTasks < 2, 1, roundDown(count, 2));
}

// Processors fetch lines in pairs.
PrivateCopies::PrivateCopies(const Combiner &combiner, Val count,
                             Val numElements)
    : e(count.getEmitter()), combiner(combiner), count(count),
      axis(roundUp(numElements, 2 * kWholeLines), 0),
      memory(Buffer::onHeap(combiner.getElement().getWideType(),
                            count * axis.getSize())) {}

Val PrivateCopies::fitsIn(int64_t bytes) const {
  return axis.getSize() <= bytes / memory.getElement().getBytes();
}

Access PrivateCopies::at(Val copy, Term offset) const {
  return Access(memory, count * axis.getSize())
      .at(axis, copy * axis.getSize() + offset);
}

void PrivateCopies::fillEach(const Vals &neutral,
                             function_ref<void(Val)> fill) const {
  e.parallel(count, [&](Val copy) {
    Access own = at(copy);
    e.loop(0, axis.getSize(), kWholeLines,
           [&](Val i) { own.store(neutral, axis, i, kWholeLines); });
    fill(copy);
  });
}

Vals PrivateCopies::merge(Val offset, Lanes lanes, const Vals &before) const {
  auto load = [&](Val copy) { return at(copy).load(axis, offset, lanes); };
  return e.loop(before.empty() ? 1 : 0, count, 1,
                before.empty() ? load(e.index(0)) : before,
                [&](Val copy, const Vals &total) {
                  return combiner.combine(total, load(copy));
                });
}
