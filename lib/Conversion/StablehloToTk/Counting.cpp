//===- Counting.cpp - Indices that only count -----------------------------===//
//
// JAX writes x[arange(n)[:, None], i] with indices of two numbers. The first is
// an iota that has been wrapped, reshaped and broadcast: a batch in disguise.
//
//===----------------------------------------------------------------------===//

#include "Indexing.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

using Dim = std::optional<int64_t>;

static Dim findInConstant(DenseElementsAttr elements) {
  ArrayRef<int64_t> shape = elements.getType().getShape();
  const int64_t *dim = llvm::find(shape, elements.size());
  bool counts =
      dim != shape.end() &&
      llvm::all_of(llvm::enumerate(elements.getValues<APInt>()),
                   [](const auto &it) { return it.value() == it.index(); });
  return counts ? Dim(dim - shape.begin()) : std::nullopt;
}

/// The dimension of `to` that is `dim` of `from`, if a reshape keeps it whole.
static Dim followReshape(ArrayRef<int64_t> from, ArrayRef<int64_t> to,
                         int64_t dim) {
  for (auto [candidate, size] : llvm::enumerate(to))
    if (size == from[dim] &&
        ShapedType::getNumElements(to.take_front(candidate)) ==
            ShapedType::getNumElements(from.take_front(dim)))
      return candidate;
  return std::nullopt;
}

/// The x of `select(x < 0, anything, x)`; otherwise null.
static Value findWrapped(Value tensor) {
  Operation *select = findProducer(tensor, "select", 3);
  Operation *compare =
      select ? findProducer(select->getOperand(0), "compare", 2) : nullptr;
  if (!compare || compare->getOperand(0) != select->getOperand(2) ||
      parseKeyword(findAttribute(compare, "comparison_direction")) != "LT" ||
      parseInteger(findSplat(compare->getOperand(1))) != 0)
    return nullptr;
  return select->getOperand(2);
}

static Dim followProducer(Value tensor) {
  if (DenseElementsAttr elements = findConstant(tensor))
    return findInConstant(elements);
  if (Operation *iota = findProducer(tensor, "iota", 0))
    return parseInteger(findAttribute(iota, "iota_dimension"));
  if (Value wrapped = findWrapped(tensor))
    return findCountingDim(wrapped);
  if (Operation *convert = findProducer(tensor, "convert", 1))
    return findCountingDim(convert->getOperand(0));

  Operation *broadcast = findProducer(tensor, "broadcast_in_dim", 1);
  if (!broadcast && !findProducer(tensor, "reshape", 1))
    return std::nullopt;
  Value source = tensor.getDefiningOp()->getOperand(0);
  Dim dim = findCountingDim(source);
  if (!dim)
    return std::nullopt;
  ArrayRef<int64_t> from = typeOf(source).getShape();
  ArrayRef<int64_t> to = typeOf(tensor).getShape();
  if (!broadcast)
    return followReshape(from, to, *dim);
  Integers dims =
      parseIntegers(findAttribute(broadcast, "broadcast_dimensions"))
          .value_or(Integers());
  bool keepsSize = dims.size() == from.size() &&
                   static_cast<size_t>(dims[*dim]) < to.size() &&
                   to[dims[*dim]] == from[*dim];
  return keepsSize ? Dim(dims[*dim]) : std::nullopt;
}

Dim hlo::findCountingDim(Value tensor) {
  RankedTensorType type = typeOf(tensor);
  if (!type.hasStaticShape() || !type.getElementType().isInteger() ||
      type.getElementTypeBitWidth() < 8)
    return std::nullopt;
  Dim dim = followProducer(tensor);
  return dim && *dim >= 0 && *dim < type.getRank() &&
                 llvm::isIntN(type.getElementTypeBitWidth(),
                              type.getDimSize(*dim) - 1)
             ? dim
             : std::nullopt;
}
