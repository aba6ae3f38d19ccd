//===- Tensors.cpp - The elements of tensors ------------------------------===//

#include "Tensors.h"

#include "Attributes.h"
#include "Scalars.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

bool hlo::isPlainTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding())
    return false;
  if (auto complex = dyn_cast<ComplexType>(tensor.getElementType()))
    return isa<FloatType>(complex.getElementType());
  return tensor.getElementType().isIntOrIndexOrFloat();
}

/// Moves to the operand that holds the element, if `tensor` only arranges it.
static bool stepToSource(Value &tensor, int64_t &position) {
  Operation *op = tensor.getDefiningOp();
  auto concat = dyn_cast_if_present<tensor::ConcatOp>(op);
  if (concat ? concat.getDim() != 0 : !findProducer(tensor, "reshape", 1))
    return false;
  int64_t rest = position;
  for (Value piece : op->getOperands()) {
    if (!typeOf(piece).hasStaticShape() ||
        elementTypeOf(piece) != elementTypeOf(tensor))
      return false;
    if (rest < typeOf(piece).getNumElements()) {
      tensor = piece;
      position = rest;
      return true;
    }
    rest -= typeOf(piece).getNumElements();
  }
  return false;
}

/// Arithmetic on sizes goes `depth` ops back at most.
static Val readAtDepth(Emitter &e, Value tensor, int64_t position,
                       unsigned depth) {
  while (stepToSource(tensor, position))
    continue;
  Type type = elementTypeOf(tensor);
  if (Attribute splat = findSplat(tensor))
    return buildConstant(e, splat, type);
  if (DenseElementsAttr elements = findConstant(tensor))
    return buildConstant(e, elements.getValues<Attribute>()[position], type);
  auto isOneInteger = [](Type type) {
    return isPlainTensor(type) && cast<ShapedType>(type).getRank() == 0 &&
           getElementTypeOrSelf(type).isInteger();
  };
  if (Operation *op = tensor.getDefiningOp();
      depth > 0 && !getMnemonic(op).empty() && isOneInteger(tensor.getType()) &&
      op->getNumResults() == 1 &&
      llvm::all_of(op->getOperandTypes(), isOneInteger)) {
    Vals operands;
    for (Value operand : op->getOperands())
      operands.push_back(readAtDepth(e, operand, 0, depth - 1));
    if (Val element = computeElement(op, operands); !element.isNull())
      return element;
  }
  SmallVector<Value> indices;
  for (int64_t index :
       delinearize(position, computeStrides(typeOf(tensor).getShape())))
    indices.push_back(e.index(index));
  return e.emit<tensor::ExtractOp>(tensor, indices);
}

Val hlo::readElement(Emitter &e, Value tensor, int64_t position) {
  constexpr unsigned kMaxDepth = 6;
  return readAtDepth(e, tensor, position, kMaxDepth);
}

Val hlo::convertElements(Val tensor, Type elementType) {
  if (elementTypeOf(tensor) == elementType)
    return tensor;
  Emitter &e = tensor.getEmitter();
  return generate(e, e.shapeOf(tensor), elementType, walk(tensor),
                  [&](const Vals &elements) -> Vals {
                    return {convert(elements[0], elementType)};
                  })[0];
}
