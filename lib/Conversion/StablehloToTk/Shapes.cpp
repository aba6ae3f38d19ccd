//===- Shapes.cpp - Ops that read sizes, or take them as operands ---------===//

#include "Dialect/Tk/IR/EmitCheck.h"
#include "Import.h"
#include "Scalars.h"
#include "Tensors.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

void hlo::convertDimensionSize(Import &op) {
  int64_t dim = op.readInteger("dimension");
  if (!op.expectTensors(1, 1) ||
      !op.expectDimensions(dim, rankOf(op.getOperand(0)), "'dimension'"))
    return;
  Emitter &e = op.e;
  Val size = e.shapeOf(op.getOperand(0))[dim].to(e.getI32Type());
  op.replace(e.emit<tensor::FromElementsOp>(
      RankedTensorType::get({}, size.getType()), size.getValue()));
}

/// The legaliser would branch for each element.
void hlo::convertConcatenate(Import &op) {
  int64_t dim = op.readInteger("dimension");
  if (!op.expectTensors(std::max(op->getNumOperands(), 1U), 1) ||
      !op.expectDimensions(dim, rankOf(op.getOperand(0)), "'dimension'"))
    return;
  auto getOthers = [&](Type type) {
    auto shape = llvm::to_vector(cast<RankedTensorType>(type).getShape());
    shape[dim] = ShapedType::kDynamic;
    return cast<RankedTensorType>(type).clone(shape);
  };
  RankedTensorType joined = getOthers(op.getOperand(0).getType());
  for (Value piece : op->getOperands()) {
    if (!op.expect(tensor::CastOp::areCastCompatible(piece.getType(), joined),
                   "has operands whose types differ outside dimension " +
                       Twine(dim)))
      return;
    joined = getOthers(tensor::ConcatOp::inferResultType(
        dim, SmallVector<Type>{joined, piece.getType()}));
  }
  op.replace(op.e.wrap(tensor::ConcatOp::create(op.e, dim, op->getOperands())));
}

/// The result's shape, which operand `number` lists.
static Vals readResultShape(Import &op, unsigned number) {
  RankedTensorType type = op.getResultType();
  Vals shape =
      op.readSizes(op.getOperand(number), type.getRank(), "the result's shape");
  for (auto [size, known] : llvm::zip_equal(shape, type.getShape())) {
    if (ShapedType::isDynamic(known)) {
      op.expect(size >= 0, "has a negative size {}", size);
      continue;
    }
    op.expect(size == known, "has a size of {}, but its type has {}",
              {size, op.e.index(known)});
    size = op.e.index(known);
  }
  return shape;
}

void hlo::convertDynamicIota(Import &op) {
  int64_t dim = op.readInteger("iota_dimension");
  if (!op.expectTensors(1, 1))
    return;
  Vals shape = readResultShape(op, 0);
  if (!op.expectDimensions(dim, llvm::size(shape), "iota_dimension"))
    return;
  Type type = op.getResultType().getElementType();
  op.replace(generate(op.e, shape, type, {}, [&](const Vals &) -> Vals {
    return {convert(getLoopIndex(op.e, dim), type)};
  }));
}

void hlo::convertDynamicReshape(Import &op) {
  if (!op.expectTensors(2, 1))
    return;
  Vals shape = readResultShape(op, 1);
  Val from = op.e.product(op.e.shapeOf(op.getOperand(0)));
  Val to = op.e.product(shape);
  if (op.expect(from == to, "cannot reshape {} elements to {}", {from, to}))
    op.replace(reshape(op.getOperand(0), shape));
}

