//===- Obstacles.cpp - What may fuse into a kernel op ---------------------===//

#include "Obstacles.h"

#include "Analysis/TensorUses.h"
#include "Emit/Access.h"
#include "Gathers.h"
#include "Kernel/Lanewise.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

static Obstacle findObstacleIn(LinalgOp op, Block &body) {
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
  if (!fitInOneBody(*op.getBlock(), body))
    return "the fused body would be too long";
  return std::nullopt;
}

static bool transposesAnOperand(Neighbour neighbour) {
  return reads(neighbour.op, [&](Value, AffineMap map) {
    return !keepsOrder(map.compose(neighbour.loops));
  });
}

static bool isCostly(Operation &op) {
  if (isa<KernelLookupOp, math::AbsFOp, math::AbsIOp, math::CeilOp,
          math::FloorOp, math::RoundEvenOp, math::TruncOp>(op))
    return false;
  return op.getName().getDialectNamespace() == "math" ||
         isa<arith::DivFOp, arith::RemFOp>(op) ||
         (op.getNumResults() != 0 && !isSpeculatable(&op));
}

/// A fill, a causal mask or a broadcast costs less than reading its result.
static bool isFreeToRepeat(LinalgOp op) {
  bool onlyMoves = llvm::hasSingleElement(*op.getBlock());
  return llvm::none_of(*op.getBlock(), isCostly) &&
         !holdsLookups(*op.getBlock()) && !reads(op, [&](Value, AffineMap map) {
           return !onlyMoves || map.getNumResults() >= map.getNumDims();
         });
}

/// Whether a copy of `table` costs no more than what fusing `gather` saves, or
/// than the table took to compute.
static bool isCheapToCopy(Value table, LinalgOp gather) {
  auto ofTable = cast<ShapedType>(table.getType());
  auto ofResult = cast<ShapedType>(gather->getResult(0).getType());
  if (ofTable.hasStaticShape() && ofResult.hasStaticShape() &&
      ofTable.getNumElements() <= ofResult.getNumElements())
    return !Lineage(table).isDonated();
  Operation *source = Path(table).source.getDefiningOp();
  auto kernel = dyn_cast_if_present<KernelOpInterface>(source);
  return (kernel ? !kernel.readsInit() : isa_and_present<LinalgOp>(source)) &&
         source->getBlock() == gather->getBlock() &&
         !Lineage(table).isDonated();
}

/// Whether moving `op` into `user` would cost an update in place a copy.
static bool wouldReadTooLate(LinalgOp op, Operation *user) {
  auto isUpdated = [&](KernelLookupOp lookup) {
    return isUpdatedBetween(lookup.getTable(), op, user) &&
           !isCheapToCopy(lookup.getTable(), op);
  };
  return llvm::any_of(op.getBlock()->getOps<KernelLookupOp>(), isUpdated) ||
         reads(op, [&](Value tensor, AffineMap) {
           return isUpdatedBetween(tensor, op, user);
         });
}

/// Whether `body` is asked for its elements too often to compute them as `op`
/// does. Indices, and a list of values, are read a few times over, so cheap
/// work fuses there; a matrix is read again for each row of another.
static bool isRereadTooOften(const Receiver &body, LinalgOp op) {
  if (body.getKernelBody()) {
    BodyRole role = body.getKernelBody()->getRole();
    return (role.isReread && role.rank > 1) ||
           ((role.isReread || role.kind == BodyRole::Indices) &&
            llvm::any_of(*op.getBlock(), isCostly));
  }
  auto dims = linalg::inferContractionDims(cast<LinalgOp>(body.getOp()));
  return succeeded(dims) && !dims->k.empty() && !dims->m.empty() &&
         !dims->n.empty();
}

/// Whether a loop of `reader` takes its size only from the input that
/// `producer` gives, and would find it nowhere in that op.
static bool losesASize(LinalgOp reader, const Neighbour &producer) {
  LinalgOp op = producer.op;
  return llvm::any_of(getDims(0, reader.getNumLoops()), [&](unsigned dim) {
    auto hasSize = [&](OpOperand &use) {
      return (reader.isDpsInit(&use) ||
              Path(use.get()).source != op->getResult(0)) &&
             reader.getMatchingIndexingMap(&use).isFunctionOfDim(dim);
    };
    std::optional<unsigned> loop = producer.loops.getResultPosition(
        getAffineDimExpr(dim, op.getContext()));
    if (llvm::any_of(reader->getOpOperands(), hasSize))
      return false;
    return !loop || (!findTableAlong(*op.getBlock(), *loop, op.getNumLoops()) &&
                     !reads(op, [&](Value, AffineMap map) {
                       return map.isFunctionOfDim(*loop);
                     }));
  });
}

/// Casts can hide this from the verifier, and leave it to a check.
static bool disagreeOnASize(LinalgOp reader, const Neighbour &producer) {
  SmallVector<int64_t> sizes = reader.getStaticLoopRanges();
  LinalgOp op = producer.op;
  for (auto [index, size] :
       llvm::zip_equal(producer.loops.getResults(), op.getStaticLoopRanges()))
    if (auto dim = dyn_cast<AffineDimExpr>(index);
        dim && failed(verifyCompatibleDims({size, sizes[dim.getPosition()]})))
      return true;
  return false;
}

static Obstacle findObstacleInReader(LinalgOp reader,
                                     const Neighbour &producer) {
  SmallVector<AffineMap> maps = reader.getIndexingMapsArray();
  if (!reader.hasPureTensorSemantics() || !runsLanewise(*reader.getBlock()) ||
      !llvm::all_of(maps, Access::supports))
    return "its reader cannot run on vectors";
  if (reader.getNumReductionLoops() == 0 && !llvm::all_of(maps, keepsOrder))
    return "its reader transposes";
  if (losesASize(reader, producer) || disagreeOnASize(reader, producer))
    return "its reader takes a size from its result";
  return std::nullopt;
}

