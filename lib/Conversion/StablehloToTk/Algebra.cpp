//===- Algebra.cpp - fft, cholesky and triangular_solve as plain loops ----===//
//
// Each is its textbook definition, in f64.
//
//===----------------------------------------------------------------------===//

#include "Import.h"
#include "Scalars.h"
#include "Tensors.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <complex>

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;
using reference::extractWide;
using reference::insertRounded;

static bool expectInexact(Import &op) {
  auto isInexact = [](Type type) {
    return isa<FloatType, ComplexType>(getElementTypeOrSelf(type));
  };
  return op.expect(llvm::all_of(op->getOperandTypes(), isInexact),
                   "needs floats or complex numbers");
}

static Vals scale(ArrayRef<Val> number, Val factor) {
  return llvm::map_to_vector<4>(number,
                                [&](Val part) { return part * factor; });
}

//===----------------------------------------------------------------------===//
// fft
//===----------------------------------------------------------------------===//

/// A transform takes the square of its length.
static constexpr int64_t kLongestTransform = 1 << 20;

namespace {
/// A Fourier transform of `length` along `dim`, of which `count` results are
/// wanted.
struct Transform {
  Val apply(Val input) const;
  /// A constant, since a GPU has no sine in f64.
  Value buildRootsOfUnity(Emitter &e, Type type) const;

  int64_t dim, length, count;
  bool isInverse;
  /// The input is the first half of a real signal's spectrum.
  bool isHalved = false;
};
} // namespace

Value Transform::buildRootsOfUnity(Emitter &e, Type type) const {
  double step =
      (isInverse ? 2 : -2) * llvm::numbers::pi / static_cast<double>(length);
  SmallVector<std::complex<double>> roots;
  for (int64_t i : llvm::seq(length))
    roots.push_back(std::polar(1.0, step * static_cast<double>(i)));
  return arith::ConstantOp::create(
      e, DenseElementsAttr::get(RankedTensorType::get(length, type),
                                ArrayRef(roots)));
}

Val Transform::apply(Val input) const {
  Emitter &e = input.getEmitter();
  Type f64 = e.getF64Type();
  ElementType wide(ComplexType::get(f64));
  Value roots = buildRootsOfUnity(e, wide.getType());
  Vals shape = e.shapeOf(input);
  Val numTerms = std::exchange(shape[dim], e.index(count));
  return generate(e, shape, wide.getType(), {}, [&](const Vals &) -> Vals {
    Vals position = getLoopIndices(e, shape.size());
    Val frequency = position[dim];
    Vals sum =
        e.loop(0, numTerms, 1, wide.getZero(e), [&](Val i, const Vals &sum) {
          position[dim] = i;
          Vals term =
              wide.unpack(convert(extract(e, input, position), wide.getType()));
          if (isHalved)
            term = scale(term, select((i == 0) | (i * 2 == length),
                                      e.constant(f64, 1), 2));
          Val turn = i * frequency % std::max<int64_t>(length, 1);
          return add(sum, multiply(term, extractWide(e, roots, turn)));
        });
    return {
        wide.pack(isInverse ? scale(sum, 1 / e.constant(f64, length)) : sum)};
  })[0];
}

void hlo::convertFft(Import &op) {
  std::string kind = op.readKeyword("fft_type");
  Integers lengths = op.readIntegers("fft_length");
  op.expect(llvm::is_contained({"FFT", "IFFT", "RFFT", "IRFFT"}, kind),
            "has an unknown fft_type '" + kind + "'");
  if (!op.expectTensors(1, 1) || !expectInexact(op))
    return;
  Emitter &e = op.e;
  Val tensor = op.getOperand(0);
  Vals shape = e.shapeOf(tensor);
  int64_t last = rankOf(tensor) - 1, first = last + 1 - llvm::size(lengths);
  for (int64_t length : lengths)
    op.expect(length >= 0 && length <= kLongestTransform,
              "has a length of " + Twine(length) + ", but the limit is " +
                  Twine(kLongestTransform));
  if (!op.expect(first >= 0 && first <= last,
                 "needs the sizes of its last dimensions as fft_length"))
    return;

  bool isInverse = kind.front() == 'I', isHalved = kind == "IRFFT";
  int64_t length = lengths.back(), half = std::min(length / 2 + 1, length);
  for (auto [dim, size] : llvm::zip_equal(llvm::seq(first, last + 1), lengths))
    shape[dim] = e.index(dim == last && isHalved ? half : size);
  if (!op.expectShape(tensor, shape, "an operand"))
    return;
  for (auto [dim, size] : llvm::zip(llvm::seq(first, last), lengths))
    tensor = Transform{dim, size, size, isInverse}.apply(tensor);
  Transform alongLast = {last, length, kind == "RFFT" ? half : length,
                         isInverse, isHalved};
  op.replace(convertElements(alongLast.apply(tensor),
                             op.getResultType().getElementType()));
}

//===----------------------------------------------------------------------===//
// Triangular matrices
//===----------------------------------------------------------------------===//

static Vals locate(ArrayRef<Val> batch, Val row, Val column, bool transposed) {
  return concat({batch, transposed ? column : row, transposed ? row : column});
}

