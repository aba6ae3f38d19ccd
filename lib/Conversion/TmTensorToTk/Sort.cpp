//===- Sort.cpp - tm_tensor.sort and tm_tensor.topk -----------------------===//

#include "Conversion/ImportSupport/Sort.h"

#include "Dialect/Tk/IR/EmitCheck.h"
#include "ForeignOp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

/// If the region only compares its first two arguments, and those are floats or
/// booleans, whether it is meant to put the smaller first.
static std::optional<bool> findDirection(ForeignOp op) {
  Operation *compare = op.getBinaryOp();
  if (!compare || !llvm::equal(compare->getOperands(),
                               op.getBody().getArguments().take_front(2)))
    return std::nullopt;
  StringRef predicate;
  if (auto floats = dyn_cast<arith::CmpFOp>(compare))
    predicate = stringifyEnum(floats.getPredicate());
  else if (auto integers = dyn_cast<arith::CmpIOp>(compare);
           integers && integers.getLhs().getType().isInteger(1))
    predicate = stringifyEnum(integers.getPredicate());
  return llvm::StringSwitch<std::optional<bool>>(predicate)
      .Cases({"ole", "olt", "sle", "slt"}, true)
      .Cases({"oge", "ogt", "sge", "sgt"}, false)
      .Default(std::nullopt);
}

/// The region takes a left and a right element of each operand in turn, and may
/// say either of equals. torch-mlir's gives NaN no place, and reads true as -1.
/// In PyTorch, both are the top.
static Val comesBefore(Emitter &e, ForeignOp op, ValueRange left,
                       ValueRange right) {
  if (std::optional<bool> upward = findDirection(op)) {
    Val low = e.wrap((*upward ? left : right).front());
    Val high = e.wrap((*upward ? right : left).front());
    if (!low.isFloat())
      return high & !low;
    return !(low >= high) & e.emit<arith::CmpFOp>(arith::CmpFPredicate::ORD,
                                                  low.getValue(), low);
  }
  auto holds = [&](ValueRange first, ValueRange second) {
    SmallVector<Value> arguments;
    for (auto [a, b] : llvm::zip_equal(first, second))
      arguments.append({a, b});
    return e.wrap(op.apply(e, arguments));
  };
  Val forward = holds(left, right);
  return forward & !holds(right, left);
}

Results tm_tensor::convertSort(Emitter &e, ForeignOp op) {
  ValueRange operands = op.getOutputs();
  if (failed(op.expectOperands(op.getInputs().empty() && !operands.empty(),
                               "no input and one or more outputs")))
    return failure();
  FailureOr<int64_t> axis = op.expectDimension(operands[0]);
  if (failed(axis))
    return failure();
  SmallVector<Type> arguments;
  for (auto [i, operand] : llvm::enumerate(operands)) {
    std::string name = "output " + std::to_string(i);
    if (failed(op.expectShape(name, operand, typeOf(operands[0]).getShape())))
      return failure();
    if (i > 0)
      checkShape(e, "tm_tensor.sort: " + name, e.shapeOf(operand),
                 e.shapeOf(operands[0]));
    arguments.append(2, elementTypeOf(operand));
  }
  if (failed(op.expectRegion(arguments, e.getI1Type())))
    return failure();

  return buildStableSort(e, e.getLoc(), operands, *axis,
                         [&](OpBuilder &builder, Location loc, ValueRange left,
                             ValueRange right) -> Value {
                           Emitter e(loc, builder);
                           return comesBefore(e, op, left, right);
                         });
}

static FailureOr<int64_t> verifyTopk(ForeignOp op) {
  ValueRange inputs = op.getInputs(), outputs = op.getOutputs();
  if (failed(op.expectOperands((inputs.size() == 1 || inputs.size() == 2) &&
                                   outputs.size() == 2,
                               "one or two inputs and two outputs")))
    return failure();
  FailureOr<int64_t> axis = op.expectDimension(inputs[0]);
  if (failed(axis))
    return failure();
  Type element = elementTypeOf(inputs[0]);
  Type position = elementTypeOf(outputs[1]);
  if (!position.isSignlessIntOrIndex())
    return op->emitOpError("expected integer indices, but got ") << position;
  ArrayRef<int64_t> shape = typeOf(inputs[0]).getShape();
  SmallVector<int64_t> kept(shape);
  kept[*axis] = ShapedType::kDynamic;
  if (failed(op.expectType("the output values", outputs[0], kept, element)) ||
      failed(op.expectShape("the output indices", outputs[1], kept)) ||
      failed(op.expectShape("the output indices", outputs[1],
                            typeOf(outputs[0]).getShape())) ||
      (inputs.size() == 2 &&
       failed(
           op.expectType("the input indices", inputs[1], shape, position))) ||
      failed(op.expectRegion({element, element},
                             IntegerType::get(op->getContext(), 1))))
    return failure();
  return axis;
}

/// torch-mlir marks a place that holds no candidate yet by the largest index.
static Val isVacant(Val index) {
  Type type = index.getType();
  return index == llvm::maxIntN(type.isIndex()
                                    ? IndexType::kInternalStorageBitWidth
                                    : type.getIntOrFloatBitWidth());
}

/// The outputs hold k candidates already. They are sorted together with the
/// input, where the lower index wins a tie, and the first k are kept.
Results tm_tensor::convertTopk(Emitter &e, ForeignOp op) {
  FailureOr<int64_t> axis = verifyTopk(op);
  if (failed(axis))
    return failure();
  ValueRange outputs = op.getOutputs();
  SmallVector<Value> inputs = op.getInputs();
  if (inputs.size() == 1) {
    Type type = elementTypeOf(outputs[1]);
    inputs.push_back(
        generate(e, e.shapeOf(inputs[0]), type, {}, [&](const Vals &) -> Vals {
          return {getLoopIndex(e, *axis).to(type)};
        })[0]);
  }
  checkShape(e, "tm_tensor.topk: the input indices", e.shapeOf(inputs[1]),
             e.shapeOf(inputs[0]));
  checkShape(e, "tm_tensor.topk: the output indices", e.shapeOf(outputs[1]),
             e.shapeOf(outputs[0]));
  SmallVector<Value> candidates;
  for (auto [output, input] : llvm::zip_equal(outputs, inputs))
    candidates.push_back(
        tensor::ConcatOp::create(e, *axis, ValueRange{output, input}));

  auto wins = [&](OpBuilder &builder, Location loc, ValueRange left,
                  ValueRange right) -> Value {
    Emitter e(loc, builder);
    Val before = comesBefore(e, op, left[0], right[0]);
    Val after = comesBefore(e, op, right[0], left[0]);
    Val first = e.wrap(left[1]), second = e.wrap(right[1]);
    Val isLower = first < second;
    Val isBetter = before | (!after & isLower);
    Val firstIsVacant = isVacant(first);
    return select(firstIsVacant ^ isVacant(second), isLower, isBetter);
  };
  SmallVector<Value> sorted =
      buildStableSort(e, e.getLoc(), candidates, *axis, wins);
  for (auto [result, output] : llvm::zip_equal(sorted, outputs))
    result = extractCorner(e.wrap(result), e.shapeOf(output));
  return sorted;
}
