//===- Tensors.cpp - Building linalg and tensor ops -----------------------===//

#include "Tensors.h"

#include "Attributes.h"
#include "Scalars.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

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

SmallVector<Type> hlo::elementTypesOf(ArrayRef<Val> tensors) {
  return llvm::map_to_vector(tensors, elementTypeOf);
}

static SmallVector<OpFoldResult> fold(ArrayRef<Val> sizes) {
  return getAsOpFoldResult(toValues(sizes));
}

RankedTensorType hlo::getTensorType(ArrayRef<Val> shape, Type elementType) {
  return RankedTensorType::get(decomposeMixedValues(fold(shape)).first,
                               elementType);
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

Walk hlo::walk(Value tensor, ArrayRef<int64_t> loops) {
  return {tensor, llvm::map_to_vector(loops, [&](int64_t loop) {
            return getAffineDimExpr(loop, tensor.getContext());
          })};
}

Walk hlo::walk(Value tensor) {
  return walk(tensor, llvm::to_vector(llvm::seq(rankOf(tensor))));
}

Vals hlo::buildGeneric(Emitter &e, size_t numLoops, ArrayRef<Walk> inputs,
                       ArrayRef<Walk> outputs, Formula formula) {
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const Walk &operand : llvm::concat<const Walk>(inputs, outputs)) {
    tensors.push_back(operand.tensor);
    maps.push_back(
        AffineMap::get(numLoops, 0, operand.position, e.getContext()));
  }
  SmallVector<utils::IteratorType> iterators;
  for (size_t loop : llvm::seq(numLoops))
    iterators.push_back(maps.back().isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  ValueRange inits = ValueRange(tensors).drop_front(inputs.size());
  auto op = linalg::GenericOp::create(
      e, TypeRange(inits), ValueRange(tensors).take_front(inputs.size()), inits,
      maps, iterators,
      // The builder that it passes is `e` itself.
      [&](OpBuilder &, Location, ValueRange elements) {
        linalg::YieldOp::create(e, toValues(formula(e.wrapAll(elements))));
      });
  return e.wrapAll(op.getResults());
}

Vals hlo::generate(Emitter &e, ArrayRef<Val> shape, TypeRange elementTypes,
                   ArrayRef<Walk> inputs, Formula formula) {
  SmallVector<Walk> outputs;
  for (Type type : elementTypes)
    outputs.push_back(walk(createEmpty(e, shape, type)));
  return buildGeneric(e, shape.size(), inputs, outputs, [&](Vals elements) {
    elements.truncate(inputs.size());
    return formula(elements);
  });
}

Val hlo::getLoopIndex(Emitter &e, size_t loop) {
  return e.wrap(linalg::IndexOp::create(e, loop));
}

Vals hlo::getLoopIndices(Emitter &e, size_t count) {
  return llvm::map_to_vector<4>(
      llvm::seq(count), [&](size_t loop) { return getLoopIndex(e, loop); });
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

Val hlo::castTensor(Val tensor, Type type) {
  Emitter &e = tensor.getEmitter();
  return tensor.getType() == type
             ? tensor
             : e.wrap(tensor::CastOp::create(e, type, tensor.getValue()));
}

Val hlo::reshape(Val tensor, ArrayRef<Val> shape) {
  Emitter &e = tensor.getEmitter();
  auto groupAll = [](int64_t rank) {
    return SmallVector<ReassociationIndices>(
        rank == 0 ? 0 : 1, llvm::to_vector<2>(llvm::seq(rank)));
  };
  Val flat = tensor;
  if (rankOf(tensor) == 0)
    flat = e.emit<tensor::ExpandShapeOp>(typeOf(tensor).clone(1),
                                         tensor.getValue(), groupAll(0));
  else if (rankOf(tensor) > 1)
    flat = e.emit<tensor::CollapseShapeOp>(tensor.getValue(),
                                           groupAll(rankOf(tensor)));
  RankedTensorType type = getTensorType(shape, elementTypeOf(tensor));
  flat = castTensor(flat,
                    type.clone(type.hasStaticShape() ? type.getNumElements()
                                                     : ShapedType::kDynamic));
  if (shape.empty())
    return e.emit<tensor::CollapseShapeOp>(type, flat.getValue(), groupAll(0));
  if (shape.size() == 1)
    return flat;
  return e.emit<tensor::ExpandShapeOp>(type, flat.getValue(),
                                       groupAll(shape.size()), fold(shape));
}

Val hlo::transpose(Val tensor, ArrayRef<int64_t> order) {
  if (isIdentityPermutation(order))
    return tensor;
  Emitter &e = tensor.getEmitter();
  Value init = createEmpty(e, applyPermutation(e.shapeOf(tensor), order),
                           elementTypeOf(tensor));
  return e.wrap(
      linalg::TransposeOp::create(e, tensor, init, order)->getResult(0));
}

static bool isWhole(ArrayRef<Val> shape, Val tensor) {
  return llvm::all_of(llvm::seq(rankOf(tensor)), [&](int64_t dim) {
    auto size = shape[dim].getValue().getDefiningOp<tensor::DimOp>();
    return size ? size.getSource() == tensor.getValue() &&
                      size.getConstantIndex() == dim
                : shape[dim].is(typeOf(tensor).getDimSize(dim));
  });
}

Val hlo::extractCorner(Val tensor, ArrayRef<Val> shape) {
  Emitter &e = tensor.getEmitter();
  if (isWhole(shape, tensor))
    return tensor;
  return e.emit<tensor::ExtractSliceOp>(
      tensor.getValue(), fold(Vals(shape.size(), e.index(0))), fold(shape),
      fold(Vals(shape.size(), e.index(1))));
}

Val hlo::insertCorner(Val corner, Val tensor, ArrayRef<Val> shape) {
  Emitter &e = tensor.getEmitter();
  if (isWhole(shape, tensor))
    return corner;
  return e.emit<tensor::InsertSliceOp>(corner.getValue(), tensor.getValue(),
                                       fold(Vals(shape.size(), e.index(0))),
                                       fold(shape),
                                       fold(Vals(shape.size(), e.index(1))));
}
