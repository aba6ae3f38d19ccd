//===- Nest.cpp - A linalg op as a loop nest ------------------------------===//

#include "Nest.h"

#include "Lanewise.h"
#include "PlainLookups.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

static SmallVector<AffineMap> getOutputMaps(LinalgOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.erase(maps.begin(), maps.end() - op.getNumDpsInits());
  return maps;
}

/// The dimensions, in order, along which iterations write different elements.
static SmallVector<unsigned> findParallelDims(LinalgOp op) {
  SmallVector<unsigned> dims;
  op.getParallelDims(dims);
  for (AffineMap map : getOutputMaps(op))
    llvm::erase_if(dims, [&](unsigned dim) {
      return !map.getResultPosition(getAffineDimExpr(dim, op.getContext()));
    });
  return dims;
}

/// Whether runs of `body` cannot see each other's effects. It may hold checks.
static bool onlyReads(Block &body) {
  return llvm::all_of(body, [](Operation &op) {
    auto effects = getEffectsRecursively(&op);
    return effects && llvm::all_of(*effects, [](const auto &effect) {
             return isa<MemoryEffects::Read>(effect.getEffect()) ||
                    isa<CallStatus>(effect.getResource());
           });
  });
}

Val tk::isEmpty(Emitter &e, ArrayRef<Val> shape) {
  Val empty = e.boolean(false);
  for (Val size : shape)
    empty = empty | (size == 0);
  return empty;
}

Vals tk::getLoopBounds(Emitter &e, ArrayRef<Val> shape) {
  Vals bounds(shape);
  if (!bounds.empty())
    bounds.front() = select(isEmpty(e, shape.drop_front()), 0, shape.front());
  return bounds;
}

LogicalResult tk::buildScalarLoops(
    Emitter &e, LinalgOp op,
    function_ref<void(MutableArrayRef<scf::ForOp>, ArrayRef<unsigned>)>
        distribute) {
  lowerLookups(op);
  IRRewriter rewriter(e);
  FailureOr<linalg::LinalgLoops> created =
      linalg::linalgOpToLoops(rewriter, op);
  if (failed(created))
    return failure();
  auto loops = llvm::map_to_vector(*created, llvm::CastTo<scf::ForOp>);
  if (loops.empty())
    return success();
  Emitter before(loops.front());
  Vals shape = llvm::map_to_vector<4>(loops, [&](scf::ForOp loop) {
    return before.wrap(loop.getUpperBound());
  });
  loops.front().setUpperBound(getLoopBounds(before, shape).front());

  SmallVector<unsigned> dims = findParallelDims(op);
  if (distribute && !dims.empty() && onlyReads(*op.getBlock()))
    distribute(loops, dims);
  return success();
}

