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
// A consumer's body goes behind the writer's in the same way. A gather is such
// a producer too, and also moves into the linalg ops that read it.
//
//===----------------------------------------------------------------------===//

#include "Fuse.h"
#include "Analysis/Order.h"
#include "Analysis/TensorUses.h"
#include "Chains.h"
#include "Emit/Access.h"
#include "Gathers.h"
#include "ImpliedChecks.h"
#include "Kernel/Lanewise.h"
#include "Obstacles.h"
#include "RowViews.h"
#include "Stacks.h"
#include "Transforms/Utils/Elementwise.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

/// Copies the body of `op`, whose loops stand at `loops`, to `b` within `body`.
/// Returns what it yields. Tensors that `known` maps to an element are not
/// read.
static Value splice(OpBuilder &b, const Receiver &body, LinalgOp op,
                    AffineMap loops, const IRMapping &known = {}) {
  IRMapping mapping;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isUsedInBody(operand))
      continue;
    Value element = known.lookupOrNull(Path(operand.get()).source);
    if (!element)
      element = body.read(
          {operand.get(), op.getMatchingIndexingMap(&operand).compose(loops)});
    mapping.map(op.getMatchingBlockArgument(&operand), element);
  }
  for (Operation &inner : op.getBlock()->without_terminator()) {
    if (std::optional<unsigned> loop = getIndexedDim(inner))
      mapping.map(
          inner.getResult(0),
          body.buildPosition(b, inner.getLoc(), loops.getResult(*loop)));
    else
      b.clone(inner, mapping);
  }
  return mapping.lookupOrDefault(op.getBlock()->getTerminator()->getOperand(0));
}

static void explainObstacle(LinalgOp op, StringRef reader, Obstacle obstacle) {
  if (obstacle)
    emitRemark(op.getLoc()) << "not fused into " << reader << ": " << *obstacle;
}

//===----------------------------------------------------------------------===//
// Producers
//===----------------------------------------------------------------------===//

/// --tk-fuse-linalg has dealt with two linalg ops that look nothing up.
static std::optional<Neighbour> findCandidate(const Receiver &body,
                                              BodyInput input) {
  std::optional<Neighbour> producer = findProducer(input.value, input.map);
  if (producer && !body.getKernelBody() && !holdsLookups(body.getBlock()) &&
      !holdsLookups(*producer->op.getBlock()))
    return std::nullopt;
  return producer;
}

/// A loop of a linalg op has the size of an operand. If only a lookup still
/// walks along it, the table becomes one.
static void keepLoopSizes(LinalgOp op) {
  for (unsigned dim : getDims(0, op.getNumLoops()))
    if (llvm::none_of(op.getIndexingMapsArray(),
                      [&](AffineMap map) { return map.isFunctionOfDim(dim); }))
      Receiver(op).read(*findTableAlong(*op.getBlock(), dim, op.getNumLoops()));
}

static void fuseProducersInto(Receiver body) {
  IRRewriter rewriter(body.getOp());
  // Fusing appends the producer's operands, so they get their turn too.
  for (unsigned i = 0; i < body.getInputs().size();) {
    BodyInput input = body.getInputs()[i];
    std::optional<Neighbour> producer = findCandidate(body, input);
    // An input that only gives a size is a table.
    if (!producer ||
        (!body.getKernelBody() && body.getArgument(i).use_empty()) ||
        findProducerObstacle(*producer, body, input.map)) {
      ++i;
      continue;
    }
    if (!body.getKernelBody())
      body = LinalgOp(generalize(rewriter, cast<LinalgOp>(body.getOp())));
    LinalgOp op = producer->op;
    auto b = OpBuilder::atBlockBegin(&body.getBlock());
    Value element = splice(b, body, op, producer->loops);
    body.getArgument(i).replaceAllUsesWith(element);
    body.erase(i);
    if (!body.getKernelBody())
      keepLoopSizes(cast<LinalgOp>(body.getOp()));

    if (llvm::none_of(op->getUses(), needsElements))
      rewriter.replaceOp(op, op.getDpsInits());
    // An input that was declined for its other users may have none left.
    i = 0;
  }
}

static void explainProducersOf(const Receiver &body) {
  StringRef name = body.getOp()->getName().getStringRef();
  if (auto op = dyn_cast<LinalgOp>(body.getOp()); op && isOpenGather(op))
    name = GatherKernelOp::getOperationName();
  for (auto [number, input] : llvm::enumerate(body.getInputs()))
    if (std::optional<Neighbour> producer = findCandidate(body, input);
        producer && !body.getArgument(number).use_empty())
      explainObstacle(producer->op, name,
                      findProducerObstacle(*producer, body, input.map));
}

/// Visits the bodies on tensors in order. `visit` may erase the op of its
/// body, and earlier ones.
static void forEachReceiver(Operation *root,
                            function_ref<void(Receiver)> visit) {
  root->walk([&](Operation *op) {
    if (auto kernel = dyn_cast<KernelOpInterface>(op)) {
      for (KernelBody body : KernelBody::getAll(kernel))
        if (isOnTensors(kernel))
          visit(body);
    } else if (auto linalg = dyn_cast<LinalgOp>(op)) {
      if (linalg.hasPureTensorSemantics())
        visit(linalg);
    }
  });
}

