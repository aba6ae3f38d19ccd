//===- SoftmaxExp.cpp - The exponential of a softmax ----------------------===//
//
// AVX-512 holds a table of 16 numbers in a register, and scales by a power of
// two in one instruction. With x = (n + j / 16) log(2) + r,
//
//   exp(x) = 2^n * table[j] * exp(r),   for |r| <= log(2) / 32,
//
// takes a polynomial of degree 2. To split x * log2(e) into its whole part and
// its fraction would be shorter still, but rounds that product. Far below the
// maximum, the error bound has no room for that.
//
//===----------------------------------------------------------------------===//

#include "Softmax.h"

#include "Emit/Math.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::tk;
using llvm::numbers::ln2;
using llvm::numbers::log2e;

/// The lanes of f32 in a register, and so the entries of the table.
static constexpr int64_t kLanes = 16;

/// x * 2^floor(exponent), by `vscalefps`.
static Val scale(Val x, Val exponent) {
  constexpr int64_t kAllLanes = -1, kCurrentRounding = 4;
  Emitter &e = x.getEmitter();
  Vals operands = {x, exponent, x, e.constant(e.getI16Type(), kAllLanes),
                   e.constant(e.getI32Type(), kCurrentRounding)};
  auto call = LLVM::CallIntrinsicOp::create(
      e, x.getType(), e.getStringAttr("llvm.x86.avx512.mask.scalef.ps.512"),
      toValues(operands));
  return e.wrap(call.getResult(0));
}

/// 2^(j / 16) in lane j.
static Val getTable(Emitter &e) {
  auto powers = llvm::map_to_vector(llvm::seq(kLanes), [](int64_t j) {
    return static_cast<float>(std::exp2(static_cast<double>(j) / kLanes));
  });
  auto type = VectorType::get(kLanes, e.getF32Type());
  return e.emit<arith::ConstantOp>(
      DenseElementsAttr::get(type, ArrayRef(powers)));
}

/// Keeps the promises of `expNonPositive`, on whole registers of f32.
static Val expByTable(const Machine &machine, Val x) {
  Emitter &e = x.getEmitter();
  if (int64_t half = x.getWidth() / 2; half >= kLanes) {
    Val low = expByTable(machine, sliceLanes(x, 0, half));
    Val high = expByTable(machine, sliceLanes(x, half, half));
    return concatLanes({low}, {high})[0];
  }
  // A sum with this has four bits of fraction, and they are j.
  constexpr double kMagic = 0x1.8p19;
  Val sum = fma(x, log2e, kMagic), exponent = sum - kMagic;
  Val r = e.emit<math::FmaOp>(exponent, e.constant(x.getType(), -ln2), x);
  Val power =
      machine.permute(getTable(e), sum.bitcast(e.getI32Type()) & (kLanes - 1));
  // A minimax fit to exp(r) that is exact at 0: 4.3e-7.
  Val rest = fma(fma(r, 0.49999985, 1.0000585), r, 1);
  return select(x < -125 * ln2, 0, scale(power * rest, exponent));
}

Val SoftmaxMath::weigh(Val x, Val max) const {
  Val difference = x - max;
  if (machine.callsAVX512() && difference.getElementType().isF32() &&
      difference.getWidth() >= kLanes)
    return expByTable(machine, difference);
  return machine.hasFMA() ? expNonPositiveWithFMA(difference)
                          : expNonPositive(difference);
}
