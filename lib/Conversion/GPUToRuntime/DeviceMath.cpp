//===- DeviceMath.cpp - Math in kernels, without libdevice ----------------===//

#include "Lowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "tk/Conversion/Common/Element.h"
#include "tk/Conversion/ExpandMath/HalfFloats.h"
#include "tk/Conversion/ExpandMath/Math.h"

#include <limits>

using namespace mlir;
using namespace mlir::tk;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();
static constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

static Val roundToEven(Val x) {
  return x.getEmitter().emit<math::RoundEvenOp>(x);
}

/// C's pow. In f64 it errs by up to 700 units in the last place, which is far
/// below what an f32 can show.
static Val power(Val x, Val y) {
  Val magnitude = exp(y * log(abs(x)));
  // Drops the bits that are noise, so that 11^7, a tie, rounds to even.
  constexpr int64_t kNoise = 1 << 12;
  Val bits = magnitude.bitcast(x.getEmitter().getI64Type());
  Val cleaned = ((bits + kNoise / 2) & -kNoise).bitcast(x.getElementType());
  magnitude = select(magnitude < kInfinity, cleaned, magnitude);
  Val isInteger = roundToEven(y) == y;
  Val isOdd = isInteger & (roundToEven(y * 0.5) != y * 0.5);
  Val result = select(
      isOdd, x.getEmitter().emit<math::CopySignOp>(magnitude, x), magnitude);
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

/// Whether `op` has an expansion in f64 that is good for its narrower result.
static bool expandsInF64(Operation *op) {
  return isa<math::CosOp, math::FPowIOp, math::PowFOp, math::SinOp,
             math::TanOp>(op) &&
         getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth() <= 32;
}

static Val expandInF64(Emitter &e, Operation *op) {
  Vals x = convertParts(e.wrapAll(op->getOperands()), e.getF64Type());
  if (isa<math::SinOp>(op))
    return sine(x[0], 0);
  if (isa<math::CosOp>(op))
    return sine(x[0], 1);
  if (isa<math::TanOp>(op))
    return sine(x[0], 0) / sine(x[0], 1);
  return power(x[0], x[1]);
}

static void expand(Operation *op) {
  Emitter e(op);
  Value expansion;
  if (auto ipowi = dyn_cast<math::IPowIOp>(op))
    expansion = integerPower(e.wrap(ipowi.getLhs()), e.wrap(ipowi.getRhs()));
  else if (expandsInF64(op))
    expansion = expandInF64(e, op).to(getElementTypeOrSelf(op->getResult(0)));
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
         !expandsInF64(op);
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
      failed(expandHalfFloats(root, /*convertsHalf=*/true)))
    return failure();
  root->walk([](Operation *op) {
    if (isa<arith::ExtFOp, arith::TruncFOp>(op) &&
        LLVM::isCompatibleType(op->getResult(0).getType()))
      keepConversion(op);
  });
  return success();
}
