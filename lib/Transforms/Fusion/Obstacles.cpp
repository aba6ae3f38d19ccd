//===- Obstacles.cpp - What may fuse into a kernel op ---------------------===//

#include "Obstacles.h"

#include "Analysis/TensorUses.h"
#include "Emit/Access.h"
#include "Kernel/Lanewise.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

//===----------------------------------------------------------------------===//
// Neighbours
//===----------------------------------------------------------------------===//

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

static AffineMap getIdentityMap(Value tensor) {
  return AffineMap::getMultiDimIdentityMap(getShape(tensor).size(),
                                           tensor.getContext());
}

/// Carries `map`, which gives positions in `from`, across `step` into `to`.
static AffineMap mapAcross(AffineMap map, Operation *step, Value from,
                           Value to) {
  if (!map || isa<tensor::CastOp>(step))
    return map;
  SmallVector<AffineExpr> indices;
  for (auto [index, size] : llvm::zip_equal(map.getResults(), getShape(from)))
    if (size != 1)
      indices.push_back(index);
  ArrayRef<int64_t> shape = getShape(to);
  if (isa<tensor::ReshapeOp>(step) ||
      indices.size() + llvm::count(shape, 1) != shape.size())
    return {};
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

static AffineMap getResultMap(LinalgOp op) {
  return op.getMatchingIndexingMap(op.getDpsInitOperand(0));
}

/// Whether the body of `op` reads a tensor for which `test` holds.
static bool reads(LinalgOp op, function_ref<bool(Value, AffineMap)> test) {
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
  AffineMap back = path.getMapToSource();
  return Neighbour{op, path, findLoops(op, back ? back.compose(map) : back)};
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

//===----------------------------------------------------------------------===//
// Obstacles
//===----------------------------------------------------------------------===//

static constexpr StringLiteral kInAnotherBlock = "it is in another block";
static constexpr StringLiteral kReadsDestination =
    "a destination would be read too late to be updated in place";
static constexpr StringLiteral kReshaped =
    "a reshape between them merges or splits dimensions";

static Obstacle findObstacleIn(LinalgOp op, Region &body) {
  if (!op.hasPureTensorSemantics() || op->getNumResults() != 1)
    return "it does not give exactly one tensor";
  if (op.getNumParallelLoops() != op.getNumLoops() ||
      !getResultMap(op).isPermutation() ||
      !llvm::all_of(op.getIndexingMapsArray(), Access::supports))
    return "it is not elementwise";
  if (llvm::any_of(op->getOperandTypes(), [](Type type) {
        auto tensor = dyn_cast<RankedTensorType>(type);
        return tensor && tensor.getEncoding();
      }))
    return "an operand has an encoding";
  if (!runsLanewise(*op.getBlock()))
    return "its body cannot run on vectors";
  if (!fitInOneBody(*op.getBlock(), body.front()))
    return "the fused body would be too long";
  return std::nullopt;
}

static bool transposesAnOperand(Neighbour neighbour) {
  return reads(neighbour.op, [&](Value, AffineMap map) {
    return !keepsOrder(map.compose(neighbour.loops));
  });
}

static bool isCostly(Operation &op) {
  return op.getName().getDialectNamespace() == "math" ||
         isa<arith::DivFOp, arith::RemFOp>(op) ||
         (op.getNumResults() != 0 && !isSpeculatable(&op));
}

/// A fill, a causal mask or a broadcast costs less than reading its result.
static bool isFreeToRepeat(LinalgOp op) {
  bool onlyMoves = llvm::hasSingleElement(*op.getBlock());
  return llvm::none_of(*op.getBlock(), isCostly) &&
         !reads(op, [&](Value, AffineMap map) {
           return !onlyMoves || map.getNumResults() >= map.getNumDims();
         });
}

Obstacle tk::findProducerObstacle(const Neighbour &producer, KernelBody body,
                                  AffineMap map) {
  LinalgOp op = producer.op;
  KernelOpInterface kernel = body.getOp();
  Operation *user = op->getBlock()->findAncestorOpInBlock(*kernel);
  if (!user || (user != kernel && !isFreeToRepeat(op)))
    return kInAnotherBlock;
  if (Obstacle obstacle = findObstacleIn(op, body.getRegion()))
    return obstacle;
  if (body.getRole().isReread)
    return "each element would be computed many times";
  if (!producer.loops)
    return kReshaped;
  if (!isFreeToRepeat(op) && !isOnlyReadBy(op->getResult(0), kernel))
    return "its result has other users";
  if (llvm::any_of(*op.getBlock(), isCostly) && !map.isPermutation())
    return "its result is broadcast, and costly to compute again";
  if (transposesAnOperand(producer))
    return "it transposes";
  if (reads(op, [&](Value tensor, AffineMap) {
        return isUpdatedBetween(tensor, op, user);
      }))
    return kReadsDestination;
  return std::nullopt;
}

/// Whether `result` is needed ahead of `op`, in the same block.
static bool isNeededBefore(Value result, Operation *op) {
  return llvm::any_of(result.getUses(), [&](OpOperand &use) {
    Operation *user = op->getBlock()->findAncestorOpInBlock(*use.getOwner());
    return needsElements(use) && user && user->isBeforeInBlock(op);
  });
}

/// A kernel op can write a donated argument in place of its consumer, but not
/// while it reads that.
static bool losesDonation(Neighbour consumer, Operation *kernel) {
  Value init = consumer.op.getDpsInits().front();
  auto isRead = [&](OpOperand &use) {
    return !isOverwritten(use) && shareMemory(init, use.get()) &&
           Path(use.get()).source.getDefiningOp() != kernel;
  };
  return Lineage(init).isDonated() &&
         (llvm::any_of(kernel->getOpOperands(), isRead) ||
          llvm::any_of(consumer.op->getOpOperands(), isRead) ||
          !llvm::all_of(consumer.path.steps, llvm::IsaPred<tensor::CastOp>));
}

Obstacle tk::findConsumerObstacle(const Neighbour &consumer,
                                  KernelOpInterface kernel) {
  LinalgOp op = consumer.op;
  if (op->getBlock() != kernel->getBlock())
    return kInAnotherBlock;
  if (Obstacle obstacle = findObstacleIn(op, kernel.getWriter()))
    return obstacle;
  if (kernel.readsInit())
    return "scatter_nd does not write every element";

  for (Value result : kernel->getResults()) {
    if (isOnlyReadBy(result, op))
      continue;
    if (reads(op, [&](Value v, AffineMap) { return Path(v).source == result; }))
      return "the result that it reads has other users";
    if (isNeededBefore(result, op))
      return "another result is needed before it";
  }
  auto isResult = [&](Value tensor) {
    return Path(tensor).source.getDefiningOp() == kernel;
  };
  if (reads(op, [&](Value tensor, AffineMap map) {
        return isResult(tensor) && map != getResultMap(op);
      }))
    return "it broadcasts or transposes the result";
  if (!consumer.loops)
    return kReshaped;
  if (transposesAnOperand(consumer))
    return "it transposes";

  if (llvm::any_of(kernel->getOperands(), [&](Value operand) {
        return isUpdatedBetween(operand, kernel, op->getPrevNode());
      }))
    return kReadsDestination;
  if (losesDonation(consumer, kernel))
    return "it would no longer update a donated argument in place";
  return std::nullopt;
}
