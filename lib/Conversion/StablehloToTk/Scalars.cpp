//===- Scalars.cpp - StableHLO's arithmetic on one element ----------------===//

#include "Scalars.h"

#include "Attributes.h"
#include "Emit/Element.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

static Type makeSignless(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  return integer ? IntegerType::get(type.getContext(), integer.getWidth())
                 : type;
}

static bool isUnsigned(Type type) {
  return type.isUnsignedInteger() || type.isInteger(1);
}

Val hlo::castSign(Val value, Type type) {
  Emitter &e = value.getEmitter();
  if (auto cast = value.getValue().getDefiningOp<UnrealizedConversionCastOp>();
      cast && cast->getNumOperands() == 1 &&
      cast->getOperand(0).getType() == type)
    return e.wrap(cast->getOperand(0));
  if (value.getType() == type)
    return value;
  return e.wrap(UnrealizedConversionCastOp::create(e, type, value.getValue())
                    .getResult(0));
}

Val hlo::dropSign(Val value) {
  return castSign(value, makeSignless(value.getType()));
}

Val hlo::buildConstant(Emitter &e, Attribute value, Type type) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    auto parts = cast<ArrayAttr>(value);
    Val real = buildConstant(e, parts[0], complex.getElementType());
    Val imaginary = buildConstant(e, parts[1], complex.getElementType());
    return e.emit<complex::CreateOp>(type, real, imaginary);
  }
  if (auto integer = dyn_cast<IntegerAttr>(value))
    value = e.getIntegerAttr(makeSignless(type), integer.getValue());
  return castSign(e.wrap(arith::ConstantOp::create(e, cast<TypedAttr>(value))),
                  type);
}

Val hlo::buildNumber(Emitter &e, int64_t number, Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return convert(buildNumber(e, number, complex.getElementType()), type);
  return castSign(e.constant(makeSignless(type), number), type);
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

/// A float that is narrower than f32 as one, which holds it exactly.
static Val widenFloat(Val value) {
  return value.getType().getIntOrFloatBitWidth() < 32
             ? value.to(value.getEmitter().getF32Type())
             : value;
}

static Val saturate(Val value, IntegerType type) {
  Emitter &e = value.getEmitter();
  Type bits = makeSignless(type);
  int width = static_cast<int>(type.getWidth());
  bool hasSign = !type.isUnsigned();
  // Both limits are powers of two or 0, so they are exact.
  double end = std::ldexp(1.0, width - hasSign), begin = hasSign ? -end : 0;
  value = widenFloat(value);
  Val isAbove = value >= end;
  Val inside = select(value < end, max(value, begin), 0.0);
  Val integer =
      hasSign ? inside.to(bits) : e.emit<arith::FPToUIOp>(bits, inside);
  APInt largest = llvm::APSInt::getMaxValue(width, !hasSign);
  return select(isAbove,
                buildConstant(e, e.getIntegerAttr(bits, largest), bits),
                integer);
}

Val hlo::convert(Val value, Type type) {
  Emitter &e = value.getEmitter();
  Type from = value.getType();
  if (from == type)
    return value;
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    Vals parts = isa<ComplexType>(from) ? ElementType(from).unpack(value)
                                        : Vals{value, e.constant(part, 0)};
    Val real = convert(parts[0], part), imaginary = convert(parts[1], part);
    return e.emit<complex::CreateOp>(type, real, imaginary);
  }
  if (isa<ComplexType>(from))
    return convert(e.emit<complex::ReOp>(value), type);
  if (type.isInteger(1))
    return dropSign(value) != 0;
  if (from.isIndex())
    return convert(value.to(e.getI64Type()), type);
  if (type.isIndex())
    return convert(value, e.getI64Type()).to(type);

  if (isa<FloatType>(from))
    return isa<FloatType>(type)
               ? widenFloat(value).to(type)
               : castSign(saturate(value, cast<IntegerType>(type)), type);
  Type bits = makeSignless(type);
  value = dropSign(value);
  if (isUnsigned(from) && isa<FloatType>(type))
    return e.emit<arith::UIToFPOp>(type, value);
  if (isUnsigned(from) &&
      type.getIntOrFloatBitWidth() > from.getIntOrFloatBitWidth())
    return castSign(e.emit<arith::ExtUIOp>(bits, value), type);
  return castSign(value.to(bits), type);
}

Val hlo::toSigned(Val integer, Type type) {
  Val converted = convert(integer, type);
  if (!integer.getType().isUnsignedInteger(64))
    return converted;
  return select(converted < 0, std::numeric_limits<int64_t>::max(), converted);
}

