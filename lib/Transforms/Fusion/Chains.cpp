//===- Chains.cpp - Ops over one pattern, joined into one -----------------===//
//
// Where one op gives a result for each entry, and the next reads just its own
// entry's, both become stages of one tk.kernel.segments. The tensor between
// them is then not written, unless something else needs it:
//
//   %s = sampled_matmul csr(%o, %c)       tk.kernel.segments by <offsets>
//   %w = segment_softmax offsets(%o), %s    [entry, softmax, segment]
//   %y = sparse_matmul csr(%o, %c, %w)
//
// Their checks are ops of their own by then, and stay where they are.
//
//===----------------------------------------------------------------------===//

#include "Chains.h"

#include "Analysis/TensorUses.h"
#include "Dialect/Tk/IR/StageBodies.h"
#include "Emit/Element.h"
#include "Gathers.h"
#include "Stages.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

/// Each stage has a buffer, and all of them should stay in the cache.
static constexpr size_t kMaxStages = 8;

static size_t countStages(Operation *op) {
  auto chain = dyn_cast<SegmentsKernelOp>(op);
  return chain ? chain.getStages().size() : 1;
}

/// The stage that gives `result`.
static unsigned findStageOf(OpResult result) {
  auto chain = cast<SegmentsKernelOp>(result.getOwner());
  unsigned stage = 0;
  for (unsigned stored = 0; !chain.getStage(stage).getStored() ||
                            stored++ != result.getResultNumber();)
    ++stage;
  return stage;
}

/// Whether `tensor` has a result for each entry that is worth a stage: that of
/// a stage or of a reduction over gathered rows, or something computed from
/// one.
static bool isPerEntry(Value tensor, size_t depth = kMaxStages) {
  auto result = dyn_cast<OpResult>(Path(tensor).source);
  if (!result || depth == 0)
    return false;
  if (auto chain = dyn_cast<SegmentsKernelOp>(result.getOwner()))
    return chain.getStage(findStageOf(result)).getKind() != StageKind::Segment;
  auto op = dyn_cast<LinalgOp>(result.getOwner());
  return op &&
         ((op.getNumReductionLoops() != 0 && holdsLookups(*op.getBlock())) ||
          llvm::any_of(op.getDpsInputs(), [&](Value input) {
            return isPerEntry(input, depth - 1);
          }));
}

//===----------------------------------------------------------------------===//
// Obstacles
//===----------------------------------------------------------------------===//

