//===- OpSupport.h - What the tensor ops' methods share ---------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_OPSUPPORT_H
#define TK_LIB_DIALECT_TK_IR_OPSUPPORT_H

#include "ElementClasses.h"
#include "Emit/Emitter.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk::detail {

/// Starts an error that cites a numbered constraint of the op, such as "C2".
InFlightDiagnostic violates(Operation *op, StringRef constraint);

/// The constraints on every op.
LogicalResult verifyTensorTypes(Operation *op);

/// C1 of scan and scatter_nd: `kind` is one of `kinds` and combines `element`.
LogicalResult verifyCombiner(Operation *op, CombinerKind kind,
                             ArrayRef<CombinerKind> kinds, Type element);

/// C2 and C3 of softmax and the scans.
LogicalResult verifyAxis(Operation *op, int64_t rank,
                         std::optional<int64_t> axis);

inline bool isValidAxis(int64_t axis, int64_t rank) {
  return -rank <= axis && axis < rank;
}

inline int64_t normalizeAxis(int64_t axis, int64_t rank) {
  return axis < 0 ? axis + rank : axis;
}

/// The attribute that holds a constant axis.
IntegerAttr getAxisAttr(MLIRContext *context, int64_t axis);

/// Verifies that `actual`, the shape of the tensor called `name`, can agree
/// with `expected`. `why` says where `expected` comes from.
LogicalResult verifyShape(Operation *op, StringRef constraint, StringRef name,
                          ArrayRef<int64_t> actual, ArrayRef<int64_t> expected,
                          StringRef why);

/// Whether two shapes agree with no need for a run-time check.
inline bool surelyAgree(ArrayRef<int64_t> lhs, ArrayRef<int64_t> rhs) {
  return lhs == rhs && ShapedType::isStaticShape(lhs);
}

inline bool surelyEmpty(ArrayRef<int64_t> shape) {
  return llvm::is_contained(shape, 0);
}

/// `shape`, with the sizes that are static in `declared` in place of its own.
Vals withStaticSizes(Emitter &e, Vals shape, ArrayRef<int64_t> declared);

/// Checks that the result of `op` is declared with `shape`, and returns that.
/// It is valid even where a check has failed.
SmallVector<Value> checkResultShape(Emitter &e, Operation *op,
                                    const Vals &shape);

/// The sizes of `op`'s result, given as `sizes`, in the form that reification
/// asks for: attributes exactly where the result's type is static.
SmallVector<OpFoldResult> reifySizes(OpBuilder &builder, Operation *op,
                                     ArrayRef<OpFoldResult> sizes);

} // namespace mlir::tk::detail

#endif // TK_LIB_DIALECT_TK_IR_OPSUPPORT_H
