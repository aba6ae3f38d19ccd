//===- SparseMatmulOp.cpp - tk.sparse_matmul ------------------------------===//

#include "EmitCheck.h"
#include "OpSupport.h"
#include "SparseMatmulHeads.h"
#include "SparsePattern.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

SmallVector<OpFoldResult> SparseMatmulOp::getMixedShape() {
  return getMixedValues(getStaticShape(), getDynamicShape(), getContext());
}

/// The dimension of B that has the columns of op(B).
static unsigned getColumnDim(SparseMatmulOp op) {
  return op.getAdjointB() ? 0 : op.getValues().getType().getRank();
}

/// The constraints C5 to C8, if A has the given `shape`.
static SmallVector<ShapeRule> getShapeRules(SparseMatmulOp op,
                                            ArrayRef<int64_t> shape) {
  ArrayRef<int64_t> values = op.getValues().getType().getShape();
  ArrayRef<int64_t> b = op.getDense().getType().getShape();
  SmallVector<int64_t, 3> dense(values), result(values);
  dense.front() = shape[op.getAdjointA() ? 0 : 1];
  result.front() = shape[op.getAdjointA() ? 1 : 0];
  dense.push_back(b[getColumnDim(op)]);
  result.push_back(dense.back());
  if (op.hasHeads() && ShapedType::isDynamic(values[1]))
    result[1] = b[1];
  if (op.getAdjointB())
    std::swap(dense.front(), dense.back());

  SmallVector<ShapeRule> rules =
      SparsePattern::of(op).getShapeRules(shape[0], values.front());
  rules.push_back({"C7", "B", op.getDense(), dense,
                   "a row of op(B) for each column of op(A)"});
  rules.push_back({"C8", "the result", op.getResult(), result,
                   "the rows of op(A) by the columns of op(B)"});
  return rules;
}

LogicalResult SparseMatmulOp::verify() {
  SparsePattern pattern = SparsePattern::of(*this);
  if (failed(verifyTensorTypes(*this)) ||
      failed(verifyProductElements(*this, getValues(), getDense())) ||
      failed(pattern.verifyForm(/*hasValues=*/true)) ||
      failed(pattern.verifySizes(getStaticShape(), getDynamicShape())))
    return failure();
  RankedTensorType values = getValues().getType();
  if (values.getRank() != 1 && !hasHeads())
    return violates(*this, "C5")
           << "expected values to be a vector, or entries x heads, but got "
           << values;
  if (getDense().getType().getRank() != values.getRank() + 1)
    return violates(*this, "C7")
           << "expected B to be a matrix" << (hasHeads() ? " with heads" : "")
           << ", but got " << getDense().getType();
  for (const ShapeRule &rule : getShapeRules(*this, getStaticShape()))
    if (failed(rule.verify(*this)))
      return failure();
  return success();
}

/// Moves constant sizes of A into the attribute. Sizes that the verifier would
/// then reject stay operands, to fail at run time.
OpFoldResult SparseMatmulOp::fold(FoldAdaptor) {
  SmallVector<OpFoldResult> mixed = getMixedShape();
  for (OpFoldResult size : mixed)
    if (!SparsePattern::isValidSize(getConstantIntValue(size).value_or(0)))
      return {};
  if (failed(foldDynamicIndexList(mixed)))
    return {};

  auto [shape, operands] = decomposeMixedValues(mixed);
  for (const ShapeRule &rule : getShapeRules(*this, shape))
    if (failed(verifyCompatibleShape(rule.getActual(), rule.expected)))
      return {};
  setStaticShape(shape);
  getDynamicShapeMutable().assign(operands);
  return getResult();
}

Speculation::Speculatability SparseMatmulOp::getSpeculatability() {
  bool cannotFail = getOutOfBounds() == OutOfBounds::Skip &&
                    getDynamicShape().empty() &&
                    llvm::all_of(getShapeRules(*this, getStaticShape()),
                                 std::mem_fn(&ShapeRule::surelyHolds));
  return cannotFail ? Speculation::Speculatable : Speculation::NotSpeculatable;
}

LogicalResult
SparseMatmulOp::reifyResultShapes(OpBuilder &builder,
                                  ReifiedRankedShapedTypeDims &shapes) {
  auto sizes = tensor::getMixedSizes(builder, getLoc(), getValues());
  sizes.front() = getMixedShape()[getAdjointA() ? 1 : 0];
  sizes.push_back(
      tensor::getMixedSize(builder, getLoc(), getDense(), getColumnDim(*this)));
  shapes.push_back(reifySizes(builder, *this, sizes));
  return success();
}

SmallVector<Value> SparseMatmulOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  SmallVector<OpFoldResult> shape = getMixedShape();
  Vals a = {e.materialize(shape[0]), e.materialize(shape[1])};
  emitCheck((a[0] >= 0) & (a[1] >= 0),
            "sparse_matmul: shape [{}, {}] has a negative size", a);

  Vals values = e.shapeOf(getValues()), b = e.shapeOf(getDense());
  SparsePattern::of(*this).checkShapes(a[0], values.front());
  if (hasHeads())
    emitCheck(values[1] == b[1],
              "sparse_matmul: values has {} heads, but B has {}",
              {values[1], b[1]});
  if (getAdjointA())
    std::swap(a[0], a[1]);
  if (getAdjointB())
    std::swap(b.front(), b.back());
  emitCheck(a[1] == b[0],
            "sparse_matmul: cannot multiply op(A) of shape [{}, {}] by op(B) "
            "of shape " +
                placeholders(b),
            concat({a, b}));
  // A negative size has failed its check, but must still give valid IR.
  b.front() = max(a[0], 0);
  return checkResultShape(e, *this, b);
}

