//===- Attention.cpp - tm_tensor.attention --------------------------------===//
//
// softmax(scale * q k^T + mask) v, in f32 or wider. The scale is 1 / sqrt(d)
// unless it is given. A mask of i1 keeps a score where it is true, and a row
// with no score left gives zeros.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Tk/IR/ElementClasses.h"
#include "ForeignOp.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <limits>

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

namespace {
struct Attention {
  Value query, key, value;
  /// These may be null.
  Value mask;
  FloatAttr scale;
};
} // namespace

static FailureOr<Attention> read(ForeignOp op) {
  ValueRange inputs = op.getInputs(), outputs = op.getOutputs();
  if (failed(op.expectOperands((inputs.size() == 3 || inputs.size() == 4) &&
                                   outputs.size() == 1,
                               "three or four inputs and one output")))
    return failure();
  Attention attention{inputs[0], inputs[1], inputs[2],
                      inputs.size() == 4 ? inputs[3] : Value(),
                      op->getAttrOfType<FloatAttr>("scale")};
  if (!attention.scale && op->hasAttr("scale"))
    return op->emitOpError("expected 'scale' to be a float");
  int64_t rank = rankOf(attention.query);
  for (auto [i, operand] : llvm::enumerate(op->getOperands())) {
    RankedTensorType type = typeOf(operand);
    bool mayBeBoolean = attention.mask && i == 3;
    if (rank < 2 || type.getRank() != rank ||
        !(isFloat(type.getElementType()) ||
          (mayBeBoolean && type.getElementType().isSignlessInteger(1))))
      return op->emitOpError("expected float tensors of one rank, 2 or more, "
                             "but operand ")
             << i << " has type " << type;
  }

  ArrayRef<int64_t> query = typeOf(attention.query).getShape();
  auto expect = [&](StringRef what, Value tensor, int64_t rows,
                    int64_t columns) {
    SmallVector<int64_t> shape(query.drop_back(2));
    shape.append({rows, columns});
    return op.expectShape(what, tensor, shape);
  };
  int64_t queries = query[rank - 2];
  int64_t keys = typeOf(attention.key).getDimSize(rank - 2);
  if (failed(expect("the key", attention.key, keys, query.back())) ||
      failed(
          expect("the value", attention.value, keys, ShapedType::kDynamic)) ||
      (attention.mask &&
       failed(expect("the mask", attention.mask, queries, keys))) ||
      failed(expect("the output", outputs[0], queries,
                    typeOf(attention.value).getShape().back())))
    return failure();
  return attention;
}

/// The products of the matrices in the last two dimensions.
static Val multiplyMatrices(Val lhs, Val rhs, bool transposeRhs) {
  Emitter &e = lhs.getEmitter();
  Vals shape = e.shapeOf(lhs);
  size_t rank = shape.size();
  shape.back() = e.shapeOf(rhs)[transposeRhs ? rank - 2 : rank - 1];
  Value zeros = createFilled(shape, e.constant(elementTypeOf(lhs), 0.0));

  auto map = [&](size_t row, size_t column) {
    auto loops = llvm::to_vector(llvm::seq<unsigned>(rank - 2));
    loops.append({static_cast<unsigned>(row), static_cast<unsigned>(column)});
    return AffineMap::getMultiDimMapWithTargets(rank + 1, loops,
                                                e.getContext());
  };
  size_t m = rank - 2, n = rank - 1, k = rank;
  return e.wrap(
      linalg::ContractOp::create(
          e, zeros.getType(), ValueRange{lhs, rhs}, zeros,
          e.getAffineMapArrayAttr(
              {map(m, k), transposeRhs ? map(n, k) : map(k, n), map(m, n)}))
          .getResult(0));
}

Results tm_tensor::convertAttention(Emitter &e, ForeignOp op) {
  FailureOr<Attention> attention = read(op);
  if (failed(attention))
    return failure();
  Type resultType = elementTypeOf(op.getOutputs()[0]);
  Type type = resultType.isF64() ? e.getF64Type() : e.getF32Type();
  auto widen = [&](Value tensor) {
    return convertAsSigned(e.wrap(tensor), type);
  };

  Val query = widen(attention->query);
  Val products =
      multiplyMatrices(query, widen(attention->key), /*transposeRhs=*/true);
  SmallVector<Walk> inputs = {walk(products)};
  if (attention->mask)
    inputs.push_back(walk(attention->mask));
  Val scale = attention->scale
                  ? e.constant(type, attention->scale.getValueAsDouble())
                  : 1.0 / e.emit<math::SqrtOp>(
                              e.shapeOf(query).back().to(type).getValue());
  auto adjust = [&](const Vals &elements) -> Vals {
    Val score = elements[0] * scale;
    if (!attention->mask)
      return {score};
    Val mask = elements[1];
    return {mask.isFloat() ? score + mask.to(type)
                           : select(mask, score,
                                    -std::numeric_limits<double>::infinity())};
  };
  Value scores = generate(e, e.shapeOf(products), type, inputs, adjust)[0];

  Val weights = e.wrap(SoftmaxOp::create(e, scores, /*axis=*/-1, /*log=*/false,
                                         /*zero_if_masked=*/true));
  Val result = multiplyMatrices(weights, widen(attention->value),
                                /*transposeRhs=*/false);
  return SmallVector<Value>{convertAsSigned(result, resultType)};
}
