//===- LookupBody.h - Where the values of a body come from ------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_UPSTREAMTOTK_LOOKUPBODY_H
#define TK_LIB_CONVERSION_UPSTREAMTOTK_LOOKUPBODY_H

#include "Analysis/Size.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tk::upstream {

/// `integer`, before any casts that keep its value.
Value stripWidening(Value integer);

/// The x of `x < 0 ? x + size : x`, and that size; nulls for any other value.
std::pair<Value, Value> matchWrap(Value integer);

/// Knows some values of a body as positions along its loops, and others as
/// elements of tensors. All the rest is arithmetic on those. It leaves the op
/// as it is, and builds new ones from parts of it.
class LookupBody {
public:
  struct Read {
    Value tensor;
    AffineMap map;
  };

  /// Looks through inputs that are iotas or broadcasts, and checks the sizes
  /// that this passes over.
  LookupBody(Emitter &e, linalg::LinalgOp op);

  Size getLoopSize(unsigned loop) const {
    return Size::of(loopSizes[loop].tensor, loopSizes[loop].dim);
  }
  /// The size along a loop, or 1 along a constant.
  OpFoldResult buildSize(AffineExpr index) const;
  /// The loop whose position `integer` is, if any.
  std::optional<unsigned> findLoop(Value integer) const;
  /// The loops along which any of `values` may change.
  llvm::SmallBitVector findLoops(ValueRange values) const;
  std::optional<Read> findRead(Value value) const;
  void addRead(Value value, Read read) { reads[value] = read; }

  /// A tensor of `value` as a `type`. Its dimensions are `space`: loops that
  /// include all of `findLoops`, and constants.
  Value buildTensor(Value value, Type type, ArrayRef<AffineExpr> space) const;
  /// The op again, with an input for each read.
  ValueRange buildRest() const;

private:
  struct Dimension {
    Value tensor;
    size_t dim = 0;
  };

  void addInput(OpOperand &input);
  void checkSizes(Read read, unsigned operand) const;
  /// `values`, and all that they are computed from, back to reads and
  /// positions.
  SetVector<Value> findSources(ValueRange values) const;
  ValueRange build(ValueRange yielded, ArrayRef<AffineExpr> space,
                   ArrayRef<Read> outputs,
                   ArrayRef<utils::IteratorType> iterators) const;

  Emitter &e;
  mutable linalg::LinalgOp op;
  SmallVector<Dimension> loopSizes;
  DenseMap<Value, Read> reads;
  DenseMap<Value, unsigned> positions;
};

} // namespace mlir::tk::upstream

#endif // TK_LIB_CONVERSION_UPSTREAMTOTK_LOOKUPBODY_H