void hlo::convertDynamicBroadcast(Import &op) {
  if (!op.expectTensors(2, 1))
    return;
  Emitter &e = op.e;
  Val operand = op.getOperand(0);
  Vals from = e.shapeOf(operand), shape = readResultShape(op, 1);
  Integers dims = op.readIntegers("broadcast_dimensions");
  Integers kept = op.readIntegers("known_nonexpanding_dimensions", Integers());
  op.expect(dims.size() == from.size(),
            "needs one of broadcast_dimensions for each of its operand's");
  if (!op.expectDimensions(dims, llvm::size(shape), "broadcast_dimensions"))
    return;

  // JAX expands only what is 1 at compile time.
  bool isFromJax =
      op->getParentOfType<ModuleOp>()->hasAttr("jax.uses_shape_polymorphism");
  bool mayExpandUnseen = false;
  Walk source = walk(operand, dims);
  for (int64_t i : llvm::seq(rankOf(operand))) {
    op.expect((from[i] == 1) | (from[i] == shape[dims[i]]),
              "cannot broadcast a size of {} to {}", {from[i], shape[dims[i]]});
    if (from[i].is(1))
      source.position[i] = e.getAffineConstantExpr(0);
    mayExpandUnseen |=
        !from[i].getConstant() && !isFromJax && !llvm::is_contained(kept, i);
  }
  if (op.isRefused())
    return;
  Type type = elementTypeOf(operand);
  if (!mayExpandUnseen)
    return op.replace(generate(e, shape, type, source,
                               [](const Vals &elements) { return elements; }));
  op.replace(generate(e, shape, type, {}, [&](const Vals &) -> Vals {
    Vals position;
    for (auto [size, dim] : llvm::zip_equal(from, dims))
      position.push_back(select(size == 1, 0, getLoopIndex(e, dim)));
    return {extract(e, operand, position)};
  }));
}

/// The legaliser's slice of nothing may start out of bounds.
void hlo::convertSlice(Import &op) {
  if (op.expectTensors(1, 1) && op.getResultType().hasStaticShape() &&
      isEmpty(op->getResult(0)))
    op.replace(op.e.emit<tensor::EmptyOp>(op.getResultType(), ValueRange()));
}

void hlo::convertRealDynamicSlice(Import &op) {
  if (!op.expectTensors(4, 1))
    return;
  Val operand = op.getOperand(0);
  Vals lengths = op.e.shapeOf(operand), sizes;
  Vals starts = op.readSizes(op.getOperand(1), lengths.size(), "start_indices");
  Vals limits = op.readSizes(op.getOperand(2), lengths.size(), "limit_indices");
  Vals strides = op.readSizes(op.getOperand(3), lengths.size(), "strides");
  for (auto [start, limit, stride, length] :
       llvm::zip_equal(starts, limits, strides, lengths)) {
    if (!op.expect((start >= 0) & (start <= limit) & (limit <= length) &
                       (stride > 0),
                   "cannot slice {}:{}:{} from a size of {}",
                   {start, limit, stride, length}))
      return;
    sizes.push_back(ceilDiv(limit - start, stride));
  }
  op.replace(
      op.e.emit<tensor::ExtractSliceOp>(operand.getValue(), foldSizes(starts),
                                        foldSizes(sizes), foldSizes(strides)));
}

/// Its message names the further operands as {0}, {1} and so on.
void hlo::convertShapeAssertion(Import &op) {
  if (!op.expectTensors(std::max(op->getNumOperands(), 1U), 0))
    return;
  Vals operands;
  for (Value operand : op->getOperands())
    operands.push_back(op.readSizes(operand, 1, "each operand")[0]);
  auto text =
      dyn_cast_if_present<StringAttr>(findAttribute(op.get(), "error_message"));
  if (!op.expect(text != nullptr, "needs a string as 'error_message'"))
    return;

  auto [head, rest] = text.getValue().split('{');
  std::string message = head.str();
  Vals values;
  for (StringRef piece : llvm::split(rest, '{')) {
    unsigned number = 0;
    if (!piece.consumeInteger(10, number) && number < operands.size() - 1 &&
        piece.consume_front("}")) {
      values.push_back(operands[number + 1]);
      message += "{}";
    }
    message += piece;
  }
  emitCheck(operands.front() != 0, message, values);
  op.replace({});
}
