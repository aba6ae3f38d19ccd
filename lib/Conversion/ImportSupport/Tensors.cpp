//===- Tensors.cpp - Building linalg and tensor ops -----------------------===//

#include "Tensors.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::importing;

SmallVector<Type> importing::elementTypesOf(ArrayRef<Val> tensors) {
  return llvm::map_to_vector(tensors, elementTypeOf);
}

SmallVector<OpFoldResult> importing::foldSizes(ArrayRef<Val> sizes) {
  return getAsOpFoldResult(toValues(sizes));
}

RankedTensorType importing::getTensorType(ArrayRef<Val> shape,
                                          Type elementType) {
  return RankedTensorType::get(decomposeMixedValues(foldSizes(shape)).first,
                               elementType);
}

Walk importing::walk(Value tensor, ArrayRef<int64_t> loops) {
  return {tensor, llvm::map_to_vector(loops, [&](int64_t loop) {
            return getAffineDimExpr(loop, tensor.getContext());
          })};
}

Walk importing::walk(Value tensor) {
  return walk(tensor, llvm::to_vector(llvm::seq(rankOf(tensor))));
}

Vals importing::buildGeneric(Emitter &e, size_t numLoops, ArrayRef<Walk> inputs,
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

Vals importing::generate(Emitter &e, ArrayRef<Val> shape,
                         TypeRange elementTypes, ArrayRef<Walk> inputs,
                         Formula formula) {
  SmallVector<Walk> outputs;
  for (Type type : elementTypes)
    outputs.push_back(walk(createEmpty(e, shape, type)));
  return buildGeneric(e, shape.size(), inputs, outputs, [&](Vals elements) {
    elements.truncate(inputs.size());
    return formula(elements);
  });
}

Val importing::getLoopIndex(Emitter &e, size_t loop) {
  return e.wrap(linalg::IndexOp::create(e, loop));
}

Vals importing::getLoopIndices(Emitter &e, size_t count) {
  return llvm::map_to_vector<4>(
      llvm::seq(count), [&](size_t loop) { return getLoopIndex(e, loop); });
}

Val importing::castTensor(Val tensor, Type type) {
  Emitter &e = tensor.getEmitter();
  return tensor.getType() == type
             ? tensor
             : e.wrap(tensor::CastOp::create(e, type, tensor.getValue()));
}

Val importing::reshape(Val tensor, ArrayRef<Val> shape) {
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
  return e.emit<tensor::ExpandShapeOp>(
      type, flat.getValue(), groupAll(shape.size()), foldSizes(shape));
}

Val importing::transpose(Val tensor, ArrayRef<int64_t> order) {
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

Val importing::extractCorner(Val tensor, ArrayRef<Val> shape) {
  Emitter &e = tensor.getEmitter();
  if (isWhole(shape, tensor))
    return tensor;
  return e.emit<tensor::ExtractSliceOp>(
      tensor.getValue(), foldSizes(Vals(shape.size(), e.index(0))),
      foldSizes(shape), foldSizes(Vals(shape.size(), e.index(1))));
}

Val importing::insertCorner(Val corner, Val tensor, ArrayRef<Val> shape) {
  Emitter &e = tensor.getEmitter();
  if (isWhole(shape, tensor))
    return corner;
  return e.emit<tensor::InsertSliceOp>(
      corner.getValue(), tensor.getValue(),
      foldSizes(Vals(shape.size(), e.index(0))), foldSizes(shape),
      foldSizes(Vals(shape.size(), e.index(1))));
}