//===----------------------------------------------------------------------===//
// Consumers
//===----------------------------------------------------------------------===//

namespace {

class Fuser {
public:
  explicit Fuser(KernelOpInterface kernel) : kernel(kernel) {}

  void fuseConsumers();

private:
  /// Returns whether there was one.
  bool fuseConsumerOf(OpResult result);
  void dropUnusedResults();

  KernelOpInterface kernel;
};

} // namespace

/// A user that only wants a size, or room, can take the destination instead.
static void takeSizesFrom(Value destination, Value result) {
  result.replaceUsesWithIf(destination,
                           [](OpOperand &use) { return !needsElements(use); });
}

/// Takes `tensor` along `path`, whose own elements may have another type.
static Value follow(OpBuilder &b, const Path &path, Value tensor) {
  for (Operation *step : path.steps) {
    Operation *copy = b.clone(*step);
    copy->setOperand(0, tensor);
    tensor = copy->getResult(0);
    tensor.setType(cast<ShapedType>(tensor.getType())
                       .clone(getElementTypeOrSelf(copy->getOperand(0))));
  }
  return tensor;
}

bool Fuser::fuseConsumerOf(OpResult result) {
  std::optional<Neighbour> consumer = findConsumer(result);
  if (!consumer || findConsumerObstacle(*consumer, kernel))
    return false;

  LinalgOp op = consumer->op;
  KernelBody writer(kernel, 1);
  Operation *yield = kernel.getWriter().front().getTerminator();
  OpBuilder b(yield);
  IRMapping elements;
  elements.map(kernel->getResults(), yield->getOperands());
  yield->setOperand(result.getResultNumber(),
                    splice(b, writer, op, consumer->loops, elements));

  MutableOperandRange inits = kernel.getDpsInitsMutable();
  // A result that others read stays; any other was needed by `op` alone.
  for (auto [init, each] : llvm::zip_equal(inits, kernel->getResults()))
    if (isOnlyReadBy(each, op))
      each.replaceAllUsesWith(init.get());
    else
      takeSizesFrom(init.get(), each);
  // The consumer's other operands may be computed after the kernel op.
  kernel->moveBefore(op);
  b.setInsertionPoint(kernel);
  Location loc = kernel.getLoc();
  Value consumed = op->getResult(0), destination = op.getDpsInits().front();
  OpOperand &init = inits[result.getResultNumber()];
  bool isDonated = Lineage(destination).isDonated();
  if (!isDonated)
    destination = tensor::EmptyOp::create(
        b, loc, tensor::getMixedSizes(b, loc, init.get()),
        getElementTypeOrSelf(consumed));
  init.set(destination);
  result.setType(destination.getType());

  b.setInsertionPointAfter(kernel);
  Value replacement = isDonated ? result : follow(b, consumer->path, result);
  consumed.replaceAllUsesWith(
      b.createOrFold<tensor::CastOp>(loc, consumed.getType(), replacement));
  op.erase();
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
  // The stages of a chain took their consumers before they joined.
  if (auto chain = dyn_cast<SegmentsKernelOp>(*kernel);
      chain && chain.getStages().size() > 1)
    return;
  for (OpResult result : kernel->getResults())
    while (fuseConsumerOf(result))
      ;
  dropUnusedResults();
}

static void explainConsumersOf(KernelOpInterface kernel) {
  for (OpResult result : kernel->getResults())
    if (std::optional<Neighbour> consumer = findConsumer(result))
      explainObstacle(consumer->op, kernel->getName().getStringRef(),
                      findConsumerObstacle(*consumer, kernel));
}

void tk::fuseIntoKernels(Operation *root, bool explain, bool sortsRows) {
  if (!isInOrder(root))
    return;
  moveRowViews(root);
  SmallVector<Fuser> fusers;
  root->walk([&](KernelOpInterface kernel) {
    if (isOnTensors(kernel) && !isa<GatherKernelOp>(kernel))
      fusers.emplace_back(kernel);
  });
  // An op between two kernels goes to the writer of the first, which runs once
  // for each element; a reader may run more often.
  llvm::for_each(fusers, std::mem_fn(&Fuser::fuseConsumers));
  lookThroughStacks(root);
  do {
    openGathers(root);
    forEachReceiver(root, fuseProducersInto);
    closeGathers(root);
  } while (lookThroughStacks(root));
  openGathers(root);
  formChains(root, explain, sortsRows, [&](KernelOpInterface stage) {
    Fuser(stage).fuseConsumers();
    fuseProducersInto(KernelBody(stage, 1));
  });
  if (explain) {
    root->walk(explainConsumersOf);
    forEachReceiver(root, explainProducersOf);
  }
  closeGathers(root);
  dropImpliedChecks(root);
}
