//===- ForeignOp.h - An op of tm_tensor, known by its name ------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TMTENSORTOTK_FOREIGNOP_H
#define TK_LIB_CONVERSION_TMTENSORTOTK_FOREIGNOP_H

#include "Conversion/ImportSupport/Tensors.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk::tm_tensor {

using namespace importing;

/// An op with `ins` and `outs`, all dense tensors, and a result for each of its
/// `outs`. No verifier need have seen it, so each `expect` reports at the op.
class ForeignOp {
public:
  static FailureOr<ForeignOp> get(Operation *op);

  Operation *operator->() const { return op; }
  ValueRange getInputs() const { return op->getOperands().take_front(inputs); }
  ValueRange getOutputs() const { return op->getOperands().drop_front(inputs); }

  /// `what` names the operands, as in "one input and two outputs".
  LogicalResult expectOperands(bool areThere, StringRef what) const;
  /// That each attribute is one of `names`, or has a dialect's prefix. Another
  /// might change what the op means.
  LogicalResult expectOnlyAttributes(ArrayRef<StringRef> names) const;
  /// The attribute `dimension`, which must be one of `tensor`.
  FailureOr<int64_t> expectDimension(Value tensor) const;
  LogicalResult expectShape(StringRef what, Value tensor,
                            ArrayRef<int64_t> shape) const;
  /// The same, with the type of the elements.
  LogicalResult expectType(StringRef what, Value tensor,
                           ArrayRef<int64_t> shape, Type element) const;
  LogicalResult expectRegion(TypeRange arguments, Type result) const;

  Block &getBody() const { return op->getRegion(0).front(); }
  Value getYielded() const { return getBody().back().getOperand(0); }
  /// Builds a copy of the region, and returns what that yields.
  Value apply(OpBuilder &builder, ValueRange arguments) const;
  /// The one op that the region applies, if it takes two values and gives one.
  Operation *getBinaryOp() const;

private:
  ForeignOp(Operation *op, size_t inputs) : op(op), inputs(inputs) {}

  Operation *op;
  size_t inputs;
};

/// Each element by its value, with integers read as signed.
Val convertAsSigned(Val tensor, Type elementType);

/// The kind of `op`, if tk's ops can combine elements of its type.
std::optional<CombinerKind> getCombinerKind(Operation *op);

/// Each builds the op's results in front of it. Their types may be more or less
/// static than the op's.
using Results = FailureOr<SmallVector<Value>>;
Results convertAttention(Emitter &e, ForeignOp op);
Results convertScan(Emitter &e, ForeignOp op);
Results convertScatter(Emitter &e, ForeignOp op);
Results convertSort(Emitter &e, ForeignOp op);
Results convertTopk(Emitter &e, ForeignOp op);

} // namespace mlir::tk::tm_tensor

#endif // TK_LIB_CONVERSION_TMTENSORTOTK_FOREIGNOP_H
