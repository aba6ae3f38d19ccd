//===- SparseLayoutOp.cpp - tk.sparse_layout ------------------------------===//

#include "EmitCheck.h"
#include "OpSupport.h"
#include "SparseLayout.h"
#include "SparsePattern.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

SmallVector<OpFoldResult> SparseLayoutOp::getMixedShape() {
  return getMixedValues(getStaticShape(), getDynamicShape(), getContext());
}

LogicalResult SparseLayoutOp::verify() {
  if (failed(verifyTensorTypes(*this)))
    return failure();
  Type words = RankedTensorType::get(ShapedType::kDynamic,
                                     IntegerType::get(getContext(), 32));
  if (getLayout().getType() != words)
    return violates(*this, "C1") << "expected layout to be a " << words
                                 << ", but got " << getLayout().getType();
  if (getOrder().getType() != words)
    return violates(*this, "C2") << "expected order to be a " << words
                                 << ", but got " << getOrder().getType();
  SparsePattern pattern = SparsePattern::of(*this);
  if (failed(pattern.verifyForm(/*hasValues=*/false)) ||
      failed(pattern.verifySizes(getStaticShape(), getDynamicShape())))
    return failure();
  auto list = cast<ShapedType>(getStructure().back().getType());
  int64_t numEntries =
      list.getRank() == 0 ? ShapedType::kDynamic : list.getDimSize(0);
  for (const ShapeRule &rule :
       pattern.getShapeRules(getStaticShape()[0], numEntries))
    if (failed(rule.verify(*this)))
      return failure();
  return success();
}

SmallVector<Value> SparseLayoutOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  SmallVector<OpFoldResult> shape = getMixedShape();
  Vals sizes = {e.materialize(shape[0]), e.materialize(shape[1]),
                e.shapeOf(getStructure().back()).front()};
  emitCheck((sizes[0] >= 0) & (sizes[1] >= 0),
            "sparse_layout: shape [{}, {}] has a negative size",
            {sizes[0], sizes[1]});
  emitCheck(max(max(sizes[0], sizes[1]), sizes[2]) <= layout::kMaxSize,
            "sparse_layout: sizes must be below 2^31, but shape [{}, {}] has "
            "{} entries",
            sizes);
  SparsePattern::of(*this).checkShapes(sizes[0], sizes[2]);
  // Other sizes have failed their checks, but must still give valid IR.
  for (Val &size : sizes)
    size = clamp(size, 0, layout::kMaxSize);
  return toValues(sizes);
}
