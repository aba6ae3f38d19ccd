//===- Scan.cpp - tm_tensor.scan ------------------------------------------===//
//
// With f the region, x the input and a the second output, along each line:
//
//   inclusive:  y[0] = x[0],  y[i] = f(y[i - 1], x[i])
//   exclusive:  y[0] = a,     y[i] = f(y[i - 1], x[i - 1])
//
// The second result is the last y, or still a if f never ran. Nothing promises
// that f is associative, so only one that is known to be may be regrouped.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Dialect/Tk/IR/EmitCheck.h"
#include "ForeignOp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

namespace {
struct Scan {
  ForeignOp op;
  Value input, initial;
  int64_t axis;
  bool exclusive;
};
} // namespace

template <typename List>
static List without(List list, int64_t position) {
  list.erase(list.begin() + position);
  return list;
}

static Vals with(Vals list, int64_t position, Val element) {
  list.insert(list.begin() + position, element);
  return list;
}

static FailureOr<Scan> read(ForeignOp op) {
  ValueRange inputs = op.getInputs(), outputs = op.getOutputs();
  if (failed(op.expectOperands(inputs.size() == 1 && outputs.size() == 2,
                               "one input and two outputs")))
    return failure();
  auto inclusive = op->getAttrOfType<BoolAttr>("inclusive");
  if (!inclusive)
    return op->emitOpError("expected 'inclusive' to be true or false");
  FailureOr<int64_t> axis = op.expectDimension(inputs[0]);
  auto shape = llvm::to_vector(typeOf(inputs[0]).getShape());
  Type element = elementTypeOf(inputs[0]);
  if (failed(axis) ||
      failed(op.expectType("the output", outputs[0], shape, element)) ||
      failed(op.expectType("the accumulator", outputs[1], without(shape, *axis),
                           element)) ||
      failed(op.expectRegion({element, element}, element)))
    return failure();
  return Scan{op, inputs[0], outputs[1], *axis, !inclusive.getValue()};
}

/// The op of the region, if it takes both arguments, in an order of no matter.
static Operation *getCommutativeOp(ForeignOp op) {
  Operation *binary = op.getBinaryOp();
  if (!binary ||
      !llvm::is_contained(binary->getOperands(), op.getBody().getArgument(0)) ||
      !llvm::is_contained(binary->getOperands(), op.getBody().getArgument(1)) ||
      getCombinerKind(binary) == CombinerKind::Sub)
    return nullptr;
  return binary;
}

static Value buildScan(Emitter &e, const Scan &scan, CombinerKind kind) {
  Value result = ScanOp::create(e, kind, scan.input, scan.axis, scan.exclusive);
  if (!scan.exclusive)
    return result;
  auto loops = llvm::to_vector(llvm::seq(rankOf(result)));
  return generate(e, e.shapeOf(result), elementTypeOf(result),
                  {walk(scan.initial, without(loops, scan.axis)), walk(result)},
                  [&](const Vals &elements) -> Vals {
                    return {e.wrap(scan.op.apply(e, toValues(elements)))};
                  })[0];
}

static Value buildAssociativeScan(Emitter &e, const Scan &scan,
                                  TypedAttr identity) {
  SmallVector<Value> initial;
  if (scan.exclusive)
    initial.push_back(scan.initial);
  Value neutral = arith::ConstantOp::create(e, identity);
  auto result =
      AssociativeScanOp::create(e, scan.input.getType(), scan.input, neutral,
                                initial, scan.axis, scan.exclusive);
  OpBuilder::InsertionGuard guard(e);
  Type element = identity.getType();
  Block *body = e.createBlock(&result.getCombiner(), {}, {element, element},
                              {e.getLoc(), e.getLoc()});
  YieldOp::create(e, scan.op.apply(e, body->getArguments()));
  return result->getResult(0);
}

static Value buildLoops(Emitter &e, const Scan &scan) {
  Vals shape = e.shapeOf(scan.input);
  Val length = shape[scan.axis];
  auto scanLine = [&](const Vals &line, const Vals &carried) -> Vals {
    auto at = [&](Val i) { return with(line, scan.axis, i); };
    Val first = scan.exclusive ? extract(e, scan.initial, line)
                               : extract(e, scan.input, at(e.index(0)));
    Val start = insert(first, carried.front(), at(e.index(0)));
    return e.loop(
        1, length, 1, {start}, [&](Val i, const Vals &result) -> Vals {
          Val before = extract(e, result.front(), at(i - 1));
          Val next = extract(e, scan.input, at(scan.exclusive ? i - 1 : i));
          return {insert(e.wrap(scan.op.apply(e, {before, next})),
                         result.front(), at(i))};
        });
  };
  Val empty = createEmpty(e, shape, elementTypeOf(scan.input));
  return e
      .choose(
          length > 0,
          [&] {
            return forEachPosition(e, without(shape, scan.axis), {empty},
                                   scanLine);
          },
          [&] { return Vals{empty}; })
      .front();
}

static Value buildFirstResult(Emitter &e, const Scan &scan) {
  Operation *combiner = getCommutativeOp(scan.op);
  if (!combiner)
    return buildLoops(e, scan);
  if (std::optional<CombinerKind> kind = getCombinerKind(combiner))
    return buildScan(e, scan, *kind);
  // Upstream complains of an op that has no neutral element.
  if (isa<arith::AddIOp, arith::AndIOp, arith::MaxNumFOp, arith::MaxUIOp,
          arith::MinNumFOp, arith::MinUIOp, arith::MulIOp, arith::OrIOp,
          arith::XOrIOp>(combiner) &&
      isAssignable(elementTypeOf(scan.input)) &&
      !elementTypeOf(scan.input).isIndex())
    return buildAssociativeScan(e, scan, *arith::getNeutralElement(combiner));
  return buildLoops(e, scan);
}

static Value buildAccumulator(Emitter &e, const Scan &scan, Value result) {
  Val length = e.shapeOf(result)[scan.axis];
  auto takeLast = [&]() -> Vals {
    SmallVector<OpFoldResult> sizes =
        tensor::getMixedSizes(e, e.getLoc(), result);
    SmallVector<OpFoldResult> offsets(sizes.size(), e.getIndexAttr(0));
    SmallVector<OpFoldResult> strides(sizes.size(), e.getIndexAttr(1));
    offsets[scan.axis] = getAsOpFoldResult((length - 1).getValue());
    sizes[scan.axis] = e.getIndexAttr(1);
    RankedTensorType type =
        RankedTensorType::Builder(typeOf(result)).dropDim(scan.axis);
    Value last = tensor::ExtractSliceOp::create(e, type, result, offsets, sizes,
                                                strides);
    return {e.emit<tensor::CastOp>(scan.initial.getType(), last)};
  };
  return e
      .choose(length > 1, takeLast, [&] { return Vals{e.wrap(scan.initial)}; })
      .front();
}

Results tm_tensor::convertScan(Emitter &e, ForeignOp op) {
  FailureOr<Scan> scan = read(op);
  if (failed(scan))
    return failure();
  bool accumulates = !op->getResult(1).use_empty();
  if (scan->exclusive || accumulates)
    checkShape(e, "tm_tensor.scan: the accumulator", e.shapeOf(scan->initial),
               without(e.shapeOf(scan->input), scan->axis));
  Value result = buildFirstResult(e, *scan);
  return {{result, accumulates ? buildAccumulator(e, *scan, result) : Value()}};
}
