//===- Math.cpp - Elementary functions as plain arithmetic ----------------===//
//
// Each polynomial is a minimax fit, by Remez exchange, to the function and on
// the interval named beside it. It is weighted by its effect on the relative
// error of the result, and the figures are that error in f32 and in f64, before
// any rounding. Coefficients start at the constant term.
//
//===----------------------------------------------------------------------===//

#include "Math.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

using namespace mlir;
using namespace mlir::tk;
using llvm::numbers::ln2;
using llvm::numbers::log10e;
using llvm::numbers::log2e;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();
static constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

namespace {
/// The layout of f32 or f64.
struct Format {
  explicit Format(Val x)
      : type(x.getElementType()), isSingle(type.isF32()),
        bitsType(x.getEmitter().getIntegerType(isSingle ? 32 : 64)),
        fractionBits(isSingle ? 23 : 52), bias(isSingle ? 127 : 1023) {
    assert((isSingle || type.isF64()) && "expected f32 or f64");
  }

  Val bitsOf(Val x) const { return x.bitcast(bitsType); }
  /// The power of two whose exponent field is the low bits of `field`.
  Val powerOfTwo(Val field) const {
    return (field << fractionBits).bitcast(type);
  }

  Type type;
  bool isSingle;
  Type bitsType;
  int64_t fractionBits;
  int64_t bias;
};

/// A constant as high + low, where any exponent times `high` is exact.
struct Split {
  double high;
  double low;
};

/// A whole number n, as a float and, plus an offset, in the low bits of an
/// integer.
struct Exponent {
  Val value;
  Val bits;
};

/// x = n log(2) + remainder, with |remainder| <= log(2) / 2.
struct Reduced {
  Val exponentBits;
  Val remainder;
};

/// log(x) = exponent * log(2) + rest.
struct Logarithm {
  Val exponent;
  Val rest;
};
} // namespace

static Split splitLn2(const Format &format) {
  return format.isSingle ? Split{0x1.62e4p-1, 1.4286068203094173e-6}
                         : Split{0x1.62e42feep-1, 1.9082149292705877e-10};
}

