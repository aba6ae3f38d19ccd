//===- PreparedMatmulOp.cpp - tk.prepared_matmul --------------------------===//

#include "BuildKernel.h"
#include "EmitCheck.h"
#include "OpSupport.h"
#include "Slicer.h"
#include "SparseLayout.h"
#include "SparsePattern.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

/// The dimension of B that has the columns of op(B).
static unsigned getColumnDim(PreparedMatmulOp op) {
  return op.getAdjointB() ? 0 : 1;
}

LogicalResult PreparedMatmulOp::verify() {
  if (failed(verifyTensorTypes(*this)) ||
      failed(verifyProductElements(*this, getValues(), getDense())))
    return failure();
  RankedTensorType layout = getLayout().getType(), b = getDense().getType();
  if (layout.getRank() != 1 || !layout.getElementType().isSignlessInteger(32))
    return violates(*this, "C3")
           << "expected layout to be a vector of i32, but got " << layout;
  if (getValues().getType().getRank() != 1)
    return violates(*this, "C4") << "expected values to be a vector, but got "
                                 << getValues().getType();
  if (b.getRank() != 2)
    return violates(*this, "C5") << "expected B to be a matrix, but got " << b;
  return verifyShape(*this, "C6", "the result", getType().getShape(),
                     {ShapedType::kDynamic, b.getDimSize(getColumnDim(*this))},
                     "the rows of A by the columns of op(B)");
}

Speculation::Speculatability PreparedMatmulOp::getSpeculatability() {
  return Speculation::NotSpeculatable;
}

LogicalResult
PreparedMatmulOp::reifyResultShapes(OpBuilder &builder,
                                    ReifiedRankedShapedTypeDims &shapes) {
  Emitter e(getLoc(), builder);
  Value rows = layout::Words::ofTensor(e, getLayout()).getGeometry().numRows;
  OpFoldResult columns =
      tensor::getMixedSize(e, getLoc(), getDense(), getColumnDim(*this));
  shapes.push_back(reifySizes(e, *this, {rows, columns}));
  return success();
}

SmallVector<Value> PreparedMatmulOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  layout::Words words = layout::Words::ofTensor(e, getLayout());
  words.checkHeader();
  const layout::Geometry<Val> &a = words.getGeometry();
  checkShape(e, "prepared_matmul: values", e.shapeOf(getValues()),
             a.numSteps * layout::kLanes);
  Vals b = e.shapeOf(getDense());
  if (getAdjointB())
    std::swap(b[0], b[1]);
  emitCheck(a.numColumns == b[0],
            "prepared_matmul: cannot multiply A of shape [{}, {}] by op(B) of "
            "shape [{}, {}]",
            concat({{a.numRows, a.numColumns}, b}));
  return checkResultShape(e, *this, {a.numRows, b[1]});
}

SmallVector<Value> PreparedMatmulOp::buildKernel(OpBuilder &builder,
                                                 ValueRange shape) {
  Emitter e(getLoc(), builder);
  Value init = makeEmpty(e, shape, getType().getElementType());
  Value numWords = e.shapeOf(getLayout()).front();
  Value numSlots = e.shapeOf(getValues()).front();
  Value inner = e.shapeOf(getDense())[1 - getColumnDim(*this)];
  return {makeKernel<PreparedMatmulKernelOp>(
              e,
              {readFactor(getDense(), getAdjointB()), BodyPlan::writing(init),
               BodyPlan::reading(getLayout()), BodyPlan::reading(getValues())},
              init, numWords, numSlots, inner)
              .getOutput()};
}

SmallVector<BodyRole> PreparedMatmulKernelOp::getBodyRoles() {
  return {{2, BodyRole::Elements, /*isReread=*/true},
          {2, BodyRole::Writer},
          {1, BodyRole::Indices},
          {1, BodyRole::Elements, /*isReread=*/true}};
}

StringRef PreparedMatmulOp::findTilingObstacle(int64_t dim) {
  return dim == 0 ? "a layout holds all rows" : "";
}

Operation *PreparedMatmulOp::buildTile(Slicer &slicer,
                                       ArrayRef<TileRange> tile) {
  SmallVector<TileRange> ofDense(2);
  ofDense[getColumnDim(*this)] = tile[1];
  SmallVector<Value> operands = {getLayout(), getValues(),
                                 slicer.slice(getDense(), ofDense)};
  return mlir::clone(slicer.e, *this, getTileType(getType(), tile), operands);
}