static bool expectSquare(Import &op, Val matrix) {
  Vals shape = op.e.shapeOf(matrix);
  return op.expect(shape.size() >= 2, "needs matrices") &&
         op.expect(shape.end()[-2] == shape.back(),
                   "needs square matrices, but has {} by {}",
                   ArrayRef(shape).take_back(2));
}

/// `start` less the sum of `getTerm` over [begin, end).
static Vals subtractAll(const Vals &start, Term begin, Term end,
                        function_ref<Vals(Val)> getTerm) {
  return start.front().getEmitter().loop(
      begin, end, 1, start, [&](Val i, const Vals &rest) {
        Vals term = getTerm(i);
        for (auto [part, total] : llvm::zip_equal(term, rest))
          part = total - part;
        return term;
      });
}

static Vals divide(ArrayRef<Val> dividend, ArrayRef<Val> divisor) {
  if (divisor.size() == 1)
    return {dividend[0] / divisor[0]};
  return scale(multiply(dividend, conjugate(divisor)),
               1.0 / multiply(divisor, conjugate(divisor))[0]);
}

static Val createWideZeros(Val like) {
  Emitter &e = like.getEmitter();
  Type wide = reference::widen(ElementType::of(like)).getType();
  return createFilled(e.shapeOf(like), buildNumber(e, 0, wide));
}

void hlo::convertCholesky(Import &op) {
  // The upper factor is the transpose of the lower factor of the transpose.
  bool isUpper = op.readInteger("lower", 0) == 0;
  if (!op.expectTensors(1, 1) || !expectInexact(op) ||
      !expectSquare(op, op.getOperand(0)))
    return;
  Emitter &e = op.e;
  Val a = op.getOperand(0);
  auto factorRow = [&](ArrayRef<Val> position, const Vals &before) {
    Val i = position.back();
    auto at = [&](Val row, Val column) {
      return locate(position.drop_back(), row, column, isUpper);
    };
    return e.loop(0, i + 1, 1, before, [&](Val j, const Vals &factor) -> Vals {
      auto get = [&](Val row, Val column) {
        return extractWide(e, factor[0], at(row, column));
      };
      Vals rest = subtractAll(extractWide(e, a, at(i, j)), 0, j, [&](Val k) {
        Vals left = get(i, k);
        return multiply(left, conjugate(get(j, k)));
      });
      Vals root(rest.size(), e.constant(e.getF64Type(), 0));
      root[0] = e.emit<math::SqrtOp>(rest[0].getValue());
      return {insertRounded(selectParts(i == j, root, divide(rest, get(j, j))),
                            factor[0], at(i, j))};
    });
  };
  Vals rows = e.shapeOf(a);
  rows.pop_back();
  op.replace(convertElements(
      forEachPosition(e, rows, {createWideZeros(a)}, factorRow)[0],
      elementTypeOf(a)));
}

void hlo::convertTriangularSolve(Import &op) {
  std::string transposition = op.readKeyword("transpose_a");
  bool isRight = op.readInteger("left_side") == 0;
  bool hasUnitDiagonal = op.readInteger("unit_diagonal") != 0;
  // x a = b is solved as its transpose.
  bool transposesA = (transposition != "NO_TRANSPOSE") != isRight;
  bool isLower = (op.readInteger("lower") != 0) != transposesA;
  op.expect(llvm::is_contained({"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"},
                               transposition),
            "has an unknown transpose_a '" + transposition + "'");
  if (!op.expectTensors(2, 1) || !expectInexact(op) ||
      !expectSquare(op, op.getOperand(0)))
    return;
  Emitter &e = op.e;
  Val a = op.getOperand(0), b = op.getOperand(1);
  if (!op.expect(rankOf(a) == rankOf(b) && elementTypeOf(a) == elementTypeOf(b),
                 "needs operands of one rank and element type"))
    return;
  Vals batch = e.shapeOf(a);
  Val size = batch.back(), numColumns = e.shapeOf(b).end()[isRight ? -2 : -1];
  batch.pop_back_n(2);
  if (!op.expectShape(b, locate(batch, size, numColumns, isRight), "b"))
    return;

  auto solveOne = [&](ArrayRef<Val> position, const Vals &x) -> Vals {
    ArrayRef<Val> matrix = position.drop_back(2);
    Val step = position.end()[-2], i = isLower ? step : size - 1 - step;
    auto at = [&](Val row) {
      return locate(matrix, row, position.back(), isRight);
    };
    auto getCoefficient = [&](Val k) {
      Vals number = extractWide(e, a, locate(matrix, i, k, transposesA));
      return transposition == "ADJOINT" ? conjugate(number) : number;
    };
    Vals rest = subtractAll(extractWide(e, b, at(i)), 0, step, [&](Val solved) {
      Val k = isLower ? solved : size - 1 - solved;
      Vals coefficient = getCoefficient(k);
      return multiply(coefficient, extractWide(e, x[0], at(k)));
    });
    return {insertRounded(
        hasUnitDiagonal ? rest : divide(rest, getCoefficient(i)), x[0], at(i))};
  };
  op.replace(
      convertElements(forEachPosition(e, concat({batch, size, numColumns}),
                                      {createWideZeros(b)}, solveOne)[0],
                      elementTypeOf(b)));
}
