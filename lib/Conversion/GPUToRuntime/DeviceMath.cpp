//===- DeviceMath.cpp - Math in kernels, without libdevice ----------------===//

#include "Lowering.h"

#include "Emit/Element.h"
#include "Emit/Math.h"
#include "Kernel/GPU/Device.h"
#include "Kernel/GPU/Instructions.h"
#include "Transforms/Math/ExpandMath.h"
#include "Transforms/Math/HalfFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <limits>

using namespace mlir;
using namespace mlir::tk;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();
static constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

static Val roundToEven(Val x) {
  return x.getEmitter().emit<math::RoundEvenOp>(x);
}

static Val root(Val x) { return x.getEmitter().emit<math::SqrtOp>(x); }

static Val withSignOf(Val sign, Term magnitude) {
  Emitter &e = sign.getEmitter();
  return e.emit<math::CopySignOp>(e.constant(sign.getType(), magnitude), sign);
}

/// C's pow. In f64 it errs by up to 700 units in the last place, which is far
/// below what an f32 can show.
static Val power(Val x, Val y) {
  Val magnitude = exp(y * log(abs(x)));
  Val isInteger = roundToEven(y) == y;
  Val isOdd = isInteger & (roundToEven(y * 0.5) != y * 0.5);
  Val result = select(isOdd, withSignOf(x, magnitude), magnitude);
  result = select((x < 0) & (x > -kInfinity) & !isInteger, kNaN, result);
  Val isOne = (y == 0) | (x == 1) | ((x == -1) & (abs(y) == kInfinity));
  return select(isOne, 1, result);
}

/// Exponentiation by squaring. A negative power truncates towards zero.
static Val integerPower(Val base, Val exponent) {
  Emitter &e = base.getEmitter();
  unsigned bits = base.getElementType().getIntOrFloatBitWidth();
  Val result =
      e.loop(0, bits, 1, {e.constant(base.getType(), 1), base, exponent},
             [](Val, const Vals &v) -> Vals {
               return {select((v[2] & 1) != 0, v[0] * v[1], v[0]), v[1] * v[1],
                       unsignedShiftRight(v[2], 1)};
             })[0];
  return select((exponent < 0) & (base != 1) & (base != -1), 0, result);
}

/// sin(x + quarters * pi / 2), for an f64 that holds an f32.
static Val sine(Val x, int quarters) {
  // 2 / pi in pieces of 28 bits, so that each product with x is exact, and so
  // is dropping its whole turns.
  static constexpr double kPieces[] = {
      0xA2F9836p-28,  0xE4E4415p-56,  0x29FC275p-84, 0x7D1F534p-112,
      0xDDC0DB6p-140, 0x295993Cp-168, 0x439041Fp-196};
  Emitter &e = x.getEmitter();
  Val quadrant = e.constant(x.getType(), quarters);
  Val rest = e.constant(x.getType(), 0);
  for (double piece : kPieces) {
    Val product = x * piece;
    rest = rest + (product - 4 * roundToEven(product * 0.25));
    quadrant = quadrant + roundToEven(rest);
    rest = rest - roundToEven(rest);
  }
  quadrant = quadrant - 4 * roundToEven(quadrant * 0.25);

  // Taylor's series, to well past an f32's precision for |angle| <= pi / 4.
  Val angle = rest * (llvm::numbers::pi / 2), square = angle * angle;
  auto series = [&](int degree) {
    Val sum = e.constant(x.getType(), 1);
    for (int n = degree; n > 1; n -= 2)
      sum = fma(sum, square * (-1.0 / (n * (n - 1))), 1);
    return sum;
  };
  Val value = select(abs(quadrant) == 1, series(12), angle * series(11));
  value = select((quadrant == 0) | (quadrant == 1), value, -value);
  return quarters ? value : select(x == 0, x, value);
}

static Val arctangent(Val x) {
  // Three halvings of the angle leave at most pi / 16 to Taylor's series.
  Val t = select(abs(x) > 1e100, withSignOf(x, 1e100), x);
  for (int i = 0; i < 3; ++i)
    t = t / (1 + root(fma(t, t, 1)));
  Val sum = x.getEmitter().constant(x.getType(), 0);
  for (int n = 15; n > 0; n -= 2)
    sum = fma(sum, -(t * t), 1.0 / n);
  return 8 * t * sum;
}

/// C's atan2.
static Val angleOf(Val y, Val x) {
  Val slope = select(abs(y) == abs(x), select(y == 0, y, 1), y / x);
  Val angle = arctangent(abs(slope));
  return withSignOf(
      y, select(withSignOf(x, 1) < 0, llvm::numbers::pi - angle, angle));
}

/// C's fmod, for f64s that hold f32s. It is long division by digits of 28 bits,
/// so that each product is exact. Ten of them hold any quotient.
static Val remainderOf(Val x, Val y) {
  Val rest = abs(x), unit = abs(y) * 0x1p280;
  for (int i = 0; i < 10; ++i) {
    unit = unit * 0x1p-28;
    Val digit = x.getEmitter().emit<math::FloorOp>(rest / unit);
    rest = select(rest < unit, rest, rest - digit * unit);
  }
  return withSignOf(x, rest);
}

using Formula = Val (*)(const Vals &);

