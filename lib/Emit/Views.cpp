//===- Views.cpp - Parts of a memref --------------------------------------===//

#include "Views.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tk;

static constexpr StringLiteral kRowMajorAttrName = "tk.row_major";

/// Without `strides`, the view has those of `memref`.
static memref::ReinterpretCastOp
view(Emitter &e, Value memref, ArrayRef<Val> origin, ArrayRef<Val> shape,
     std::optional<ArrayRef<OpFoldResult>> strides) {
  auto whole = memref::ExtractStridedMetadataOp::create(e, memref);
  SmallVector<OpFoldResult> own = whole.getConstifiedMixedStrides();
  Val offset = e.materialize(whole.getConstifiedMixedOffset());
  for (auto [index, stride] : llvm::zip_first(origin, own))
    offset = offset + index * e.materialize(stride);
  return memref::ReinterpretCastOp::create(
      e, whole.getBaseBuffer(), getAsOpFoldResult(offset),
      getAsOpFoldResult(toValues(shape)), strides.value_or(own));
}

Value tk::viewBox(Emitter &e, Value memref, ArrayRef<Val> origin,
                  ArrayRef<Val> shape) {
  return view(e, memref, origin, shape, std::nullopt);
}

Value tk::viewRowMajor(Emitter &e, Value memref, ArrayRef<Val> origin,
                       ArrayRef<Val> shape) {
  SmallVector<OpFoldResult> strides;
  for (size_t dim : llvm::seq(shape.size()))
    strides.push_back(getAsOpFoldResult(e.product(shape.drop_front(dim + 1))));
  auto array = view(e, memref, origin, shape, strides);
  array->setAttr(kRowMajorAttrName, e.getUnitAttr());
  return array;
}

bool tk::isRowMajorView(Value memref) {
  Operation *op = memref.getDefiningOp();
  return op && op->hasAttr(kRowMajorAttrName);
}