void tk::replaceByGeneric(memref::CopyOp copy) {
  if (!llvm::all_of(copy->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return;
  OpBuilder builder(copy);
  linalg::makeMemRefCopyOp(builder, copy.getLoc(), copy.getSource(),
                           copy.getTarget());
  copy.erase();
}

int64_t tk::estimateCost(LinalgOp op) {
  constexpr int64_t kOpsPerFunction = 16, kOpsPerUnit = 4;
  int64_t ops = 0;
  op.getBlock()->walk([&](Operation *nested) {
    ops += isa_and_present<math::MathDialect>(nested->getDialect())
               ? kOpsPerFunction
               : 1;
  });
  return 1 + ops / kOpsPerUnit;
}

//===----------------------------------------------------------------------===//
// Reducer
//===----------------------------------------------------------------------===//

/// Whether the terms of `combiner` may come in any order, in the compute type.
static bool isReorderable(Operation *combiner) {
  ElementType element(combiner->getResult(0).getType());
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::MaximumFOp,
          arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp>(combiner))
    return true;
  return element.getComputeType() == element.getType() &&
         isa<arith::AddFOp, arith::MulFOp, arith::AddIOp, arith::MulIOp,
             arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(
             combiner);
}

std::optional<Reducer> Reducer::match(LinalgOp op, unsigned result) {
  Value old = op.getRegionOutputArgs()[result];
  Operation *combiner =
      op.getBlock()->getTerminator()->getOperand(result).getDefiningOp();
  if (!old.hasOneUse() || *old.user_begin() != combiner ||
      !combiner->hasOneUse() || old.getType().isIndex() ||
      !isReorderable(combiner))
    return std::nullopt;
  std::optional<TypedAttr> neutral = arith::getNeutralElement(combiner);
  if (isa<arith::AddFOp>(combiner))
    neutral = FloatAttr::get(old.getType(), -0.0);
  if (!neutral)
    return std::nullopt;
  return Reducer(combiner,
                 combiner->getOperand(combiner->getOperand(0) == old ? 1 : 0),
                 *neutral);
}

bool Reducer::isSum() const {
  return isa<arith::AddFOp, arith::AddIOp>(combiner);
}

Val Reducer::identity(Emitter &e) const {
  return ElementType(neutral.getType())
      .unpack(e.emit<arith::ConstantOp>(neutral))
      .front();
}

Val Reducer::combine(Val lhs, Val rhs) const {
  // Flags such as nsw were promised for the original order only.
  Emitter &e = lhs.getEmitter();
  OperationState state(e.getLoc(), combiner->getName());
  state.addOperands({lhs, rhs});
  state.addTypes(lhs.getType());
  return e.wrap(e.OpBuilder::create(state)->getResult(0));
}

//===----------------------------------------------------------------------===//
// Nest
//===----------------------------------------------------------------------===//

bool Nest::supports(LinalgOp op) {
  auto isStrided = [](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return !memref || memref.isStrided();
  };
  SmallVector<unsigned> parallel = findParallelDims(op);
  auto onlyHasParallelDims = [&](AffineMap map) {
    return llvm::all_of(getDims(0, op.getNumLoops()), [&](unsigned dim) {
      return !map.isFunctionOfDim(dim) || llvm::is_contained(parallel, dim);
    });
  };
  return op.getNumDpsInits() > 0 && runsLanewise(*op.getBlock()) &&
         llvm::all_of(op->getOperandTypes(), isStrided) &&
         llvm::all_of(op.getIndexingMapsArray(), Access::supports) &&
         llvm::all_of(getOutputMaps(op), onlyHasParallelDims);
}

/// The size of each loop, from an operand that has it static if there is one.
static Vals getLoopSizes(Emitter &e, LinalgOp op) {
  Vals shape(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    if (op.isScalar(&operand))
      continue;
    for (auto [index, given] :
         llvm::zip_equal(op.getMatchingIndexingMap(&operand).getResults(),
                         e.shapeOf(operand.get())))
      if (auto dim = dyn_cast<AffineDimExpr>(index);
          dim && (shape[dim.getPosition()].isNull() || given.getConstant()))
        shape[dim.getPosition()] = given;
  }
  return shape;
}

Nest::Nest(Emitter &e, LinalgOp op) : Nest(e, op, getLoopSizes(e, op)) {}

Nest::Nest(Emitter &e, LinalgOp op, ArrayRef<Val> shape)
    : e(e), op(op), shape(shape) {
  SmallVector<AffineMap> maps = getOutputMaps(op);
  for (auto [output, map] : llvm::zip_equal(op.getDpsInits(), maps))
    outputs.emplace_back(e, output, map, shape);

  for (AffineExpr result : maps.front().getResults())
    if (auto dim = dyn_cast<AffineDimExpr>(result);
        dim && !llvm::is_contained(parallelDims, dim.getPosition()))
      parallelDims.push_back(dim.getPosition());
  for (unsigned dim : getDims(0, shape.size()))
    if (!llvm::is_contained(parallelDims, dim))
      reducedDims.push_back(dim);
  auto isUnit = [&](unsigned dim) { return shape[dim].is(1); };
  llvm::erase_if(parallelDims, isUnit);
  llvm::erase_if(reducedDims, isUnit);

  for (unsigned result : getDims(0, outputs.size()))
    if (std::optional<Reducer> reducer = Reducer::match(op, result))
      reducers.push_back(*reducer);
  if (reducers.size() != outputs.size() || reducedDims.empty())
    reducers.clear();
}

/// `values`, and all that `body` computes them from.
static DenseSet<Value> findSources(Block &body, ValueRange values) {
  DenseSet<Value> sources(values.begin(), values.end());
  for (Operation &op : llvm::reverse(body))
    if (llvm::any_of(op.getResults(),
                     [&](Value result) { return sources.contains(result); }))
      sources.insert_range(op.getOperands());
  return sources;
}

Type Nest::getWidestType() const {
  Block *body = getOp().getBlock();
  // Positions mostly end up in a comparison, and indices in an address. They
  // are not worth narrower vectors.
  SmallVector<Value> operands;
  for (KernelLookupOp lookup : body->getOps<KernelLookupOp>())
    llvm::append_range(operands, lookup.getIndices());
  DenseSet<Value> indices = findSources(*body, operands);

  Type widest = e.getI8Type();
  auto consider = [&](Value value) {
    bool isPosition = isa<OpResult>(value) && value.getType().isIndex();
    Type computed = isPosition || indices.contains(value)
                        ? e.getI32Type()
                        : ElementType(value.getType()).getComputeType();
    if (getByteWidth(computed) > getByteWidth(widest))
      widest = computed;
  };
  llvm::for_each(body->getArguments(), consider);
  for (Operation &nested : *body)
    llvm::for_each(nested.getResults(), consider);
  return widest;
}

bool Nest::varies(Value value, unsigned dim) const {
  LinalgOp op = getOp();
  return llvm::any_of(findSources(*op.getBlock(), value), [&](Value source) {
    if (source.getParentBlock() != op.getBlock())
      return false;
    if (auto argument = dyn_cast<BlockArgument>(source))
      return op.getMatchingIndexingMap(op.getMatchingOpOperand(argument))
          .isFunctionOfDim(dim);
    return getIndexedDim(*source.getDefiningOp()) == dim;
  });
}

Reader Nest::read(ArrayRef<BlockArgument> leading, ValueRange values) {
  Block &body = *op.getBlock(), &excerpt = excerpts.emplace_back();
  DenseSet<Value> sources = findSources(body, values);
  IRMapping copies;
  auto copyArgument = [&](BlockArgument argument) {
    copies.map(argument,
               excerpt.addArgument(argument.getType(), argument.getLoc()));
  };
  llvm::for_each(leading, copyArgument);

  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  for (OpOperand *input : op.getDpsInputOperands()) {
    BlockArgument argument = op.getMatchingBlockArgument(input);
    if (!sources.contains(argument))
      continue;
    copyArgument(argument);
    inputs.push_back(input->get());
    maps.push_back(op.getMatchingIndexingMap(input));
  }

  OpBuilder builder(e.getContext());
  builder.setInsertionPointToEnd(&excerpt);
  for (Operation &nested : body)
    if (llvm::any_of(nested.getResults(),
                     [&](Value result) { return sources.contains(result); }))
      builder.clone(nested, copies);
  linalg::YieldOp::create(builder, e.getLoc(),
                          llvm::map_to_vector(values, [&](Value value) {
                            return copies.lookupOrDefault(value);
                          }));
  return {e, excerpt, inputs, maps, shape};
}

Reader Nest::readTerms() {
  return read(llvm::map_to_vector(
      reducers, [](const Reducer &reducer) { return reducer.getTerm(); }));
}

Reader Nest::readUpdates() {
  return read(op.getRegionOutputArgs(),
              op.getBlock()->getTerminator()->getOperands());
}

Axis Nest::getAxis(ArrayRef<unsigned> dims, const Reader &reader) const {
  return {e, shape, dims, [&](unsigned outer, unsigned inner) {
            return reader.merges(outer, inner) &&
                   llvm::all_of(outputs, [&](const Access &output) {
                     return output.merges(outer, inner);
                   });
          }};
}

/// The two factors, if the only output is a sum of products.
static std::optional<std::pair<Value, Value>> matchFactors(const Nest &nest) {
  if (nest.getReducers().size() != 1 || !nest.getReducers().front().isSum())
    return std::nullopt;
  Operation *product = nest.getReducers().front().getTerm().getDefiningOp();
  if (!isa_and_present<arith::MulFOp, arith::MulIOp>(product))
    return std::nullopt;
  return std::pair(product->getOperand(0), product->getOperand(1));
}

std::optional<Contraction> Contraction::match(Nest &nest) {
  std::optional<std::pair<Value, Value>> factors = matchFactors(nest);
  if (!factors || nest.getParallelDims().empty())
    return std::nullopt;
  auto [a, b] = *factors;
  // B is the factor that varies along the rows of C in memory.
  if (nest.varies(a, nest.getParallelDims().back()))
    std::swap(a, b);
  SmallVector<unsigned> batchDims, rowDims, columnDims;
  for (unsigned dim : nest.getParallelDims()) {
    bool inA = nest.varies(a, dim), inB = nest.varies(b, dim);
    (inA == inB ? batchDims : inA ? rowDims : columnDims).push_back(dim);
  }
  if (rowDims.empty() || columnDims.empty())
    return std::nullopt;

  Reader both = nest.read({a, b});
  Axis rows = nest.getAxis(rowDims, both);
  Axis columns = nest.getAxis(columnDims, both);
  Axis depth = nest.getAxis(nest.getReducedDims(), both);
  if (!depth.isLinear())
    return std::nullopt;
  Axis batch = nest.getAxis(batchDims, both)
                   .followedBy(rows.withoutLinearTail())
                   .followedBy(columns.withoutLinearTail());
  return Contraction{nest.read(a),
                     nest.read(b),
                     batch,
                     rows.getLinearTail(),
                     columns.getLinearTail(),
                     depth};
}

Vals tk::forEachStretch(
    Val begin, Val end, Val length, const Vals &initial,
    function_ref<Vals(const Stretch &, const Vals &)> body) {
  Val divisor = max(length, 1);
  return begin.getEmitter().loop(
      begin / divisor, ceilDiv(end, divisor), 1, initial,
      [&](Val outer, const Vals &carried) {
        Val start = outer * length;
        return body({outer, max(begin - start, 0), min(end - start, length)},
                    carried);
      });
}
