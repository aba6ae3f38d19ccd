//===- AssociativeScanOp.cpp - tk.associative_scan ------------------------===//

#include "BuildKernel.h"
#include "EmitCheck.h"
#include "OpSupport.h"
#include "Slicer.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

static ArrayRef<int64_t> shapeOf(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

/// Gives `shape` the sizes that are static in `other`, which agrees with it.
static void refine(MutableArrayRef<int64_t> shape, ArrayRef<int64_t> other) {
  for (auto [size, given] : llvm::zip_equal(shape, other))
    if (ShapedType::isStatic(given))
      size = given;
}

int64_t AssociativeScanOp::getNormalizedAxis() {
  return normalizeAxis(getAxis(), shapeOf(getInputs().front()).size());
}

SmallVector<int64_t> AssociativeScanOp::getShape() {
  SmallVector<int64_t> shape(shapeOf(getInputs().front()));
  for (Value input : getInputs())
    refine(shape, shapeOf(input));
  return shape;
}

static SmallVector<int64_t> getShapeWithoutAxis(AssociativeScanOp op) {
  SmallVector<int64_t> shape = op.getShape();
  shape.erase(shape.begin() + op.getNormalizedAxis());
  return shape;
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

static LogicalResult verifyTypes(Operation *op, StringRef constraint,
                                 StringRef what, TypeRange actual,
                                 TypeRange expected) {
  if (actual == expected)
    return success();
  return violates(op, constraint) << "expected " << what << " (" << expected
                                  << "), but got (" << actual << ")";
}

/// Verifies that the tensors among `values` agree with `expected`, and with one
/// another.
static LogicalResult verifyShapes(Operation *op, StringRef constraint,
                                  StringRef name, ValueRange values,
                                  ArrayRef<int64_t> expected, StringRef why) {
  SmallVector<int64_t> shape(expected);
  for (auto [i, value] : llvm::enumerate(values)) {
    if (!isa<RankedTensorType>(value.getType()))
      continue;
    if (failed(verifyShape(op, constraint, (name + " " + Twine(i)).str(),
                           shapeOf(value), shape, why)))
      return failure();
    refine(shape, shapeOf(value));
  }
  return success();
}

static LogicalResult verifyInitial(AssociativeScanOp op, TypeRange elements) {
  if (op.getInitial().empty())
    return success();
  SmallVector<Type> given =
      llvm::map_to_vector(op.getInitial().getTypes(), [](Type type) {
        auto tensor = dyn_cast<RankedTensorType>(type);
        return tensor ? tensor.getElementType() : type;
      });
  if (failed(verifyTypes(op, "C7", "an initial state with the elements", given,
                         elements)))
    return failure();
  return verifyShapes(op, "C7", "initial value", op.getInitial(),
                      getShapeWithoutAxis(op), "the inputs' without the axis");
}

static LogicalResult verifyRegion(AssociativeScanOp op, TypeRange elements) {
  Block &body = *op.getBody();
  SmallVector<Type> twice(elements);
  llvm::append_range(twice, elements);
  if (failed(verifyTypes(op, "C8", "the region to take",
                         body.getArgumentTypes(), twice)))
    return failure();
  if (body.empty() || !isa<YieldOp>(body.back()))
    return violates(op, "C8") << "expected the region to end in tk.yield";
  return verifyTypes(op, "C8", "the region to yield",
                     body.back().getOperandTypes(), elements);
}

LogicalResult AssociativeScanOp::verify() {
  if (failed(verifyTensorTypes(*this)))
    return failure();
  if (getInputs().empty())
    return violates(*this, "C1") << "expected at least one input";
  SmallVector<Type> elements;
  for (Value input : getInputs()) {
    Type element = elements.emplace_back(getElementTypeOrSelf(input));
    if (!isAssignable(element))
      return violates(*this, "C1")
             << "expected float, integer, complex, i1 or index elements, but "
             << "got " << element;
  }

  ArrayRef<int64_t> first = shapeOf(getInputs().front());
  return failure(
      failed(verifyAxis(*this, first.size(), getAxis())) ||
      failed(verifyShapes(*this, "C4", "input", getInputs(), first,
                          "that of the inputs before it")) ||
      failed(verifyTypes(*this, "C5", "results of the types", getResultTypes(),
                         getInputs().getTypes())) ||
      failed(verifyTypes(*this, "C6", "an identity of the types",
                         getIdentity().getTypes(), elements)) ||
      failed(verifyInitial(*this, elements)) ||
      failed(verifyRegion(*this, elements)));
}

//===----------------------------------------------------------------------===//
// Interfaces
//===----------------------------------------------------------------------===//

/// Whether some sizes are left to be compared at run time.
static bool checksShapes(AssociativeScanOp op) {
  auto needsCheck = [](ValueRange values, ArrayRef<int64_t> shape) {
    return llvm::any_of(values, [&](Value value) {
      return isa<RankedTensorType>(value.getType()) &&
             !surelyAgree(shapeOf(value), shape);
    });
  };
  return needsCheck(op.getInputs().drop_front(),
                    shapeOf(op.getInputs().front())) ||
         needsCheck(op.getInitial(), getShapeWithoutAxis(op));
}

LogicalResult AssociativeScanOp::fold(FoldAdaptor,
                                      SmallVectorImpl<OpFoldResult> &results) {
  if (surelyEmpty(getShape()) && !checksShapes(*this)) {
    llvm::append_range(results, getInputs());
    return success();
  }
  if (llvm::equal(getInitial(), getIdentity())) {
    getInitialMutable().clear();
    return success();
  }
  if (getAxis() >= 0)
    return failure();
  setAxis(getNormalizedAxis());
  return success();
}

Speculation::Speculatability AssociativeScanOp::getSpeculatability() {
  return checksShapes(*this) ? Speculation::NotSpeculatable
                             : Speculation::RecursivelySpeculatable;
}

LogicalResult
AssociativeScanOp::reifyResultShapes(OpBuilder &builder,
                                     ReifiedRankedShapedTypeDims &shapes) {
  for (Value input : getInputs())
    shapes.push_back(tensor::getMixedSizes(builder, getLoc(), input));
  return success();
}

SmallVector<Value> AssociativeScanOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  Vals shape = e.shapeOf(getInputs().front());
  for (auto [i, input] : llvm::drop_begin(llvm::enumerate(getInputs())))
    checkShape(e, "associative_scan: input " + Twine(i), e.shapeOf(input),
               shape);
  Vals withoutAxis = shape;
  withoutAxis.erase(withoutAxis.begin() + getNormalizedAxis());
  for (auto [i, value] : llvm::enumerate(getInitial()))
    if (isa<TensorType>(value.getType()))
      checkShape(e, "associative_scan: initial value " + Twine(i),
                 e.shapeOf(value), withoutAxis);
  return toValues(withStaticSizes(e, shape, getShape()));
}

SmallVector<Value> AssociativeScanOp::buildKernel(OpBuilder &builder,
                                                  ValueRange shape) {
  Emitter e(getLoc(), builder);
  SmallVector<Value> inits;
  for (Value input : getInputs())
    inits.push_back(makeEmpty(e, shape, getElementTypeOrSelf(input)));
  auto kernel = makeKernel<AssociativeScanKernelOp>(
      e, {BodyPlan::reading(getInputs()), BodyPlan::writing(inits)},
      ValueRange(inits), getIdentity(), getInitial(), getNormalizedAxis(),
      getExclusive(), getReverse(), getDeterministic());
  Operation *yield = getBody()->getTerminator();
  IRRewriter(yield).replaceOpWithNewOp<KernelYieldOp>(yield,
                                                      yield->getOperands());
  kernel.getCombiner().takeBody(getCombiner());
  return kernel.getOutput();
}

StringRef AssociativeScanOp::findTilingObstacle(int64_t dim) {
  return dim == getNormalizedAxis() ? "it is the axis" : "";
}

Operation *AssociativeScanOp::buildTile(Slicer &slicer,
                                        ArrayRef<TileRange> tile) {
  SmallVector<TileRange> withoutAxis(tile);
  withoutAxis.erase(withoutAxis.begin() + getNormalizedAxis());
  auto sliceAll = [&](ValueRange values, ArrayRef<TileRange> ranges) {
    return llvm::map_to_vector(values, [&](Value value) {
      return isa<TensorType>(value.getType()) ? slicer.slice(value, ranges)
                                              : value;
    });
  };
  SmallVector<Value> inputs = sliceAll(getInputs(), tile);
  SmallVector<Value> initial = sliceAll(getInitial(), withoutAxis);
  auto part = cast<AssociativeScanOp>(slicer.e.clone(**this));
  part.getInputsMutable().assign(inputs);
  part.getInitialMutable().assign(initial);
  for (auto [result, input] : llvm::zip_equal(part.getResults(), inputs))
    result.setType(input.getType());
  return part;
}