SmallVector<Value> SparseMatmulOp::buildKernel(OpBuilder &builder,
                                               ValueRange shape) {
  Emitter e(getLoc(), builder);
  Value init = makeEmpty(e, shape, getType().getElementType());
  if (hasHeads())
    return {buildHeadsKernel(e, *this, init)};

  BodyPlan dense = readFactor(getDense(), getAdjointB());
  SparsePattern pattern = SparsePattern::of(*this);
  Value numEntries = e.shapeOf(getValues()).front();
  Value inner = e.materialize(getMixedShape()[getAdjointA() ? 0 : 1]);
  return {makeKernel<SparseMatmulKernelOp>(e,
                                           {dense,
                                            BodyPlan::writing(init),
                                            {{pattern.readRowsOrOffsets()}},
                                            {{pattern.readColumns()}},
                                            BodyPlan::reading(getValues())},
                                           init, getFormat(), numEntries, inner,
                                           getAdjointA(), getOutOfBounds(),
                                           getDeterministic())
              .getOutput()};
}

SmallVector<BodyRole> SparseMatmulKernelOp::getBodyRoles() {
  return {{2, BodyRole::Elements, /*isReread=*/true},
          {2, BodyRole::Writer},
          {1, BodyRole::Indices},
          {1, BodyRole::Indices},
          {1, BodyRole::Elements, /*isReread=*/true}};
}

StringRef SparseMatmulOp::findTilingObstacle(int64_t dim) {
  bool hasRows = getFormat() == SparseFormat::Csr && !getAdjointA();
  return dim == 0 && !hasRows ? "A is not stored by the rows of the result"
                              : "";
}

/// The offsets and columns of some `rows` of a CSR matrix. Sets the range of
/// their `entries`.
static SmallVector<Value> sliceRows(Slicer &slicer, SparseMatmulOp op,
                                    TileRange rows, TileRange &entries) {
  Emitter &e = slicer.e;
  Val begin = e.materialize(rows.offset), count = e.materialize(rows.size);
  Value offsets = slicer.slice(
      op.getStructure()[0],
      TileRange{rows.offset, getAsOpFoldResult((count + 1).getValue())});
  if (op.getOutOfBounds() == OutOfBounds::Skip)
    return {offsets, op.getStructure()[1]};

  // The tile checks that its offsets span all its entries, so it gets only its
  // own. That leaves the two ends to be checked here.
  auto getOffset = [&](Val i) {
    return e.emit<tensor::ExtractOp>(offsets, i.getValue());
  };
  Val base = getOffset(e.index(0));
  Val first = base.to(e.getIndexType());
  Val last = getOffset(count).to(e.getIndexType());
  Val numRows = e.materialize(op.getMixedShape()[0]);
  Val numEntries = e.shapeOf(op.getValues()).front();
  emitCheck(
      (first >= 0) & (first <= last) & (last <= numEntries) &
          ((begin != 0) | (first == 0)) &
          ((begin + count != numRows) | (last == numEntries)),
      "sparse_matmul: offsets must ascend from 0 to {}, but offsets[{}] = "
      "{} and offsets[{}] = {}",
      {numEntries, begin, first, begin + count, last});

  SmallVector<Value> dynamicSizes;
  if (!cast<ShapedType>(offsets.getType()).hasStaticShape())
    dynamicSizes.push_back(count + 1);
  Value rebased = tensor::GenerateOp::create(
      e, offsets.getType(), dynamicSizes,
      [&](OpBuilder &, Location, ValueRange i) {
        tensor::YieldOp::create(e, getOffset(e.wrap(i[0])) - base);
      });
  entries = {first.getValue(), (last - first).getValue()};
  return {rebased, slicer.slice(op.getStructure()[1], entries)};
}

Operation *SparseMatmulOp::buildTile(Slicer &slicer, ArrayRef<TileRange> tile) {
  SmallVector<Value> structure(getStructure());
  SmallVector<OpFoldResult> shape = getMixedShape();
  SmallVector<TileRange> ofValues(tile.drop_back()), ofDense(tile);
  ofValues.front() = ofDense.front() = {};
  if (tile[0].size) {
    structure = sliceRows(slicer, *this, tile[0], ofValues.front());
    shape[0] = tile[0].size;
  }
  Value values = slicer.slice(getValues(), ofValues);
  if (getAdjointB())
    std::swap(ofDense.front(), ofDense.back());
  Value dense = slicer.slice(getDense(), ofDense);

  auto [staticShape, dynamicShape] = decomposeMixedValues(shape);
  return SparseMatmulOp::create(
      slicer.e, getTileType(getType(), tile), getFormat(), structure, values,
      dense, dynamicShape, staticShape, getAdjointA(), getAdjointB(),
      getOutOfBounds(), getDeterministic());
}
