//===- Blocks.h - How the rows of a run are cut -----------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_FUSEROWS_BLOCKS_H
#define TK_LIB_CONVERSION_FUSEROWS_BLOCKS_H

#include "Run.h"

namespace mlir::tk::rows {

/// Some iterations of an op, by loop.
struct Box {
  Vals origin, shape;
};

/// A block is a range of rows. It must be a box in the loops of every op, which
/// may count the rows by different loops. So with 48 rows to a block:
///
///   loops           unit  period  blocks
///   [12, 1024]      1     1024    48 rows of one head, and 16 at its end
///   [9, 20, 16]     16    320     3 whole heads, and 2 at the end of each 20
///
/// Blocks depend on the sizes alone.
class Blocks {
public:
  Blocks(Emitter &e, const Run &run);

  /// False where there is one block, in which each op takes all its own rows.
  Val areCut() const { return isCut; }
  Val getCount() const { return count; }
  /// Block 0 is as large as any.
  Box getBox(const RowOp &op, Val block) const;
  /// How many tasks share the blocks.
  Val countTasks() const;

private:
  /// For each row loop of `op`, the rows that one of its steps takes, and then
  /// all rows; the innermost loop first.
  Vals getSpans(const RowOp &op) const;
  void measureRows();
  Val isLegal() const;
  Val isPreferred() const;
  Val choose() const;
  /// The rows of a block, so that those of a period are about equal.
  Val fitRows() const;

  Emitter &e;
  const CpuModel &cpu;
  const Run &run;
  DenseMap<Operation *, Vals> shapes;
  /// The elements and the bytes are those of one row of all intermediates.
  Val numRows, rowElements, rowBytes, wantedRows;
  /// A block has whole units of rows, and lies within one period.
  Val unit, period;
  Val isCut, blockRows, blocksPerPeriod, count;
};

} // namespace mlir::tk::rows

#endif // TK_LIB_CONVERSION_FUSEROWS_BLOCKS_H