Val tk::polynomial(Val x, ArrayRef<double> inSingle,
                   ArrayRef<double> inDouble) {
  ArrayRef<double> coefficients = Format(x).isSingle ? inSingle : inDouble;
  Val sum = x.getEmitter().constant(x.getType(), coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = fma(sum, x, coefficient);
  return sum;
}

// On a GPU, math.absf and math.copysign would be calls to libdevice.
Val tk::abs(Val x) {
  Format format(x);
  int64_t allButSign = llvm::maxIntN(format.bitsType.getIntOrFloatBitWidth());
  return (format.bitsOf(x) & allButSign).bitcast(format.type);
}

static Val withSignOf(Val x, Val magnitude) {
  Format format(x);
  Val sign = format.bitsOf(x) ^ format.bitsOf(abs(x));
  return (format.bitsOf(magnitude) | sign).bitcast(format.type);
}

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

/// Rounds x * scale by adding a number so large that no fraction is left.
static Exponent roundProduct(Val x, double scale, int64_t offset) {
  Format format(x);
  double magic = std::ldexp(1.5, static_cast<int>(format.fractionBits)) +
                 static_cast<double>(offset);
  Val sum = fma(x, scale, magic);
  return {sum - magic, format.bitsOf(sum)};
}

static Reduced reduce(Val x, int64_t offset) {
  auto [high, low] = splitLn2(Format(x));
  Exponent n = roundProduct(x, log2e, offset);
  return {n.bits, fma(n.value, -low, fma(n.value, -high, x))};
}

static Val expm1OfRemainder(Val r) {
  // (exp(r) - 1 - r) / r^2 for |r| <= log(2) / 2: 1.3e-8, 2.6e-19.
  Val tail = polynomial(
      r, {0.49999997, 0.16666543, 0.0416672, 0.008366538, 0.0013882521},
      {0.5, 0.16666666666666677, 0.04166666666666651, 0.008333333333321667,
       0.0013888888888962537, 0.00019841269886037224, 2.480158717231517e-05,
       2.7557244294556954e-06, 2.755740274466604e-07, 2.5109009146813398e-08,
       2.0875325789385015e-09});
  return fma(r * r, tail, r);
}

/// Limits x to where 2^(x / unit) has just reached 0 or infinity.
static Val clampExponent(Val x, double unit) {
  Format format(x);
  auto lowest = static_cast<double>(-format.bias - format.fractionBits - 1);
  auto highest = static_cast<double>(format.bias + 2);
  return clamp(x, lowest * unit, highest * unit);
}

/// exp(remainder) * 2^n, for `exponentBits` of n + 2 * bias. The power comes in
/// two halves, so that results overflow and underflow as they should.
static Val expOfReduced(Val exponentBits, Val remainder) {
  Format format(remainder);
  Val half = unsignedShiftRight(exponentBits, 1);
  return (expm1OfRemainder(remainder) + 1) * format.powerOfTwo(half) *
         format.powerOfTwo(exponentBits - half);
}

Val tk::exp(Val x) {
  auto [exponentBits, r] = reduce(clampExponent(x, ln2), 2 * Format(x).bias);
  return expOfReduced(exponentBits, r);
}

Val tk::exp2(Val x) {
  x = clampExponent(x, 1);
  Exponent n = roundProduct(x, 1, 2 * Format(x).bias);
  return expOfReduced(n.bits, (x - n.value) * ln2);
}

/// This is 2 exp(r) * 2^(n - 1). The first factor is above 1, and the second
/// is normal or, at the lowest n, zero: the product is never subnormal.
static Val fastExp(Val x, function_ref<Reduced(Val, int64_t)> reduce) {
  Format format(x);
  double lowest = static_cast<double>(1 - format.bias) * ln2;
  auto [exponentBits, r] = reduce(max(lowest, x), format.bias - 1);
  // 2 exp(r) for |r| <= log(2) / 2, exact at 0: 9.2e-8, 2.2e-16.
  Val doubled = polynomial(
      r, {2, 1.9999994, 0.99998296, 0.33335274, 0.083796196, 0.016580566},
      {2, 2.0000000000000112, 0.99999999999995948, 0.333333333331287,
       0.08333333333641449, 0.0166666667660955, 0.002777777705656943,
       0.0003968234589903142, 4.9603801475250404e-05, 5.527849166543626e-06,
       5.4983868986053334e-07});
  return doubled * format.powerOfTwo(exponentBits);
}

Val tk::expNonPositive(Val x) { return fastExp(x, reduce); }

Val tk::expUpTo(double limit, Val x) { return fastExp(min(limit, x), reduce); }

/// In f32, log(2) is off by so little that one term does, if the product is
/// exact.
static Reduced reduceWithFMA(Val x, int64_t offset) {
  Emitter &e = x.getEmitter();
  Exponent n = roundProduct(x, log2e, offset);
  return {n.bits,
          e.emit<math::FmaOp>(n.value, e.constant(x.getType(), -ln2), x)};
}

Val tk::expNonPositiveWithFMA(Val x) {
  return fastExp(x, Format(x).isSingle ? reduceWithFMA : reduce);
}

/// Past this, exp(-x) is lost beside 1, even in f64.
static constexpr double kNegligibleExp = 40;

Val tk::expm1(Val x) {
  Format format(x);
  double highest = static_cast<double>(format.bias + 1) * ln2 + 0.25;
  auto [exponentBits, r] =
      reduce(clamp(x, -kNegligibleExp, highest), format.bias - 1);
  // Half the result comes first, because 2^n may overflow where it does not.
  Val halfScale = format.powerOfTwo(exponentBits);
  Val half = fma(halfScale, expm1OfRemainder(r), halfScale - 0.5);
  return select(abs(x) < 0x1p-60, x, half + half);
}

Val tk::tanh(Val x) {
  // tanh(x) = m / (m + 2), with m = exp(2x) - 1.
  Format format(x);
  auto [exponentBits, r] = reduce(min(kNegligibleExp, abs(x) * 2), format.bias);
  Val scale = format.powerOfTwo(exponentBits);
  Val m = fma(scale, expm1OfRemainder(r), scale - 1);
  return withSignOf(x, m / (m + 2));
}

Val tk::erf(Val x) {
  Val a = min(Format(x).isSingle ? 4 : 6, abs(x));
  // erf(a) / a - 1, in a^2, for a <= 1: 4e-8, 7.3e-18.
  Val excess = polynomial(a * a,
                          {0.12837912, -0.37612325, 0.1128018, -0.02671131,
                           0.00491755, -0.0005631415},
                          {0.12837916709551256, -0.3761263890318352,
                           0.11283791670944185, -0.026866170643111448,
                           0.005223977606118355, -0.0008548325929309444,
                           0.00012055293576760298, -1.4924712299428765e-05,
                           1.6447131540205916e-06, -1.6206313523357156e-07,
                           1.3710979384834503e-08, -7.779466595809018e-10});
  // log(1 - erf(a)), in a - 1, from a = 1 until erf rounds to 1: 2e-9, 1.1e-17.
  Val logComplement = polynomial(
      a - 1,
      {-1.8496056, -2.638966, -0.84312755, -0.041458633, 0.009810667,
       -0.0017605029, 0.00016667777},
      {-1.8496055099332482, -2.638967514234767, -0.8431072563599032,
       -0.041561098014528265, 0.010033825063093542, -0.0019779004628232752,
       0.00023731329635847211, 2.6305193562844033e-05, -2.7216564807200086e-05,
       9.696456220279137e-06, -2.1579706055735424e-06, 2.2457765124205517e-07,
       4.707374017383563e-08, -2.9042264744813396e-08, 7.31181435159808e-09,
       -1.0976852636549117e-09, 9.524880752819154e-11, -3.692141438340157e-12});
  Val nearZero = fma(a, excess, a);
  return withSignOf(x,
                    select(a < 1, nearZero, 1 - expNonPositive(logComplement)));
}

//===----------------------------------------------------------------------===//
// Logarithms
//===----------------------------------------------------------------------===//

/// Only meaningful for a finite x > 0. `isNormal` promises that it is normal.
/// `excess` is x - 1, if that is known with more digits.
static Logarithm splitLogarithm(Val x, bool isNormal = false, Val excess = {}) {
  Format format(x);
  Emitter &e = x.getEmitter();
  auto constant = [&](double value) { return e.constant(x.getType(), value); };
  int shift = static_cast<int>(format.fractionBits);
  Val isSubnormal =
      isNormal ? e.boolean(false)
               : x < std::ldexp(1.0, static_cast<int>(1 - format.bias));
  Val normal = select(isSubnormal, x * std::ldexp(1.0, shift), x);

  // normal = 2^n (1 + f), with sqrt(1/2) <= 1 + f < sqrt(2).
  Val lowest = format.bitsOf(constant(llvm::numbers::inv_sqrt2));
  Val bits = format.bitsOf(normal) + (format.bitsOf(constant(1)) - lowest);
  Val fraction = bits & ((int64_t{1} << shift) - 1);
  Val f = (fraction + lowest).bitcast(format.type) - 1;
  Val field = unsignedShiftRight(bits, shift).to(e.getI32Type());
  Val exponent = field.to(format.type) -
                 select(isSubnormal, format.bias + shift,
                        constant(static_cast<double>(format.bias)));
  if (!excess.isNull())
    f = select(unsignedShiftRight(bits, shift) == format.bias, excess, f);

  // log(1 + f) = 2 atanh(s) = 2s + s z tail(z), and 2s = f - s f.
  Val s = f / (f + 2);
  Val z = s * s;
  // (2 atanh(s) / s - 2) / z for |s| <= 3 - sqrt(8): 8.1e-10, 1.2e-18.
  Val tail =
      polynomial(z, {0.66666776, 0.3997754, 0.2987185},
                 {0.6666666666666734, 0.3999999999941436, 0.28571428742466626,
                  0.22222198564291218, 0.18183564825762905, 0.15314036876655768,
                  0.14796094949997024});
  return {exponent, fma(s, fma(z, tail, -f), f)};
}

/// exponent * factor + rest.
static Val addScaled(Val exponent, Split factor, Val rest) {
  return fma(exponent, factor.high, fma(exponent, factor.low, rest));
}

/// `logarithm` for a finite x > 0, and what any logarithm of x is otherwise.
static Val withLimits(Val x, Val logarithm) {
  Val outside = select(x == 0, -kInfinity, select(x < 0, kNaN, x));
  return select((x > 0) & (x < kInfinity), logarithm, outside);
}

Val tk::log(Val x) {
  auto [exponent, rest] = splitLogarithm(x);
  return withLimits(x, addScaled(exponent, splitLn2(Format(x)), rest));
}

Val tk::log1pOfNormal(Val x) {
  auto [exponent, rest] = splitLogarithm(x + 1, /*isNormal=*/true, x);
  return addScaled(exponent, splitLn2(Format(x)), rest);
}

Val tk::log2(Val x) {
  auto [exponent, rest] = splitLogarithm(x);
  return withLimits(x, fma(rest, log2e, exponent));
}

Val tk::log10(Val x) {
  auto [exponent, rest] = splitLogarithm(x);
  Split log10Of2 = Format(x).isSingle
                       ? Split{0x1.344p-2, 4.605038981195214e-6}
                       : Split{0x1.34413508p-2, 1.1451100898021838e-10};
  return withLimits(x, addScaled(exponent, log10Of2, rest * log10e));
}

Val tk::log1p(Val x) {
  Val sum = x + 1;
  auto [exponent, rest] = splitLogarithm(sum);
  // What the sum lost, times the slope of log.
  Val correction = (x - (sum - 1)) / sum;
  Val result = addScaled(exponent, splitLn2(Format(x)), rest + correction);
  return select(x == 0, x, withLimits(sum, result));
}