/// A formula in f64 for `op`, if that is more than its result can show.
static Formula getFormula(Operation *op) {
  using X = const Vals &;
  Formula formula =
      TypeSwitch<Operation *, Formula>(op)
          .Case<math::FPowIOp, math::PowFOp>(
              [](auto) { return [](X x) { return power(x[0], x[1]); }; })
          .Case([](math::Atan2Op) {
            return [](X x) { return angleOf(x[0], x[1]); };
          })
          .Case([](arith::RemFOp) {
            return [](X x) { return remainderOf(x[0], x[1]); };
          })
#define FORMULA(OP, VALUE)                                                     \
  Case([](math::OP) {                                                          \
    return [](X operands) {                                                    \
      Val x = operands.front();                                                \
      return VALUE;                                                            \
    };                                                                         \
  })
          .FORMULA(SinOp, sine(x, 0))
          .FORMULA(CosOp, sine(x, 1))
          .FORMULA(TanOp, sine(x, 0) / sine(x, 1))
          .FORMULA(AsinOp, arctangent(x / root(1 - x * x)))
          .FORMULA(AcosOp, 2 * arctangent(root((1 - x) / (1 + x))))
          .FORMULA(AtanOp, arctangent(x))
          .FORMULA(SinhOp, withSignOf(x, (expm1(x) - expm1(-x)) / 2))
          .FORMULA(CoshOp, (exp(x) + exp(-x)) / 2)
          .FORMULA(
              AsinhOp,
              withSignOf(x, log1p(abs(x) + abs(x) / (1 / abs(x) +
                                                     root(1 + 1 / (x * x))))))
          .FORMULA(AcoshOp, log(x + root(x - 1) * root(x + 1)))
          .FORMULA(AtanhOp, withSignOf(x, (log1p(x) - log1p(-x)) / 2))
          .FORMULA(CbrtOp, withSignOf(x, exp(log(abs(x)) / 3)))
#undef FORMULA
          .Default(nullptr);
  return formula && getElementTypeOrSelf(op->getResult(0))
                            .getIntOrFloatBitWidth() <= 32
             ? formula
             : nullptr;
}

static void expand(Operation *op) {
  Emitter e(op);
  Value expansion;
  if (auto ipowi = dyn_cast<math::IPowIOp>(op))
    expansion = integerPower(e.wrap(ipowi.getLhs()), e.wrap(ipowi.getRhs()));
  else if (Formula formula = getFormula(op))
    expansion =
        formula(convertParts(e.wrapAll(op->getOperands()), e.getF64Type()))
            .to(getElementTypeOrSelf(op->getResult(0)));
  if (expansion)
    IRRewriter(e).replaceOp(op, expansion);
}

bool tk::needsMathLibrary(Operation *op) {
  // PTX has no remainder of floats, and LLVM's stand-in is inexact.
  return isa<arith::RemFOp, math::AcosOp, math::AcoshOp, math::AsinOp,
             math::AsinhOp, math::Atan2Op, math::AtanOp, math::AtanhOp,
             math::CbrtOp, math::CosOp, math::CoshOp, math::ErfcOp,
             math::FPowIOp, math::PowFOp, math::SinOp, math::SincosOp,
             math::SinhOp, math::TanOp>(op) &&
         !getFormula(op);
}

/// Every GPU converts f16, so hide that from a host that does not.
static void keepConversion(Operation *op) {
  IRRewriter rewriter(op);
  if (isa<arith::ExtFOp>(op))
    rewriter.replaceOpWithNewOp<LLVM::FPExtOp>(op, op->getResult(0).getType(),
                                               op->getOperand(0));
  else
    rewriter.replaceOpWithNewOp<LLVM::FPTruncOp>(op, op->getResult(0).getType(),
                                                 op->getOperand(0));
}

/// Each half of a word takes one instruction, where LLVM would take two.
static Val widenBFloatPairs(Val x) {
  Emitter &e = x.getEmitter();
  int64_t numPairs = x.getWidth() / 2;
  Val words =
      e.emit<vector::BitCastOp>(VectorType::get(numPairs, e.getI32Type()), x);
  Vals lanes;
  for (int64_t i : llvm::seq(numPairs)) {
    Val word = e.emit<vector::ExtractOp>(words, i);
    lanes.append({word << 16, word & ~0xffff});
  }
  return device::fromLanes(lanes).bitcast(e.getF32Type());
}

/// Leaves other shapes, and the widening of single lanes, to the host's way.
static void convertBFloats(Operation *op) {
  Emitter e(op);
  Val x = e.wrap(op->getOperand(0));
  auto vector = dyn_cast<VectorType>(x.getType());
  if (vector && (vector.getRank() != 1 || vector.getNumElements() == 1))
    return;
  if (isa<arith::TruncFOp>(op))
    IRRewriter(e).replaceOp(op, device::roundToBFloat(x).getValue());
  else if (x.getWidth() % 2 == 0)
    IRRewriter(e).replaceOp(op, widenBFloatPairs(x).getValue());
}

static bool isBFloat(Value value) {
  return getElementTypeOrSelf(value).isBF16();
}

LogicalResult tk::expandDeviceMath(Operation *root) {
  expandMath(root);
  root->walk(expand);
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    if (!needsMathLibrary(op))
      return success();
    return emitError(op->getLoc()) << "'" << op->getName() << "' of "
                                   << getElementTypeOrSelf(op->getResult(0))
                                   << " is not supported on the GPU";
  });
  if (result.wasInterrupted() ||
      failed(expandHalfFloats(root, /*convertsHalf=*/true,
                              /*convertsBFloat=*/true)))
    return failure();
  root->walk([](Operation *op) {
    if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
      return;
    if (isBFloat(op->getOperand(0)) || isBFloat(op->getResult(0)))
      convertBFloats(op);
    else if (LLVM::isCompatibleType(op->getResult(0).getType()))
      keepConversion(op);
  });
  return success();
}
