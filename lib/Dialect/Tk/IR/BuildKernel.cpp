//===- BuildKernel.cpp - A kernel op with nothing fused -------------------===//

#include "BuildKernel.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

Value tk::detail::makeEmpty(Emitter &e, ValueRange shape, Type elementType) {
  return tensor::EmptyOp::create(e, getAsOpFoldResult(shape), elementType);
}

static unsigned getRank(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getRank();
}

BodyInput tk::detail::readLeading(Value tensor, unsigned rank) {
  return {tensor, AffineMap::getMultiDimIdentityMap(rank, tensor.getContext())
                      .getSliceMap(0, getRank(tensor))};
}

BodyPlan BodyPlan::reading(ValueRange tensors) {
  BodyPlan plan;
  for (Value tensor : tensors)
    plan.inputs.push_back(readLeading(tensor, getRank(tensor)));
  return plan;
}

BodyPlan BodyPlan::writing(ValueRange tensors) {
  BodyPlan plan;
  for (Value tensor : tensors)
    plan.given.push_back(getElementTypeOrSelf(tensor));
  return plan;
}

void tk::detail::buildBody(Emitter &e, KernelBody body, const BodyPlan &plan) {
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&body.getRegion());
  Vals arguments;
  for (Type type : plan.given)
    arguments.push_back(e.wrap(block->addArgument(type, e.getLoc())));
  for (const BodyInput &input : plan.inputs)
    arguments.push_back(e.wrap(body.read(input)));
  KernelYieldOp::create(
      e, toValues(plan.compute ? plan.compute(arguments) : arguments));
}

Val tk::detail::buildPosition(Emitter &e, unsigned dim) {
  return e.wrap(KernelIndexOp::create(e, e.getIndexType(), dim));
}

Val tk::detail::buildLookup(Emitter &e, Value table, unsigned axis,
                            ArrayRef<Val> chosen, ArrayRef<unsigned> dims,
                            Val mask) {
  SmallVector<Value> indices;
  for (unsigned dim : dims)
    indices.push_back(buildPosition(e, dim));
  for (Val index : llvm::reverse(chosen))
    indices.insert(indices.begin() + axis, index.to(e.getIndexType()));
  return e.wrap(KernelLookupOp::create(
      e, table, indices,
      llvm::to_vector(llvm::seq<int64_t>(axis, axis + chosen.size())),
      mask.is(true) ? Value() : mask));
}

void tk::detail::makeCheck(Emitter &e, ArrayRef<Val> sizes,
                           SmallVector<BodyInput> inputs,
                           function_ref<void(const Vals &)> check) {
  BodyPlan plan = {std::move(inputs), [&](const Vals &elements) {
                     check(elements);
                     return Vals();
                   }};
  makeKernel<CheckKernelOp>(e, plan, ValueRange(), toValues(sizes));
}

Value SegmentsPlan::makeKernel(Emitter &e, StageAttr stage, ArrayRef<Val> shape,
                               const BodyPlan &reader, Value init) const {
  SmallVector<BodyPlan> bodies = {reader, BodyPlan::writing(init)};
  GroupingAttr groupingAttr;
  if (grouping) {
    bodies.push_back({{list}});
    groupingAttr = GroupingAttr::get(e.getContext(), *grouping);
  }
  return detail::makeKernel<SegmentsKernelOp>(
             e, bodies, ValueRange(init), shape.front().getValue(),
             groupingAttr, count, outOfBounds, e.getArrayAttr(stage),
             toValues(shape.drop_front()))
      .getResult(0);
}
