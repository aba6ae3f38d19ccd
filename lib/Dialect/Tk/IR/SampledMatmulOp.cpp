//===- SampledMatmulOp.cpp - tk.sampled_matmul ----------------------------===//

#include "Emit/Access.h"
#include "EmitCheck.h"
#include "IndexChecks.h"
#include "OpSupport.h"
#include "SparsePattern.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

/// Its first size is the number of entries.
static Value getEntryList(SampledMatmulOp op) {
  return op.getStructure().back();
}

/// The sizes that are static in either shape.
static SmallVector<int64_t, 3> merge(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  SmallVector<int64_t, 3> merged(a);
  for (auto [size, other] : llvm::zip(merged, b))
    if (ShapedType::isDynamic(size))
      size = other;
  return merged;
}

static SmallVector<ShapeRule> getShapeRules(SampledMatmulOp op) {
  ArrayRef<int64_t> a = op.getLhs().getType().getShape();
  ArrayRef<int64_t> b = op.getRhs().getType().getShape();
  auto list = cast<ShapedType>(getEntryList(op).getType());
  int64_t numEntries =
      list.getRank() == 0 ? ShapedType::kDynamic : list.getDimSize(0);

  SmallVector<int64_t, 3> ofB(a), result = merge(a.drop_back(), b);
  ofB.front() = b.empty() ? ShapedType::kDynamic : b.front();
  result.front() = numEntries;
  SmallVector<ShapeRule> rules = {
      {"C4", "b", op.getRhs(), ofB, "that of a, but for its first size"}};
  rules.append(SparsePattern::of(op).getShapeRules(a.front(), numEntries));
  rules.push_back({"C7", "the result", op.getResult(), result,
                   "the entries and any heads"});
  return rules;
}

LogicalResult SampledMatmulOp::verify() {
  if (failed(verifyTensorTypes(*this)))
    return failure();
  RankedTensorType a = getLhs().getType();
  Type element = a.getElementType(), b = getRhs().getType().getElementType();
  if (!isMatmulElement(element))
    return violates(*this, "C1")
           << "expected float, complex, i32 or i64 elements, but got "
           << element;
  if (b != element || getType().getElementType() != element)
    return violates(*this, "C2")
           << "expected a, b and the result to have one element type, but got "
           << element << ", " << b << " and " << getType().getElementType();
  if (failed(SparsePattern::of(*this).verifyForm(/*hasValues=*/false)))
    return failure();
  if (a.getRank() != 2 && a.getRank() != 3)
    return violates(*this, "C4")
           << "expected a to have rank 2 or 3, but got " << a;
  if (a.getDimSize(0) == std::numeric_limits<int64_t>::max())
    return violates(*this, "C6") << "expected a to have under 2^63 - 1 rows";
  for (const ShapeRule &rule : getShapeRules(*this))
    if (failed(rule.verify(*this)))
      return failure();
  return success();
}

Speculation::Speculatability SampledMatmulOp::getSpeculatability() {
  bool cannotFail =
      getOutOfBounds() == OutOfBounds::Skip &&
      llvm::all_of(getShapeRules(*this), std::mem_fn(&ShapeRule::surelyHolds));
  return cannotFail ? Speculation::Speculatable : Speculation::NotSpeculatable;
}

LogicalResult
SampledMatmulOp::reifyResultShapes(OpBuilder &builder,
                                   ReifiedRankedShapedTypeDims &shapes) {
  auto sizes = tensor::getMixedSizes(builder, getLoc(), getLhs());
  sizes.front() =
      tensor::getMixedSize(builder, getLoc(), getEntryList(*this), 0);
  shapes.push_back(reifySizes(builder, *this, ArrayRef(sizes).drop_back()));
  return success();
}

SmallVector<Value> SampledMatmulOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  Vals a = e.shapeOf(getLhs()), b = e.shapeOf(getRhs());
  checkShape(e, "sampled_matmul: b", b,
             concat({b.front(), ArrayRef(a).drop_front()}));
  Val numEntries = e.shapeOf(getEntryList(*this)).front();
  SparsePattern::of(*this).checkShapes(a.front(), numEntries);
  a.front() = numEntries;
  a.pop_back();
  return checkResultShape(e, *this, a);
}

SmallVector<Value> SampledMatmulOp::buildKernel(OpBuilder &builder,
                                                ValueRange shape) {
  Emitter e(getLoc(), builder);
  SparsePattern pattern = SparsePattern::of(*this);
  Vals a = e.shapeOf(getLhs()), b = e.shapeOf(getRhs());
  Vals sparseShape = {a.front(), b.front()}, space = e.wrapAll(shape);
  space.push_back(withStaticSizes(e, a, getRhs().getType().getShape()).back());
  unsigned rank = space.size();
  pattern.makeChecks(sparseShape, space.front());

  SegmentsPlan segments;
  BodyPlan reader = {{pattern.readColumns(rank)}};
  if (pattern.isCsr())
    segments = {Grouping::Offsets, pattern.readRowsOrOffsets(), a.front(),
                getOutOfBounds()};
  else
    reader.inputs.push_back(pattern.readRowsOrOffsets(rank));
  reader.compute = [&](const Vals &entry) -> Vals {
    Val column = entry[0];
    Val row = pattern.isCsr() ? buildPosition(e, rank) : entry[1];
    Val exists = pattern.skips()
                     ? resolveIndex(e, {row, column}, sparseShape).isInBounds
                     : e.boolean(true);
    Val first = buildLookup(e, getLhs(), 0, row, getDims(1, rank), exists);
    return {first,
            buildLookup(e, getRhs(), 0, column, getDims(1, rank), exists)};
  };
  auto stage = StageAttr::get(getContext(), "sampled_matmul", StageKind::Entry,
                              CombinerKind::Add, rank, rank - 1,
                              /*stored=*/true, false, false);
  return {segments.makeKernel(e, stage, space, reader,
                              makeEmpty(e, shape, getType().getElementType()))};
}

StringRef SampledMatmulOp::findTilingObstacle(int64_t dim) {
  return dim == 0 && getFormat() == SparseFormat::Csr
             ? "the offsets count entries along it"
             : "";
}

Operation *SampledMatmulOp::buildTile(Slicer &slicer,
                                      ArrayRef<TileRange> tile) {
  SmallVector<Value> operands;
  for (Value list : getStructure()) {
    SmallVector<TileRange> ranges(cast<ShapedType>(list.getType()).getRank());
    ranges.front() = tile.front();
    operands.push_back(slicer.slice(list, ranges));
  }
  SmallVector<TileRange> ofFactor(tile);
  ofFactor.front() = {};
  ofFactor.emplace_back();
  for (Value factor : {getLhs(), getRhs()})
    operands.push_back(slicer.slice(factor, ofFactor));
  return mlir::clone(slicer.e, *this, getTileType(getType(), tile), operands);
}
