//===- Neighbours.cpp - The linalg ops beside a kernel op -----------------===//

#include "Neighbours.h"

#include "Analysis/TensorUses.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

static AffineMap getIdentityMap(Value tensor) {
  return AffineMap::getMultiDimIdentityMap(getShape(tensor).size(),
                                           tensor.getContext());
}

/// Whether a reshape between these shapes only adds or drops sizes of 1.
static bool keepsSizes(Operation *step, ArrayRef<int64_t> from,
                       ArrayRef<int64_t> to) {
  auto isKept = [](int64_t size) { return size != 1; };
  auto before = llvm::filter_to_vector(from, isKept);
  auto after = llvm::filter_to_vector(to, isKept);
  if (!isa<tensor::ReshapeOp>(step))
    return before.size() == after.size();
  // The number of elements settles one unknown size.
  return before == after && llvm::count(before, ShapedType::kDynamic) <= 1 &&
         !llvm::is_contained(before, 0);
}

/// Carries `map`, which gives positions in `from`, across `step` into `to`.
static AffineMap mapAcross(AffineMap map, Operation *step, Value from,
                           Value to) {
  if (!map || isa<tensor::CastOp>(step))
    return map;
  ArrayRef<int64_t> shape = getShape(to);
  if (!keepsSizes(step, getShape(from), shape))
    return {};
  SmallVector<AffineExpr> indices;
  for (auto [index, size] : llvm::zip_equal(map.getResults(), getShape(from)))
    if (size != 1)
      indices.push_back(index);
  for (auto [dim, size] : llvm::enumerate(shape))
    if (size == 1)
      indices.insert(indices.begin() + dim,
                     getAffineConstantExpr(0, map.getContext()));
  return AffineMap::get(map.getNumDims(), 0, indices, map.getContext());
}

Path::Path(Value tensor) : source(tensor) {
  while (isCastOrReshape(source.getDefiningOp())) {
    steps.push_back(source.getDefiningOp());
    source = steps.back()->getOperand(0);
  }
  std::reverse(steps.begin(), steps.end());
}

AffineMap Path::getMapToSource() const {
  AffineMap map =
      getIdentityMap(steps.empty() ? source : steps.back()->getResult(0));
  for (Operation *step : llvm::reverse(steps))
    map = mapAcross(map, step, step->getResult(0), step->getOperand(0));
  return map;
}

AffineMap Path::getMapFromSource() const {
  AffineMap map = getIdentityMap(source);
  for (Operation *step : steps)
    map = mapAcross(map, step, step->getOperand(0), step->getResult(0));
  return map;
}

std::optional<BodyInput> tk::lookThroughReshapes(BodyInput input) {
  if (!isa<RankedTensorType>(input.value.getType()))
    return std::nullopt;
  Path path(input.value);
  AffineMap back = path.getMapToSource();
  if (!back)
    return std::nullopt;
  return BodyInput{path.source, back.compose(input.map)};
}

AffineMap tk::getResultMap(LinalgOp op) {
  return op.getMatchingIndexingMap(op.getDpsInitOperand(0));
}

bool tk::reads(LinalgOp op, function_ref<bool(Value, AffineMap)> test) {
  return llvm::any_of(op->getOpOperands(), [&](OpOperand &operand) {
    return isUsedInBody(operand) && !op.isScalar(&operand) &&
           test(operand.get(), op.getMatchingIndexingMap(&operand));
  });
}

/// The loops of `op` at which it writes `position`.
static AffineMap findLoops(LinalgOp op, AffineMap position) {
  if (!position || op->getNumResults() != 1 ||
      !getResultMap(op).isPermutation() ||
      op.getNumLoops() != position.getNumResults())
    return {};
  return inversePermutation(getResultMap(op)).compose(position);
}

std::optional<Neighbour> tk::findProducer(Value input, AffineMap map) {
  Path path(input);
  auto op = path.source.getDefiningOp<LinalgOp>();
  if (!op)
    return std::nullopt;
  std::optional<BodyInput> read = lookThroughReshapes({input, map});
  return Neighbour{op, path, findLoops(op, read ? read->map : AffineMap())};
}

/// Whether `op` reads other tensors than `tensor` at one place only, and never
/// asks for its own position.
static bool ignoresPosition(LinalgOp op, Value tensor) {
  return !op.hasIndexSemantics() && !reads(op, [&](Value read, AffineMap map) {
    return read != tensor && !map.isConstant();
  });
}

std::optional<Neighbour> tk::findConsumer(OpResult result) {
  for (OpOperand *read : getReads(result)) {
    if (!isUsedInBody(*read))
      continue;
    auto op = cast<LinalgOp>(read->getOwner());
    Path path(read->get());
    AffineMap position = path.getMapFromSource();
    // Then any position will do, whatever the reshape.
    if (!position && ignoresPosition(op, read->get()))
      position = AffineMap::get(
          getShape(result).size(), 0,
          SmallVector<AffineExpr>(op.getNumLoops(),
                                  getAffineConstantExpr(0, op.getContext())),
          op.getContext());
    return Neighbour{op, path, findLoops(op, position)};
  }
  return std::nullopt;
}
