//===- SoftmaxExp.cpp - The exponential of a softmax ----------------------===//
//
// AVX-512 holds a table of 16 numbers in a register, and scales by a power of
// two in one instruction. With x = (n + j / 16) log(2) + r,
//
//   exp(x) = 2^n * table[j] * exp(r),   for |r| <= log(2) / 32,
//
// takes a polynomial of degree 2. In f64 the table has 8, and the degree is 6.
//
// To split x * log2(e) into its whole part and its fraction would be shorter
// still, but rounds that product. Far below the maximum, the error bound has no
// room for that.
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

/// The lanes of `x` that fill a register, and so the entries of the table.
static int64_t countLanes(Val x) {
  return 512 / x.getElementType().getIntOrFloatBitWidth();
}

/// x * 2^floor(exponent), by `vscalef`.
static Val scale(Val x, Val exponent) {
  constexpr int64_t kAllLanes = -1, kCurrentRounding = 4;
  Emitter &e = x.getEmitter();
  Vals operands = {x, exponent, x,
                   e.constant(e.getIntegerType(x.getWidth()), kAllLanes),
                   e.constant(e.getI32Type(), kCurrentRounding)};
  StringRef name = x.getElementType().isF32()
                       ? "llvm.x86.avx512.mask.scalef.ps.512"
                       : "llvm.x86.avx512.mask.scalef.pd.512";
  auto call = LLVM::CallIntrinsicOp::create(
      e, x.getType(), e.getStringAttr(name), toValues(operands));
  return e.wrap(call.getResult(0));
}

/// 2^(j / lanes) in lane j.
static Val getTable(Emitter &e, VectorType type) {
  int64_t lanes = type.getNumElements();
  auto powers =
      llvm::map_to_vector(llvm::seq(lanes), [&](int64_t j) -> Attribute {
        return e.getFloatAttr(
            type.getElementType(),
            std::exp2(static_cast<double>(j) / static_cast<double>(lanes)));
      });
  return e.emit<arith::ConstantOp>(DenseElementsAttr::get(type, powers));
}

/// Keeps the promises of `expNonPositive`, on whole registers.
static Val expByTable(const Machine &machine, Val x) {
  Emitter &e = x.getEmitter();
  int64_t lanes = countLanes(x);
  if (int64_t half = x.getWidth() / 2; half >= lanes) {
    Val low = expByTable(machine, sliceLanes(x, 0, half));
    Val high = expByTable(machine, sliceLanes(x, half, half));
    return concatLanes({low}, {high})[0];
  }
  bool isSingle = x.getElementType().isF32();
  // The bits of fraction in a sum with this are j.
  double magic = isSingle ? 0x1.8p19 : 0x1.8p49;
  Val sum = fma(x, log2e, magic), exponent = sum - magic;
  Val r = e.emit<math::FmaOp>(exponent, e.constant(x.getType(), -ln2), x);
  constexpr double kRestOfLn2 = 2.3190468138462996e-17;
  if (!isSingle)
    r = fma(exponent, -kRestOfLn2, r);
  Val j = sum.bitcast(e.getIntegerType(isSingle ? 32 : 64)) & (lanes - 1);
  Val power = machine.permute(getTable(e, cast<VectorType>(x.getType())), j);
  // Minimax fits to exp(r) that are exact at 0: 4.3e-7, 9.3e-16.
  Val rest = polynomial(r, {1, 1.0000585, 0.49999985},
                        {1, 1.0000000000001434, 0.5000000000000461,
                         0.16666666605516817, 0.041666666542715974,
                         0.008333985036549913, 0.001388988332750376});
  double lowest = (isSingle ? -125 : -1021) * ln2;
  return select(x < lowest, 0, scale(power * rest, exponent));
}

Val SoftmaxMath::weigh(Val x, Val max) const {
  Val difference = x - max;
  if (machine.callsAVX512() && difference.getWidth() >= countLanes(difference))
    return expByTable(machine, difference);
  return machine.hasFMA() ? expNonPositiveWithFMA(difference)
                          : expNonPositive(difference);
}
