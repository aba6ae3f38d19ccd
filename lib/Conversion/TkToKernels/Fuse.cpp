//===- Fuse.cpp - Elementwise neighbours, moved into kernel ops -----------===//
//
// A producer's body goes in front of the reader's, and its operands take the
// place of its result:
//
//   %s = linalg.add ins(%x, %y)            tk.kernel.softmax reads(%x, %y) {
//   tk.kernel.softmax reads(%s) {    =>    ^bb0(%a, %b):
//   ^bb0(%e):                                %e = arith.addf %a, %b
//     tk.kernel.yield %e                     tk.kernel.yield %e
//
// A consumer's body goes behind the writer's in the same way.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "tk/Conversion/Common/Access.h"
#include "tk/Conversion/Common/Lanewise.h"
#include "tk/Conversion/TkToKernels/Passes.h"
#include "tk/Dialect/Tk/IR/KernelOps.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

/// Why an op does not fuse; nothing if it does.
using Obstacle = std::optional<StringRef>;

//===----------------------------------------------------------------------===//
// What may fuse
//===----------------------------------------------------------------------===//

/// A user that only wants a size can ask the destination instead.
static bool needsElements(const OpOperand &use) {
  return !isa<tensor::DimOp>(use.getOwner());
}

static bool isOnlyUsedBy(Value value, Operation *user) {
  return llvm::all_of(value.getUses(), [&](const OpOperand &use) {
    return use.getOwner() == user || !needsElements(use);
  });
}

static AffineMap getResultMap(LinalgOp op) {
  return op.getMatchingIndexingMap(op.getDpsInitOperand(0));
}

static Obstacle findObstacleIn(LinalgOp op, Operation *kernel) {
  if (op->getBlock() != kernel->getBlock())
    return "it is in another block";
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
  return std::nullopt;
}

/// Takes the kernel's dimensions to the loops of `op`, given the maps by which
/// the two index the tensor between them.
static AffineMap getLoopMap(AffineMap inOp, AffineMap inKernel) {
  return inversePermutation(inOp).compose(inKernel);
}

static bool transposesAnOperand(LinalgOp op, AffineMap loops) {
  return llvm::any_of(
      op.getOpOperandsMatchingBBargs(), [&](OpOperand *operand) {
        AffineMap map = op.getMatchingIndexingMap(operand).compose(loops);
        return op.payloadUsesValueFromOperand(operand) &&
               !llvm::is_sorted(llvm::to_vector(llvm::map_range(
                   llvm::make_filter_range(map.getResults(),
                                           llvm::IsaPred<AffineDimExpr>),
                   [](AffineExpr dim) {
                     return cast<AffineDimExpr>(dim).getPosition();
                   })));
      });
}

static bool isCostly(Operation &op) {
  return op.getName().getDialectNamespace() == "math" ||
         isa<arith::DivFOp, arith::RemFOp>(op) ||
         (op.getNumResults() != 0 && !isSpeculatable(&op));
}

static bool reads(LinalgOp op, function_ref<bool(Value)> test) {
  return llvm::any_of(op->getOpOperands(), [&](OpOperand &operand) {
    return op.payloadUsesValueFromOperand(&operand) && test(operand.get());
  });
}

