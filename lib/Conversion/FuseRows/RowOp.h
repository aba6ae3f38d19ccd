//===- RowOp.h - An op whose rows are independent ---------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_FUSEROWS_ROWOP_H
#define TK_LIB_CONVERSION_FUSEROWS_ROWOP_H

#include "Emit/Element.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk::rows {

/// Loops of an op, or dimensions of a buffer.
using Dims = SmallVector<unsigned, 4>;

/// A buffer that an op reads or writes.
struct Use {
  Value get() const { return operand->get(); }
  ArrayRef<int64_t> getShape() const {
    return cast<MemRefType>(get().getType()).getShape();
  }
  /// Whether it is the table of a lookup.
  bool isTable() const { return isa<KernelLookupOp>(operand->getOwner()); }

  /// The dimension that each of `rows` walks; nothing unless each walks one.
  std::optional<Dims> findDims(ArrayRef<unsigned> rows) const;
  /// Whether only dimensions of size 1 lie before or between `dims`, and these
  /// are in order.
  bool startsWith(ArrayRef<unsigned> dims) const;
  /// The dimensions that are not known to have size 1, apart from `dims`.
  Dims getOtherDims(ArrayRef<unsigned> dims = {}) const;

  OpOperand *operand;
  /// For each dimension, the loop that walks it, if one does.
  SmallVector<std::optional<unsigned>, 4> loops;
  bool writes = false;
};

/// The loop whose position `index` is, in the body of an op.
std::optional<unsigned> findLoopOf(Value index);

/// A softmax, a scan, a gather, a copy or a linalg op on memrefs.
class RowOp {
public:
  /// Nothing for any other op, and for one that can fail.
  static std::optional<RowOp> match(Operation *op);

  Operation *getOp() const { return op; }
  StringRef getName() const;
  ArrayRef<Use> getUses() const { return uses; }
  /// Whether it is a softmax or a scan.
  bool hasLines() const { return axis.has_value(); }
  /// The loops along which its iterations depend on each other.
  ArrayRef<unsigned> getSerialLoops() const { return serialLoops; }
  /// The size of each loop.
  Vals getShape(Emitter &e) const;

  /// The loops that count its rows, the outermost first.
  ArrayRef<unsigned> getRows() const { return rows; }
  /// The loops before its axis or its reduction.
  Dims findOwnRows() const;
  /// Fails unless each row writes memory of its own.
  LogicalResult setRows(ArrayRef<unsigned> loops);
  /// Whether a row of `use` has several elements.
  bool isWide(const Use &use) const;

  /// Whether it reduces two inputs, of which each has rows or columns that the
  /// other lacks.
  bool contracts() const;
  /// Whether it contracts, and reads nothing else.
  bool isProduct() const;
  /// For a product, the input that has the columns of the result, or null if
  /// those count rows.
  const Use *findB() const;
  /// The rows and the columns of B that one row meets, given the loops' sizes.
  std::pair<Val, Val> getSidesOfB(ArrayRef<Val> shape) const;
  ElementType getResultElement() const;

private:
  explicit RowOp(Operation *op) : op(op) {}
  void add(OpOperand &operand, AffineMap map, bool writes);
  void addOperandsOf(KernelOpInterface kernel);

  Operation *op;
  unsigned numLoops = 0;
  std::optional<unsigned> axis;
  SmallVector<Use, 4> uses;
  Dims serialLoops, rows;
};

} // namespace mlir::tk::rows

#endif // TK_LIB_CONVERSION_FUSEROWS_ROWOP_H
