//===- Run.h - Row-wise ops that take their rows together -------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_FUSEROWS_RUN_H
#define TK_LIB_CONVERSION_FUSEROWS_RUN_H

#include "RowOp.h"

namespace mlir::tk::rows {

/// Ops of one block, in which a row depends only on the same row of earlier
/// ones. Each numbers its rows in row-major order of its own row loops. Whether
/// they all have as many rows may show only at run time.
class Run {
public:
  /// Starts from `seed`, whose rows are set, and takes in every producer and
  /// consumer that can join. Their results are the same if all run in the place
  /// of the last.
  Run(const RowOp &seed, const CpuModel &cpu);

  /// In their order in the block.
  ArrayRef<RowOp> getOps() const { return ops; }
  const RowOp &getSeed() const { return seed; }
  /// The allocations that no other op reads or writes.
  ArrayRef<Value> getIntermediates() const { return intermediates; }
  /// The first op that uses `intermediate`, and how.
  std::pair<const RowOp &, const Use &> getFirstUse(Value intermediate) const;
  /// Whether fusion keeps enough out of memory to be worth it.
  bool hasWideIntermediate() const;
  bool hasProduct() const;
  /// Whether the rows of some operand are its columns in memory, so that a
  /// block with few of them would use little of each cache line.
  bool hasRowsSideBySide() const;
  /// Whether an op of the run may write to `view`.
  bool writes(Value view) const;
  /// The ops in the midst of the run that free its buffers.
  SmallVector<Operation *> findEarlyFrees() const;

  /// Whether blocks of rows suit `product`, whose loops have `shape`. With more
  /// arithmetic for each element, it gains nothing and needs its own blocking.
  Val isLight(const RowOp &product, ArrayRef<Val> shape) const;

  /// Remarks on the seed's neighbours that have not joined.
  void explain() const;

private:
  /// An op outside the run that writes what `member` reads, or uses what it
  /// writes.
  struct Neighbour {
    const RowOp *member;
    const Use *ours;
    OpOperand *theirs;
    Operation *op;
  };
  SmallVector<Neighbour> findNeighbours(const RowOp &member) const;
  /// The neighbour with its rows, or why it cannot join.
  std::variant<RowOp, StringRef> tryJoin(const Neighbour &neighbour) const;
  /// `isLight`, as far as static sizes show.
  bool mayBeLight(const RowOp &product) const;
  bool contains(Operation *op) const;
  bool isIntermediate(Value whole) const;

  const CpuModel &cpu;
  RowOp seed;
  SmallVector<RowOp, 0> ops;
  SmallVector<Value> intermediates;
};

} // namespace mlir::tk::rows

#endif // TK_LIB_CONVERSION_FUSEROWS_RUN_H
