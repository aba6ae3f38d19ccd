//===- Tensors.h - Building linalg and tensor ops ---------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_IMPORTSUPPORT_TENSORS_H
#define TK_LIB_CONVERSION_IMPORTSUPPORT_TENSORS_H

#include "Conversion/TkToLinalg/Tensors.h"

namespace mlir::tk::importing {

using reference::createEmpty;
using reference::createFilled;
using reference::extract;
using reference::forEachPosition;
using reference::insert;

inline RankedTensorType typeOf(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}
inline int64_t rankOf(Value tensor) { return typeOf(tensor).getRank(); }
inline Type elementTypeOf(Value tensor) {
  return typeOf(tensor).getElementType();
}
SmallVector<Type> elementTypesOf(ArrayRef<Val> tensors);
/// An attribute for each size that is known.
SmallVector<OpFoldResult> foldSizes(ArrayRef<Val> sizes);
/// Static in each size that is known.
RankedTensorType getTensorType(ArrayRef<Val> shape, Type elementType);

/// An operand of a `linalg.generic`, and where the loops index it.
struct Walk {
  Value tensor;
  SmallVector<AffineExpr> position;
};
/// Indexes each dimension of `tensor` by the loop that `loops` names.
Walk walk(Value tensor, ArrayRef<int64_t> loops);
/// Indexes each dimension of `tensor` by the loop of that number.
Walk walk(Value tensor);

using Formula = function_ref<Vals(const Vals &elements)>;

/// A `linalg.generic` that reduces the loops which its outputs lack. `formula`
/// gets an element of each input, then of each output.
Vals buildGeneric(Emitter &e, size_t numLoops, ArrayRef<Walk> inputs,
                  ArrayRef<Walk> outputs, Formula formula);
/// New tensors of `shape`. `formula` gets an element of each input.
Vals generate(Emitter &e, ArrayRef<Val> shape, TypeRange elementTypes,
              ArrayRef<Walk> inputs, Formula formula);
/// Within a formula, the index of one loop, or of the first `count`.
Val getLoopIndex(Emitter &e, size_t loop);
Vals getLoopIndices(Emitter &e, size_t count);

Val castTensor(Val tensor, Type type);
Val reshape(Val tensor, ArrayRef<Val> shape);
/// Dimension i of the result is dimension `order[i]` of `tensor`.
Val transpose(Val tensor, ArrayRef<int64_t> order);
/// The part of `tensor` of this shape that starts at its first element.
Val extractCorner(Val tensor, ArrayRef<Val> shape);
Val insertCorner(Val corner, Val tensor, ArrayRef<Val> shape);

} // namespace mlir::tk::importing

#endif // TK_LIB_CONVERSION_IMPORTSUPPORT_TENSORS_H
