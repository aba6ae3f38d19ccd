//===- Slicer.cpp - The operands of a tile --------------------------------===//

#include "Slicer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;

RankedTensorType tk::getTileType(RankedTensorType whole,
                                 ArrayRef<TileRange> tile) {
  SmallVector<int64_t> shape(whole.getShape());
  for (auto [size, range] : llvm::zip_equal(shape, tile))
    if (range.size)
      size = isa<Value>(range.size) ? ShapedType::kDynamic
                                    : *getConstantIntValue(range.size);
  return whole.clone(shape);
}

Value Slicer::slice(Value tensor, ArrayRef<TileRange> ranges) {
  // A producer that fused through a whole slice would run again for each tile.
  if (llvm::all_of(ranges, [](TileRange range) { return !range.size; }))
    return tensor;
  SmallVector<OpFoldResult> offsets, sizes;
  for (auto [dim, range] : llvm::enumerate(ranges)) {
    offsets.push_back(range.size ? range.offset : e.getIndexAttr(0));
    sizes.push_back(range.size
                        ? range.size
                        : tensor::getMixedSize(e, e.getLoc(), tensor, dim));
  }
  SmallVector<OpFoldResult> strides(ranges.size(), e.getIndexAttr(1));
  auto op = tensor::ExtractSliceOp::create(e, tensor, offsets, sizes, strides);
  slices.push_back(op);
  return op;
}

Operation *Slicer::cloneOnSlice(Operation *op, ArrayRef<TileRange> tile) {
  Value input = slice(op->getOperand(0), tile);
  Operation *part = e.clone(*op);
  part->setOperand(0, input);
  part->getResult(0).setType(input.getType());
  return part;
}
