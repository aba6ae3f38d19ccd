//===- PrivateCopies.h - A copy of a result for each task -------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_CPU_PRIVATECOPIES_H
#define TK_LIB_KERNEL_CPU_PRIVATECOPIES_H

#include "Emit/Access.h"
#include "Kernel/Combiner.h"
#include "Machine.h"

namespace mlir::tk {

/// Each task combines its share of some work into a copy of its own, in the
/// wide type of the elements. The copies are then merged in their order, so
/// the threads do not show in the result.
class PrivateCopies {
public:
  /// How many to make where there is work for `numTasks`, and enough of it to
  /// pay for clearing and merging `numAffordable`.
  static Val countFor(Val numTasks, Val numAffordable);

  /// `count` copies of `numElements` each, which share no cache line.
  PrivateCopies(const Combiner &combiner, Val count, Val numElements);
  void free() const { memory.free(); }

  Val getCount() const { return count; }
  /// Whether one copy takes at most `bytes`.
  Val fitsIn(int64_t bytes) const;
  /// The elements of each copy lie along this.
  const Axis &getAxis() const { return axis; }
  Access at(Val copy, Term offset = 0) const;

  /// Sets each copy to `neutral` in a task of its own, which goes on with
  /// `fill`.
  void fillEach(const Vals &neutral, function_ref<void(Val copy)> fill) const;
  /// Combines the elements at `offset` of all copies, after `before` if any.
  Vals merge(Val offset, Lanes lanes, const Vals &before = {}) const;

private:
  Emitter &e;
  Combiner combiner;
  Val count;
  Axis axis;
  Buffer memory;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_CPU_PRIVATECOPIES_H
