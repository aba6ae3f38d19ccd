//===- SparsePattern.h - Where sparse entries lie ---------------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_SPARSEPATTERN_H
#define TK_LIB_DIALECT_TK_IR_SPARSEPATTERN_H

#include "BuildKernel.h"
#include "Slicer.h"

namespace mlir::tk::detail {

/// The constraint that `tensor` agrees with `expected`.
struct ShapeRule {
  ArrayRef<int64_t> getActual() const {
    return cast<RankedTensorType>(tensor.getType()).getShape();
  }
  LogicalResult verify(Operation *op) const;
  bool surelyHolds() const;

  StringRef constraint;
  StringRef name;
  Value tensor;
  SmallVector<int64_t, 3> expected;
  StringRef why;
};

/// The index operands of sparse_matmul, sampled_matmul or sparse_layout.
struct SparsePattern {
  template <typename Op>
  static SparsePattern of(Op op) {
    return {op, op.getFormat(), op.getStructure(), op.getOutOfBounds()};
  }

  bool isCsr() const { return format == SparseFormat::Csr; }
  bool skips() const { return outOfBounds == OutOfBounds::Skip; }

  /// C3. The forms are written with `values`, if the op has them.
  LogicalResult verifyForm(bool hasValues) const;
  /// The largest int64_t is left out, because CSR counts one past it.
  static bool isValidSize(int64_t size) {
    return 0 <= size && size < std::numeric_limits<int64_t>::max();
  }
  /// C4 of an op that is given the shape.
  LogicalResult verifySizes(ArrayRef<int64_t> shape,
                            ValueRange dynamicSizes) const;
  /// C5 and C6.
  SmallVector<ShapeRule> getShapeRules(int64_t numRows,
                                       int64_t numEntries) const;
  void checkShapes(Val numRows, Val numEntries) const;

  /// The rows or the offsets, and the columns, along the first dimension of a
  /// space of `rank`.
  BodyInput readRowsOrOffsets(unsigned rank = 1) const { return read(0, rank); }
  BodyInput readColumns(unsigned rank = 1) const { return read(1, rank); }
  /// Builds the checks on the data, unless bad data is skipped.
  void makeChecks(ArrayRef<Val> shape, Val numEntries) const;

  Operation *op;
  SparseFormat format;
  ValueRange structure;
  OutOfBounds outOfBounds;

private:
  BodyInput read(unsigned list, unsigned rank) const;
};

/// C1 and C2 of a product of a sparse matrix and a dense one.
LogicalResult verifyProductElements(Operation *op, Value values, Value dense);
/// Reads op(B) of such a product.
BodyPlan readFactor(Value dense, bool isAdjoint);

/// Builds the check that `offsets` follow CSR's rules.
void makeOffsetsCheck(StringRef op, BodyInput offsets, Val numRows,
                      Val numEntries);

} // namespace mlir::tk::detail

#endif // TK_LIB_DIALECT_TK_IR_SPARSEPATTERN_H