Val hlo::toIndex(Val integer) {
  return toSigned(integer, integer.getEmitter().getIndexType());
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

namespace {
/// The upstream op for each class of element; empty where the legaliser is left
/// to spell it out.
struct Rule {
  StringRef mnemonic;
  size_t numOperands;
  StringRef forFloat, forSigned, forUnsigned, forBoolean, forComplex;
};
} // namespace

// clang-format off
static constexpr Rule kRules[] = {
    {"add", 2, "arith.addf", "arith.addi", "arith.addi", "arith.ori", "complex.add"},
    {"subtract", 2, "arith.subf", "arith.subi", "arith.subi", "", "complex.sub"},
    {"multiply", 2, "arith.mulf", "arith.muli", "arith.muli", "arith.andi", "complex.mul"},
    {"divide", 2, "arith.divf", "", "", "", "complex.div"},
    {"maximum", 2, "arith.maximumf", "arith.maxsi", "arith.maxui", "arith.ori", ""},
    {"minimum", 2, "arith.minimumf", "arith.minsi", "arith.minui", "arith.andi", ""},
    {"and", 2, "", "arith.andi", "arith.andi", "arith.andi", ""},
    {"or", 2, "", "arith.ori", "arith.ori", "arith.ori", ""},
    {"xor", 2, "", "arith.xori", "arith.xori", "arith.xori", ""},
    {"power", 2, "math.powf", "", "", "", ""},
    {"negate", 1, "arith.negf", "", "", "", "complex.neg"},
    {"abs", 1, "math.absf", "math.absi", "", "", ""},
    {"exponential", 1, "math.exp", "", "", "", ""},
    {"log", 1, "math.log", "", "", "", ""},
    {"log_plus_one", 1, "math.log1p", "", "", "", ""},
    {"sqrt", 1, "math.sqrt", "", "", "", "complex.sqrt"},
    {"tanh", 1, "math.tanh", "", "", "", ""},
};
// clang-format on

static StringRef getUpstreamName(const Rule &rule, Type type) {
  if (isa<ComplexType>(type))
    return rule.forComplex;
  if (isa<FloatType>(type))
    return rule.forFloat;
  if (type.isInteger(1))
    return rule.forBoolean;
  return type.isUnsignedInteger() ? rule.forUnsigned : rule.forSigned;
}

Val hlo::compute(StringRef mnemonic, ArrayRef<Val> operands) {
  const Rule *rule = llvm::find_if(kRules, [&](const Rule &rule) {
    return rule.mnemonic == mnemonic && rule.numOperands == operands.size();
  });
  if (rule == std::end(kRules))
    return {};
  Type type = operands.front().getType();
  StringRef name = getUpstreamName(*rule, type);
  if (name.empty())
    return {};

  Emitter &e = operands.front().getEmitter();
  OperationState state(e.getLoc(), name);
  for (Val operand : operands)
    state.addOperands(dropSign(operand).getValue());
  state.addTypes(makeSignless(type));
  Operation *op = e.OpBuilder::create(state);
  SmallVector<Value> folded;
  if (failed(e.tryFold(op, folded)) || folded.empty())
    return castSign(e.wrap(op->getResult(0)), type);
  op->erase();
  return castSign(e.wrap(folded.front()), type);
}

/// An integer that sorts as the float does.
static Val getTotalOrderKey(Val value) {
  unsigned width = value.getType().getIntOrFloatBitWidth();
  Val bits = value.bitcast(value.getEmitter().getIntegerType(width));
  return bits ^ unsignedShiftRight(bits >> (width - 1), 1);
}

Val hlo::compare(StringRef direction, Val lhs, Val rhs, bool isTotal) {
  std::string predicate = direction.lower();
  if (!llvm::is_contained({"eq", "ne", "lt", "le", "gt", "ge"}, predicate) ||
      isa<ComplexType>(lhs.getType()))
    return {};
  if (lhs.isFloat() && isTotal) {
    lhs = getTotalOrderKey(lhs);
    rhs = getTotalOrderKey(rhs);
  }

  Emitter &e = lhs.getEmitter();
  if (lhs.isFloat())
    return e.emit<arith::CmpFOp>(
        *arith::symbolizeCmpFPredicate((predicate == "ne" ? "u" : "o") +
                                       predicate),
        lhs, rhs);
  if (predicate != "eq" && predicate != "ne")
    predicate.insert(0, isUnsigned(lhs.getType()) ? "u" : "s");
  lhs = dropSign(lhs);
  rhs = dropSign(rhs);
  return e.emit<arith::CmpIOp>(*arith::symbolizeCmpIPredicate(predicate), lhs,
                               rhs);
}

static Val computeUnary(StringRef mnemonic, Val operand, Type type) {
  Emitter &e = operand.getEmitter();
  Type from = operand.getType();
  if (mnemonic == "convert")
    return convert(operand, type);
  if (mnemonic == "reshape" || mnemonic == "broadcast_in_dim")
    return operand;
  if (mnemonic == "not" && from.isInteger())
    return castSign(dropSign(operand) ^ -1, from);
  if (mnemonic == "real" && isa<ComplexType>(from))
    return e.emit<complex::ReOp>(operand);
  if (mnemonic == "imag" && isa<ComplexType>(from))
    return e.emit<complex::ImOp>(operand);
  if (mnemonic == "bitcast_convert" && from.isIntOrFloat() &&
      type.isIntOrFloat() &&
      from.getIntOrFloatBitWidth() == type.getIntOrFloatBitWidth())
    return castSign(dropSign(operand).bitcast(makeSignless(type)), type);
  return compute(mnemonic, operand);
}

Val hlo::computeElement(Operation *op, ArrayRef<Val> operands) {
  StringRef mnemonic = getMnemonic(op);
  Type type = getElementTypeOrSelf(op->getResult(0));
  auto haveOneType = [](ArrayRef<Val> values) {
    return values.size() == 2 && values[0].getType() == values[1].getType();
  };
  auto getKeyword = [&](StringRef name) {
    return parseKeyword(findAttribute(op, name)).value_or("");
  };
  Val result;
  if (operands.size() == 1)
    result = computeUnary(mnemonic, operands[0], type);
  else if (haveOneType(operands))
    result =
        mnemonic == "compare"
            ? compare(getKeyword("comparison_direction"), operands[0],
                      operands[1], getKeyword("compare_type") == "TOTALORDER")
            : compute(mnemonic, operands);
  else if (mnemonic == "select" && operands.size() == 3 &&
           operands[0].getType().isSignlessInteger(1) &&
           haveOneType(operands.drop_front()))
    result = select(operands[0], operands[1], operands[2]);
  return !result.isNull() && result.getType() == type ? result : Val();
}
