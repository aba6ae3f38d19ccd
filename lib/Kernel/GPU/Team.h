//===- Team.h - Threads that reduce or scan together ------------*- C++ -*-===//
//
// A team is part of a warp, a warp, or several warps of a block. Its threads
// stand in columns. Those in one column are *members*, and combine their values
// in order; different columns never mix. With 8 columns and 64 threads:
//
//             column  0  1 ..  7
//   warp 0  member 0  0  1 ..  7
//                 ..
//           member 3 24 25 .. 31
//   warp 1  member 4 32 33 .. 39
//                 ..
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_KERNEL_GPU_TEAM_H
#define TK_LIB_KERNEL_GPU_TEAM_H

#include "Device.h"
#include "Kernel/Combiner.h"

#include <functional>

namespace mlir::tk::device {

/// An associative operation on tuples, and its identity.
struct Monoid {
  /// The states of `combiner`, with `width` lanes.
  static Monoid of(Emitter &e, const Combiner &combiner, int64_t width);

  Vals identity;
  std::function<Vals(ArrayRef<Val> earlier, ArrayRef<Val> later)> combine;
};

/// Sizes are powers of two. There are no more columns than a warp has threads.
struct TeamShape {
  Val getNumColumns() const { return 1 << logColumns; }
  Val getNumMembers() const { return 1 << logMembers; }
  Val getLogSize() const { return logColumns + logMembers; }
  int64_t getLogBlockSize() const { return llvm::Log2_64(blockSize); }

  Val logColumns, logMembers;
  /// The threads of a block, which holds one team or several.
  int64_t blockSize;
};

/// What comes before a member or a warp, and what all of them add up to.
struct Prefix {
  /// As one list, for a loop or a branch to carry, and back.
  Vals pack() const { return joinParts({before, total}); }
  static Prefix unpack(ArrayRef<Val> list);

  Vals before, total;
};

/// A thread's place in its team. All threads of a block must take part in each
/// reduction or scan, or all of a warp in those that stay within one.
class Team {
public:
  explicit Team(TeamShape shape);

  /// The same team, with a place that the compiler cannot see to be the same.
  /// Addresses and masks are then worked out anew, and do not fill registers
  /// for the length of a loop or a wait. The whole warp must take part.
  Team afresh() const;

  const TeamShape &getShape() const { return shape; }
  Val getColumn() const { return rank & (shape.getNumColumns() - 1); }
  Val getMember() const { return rank >> shape.logColumns; }
  Val getWarp() const { return rank >> kLogWarpSize; }
  Val getMembersPerWarp() const { return 1 << (logLanes - shape.logColumns); }
  Val getMemberInWarp() const {
    return getMember() & (getMembersPerWarp() - 1);
  }

  /// Every member gets the same bits.
  Vals reduce(const Monoid &monoid, const Vals &value) const;
  Vals reduceInWarp(const Monoid &monoid, const Vals &value) const;
  /// The largest `count` in the warp. Shuffles take all of it, so its teams
  /// must make the same steps.
  Val getMostInWarp(Val count) const;
  Prefix scan(const Monoid &monoid, const Vals &value) const;
  /// Scans each of `values` on its own, with their shuffles overlapping.
  SmallVector<Prefix> scanInWarp(const Monoid &monoid,
                                 ArrayRef<Vals> values) const;
  /// Takes each warp's total, which all its members hold.
  Prefix scanWarps(const Monoid &monoid, const Vals &total) const;

  /// Runs `compute` in the first warp of a team that fills the block, and gives
  /// its result to every member. Not for use in a loop.
  Vals computeInFirstWarp(ArrayRef<Val> like,
                          function_ref<Vals()> compute) const;

private:
  /// How many slots of shared memory hold a value for each column.
  int64_t getMaxColumns() const;

  Emitter &e;
  TeamShape shape;
  /// Of the team's threads within one warp.
  Val logLanes;
  /// The thread's number within its warp, and within the team.
  Val lane, rank;
};

/// The warp's number in its block. A shuffle shows the assembler that all lanes
/// have the same, so that branches on it are known not to diverge.
Val getUniformWarp(Emitter &e);

/// Gives each of `count` tasks to a team. Spare teams in the last block repeat
/// the last task, and must write nothing.
void forEachTeam(TeamShape shape, Val count,
                 function_ref<void(const Team &, Val task, Val isActive)> body,
                 int64_t minBlocks = 0);

/// Undoes `joinParts` of tuples that have the same size.
SmallVector<Vals> splitEvenly(ArrayRef<Val> list, size_t numTuples);

/// A tuple of vectors as a tuple of scalars for each lane, and back.
SmallVector<Vals> splitLanes(ArrayRef<Val> tuple);
Vals joinLanes(ArrayRef<Vals> lanes);

} // namespace mlir::tk::device

#endif // TK_LIB_KERNEL_GPU_TEAM_H