/// Whether `use` is in a body over the entries, and takes that of its own.
static Obstacle findReadObstacle(OpOperand &use, Operation *consumer) {
  constexpr StringLiteral kNotByEntry = "its result is not read entry by entry";
  auto found = use.getOwner() == consumer ? Receiver::of(use) : std::nullopt;
  if (!found || !isOverEntries(*found->first.getKernelBody()) ||
      !isPerEntry(use.get()))
    return kNotByEntry;
  std::optional<BodyInput> read =
      lookThroughReshapes(found->first.getInputs()[found->second]);
  if (!read)
    return kReshaped;
  AffineMap map = read->map;
  if (map.getResults().empty() || !map.getResult(0).isFunctionOfDim(0) ||
      !map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return kNotByEntry;
  return std::nullopt;
}

/// Whether `producer` can move down to `consumer`, and be read within it.
static Obstacle findOrderObstacle(Operation *producer, Operation *consumer) {
  if (producer->getBlock() != consumer->getBlock())
    return kInAnotherBlock;
  for (Value result : producer->getResults()) {
    for (OpOperand *read : getReads(result))
      if (consumer->isAncestor(read->getOwner()))
        if (Obstacle obstacle = findReadObstacle(*read, consumer))
          return obstacle;
    for (OpOperand &use : result.getUses()) {
      Operation *owner = use.getOwner();
      Operation *user = consumer->getBlock()->findAncestorOpInBlock(*owner);
      if (user && user->isBeforeInBlock(consumer) && needsElements(use) &&
          (!isCastOrReshape(owner) ||
           !isOnlyReadBy(owner->getResult(0), consumer)))
        return "its result is needed before that";
    }
  }
  WalkResult late = producer->walk([&](Operation *op) {
    return llvm::any_of(op->getOperands(),
                        [&](Value operand) {
                          return isa<TensorType>(operand.getType()) &&
                                 isUpdatedBetween(operand, producer,
                                                  consumer->getPrevNode());
                        })
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (late.wasInterrupted())
    return kReadsDestination;
  return std::nullopt;
}

/// Whether `op` gives a result for each entry to any op but `except`.
static bool storesEntries(Operation *op, Operation *except = nullptr) {
  return llvm::any_of(op->getResults(), [&](Value result) {
    return isPerEntry(result) && !isOnlyReadBy(result, except);
  });
}

static bool hasSoftmax(Operation *op) {
  auto chain = dyn_cast<SegmentsKernelOp>(op);
  return chain && llvm::any_of(chain.getStages().getAsRange<StageAttr>(),
                               [](StageAttr stage) {
                                 return stage.getKind() == StageKind::Softmax;
                               });
}

static Obstacle findPatternObstacle(Operation *producer, Operation *consumer) {
  std::optional<SegmentPattern> first = SegmentPattern::of(producer),
                                second = SegmentPattern::of(consumer);
  if (first && second) {
    if (!first->hasListOf(*second))
      return "it has other offsets or ids";
    // A chain has the larger count. Only totals know that they have fewer.
    bool needsCount = first->skips ||
                      (second->skips && (first->grouping == Grouping::Offsets ||
                                         hasSoftmax(consumer)));
    if (needsCount && !first->hasCountOf(*second))
      return "one skips bad entries, and may have another number of segments";
    if (first->skips && second->skips && first->grouping == Grouping::Offsets)
      return "both skip bad offsets, so their segments may share entries";
  }
  // Of a skipped entry, only a softmax knows what to write, and only by itself.
  auto writesFromProducer = [&](OpOperand *read) {
    return read->getOwner() == consumer &&
           Receiver::of(*read)->first.getKernelBody()->getRole().kind ==
               BodyRole::Writer;
  };
  bool needsSkipped =
      storesEntries(producer, consumer) ||
      (storesEntries(consumer) &&
       (!second || llvm::any_of(producer->getResults(), [&](Value result) {
         return llvm::any_of(getReads(result), writesFromProducer);
       })));
  if (needsSkipped && (first || second) && (!first || first->skips) &&
      (!second || second->skips))
    return "a result is needed for entries that the chain would skip";
  return std::nullopt;
}

static Obstacle findObstacle(Operation *producer, Operation *consumer) {
  for (Operation *op : {consumer, producer})
    if (Obstacle obstacle = findStageObstacle(op))
      return obstacle;
  if (countStages(producer) + countStages(consumer) > kMaxStages)
    return "the chain would be too long";
  if (Obstacle obstacle = findOrderObstacle(producer, consumer))
    return obstacle;
  return findPatternObstacle(producer, consumer);
}

//===----------------------------------------------------------------------===//
// Joining
//===----------------------------------------------------------------------===//

namespace {
/// The operands and attributes of a chain, as they are collected.
struct ChainParts {
  void addBody(KernelBody body) {
    llvm::append_range(inputs, body.getValues());
    maps.push_back(body.getOp().getMaps()[body.getNumber()]);
    regions.push_back(&body.getRegion());
  }

  /// It stores only the results that `isNeeded`.
  void addStages(SegmentsKernelOp op, function_ref<bool(Value)> isNeeded) {
    llvm::append_range(sizes, op.getSizes());
    auto result = op->result_begin();
    for (auto [number, stage] :
         llvm::enumerate(op.getStages().getAsRange<StageAttr>())) {
      bool isStored = stage.getStored() && isNeeded(*result);
      if (isStored) {
        inits.push_back(op.getInit()[(*result).getResultNumber()]);
        results.push_back(*result);
      }
      result += stage.getStored();
      stages.push_back(StageAttr::get(
          op.getContext(), stage.getOrigin(), stage.getKind(),
          stage.getCombiner(), stage.getReaderRank(), stage.getWriterRank(),
          isStored, stage.getLog(), stage.getZeroIfMasked()));
      addBody(getStageReader(op, number));
      addBody(getStageWriter(op, number));
    }
  }

  SmallVector<Attribute> stages, maps;
  SmallVector<Value> sizes, inputs, inits, results;
  SmallVector<Region *> regions;
};
} // namespace

/// Makes `consumer` take the results of `producer` from its stages, which will
/// come first.
static void readFromStages(SegmentsKernelOp producer,
                           SegmentsKernelOp consumer) {
  consumer.walk([&](KernelStageOp op) {
    op.setStage(op.getStage() + producer.getStages().size());
  });
  for (KernelBody body : KernelBody::getAll(consumer)) {
    for (unsigned i : llvm::reverse(llvm::seq(body.getValues().size()))) {
      BodyInput input = body.getInputs()[i];
      Value source = Path(input.value).source;
      if (source.getDefiningOp() != producer)
        continue;
      auto b = OpBuilder::atBlockBegin(&body.getBlock());
      BlockArgument element = body.getArgument(i);
      element.replaceAllUsesWith(
          KernelStageOp::create(b, producer.getLoc(), element.getType(),
                                findStageOf(cast<OpResult>(source)),
                                lookThroughReshapes(input)->map));
      body.erase(i);
    }
  }
}

static SegmentsKernelOp join(SegmentsKernelOp producer,
                             SegmentsKernelOp consumer) {
  readFromStages(producer, consumer);
  for (auto [result, init] :
       llvm::zip_equal(producer.getResults(), producer.getInit()))
    result.replaceUsesWithIf(
        init, [](OpOperand &use) { return !needsElements(use); });
  ChainParts parts;
  parts.addStages(producer, [](Value result) {
    return !result.use_empty() || !isPerEntry(result);
  });
  parts.addStages(consumer, [](Value) { return true; });

  Emitter e(consumer);
  std::optional<SegmentPattern> first = SegmentPattern::of(producer),
                                second = SegmentPattern::of(consumer);
  std::optional<SegmentPattern> pattern = first ? first : second;
  Value count = pattern ? pattern->counted : Value();
  if (first && second) {
    // The segments that only one of them has are empty, or are not stored.
    if (first->counted != second->counted)
      count = max(first->buildCount(e), second->buildCount(e));
    pattern->skips &= second->skips;
  }
  if (pattern)
    parts.addBody(pattern->list);
  auto chain = SegmentsKernelOp::create(
      e, TypeRange(ValueRange(parts.inits)), consumer.getNumEntries(),
      pattern ? GroupingAttr::get(e.getContext(), pattern->grouping) : nullptr,
      count, pattern && pattern->skips ? OutOfBounds::Skip : OutOfBounds::Error,
      e.getArrayAttr(parts.stages), parts.sizes, parts.inputs,
      e.getArrayAttr(parts.maps), parts.inits, parts.regions.size());
  for (auto [to, from] : llvm::zip_equal(chain.getBodies(), parts.regions))
    to.takeBody(*from);
  for (auto [from, to] : llvm::zip_equal(parts.results, chain.getResults()))
    from.replaceAllUsesWith(to);
  consumer.erase();
  producer.erase();
  return chain;
}

/// After a sort, an entry's id lies far from its neighbour's, but is known.
static void readSegmentForIds(SegmentsKernelOp chain) {
  std::optional<SegmentPattern> pattern = SegmentPattern::of(chain);
  if (!pattern || pattern->grouping != Grouping::Ids ||
      !pattern->list.getPlainInput())
    return;
  BodyInput ids = *pattern->list.getPlainInput();
  for (unsigned stage : llvm::seq(chain.getStages().size())) {
    KernelBody reader = getStageReader(chain, stage);
    unsigned rank = reader.getRole().rank;
    for (unsigned i : llvm::reverse(llvm::seq(reader.getValues().size()))) {
      auto [value, map] = reader.getInputs()[i];
      if (value != ids.value || map.getResults() != ids.map.getResults())
        continue;
      Emitter e(chain.getLoc(), OpBuilder::atBlockBegin(&reader.getBlock()));
      BlockArgument id = reader.getArgument(i);
      id.replaceAllUsesWith(
          e.wrap(KernelIndexOp::create(e, e.getIndexType(), rank))
              .to(id.getType()));
      reader.erase(i);
    }
  }
}

//===----------------------------------------------------------------------===//
// The search
//===----------------------------------------------------------------------===//

/// The ops whose results `consumer` might take from a stage, the latest first.
static SmallVector<Operation *> findProducers(KernelOpInterface consumer) {
  SetVector<Operation *> found;
  for (KernelBody body : KernelBody::getAll(consumer))
    for (Value input : body.getValues())
      if (isOverEntries(body) && isPerEntry(input))
        found.insert(Path(input).source.getDefiningOp());
  return SmallVector<Operation *>(llvm::reverse(found));
}

/// Joins `consumer` with all that it can.
static void grow(KernelOpInterface consumer,
                 function_ref<void(KernelOpInterface)> fuseNeighbours) {
  auto canJoin = [&](Operation *producer) {
    return !findObstacle(producer, consumer);
  };
  while (true) {
    SmallVector<Operation *> producers = findProducers(consumer);
    auto *producer = llvm::find_if(producers, canJoin);
    if (producer == producers.end())
      return;
    if (!isa<SegmentsKernelOp>(consumer)) {
      consumer = makeStage(consumer);
      // This may move it, so the search starts again.
      fuseNeighbours(consumer);
    } else if (!isa<SegmentsKernelOp>(*producer)) {
      fuseNeighbours(makeStage(*producer));
    } else {
      consumer = join(cast<SegmentsKernelOp>(*producer),
                      cast<SegmentsKernelOp>(*consumer));
    }
  }
}

static bool canConsume(Operation *op) {
  return isa<ScatterKernelOp, SegmentsKernelOp, SparseMatmulKernelOp>(op) &&
         op->getNumResults() != 0;
}

/// For each update, a scatter loads and stores a row of its destination beside
/// the row that it looks up. Sorted, it keeps the first in registers.
static bool isWorthSorting(Operation *op) {
  constexpr int64_t kMinRowBytes = 256;
  auto scatter = dyn_cast<ScatterKernelOp>(op);
  if (!scatter || scatter.getUnique() || findStageObstacle(op) ||
      !holdsLookups(scatter.getReader().front()))
    return false;
  auto dest = cast<ShapedType>(scatter.getInit().getType());
  // With few updates, most of the work would be to copy the destination.
  if (std::optional<int64_t> count =
          getConstantIntValue(scatter.getPositions().front());
      count && !dest.isDynamicDim(0) && *count < dest.getDimSize(0))
    return false;
  ArrayRef<int64_t> row = dest.getShape().drop_front();
  // Sorting short rows loses less than scattering long ones does.
  return !ShapedType::isStaticShape(row) ||
         ShapedType::getNumElements(row) >=
             kMinRowBytes / ElementType::of(scatter.getInit()).getBytes();
}

static void explainChain(KernelOpInterface op) {
  auto chain = dyn_cast<SegmentsKernelOp>(*op);
  std::string names = op.getTensorOpName().str();
  if (chain)
    names =
        llvm::join(llvm::map_range(chain.getStages().getAsRange<StageAttr>(),
                                   std::mem_fn(&StageAttr::getOrigin)),
                   ", ");
  if (countStages(op) > 1)
    emitRemark(op.getLoc()) << "fused by segment: " << names;
  for (Operation *producer : findProducers(op))
    if (Obstacle obstacle = findObstacle(producer, op))
      emitRemark(producer->getLoc())
          << "not fused by segment with " << names << ": " << *obstacle;
}

void tk::formChains(Operation *root, bool explain, bool sortsRows,
                    function_ref<void(KernelOpInterface)> fuseNeighbours) {
  auto collect = [&] {
    SmallVector<KernelOpInterface> consumers;
    root->walk([&](KernelOpInterface op) {
      if (canConsume(op))
        consumers.push_back(op);
    });
    return consumers;
  };
  // Growing erases only earlier ops.
  for (KernelOpInterface consumer : collect())
    grow(consumer, fuseNeighbours);
  if (sortsRows)
    for (KernelOpInterface consumer : collect())
      if (isWorthSorting(consumer))
        fuseNeighbours(makeStage(consumer));
  for (KernelOpInterface consumer : collect()) {
    if (auto chain = dyn_cast<SegmentsKernelOp>(*consumer))
      readSegmentForIds(chain);
    if (explain)
      explainChain(consumer);
  }
}