/// The tensor whose memory `tensor` will share.
static Value lookThroughViews(Value tensor) {
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp,
                         tensor::ReshapeOp>(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

/// Whether a scatter after `first`, up to and including `last`, updates
/// `tensor`. Reading it any later than `first` would cost that scatter a copy.
static bool isUpdatedBetween(Value tensor, Operation *first, Operation *last) {
  auto updates = [&](KernelOpInterface kernel) {
    return kernel.readsInit() &&
                   lookThroughViews(kernel.getDpsInitsMutable()[0].get()) ==
                       lookThroughViews(tensor)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return std::any_of(
      std::next(first->getIterator()), std::next(last->getIterator()),
      [&](Operation &op) { return op.walk(updates).wasInterrupted(); });
}

static constexpr StringLiteral kReadsDestination =
    "a scatter's destination would be read too late to be updated in place";

static Obstacle findProducerObstacle(LinalgOp producer, AffineMap map,
                                     KernelOpInterface kernel) {
  if (Obstacle obstacle = findObstacleIn(producer, kernel))
    return obstacle;
  if (isa<SparseMatmulKernelOp>(kernel))
    return "sparse_matmul would compute each element many times";
  if (reads(producer,
            [&](Value v) { return isUpdatedBetween(v, producer, kernel); }))
    return kReadsDestination;
  // An op that reads no tensor, such as a causal mask, is free to repeat.
  bool readsTensors =
      reads(producer, [](Value v) { return isa<TensorType>(v.getType()); });
  bool costly = llvm::any_of(*producer.getBlock(), isCostly);
  if ((readsTensors || costly) && !isOnlyUsedBy(producer->getResult(0), kernel))
    return "its result has other users";
  if (costly && !map.isPermutation())
    return "its result is broadcast, and costly to compute again";
  if (transposesAnOperand(producer, getLoopMap(getResultMap(producer), map)))
    return "it transposes";
  return std::nullopt;
}

/// Whether a result of `kernel` is needed ahead of `op`, in the same block.
static bool isNeededBefore(Operation *kernel, Operation *op) {
  return llvm::any_of(kernel->getUses(), [&](const OpOperand &use) {
    Operation *user = op->getBlock()->findAncestorOpInBlock(*use.getOwner());
    return needsElements(use) && user && user->isBeforeInBlock(op);
  });
}

static Obstacle findConsumerObstacle(LinalgOp consumer,
                                     KernelOpInterface kernel) {
  if (Obstacle obstacle = findObstacleIn(consumer, kernel))
    return obstacle;
  if (kernel.readsInit())
    return "scatter_nd does not write every element";
  auto isResult = [&](Value v) { return v.getDefiningOp() == kernel; };
  if (llvm::any_of(consumer->getOperands(), [&](Value v) {
        return isResult(v) && !isOnlyUsedBy(v, consumer);
      }))
    return "the result that it reads has other users";
  if (isNeededBefore(kernel, consumer))
    return "another result is needed before it";
  if (llvm::any_of(kernel->getOperands(), [&](Value v) {
        return isUpdatedBetween(v, kernel, consumer);
      }))
    return kReadsDestination;
  AffineMap resultMap = getResultMap(consumer);
  for (OpOperand &operand : consumer->getOpOperands())
    if (isResult(operand.get()) &&
        consumer.getMatchingIndexingMap(&operand) != resultMap)
      return "it broadcasts or transposes the result";
  if (transposesAnOperand(consumer, inversePermutation(resultMap)))
    return "it transposes";
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Fusion
//===----------------------------------------------------------------------===//

namespace {

/// A reader or a writer while it is changed.
class Body {
public:
  Body(Region &region, ValueRange inputs, ArrayAttr maps)
      : block(region.front()), inputs(inputs),
        maps(maps.getAsValueRange<AffineMapAttr>()) {}

  Block &getBlock() { return block; }
  ArrayRef<Value> getInputs() const { return inputs; }
  ArrayRef<AffineMap> getMaps() const { return maps; }

  BlockArgument getArgument(unsigned input) {
    return block.getArguments().take_back(inputs.size())[input];
  }

  /// The element of `input` through `map`. Each is read once.
  Value read(Value input, AffineMap map) {
    for (unsigned i : llvm::seq(inputs.size()))
      if (inputs[i] == input && maps[i] == map)
        return getArgument(i);
    inputs.push_back(input);
    maps.push_back(map);
    return block.addArgument(getElementTypeOrSelf(input), input.getLoc());
  }

  void erase(unsigned input) {
    block.eraseArgument(getArgument(input).getArgNumber());
    inputs.erase(inputs.begin() + input);
    maps.erase(maps.begin() + input);
  }

  /// Copies the body of `op`, whose loops stand at `loops`, to `b`. Returns
  /// what it yields. Tensors that `known` maps to an element are not read.
  Value splice(OpBuilder &b, LinalgOp op, AffineMap loops,
               const IRMapping &known = {}) {
    IRMapping mapping;
    for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
      if (op.payloadUsesValueFromOperand(operand))
        mapping.map(
            op.getMatchingBlockArgument(operand),
            known.contains(operand->get())
                ? known.lookup(operand->get())
                : read(operand->get(),
                       op.getMatchingIndexingMap(operand).compose(loops)));
    for (Operation &inner : op.getBlock()->without_terminator()) {
      if (std::optional<unsigned> loop = getIndexedDim(inner))
        mapping.map(inner.getResult(0),
                    makeIndex(b, inner.getLoc(), loops.getResult(*loop)));
      else
        b.clone(inner, mapping);
    }
    return mapping.lookupOrDefault(
        op.getBlock()->getTerminator()->getOperand(0));
  }

private:
  static Value makeIndex(OpBuilder &b, Location loc, AffineExpr position) {
    if (auto dim = dyn_cast<AffineDimExpr>(position))
      return KernelIndexOp::create(b, loc, b.getIndexType(), dim.getPosition());
    return arith::ConstantIndexOp::create(
        b, loc, cast<AffineConstantExpr>(position).getValue());
  }

  Block &block;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
};

class Fuser {
public:
  Fuser(KernelOpInterface kernel, bool explain)
      : kernel(kernel), explain(explain) {}

  void fuseProducers();
  void fuseConsumers();

private:
  /// Returns whether there was one.
  bool fuseConsumerOf(OpResult result);
  void dropUnusedResults();

  bool declines(LinalgOp op, Obstacle obstacle) const {
    if (obstacle && explain)
      mlir::emitRemark(op.getLoc())
          << "not fused into " << kernel->getName() << ": " << *obstacle;
    return obstacle.has_value();
  }

  KernelOpInterface kernel;
  bool explain;
};

} // namespace

static void takeSizesFrom(Value destination, Value result) {
  result.replaceUsesWithIf(destination,
                           [](OpOperand &use) { return !needsElements(use); });
}

void Fuser::fuseProducers() {
  Body reader(kernel.getReader(),
              kernel.getReaderInputsMutable().getAsOperandRange(),
              kernel.getReaderMaps());
  // Fusing appends the producer's operands, so they get their turn too.
  for (unsigned i = 0; i < reader.getInputs().size();) {
    auto producer = reader.getInputs()[i].getDefiningOp<LinalgOp>();
    AffineMap map = reader.getMaps()[i];
    if (!producer || findProducerObstacle(producer, map, kernel)) {
      ++i;
      continue;
    }
    auto b = OpBuilder::atBlockBegin(&reader.getBlock());
    Value element =
        reader.splice(b, producer, getLoopMap(getResultMap(producer), map));
    reader.getArgument(i).replaceAllUsesWith(element);
    reader.erase(i);
    kernel.getReaderInputsMutable().assign(reader.getInputs());
    kernel.setReaderMapsAttr(b.getAffineMapArrayAttr(reader.getMaps()));

    takeSizesFrom(producer.getDpsInits().front(), producer->getResult(0));
    if (producer->use_empty())
      producer.erase();
    // An input that was declined for its other users may have none left.
    i = 0;
  }
  for (auto [input, map] :
       llvm::zip_equal(reader.getInputs(), reader.getMaps()))
    if (auto producer = input.getDefiningOp<LinalgOp>())
      declines(producer, findProducerObstacle(producer, map, kernel));
}

bool Fuser::fuseConsumerOf(OpResult result) {
  auto use = llvm::find_if(result.getUses(), needsElements);
  auto consumer = use == result.use_end() ? LinalgOp()
                                          : dyn_cast<LinalgOp>(use->getOwner());
  if (!consumer || declines(consumer, findConsumerObstacle(consumer, kernel)))
    return false;

  Body writer(kernel.getWriter(),
              kernel.getWriterInputsMutable().getAsOperandRange(),
              kernel.getWriterMaps());
  Operation *yield = writer.getBlock().getTerminator();
  OpBuilder b(yield);
  IRMapping elements;
  elements.map(kernel->getResults(), yield->getOperands());
  yield->setOperand(result.getResultNumber(),
                    writer.splice(b, consumer,
                                  inversePermutation(getResultMap(consumer)),
                                  elements));
  kernel.getWriterInputsMutable().assign(writer.getInputs());
  kernel.setWriterMapsAttr(b.getAffineMapArrayAttr(writer.getMaps()));

  // The consumer's other operands may be computed after the kernel op.
  MutableOperandRange inits = kernel.getDpsInitsMutable();
  for (auto [init, each] : llvm::zip_equal(inits, kernel->getResults()))
    takeSizesFrom(init.get(), each);
  kernel->moveBefore(consumer);
  b.setInsertionPoint(kernel);
  Value consumed = consumer->getResult(0);
  OpOperand &init = inits[result.getResultNumber()];
  init.set(tensor::EmptyOp::create(
      b, kernel.getLoc(), tensor::getMixedSizes(b, kernel.getLoc(), init.get()),
      getElementTypeOrSelf(consumed)));
  result.setType(init.get().getType());
  b.setInsertionPointAfter(kernel);
  consumed.replaceAllUsesWith(b.createOrFold<tensor::CastOp>(
      kernel.getLoc(), consumed.getType(), result));
  consumer.erase();
  return true;
}

/// Keeps at least one, which gives the op its shape.
void Fuser::dropUnusedResults() {
  BitVector unused(kernel->getNumResults());
  for (OpResult result : llvm::reverse(kernel->getResults())) {
    if (llvm::any_of(result.getUses(), needsElements) ||
        unused.count() + 1 == unused.size())
      continue;
    unsigned i = result.getResultNumber();
    unused.set(i);
    takeSizesFrom(kernel.getDpsInitsMutable()[i].get(), result);
    kernel.getDpsInitsMutable().erase(i);
  }
  if (unused.none())
    return;
  kernel.getWriter().front().getTerminator()->eraseOperands(unused);
  IRRewriter rewriter(kernel);
  kernel = cast<KernelOpInterface>(rewriter.eraseOpResults(kernel, unused));
}

void Fuser::fuseConsumers() {
  for (OpResult result : kernel->getResults())
    while (fuseConsumerOf(result))
      ;
  dropUnusedResults();
}

void tk::fuseIntoKernels(Operation *root, bool explain) {
  SmallVector<Fuser> fusers;
  root->walk([&](KernelOpInterface kernel) {
    if (kernel->getNumResults() != 0)
      fusers.emplace_back(kernel, explain);
  });
  // An op between two kernels goes to the writer of the first, which runs once
  // for each element; a reader may run more often.
  for (Fuser &fuser : fusers)
    fuser.fuseConsumers();
  for (Fuser &fuser : fusers)
    fuser.fuseProducers();
}
