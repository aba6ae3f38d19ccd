//===- Expectations.cpp - The checks in StableHLO's test programs ---------===//
//
// `@check.expect_close(%actual, %expected)` counts the elements that differ,
// and fails the call unless there is none. `@check.eq` returns the verdict
// instead.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Tk/IR/EmitCheck.h"
#include "Emit/Element.h"
#include "Import.h"
#include "Scalars.h"
#include "Tensors.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

static constexpr double kDefaultTolerance = 1e-3;

/// A float, or both parts of a complex number, in f64.
static Vals getParts(Val element) {
  Vals parts = isa<ComplexType>(element.getType())
                   ? ElementType(element.getType()).unpack(element)
                   : Vals{element};
  for (Val &part : parts)
    part = convert(part, element.getEmitter().getF64Type());
  return parts;
}

static Val getMagnitude(Val x) { return x.getEmitter().emit<math::AbsFOp>(x); }

/// `step` gets an element of each tensor, and then the state.
static Val reduceAll(ArrayRef<Val> tensors, Val initial, Formula step) {
  if (isEmpty(tensors.front()))
    return initial;
  Emitter &e = initial.getEmitter();
  auto inputs =
      llvm::map_to_vector(tensors, [](Val tensor) { return walk(tensor); });
  Val state = buildGeneric(e, rankOf(tensors.front()), inputs,
                           walk(createFilled({}, initial)), step)[0];
  return readElement(e, state);
}

static Val findLargestFinite(Val tensor) {
  Emitter &e = tensor.getEmitter();
  return reduceAll(
      tensor, e.constant(e.getF64Type(), 0), [&](const Vals &elements) -> Vals {
        Val largest = elements[1];
        for (Val part : getParts(elements[0])) {
          Val size = getMagnitude(part);
          largest = max(select(size < HUGE_VAL, size, 0.0), largest);
        }
        return {largest};
      });
}

/// How far a float may be from `expected`. The error of a regrouped sum follows
/// the size of its terms, for which the largest expected value stands in.
static Val getAllowance(Import &op, StringRef name, Val expected) {
  Emitter &e = op.e;
  if (name == "check.expect_eq")
    return e.constant(e.getF64Type(), 0);
  Type type = elementTypeOf(expected);
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  auto part = cast<FloatType>(type);
  int64_t units = std::max<int64_t>(part.getWidth() == 16 ? 4 : 32,
                                    op.readInteger("max_ulp_difference", 0));
  double relative = std::ldexp(static_cast<double>(units),
                               1 - static_cast<int>(part.getFPMantissaWidth()));
  double absolute = name == "check.expect_close" ? 0 : kDefaultTolerance;
  if (Attribute stated = findAttribute(op.get(), "tolerance");
      stated &&
      op.expect(isa<FloatAttr>(stated), "needs a float as 'tolerance'"))
    absolute = cast<FloatAttr>(stated).getValueAsDouble();
  return findLargestFinite(expected) * relative + absolute;
}

static Val agree(Val actual, Val expected, Val allowance) {
  if (allowance.isNull())
    return compare("EQ", actual, expected, /*isTotal=*/false);
  Val all = actual.getEmitter().boolean(true);
  Vals actualParts = getParts(actual);
  for (auto [a, b] : llvm::zip_equal(actualParts, getParts(expected))) {
    Val areNaN = compare("NE", a, a, /*isTotal=*/false);
    areNaN = areNaN & compare("NE", b, b, /*isTotal=*/false);
    Val isNear = getMagnitude(a - b) <= allowance;
    all = all & (areNaN | isNear | (a == b));
  }
  return all;
}

void hlo::convertExpectation(Import &op) {
  StringRef name =
      cast<StringAttr>(findAttribute(op.get(), "call_target_name"));
  bool returnsVerdict = name == "check.eq";
  if (!op.expectTensors(2, returnsVerdict ? 1 : 0))
    return;
  Emitter &e = op.e;
  Val actual = op.getOperand(0), expected = op.getOperand(1);
  Type type = elementTypeOf(actual);
  op.expect(elementTypeOf(expected) == type, "needs operands of one type");
  if (!op.expectShape(actual, e.shapeOf(expected), "an operand"))
    return;

  Val allowance =
      type.isIntOrIndex() ? Val() : getAllowance(op, name, expected);
  Val numWrong = reduceAll({actual, expected}, e.constant(e.getI64Type(), 0),
                           [&](const Vals &elements) -> Vals {
                             Val isWrong =
                                 !agree(elements[0], elements[1], allowance);
                             return {elements[2] + isWrong.to(e.getI64Type())};
                           });
  Val holds = numWrong == 0;
  if (returnsVerdict)
    return op.replace(e.emit<tensor::FromElementsOp>(
        RankedTensorType::get({}, holds.getType()), holds.getValue()));
  emitCheck(holds, name + ": {} of {} elements differ",
            {numWrong, e.product(e.shapeOf(actual))});
  op.replace({});
}
