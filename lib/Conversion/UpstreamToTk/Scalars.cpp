//===- Scalars.cpp - Where sizes and other scalars come from --------------===//

#include "Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::upstream;

Value upstream::unwrap(Value scalar) {
  auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
  auto wrap = extract && extract.getIndices().empty()
                  ? extract.getTensor().getDefiningOp<tensor::FromElementsOp>()
                  : nullptr;
  return wrap ? wrap.getElements().front() : scalar;
}

unsigned upstream::getBits(Value integer) {
  Type type = getElementTypeOrSelf(integer);
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

bool upstream::widens(Operation *op) {
  return isa_and_present<arith::ExtSIOp, arith::IndexCastOp>(op) &&
         getBits(op->getOperand(0)) <= getBits(op->getResult(0));
}

/// The sizes whose maximum `size` is, one op earlier; none if it is opaque.
static SmallVector<Size> getSources(Size size) {
  auto [value, dim] = size;
  if (unwrap(value) != value)
    return {{unwrap(value), dim}};
  if (widens(value.getDefiningOp()))
    return {{value.getDefiningOp()->getOperand(0), dim}};
  if (auto max = value.getDefiningOp<arith::MaxUIOp>())
    return {{max.getLhs(), dim}, {max.getRhs(), dim}};
  if (auto read = value.getDefiningOp<tensor::DimOp>();
      read && read.getConstantIndex())
    return {{read.getSource(), *read.getConstantIndex()}};

  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || dim < 0 || dim >= type.getRank() || !type.isDynamicDim(dim))
    return {};
  if (auto empty = value.getDefiningOp<tensor::EmptyOp>())
    return {asSize(empty.getDynamicSize(dim))};
  if (auto expand = value.getDefiningOp<tensor::ExpandShapeOp>())
    if (auto given = dyn_cast<Value>(expand.getMixedOutputShape()[dim]))
      return {asSize(given)};
  if (auto op = value.getDefiningOp<DestinationStyleOpInterface>())
    return {{op.getTiedOpOperand(cast<OpResult>(value))->get(), dim}};
  return {};
}

/// The opaque sizes whose maximum `size` is.
static DenseSet<Size> findOrigins(Size size) {
  DenseSet<Size> origins;
  llvm::SetVector<Size> seen;
  seen.insert(size);
  for (size_t i = 0; i < seen.size(); ++i) {
    SmallVector<Size> sources = getSources(seen[i]);
    if (sources.empty())
      origins.insert(seen[i]);
    seen.insert_range(sources);
  }
  return origins;
}

static std::optional<int64_t> getStaticSize(Size size) {
  auto [value, dim] = size;
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || dim < 0 || type.isDynamicDim(dim))
    return std::nullopt;
  return type.getDimSize(dim);
}

bool upstream::isSameSize(Size a, Size b) {
  if (std::optional<int64_t> size = getStaticSize(a))
    if (size == getStaticSize(b))
      return true;
  return findOrigins(a) == findOrigins(b);
}