/// A scatter of gathered rows computes the weight of a row just once. What
/// follows a reduction or a stage is better left to fusion by segment.
static bool weighsGatheredRows(LinalgOp op, const Receiver &body,
                               AffineMap map) {
  auto isCombined = [](Value tensor, AffineMap) {
    Operation *source = Path(tensor).source.getDefiningOp();
    auto linalg = dyn_cast_if_present<LinalgOp>(source);
    return linalg ? linalg.getNumReductionLoops() != 0
                  : isa_and_present<SegmentsKernelOp>(source);
  };
  return isa<ScatterKernelOp>(body.getOp()) && map.getNumDims() != 0 &&
         map.isFunctionOfDim(0) && !map.isFunctionOfDim(map.getNumDims() - 1) &&
         (holdsLookups(body.getBlock()) || holdsLookups(*op.getBlock())) &&
         !reads(op, isCombined);
}

/// What keeps `producer` out of `body`, whatever else reads it.
static Obstacle findObstacleBetween(const Neighbour &producer,
                                    const Receiver &body, AffineMap map) {
  LinalgOp op = producer.op;
  Operation *user = op->getBlock()->findAncestorOpInBlock(*body.getOp());
  if (!user || (user != body.getOp() && !isFreeToRepeat(op)))
    return kInAnotherBlock;
  if (Obstacle obstacle = findObstacleIn(op, body.getBlock()))
    return obstacle;
  if (isRereadTooOften(body, op))
    return "each element would be computed many times";
  if (!producer.loops)
    return kReshaped;
  if (llvm::any_of(*op.getBlock(), isCostly) && !map.isPermutation() &&
      !weighsGatheredRows(op, body, map))
    return "its result is broadcast, and costly to compute again";
  auto reader = dyn_cast<LinalgOp>(body.getOp());
  if (reader)
    if (Obstacle obstacle = findObstacleInReader(reader, producer))
      return obstacle;
  // The schedules of a reduction put its loops in the order of memory.
  if (reader && reader.getNumReductionLoops() != 0
          ? !llvm::all_of(op.getIndexingMapsArray(), keepsOrder)
          : transposesAnOperand(producer))
    return "it transposes";
  if (wouldReadTooLate(op, user))
    return kReadsDestination;
  return std::nullopt;
}

/// Whether a body uses `element` to find a place in a tensor.
static bool isUsedAsIndex(Value element, const Receiver &body) {
  if (isa<CheckKernelOp>(body.getOp()) ||
      (body.getKernelBody() &&
       body.getKernelBody()->getRole().kind == BodyRole::Indices))
    return true;
  DenseSet<Value> derived = {element};
  for (Operation &op : body.getBlock()) {
    if (llvm::none_of(op.getOperands(),
                      [&](Value operand) { return derived.contains(operand); }))
      continue;
    if (isa<KernelLookupOp>(op))
      return true;
    derived.insert_range(op.getResults());
  }
  return false;
}

/// Cheap work on gathered rows, and arithmetic on indices, cost less to repeat
/// than to store and load. That holds only if no reader is left that needs them
/// stored.
static bool repeatsInAllReaders(LinalgOp op) {
  auto takesIt = [&](OpOperand *use) {
    auto found = Receiver::of(*use);
    if (!found)
      return false;
    auto [body, input] = *found;
    AffineMap map = body.getInputs()[input].map;
    return (holdsLookups(*op.getBlock()) ||
            isUsedAsIndex(body.getArgument(input), body)) &&
           !findObstacleBetween(*findProducer(use->get(), map), body, map);
  };
  return llvm::none_of(*op.getBlock(), isCostly) &&
         llvm::all_of(getReads(op->getResult(0)), takesIt);
}

Obstacle tk::findProducerObstacle(const Neighbour &producer,
                                  const Receiver &body, AffineMap map) {
  if (Obstacle obstacle = findObstacleBetween(producer, body, map))
    return obstacle;
  LinalgOp op = producer.op;
  if (!isFreeToRepeat(op) && !isOnlyReadBy(op->getResult(0), body.getOp()) &&
      !repeatsInAllReaders(op))
    return "its result has other users";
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
  auto findTable = [&](KernelLookupOp lookup) {
    return isRead(lookup.getTableMutable()) ? WalkResult::interrupt()
                                            : WalkResult::advance();
  };
  return Lineage(init).isDonated() &&
         (kernel->walk(findTable).wasInterrupted() ||
          llvm::any_of(kernel->getOpOperands(), isRead) ||
          llvm::any_of(consumer.op->getOpOperands(), isRead) ||
          !llvm::all_of(consumer.path.steps, llvm::IsaPred<tensor::CastOp>));
}

Obstacle tk::findConsumerObstacle(const Neighbour &consumer,
                                  KernelOpInterface kernel) {
  LinalgOp op = consumer.op;
  if (op->getBlock() != kernel->getBlock())
    return kInAnotherBlock;
  if (Obstacle obstacle = findObstacleIn(op, kernel.getWriter().front()))
    return obstacle;
  if (holdsLookups(*op.getBlock()))
    return "it looks elements up";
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

  SmallVector<Value> operands(kernel->getOperands());
  kernel->walk([&](KernelLookupOp op) { operands.push_back(op.getTable()); });
  if (llvm::any_of(operands, [&](Value operand) {
        return isUpdatedBetween(operand, kernel, op->getPrevNode());
      }))
    return kReadsDestination;
  if (losesDonation(consumer, kernel))
    return "it would no longer update a donated argument in place";
  return std::nullopt;
}
