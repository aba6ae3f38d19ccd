//===- Tensors.h - The elements of tensors ----------------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_TENSORS_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_TENSORS_H

#include "Conversion/ImportSupport/Tensors.h"

namespace mlir::tk::hlo {

using namespace importing;

/// Ranked, without an encoding, and of integers, floats or complex numbers.
bool isPlainTensor(Type type);
inline bool isEmpty(Value tensor) {
  return llvm::is_contained(typeOf(tensor).getShape(), 0);
}

/// The element at a row-major `position` of a tensor of static shape. It looks
/// through the ops with which programs compute sizes, so that those fold.
Val readElement(Emitter &e, Value tensor, int64_t position = 0);

Val convertElements(Val tensor, Type elementType);

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_TENSORS_H
