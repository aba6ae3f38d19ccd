//===- Lookups.cpp - linalg bodies that look elements up ------------------===//
//
// Of the indices of a tensor.extract, those that walk with a loop need not be
// listed. The others lie between the gather's axis and its slices:
//
//   y[b, p, f] = x[b, i[p], f]       tk.gather_nd %x, %i axis(1)
//   y[b, p, f] = x[b, i[b, p], f]    tk.gather_nd %x, %i axis(1) batch_dims(1)
//   y[p, f]    = x[i[p, f], f]       tk.gather_nd %x, (%i, iota)
//
// What else the body computes stays a linalg op, which reads the gather.
//
//===----------------------------------------------------------------------===//

#include "Analysis/TensorUses.h"
#include "Dialect/Tk/IR/ElementClasses.h"
#include "Dialect/Tk/IR/EmitCheck.h"
#include "Elements.h"
#include "Emit/Access.h"
#include "LookupBody.h"
#include "Rewrites.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionKindInterface.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::upstream;
using linalg::LinalgOp;

/// Whether `integer` is surely the size of `table` along `dim`.
static bool isSizeOf(Value integer, Value table, int64_t dim) {
  return Size::of(stripWidening(integer)) == Size::of(table, dim);
}

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

/// Whether `assertion` is how torch-mlir checks the bounds of `extract`, as a
/// gather does too. Any other words are the user's, and must be heard.
static bool checksBounds(cf::AssertOp assertion, tensor::ExtractOp extract) {
  auto test = assertion.getArg().getDefiningOp<arith::CmpIOp>();
  if (!test || !assertion.getMsg().starts_with("index must be "))
    return false;
  for (auto [dim, index] : llvm::enumerate(extract.getIndices())) {
    if (stripWidening(index) != stripWidening(test.getLhs()))
      continue;
    if (test.getPredicate() == arith::CmpIPredicate::sge
            ? matchPattern(test.getRhs(), m_Zero())
            : test.getPredicate() == arith::CmpIPredicate::slt &&
                  isSizeOf(test.getRhs(), extract.getTensor(), dim))
      return true;
  }
  return false;
}

/// Whether where an extract in `op` reads depends on `seeds`, or perhaps on
/// what another extract gives.
static bool isIndexedBy(LinalgOp op, ValueRange seeds, bool andByExtracts) {
  DenseSet<Value> derived(seeds.begin(), seeds.end());
  auto isDerived = [&](Value value) { return derived.contains(value); };
  for (Operation &inner : *op.getBlock()) {
    auto extract = dyn_cast<tensor::ExtractOp>(inner);
    if (extract && llvm::any_of(extract.getIndices(), isDerived))
      return true;
    if (llvm::any_of(inner.getOperands(), isDerived) ||
        (extract && andByExtracts))
      derived.insert_range(inner.getResults());
  }
  return false;
}

static bool hasPlainOperands(LinalgOp op) {
  for (OpOperand &operand : op->getOpOperands()) {
    if (op.isScalar(&operand))
      continue;
    // Nothing would check a constant index into a dynamic size.
    if (!isDenseTensor(operand.get().getType()) ||
        !llvm::all_of_zip(op.getMatchingIndexingMap(&operand).getResults(),
                          op.getShape(&operand),
                          [](AffineExpr index, int64_t size) {
                            return isa<AffineDimExpr>(index) ||
                                   (isa<AffineConstantExpr>(index) && size > 0);
                          }))
      return false;
  }
  return op.getNumLoops() < TkDialect::kMaxRank;
}

bool upstream::isInGraphRegion(Operation *op) {
  for (; op->getParentOp() && !op->hasTrait<OpTrait::IsIsolatedFromAbove>();
       op = op->getParentOp())
    if (mayBeGraphRegion(*op->getParentRegion()))
      return true;
  return false;
}

static bool looksUp(LinalgOp op) {
  SmallVector<Value> elements;
  for (OpOperand *input : op.getDpsInputOperands())
    if (!op.isScalar(input))
      elements.push_back(op.getMatchingBlockArgument(input));
  return op.hasPureTensorSemantics() &&
         !llvm::is_contained(op.getStaticLoopRanges(), 0) &&
         isIndexedBy(op, elements, /*andByExtracts=*/true) &&
         !isInGraphRegion(op);
}

static std::optional<StringRef> findObstacle(LinalgOp op) {
  if (!hasPlainOperands(op))
    return "an operand is not read element by element";
  if (isIndexedBy(op, op.getRegionOutputArgs(), /*andByExtracts=*/false))
    return "an index depends on a result";
  auto extracts = op.getBlock()->getOps<tensor::ExtractOp>();
  for (tensor::ExtractOp extract : extracts)
    if (!isDenseTensor(extract.getTensor().getType()) ||
        !isAssignable(extract.getType()) ||
        extract.getTensor().getParentBlock() == op.getBlock() ||
        getShape(extract.getTensor()).size() + op.getNumLoops() >
            TkDialect::kMaxRank)
      return "tk.gather_nd does not take the tensor that it reads";
  for (Operation &inner : op.getBlock()->without_terminator()) {
    auto assertion = dyn_cast<cf::AssertOp>(inner);
    if (assertion ? llvm::none_of(extracts,
                                  [&](tensor::ExtractOp extract) {
                                    return checksBounds(assertion, extract);
                                  })
                  : !isMemoryEffectFree(&inner))
      return "its body has other checks or effects";
    // Such an op may still fail the call.
    if (inner.getNumRegions() != 0 ||
        (!assertion && inner.use_empty() && inner.getNumOperands() != 0))
      return "its body has a region or an unused result";
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

namespace {
/// How one tensor.extract reads its table.
class Lookup {
public:
  Lookup(Emitter &e, const LookupBody &body, tensor::ExtractOp extract);

  /// A tensor that holds the extracted elements.
  LookupBody::Read build() const;

private:
  ValueRange getChosen() const { return indices.slice(axis, end - axis); }
  Value buildTable() const;
  /// The tensor that has `components` as its last dimension already, if any.
  Value findTuples(ValueRange components, ArrayRef<AffineExpr> space) const;
  /// Sets `wraps` if the gather is to add the sizes to negative indices.
  Value buildIndices(ArrayRef<AffineExpr> space, bool &wraps) const;

  Emitter &e;
  const LookupBody &body;
  Value table;
  ValueRange indices;
  /// By dimension of the table; null where it is chosen.
  SmallVector<AffineExpr> walked;
  size_t batchDims = 0, axis = 0, end = 0;
  /// The loops along which the chosen indices change.
  llvm::SmallBitVector loops;
};
} // namespace

Lookup::Lookup(Emitter &e, const LookupBody &body, tensor::ExtractOp extract)
    : e(e), body(body), table(extract.getTensor()),
      indices(extract.getIndices()) {
  for (auto [index, size] : llvm::zip_equal(indices, getShape(table))) {
    AffineExpr step;
    if (std::optional<unsigned> loop = body.findLoop(index))
      step = e.getAffineDimExpr(*loop);
    // A loop that is known to be too long is left to the gather's check.
    if (step && (llvm::is_contained(walked, step) ||
                 (ShapedType::isStatic(size) &&
                  getConstantIntValue(body.buildSize(step)) > size)))
      step = nullptr;
    if (size == 1 && matchPattern(index, m_Zero()))
      step = e.getAffineConstantExpr(0);
    walked.push_back(step);
  }
  end = axis = llvm::find(walked, nullptr) - walked.begin();

  // A slice must be the same for all of its index, and a chosen range whole.
  auto isAmongLoops = [&](AffineExpr step) {
    auto loop = dyn_cast<AffineDimExpr>(step);
    return loop && loops.test(loop.getPosition());
  };
  loops = body.findLoops({});
  for (size_t dim = end; dim < walked.size(); ++dim) {
    if (walked[dim] && !isAmongLoops(walked[dim]))
      continue;
    end = dim + 1;
    loops = body.findLoops(getChosen());
  }
  std::fill(walked.begin() + axis, walked.begin() + end, nullptr);
  for (size_t dim : llvm::seq(axis))
    if (isAmongLoops(walked[dim]))
      batchDims = dim + 1;
}

/// A loop may walk only the start of its dimension.
Value Lookup::buildTable() const {
  SmallVector<OpFoldResult> sizes(walked.size());
  for (auto [dim, step] : llvm::enumerate(walked)) {
    auto loop = dyn_cast_if_present<AffineDimExpr>(step);
    if (!loop || Size::of(table, dim) == body.getLoopSize(loop.getPosition()))
      continue;
    sizes[dim] = body.buildSize(loop);
  }
  if (llvm::all_of(sizes, std::mem_fn(&OpFoldResult::isNull)))
    return table;

  for (auto [dim, size] : llvm::enumerate(sizes)) {
    OpFoldResult whole = tensor::getMixedSize(e, e.getLoc(), table, dim);
    if (!size) {
      size = whole;
      continue;
    }
    Val part = e.materialize(size), limit = e.materialize(whole);
    emitCheck(part <= limit,
              "tensor.extract: index {} is out of range for dimension " +
                  Twine(dim) + " of size {}",
              {limit, limit});
  }
  SmallVector<OpFoldResult> zeros(sizes.size(), e.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(sizes.size(), e.getIndexAttr(1));
  return tensor::ExtractSliceOp::create(e, table, zeros, sizes, ones);
}

static Value appendUnitDim(Emitter &e, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape.push_back(1);
  SmallVector<ReassociationIndices> groups;
  for (int64_t dim : llvm::seq(type.getRank()))
    groups.push_back({dim});
  if (!groups.empty())
    groups.back().push_back(type.getRank());
  auto sizes = tensor::getMixedSizes(e, e.getLoc(), tensor);
  sizes.push_back(e.getIndexAttr(1));
  return tensor::ExpandShapeOp::create(e, type.clone(shape), tensor, groups,
                                       sizes);
}

Value Lookup::findTuples(ValueRange components,
                         ArrayRef<AffineExpr> space) const {
  std::optional<LookupBody::Read> first = body.findRead(components.front());
  if (!first || !isDenseTensor(first->tensor.getType()) ||
      !isIndex(components.front().getType()))
    return nullptr;
  for (auto [number, component] : llvm::enumerate(components)) {
    SmallVector<AffineExpr> position(space);
    position.push_back(e.getAffineConstantExpr(number));
    std::optional<LookupBody::Read> read = body.findRead(component);
    if (!read || read->tensor != first->tensor ||
        read->map.getResults() != ArrayRef(position))
      return nullptr;
  }
  bool isWhole =
      llvm::all_of(space, llvm::IsaPred<AffineDimExpr>) &&
      getShape(first->tensor).back() == static_cast<int64_t>(components.size());
  return isWhole ? first->tensor : nullptr;
}

Value Lookup::buildIndices(ArrayRef<AffineExpr> space, bool &wraps) const {
  SmallVector<Value> components, unwrapped;
  for (auto [dim, index] : llvm::enumerate(getChosen())) {
    components.push_back(stripWidening(index));
    auto [given, size] = matchWrap(index);
    if (given && isSizeOf(size, table, axis + dim))
      unwrapped.push_back(given);
    else if (body.findLoop(index))
      unwrapped.push_back(components.back());
  }
  wraps = unwrapped.size() == components.size() && unwrapped != components;
  if (wraps)
    components = unwrapped;

  if (Value tuples = findTuples(components, space))
    return tuples;
  Type type = components.front().getType();
  if (!isIndex(type) || !llvm::all_equal(ValueRange(components).getTypes()))
    type = e.getI64Type();
  for (Value &component : components)
    component = appendUnitDim(e, body.buildTensor(component, type, space));
  if (components.size() == 1)
    return components.front();
  return tensor::ConcatOp::create(e, space.size(), components);
}

LookupBody::Read Lookup::build() const {
  ArrayRef<AffineExpr> steps = walked;
  auto read = [&](Value tensor, ArrayRef<AffineExpr> position) {
    return LookupBody::Read{
        tensor, AffineMap::get(loops.size(), 0, position, e.getContext())};
  };
  Value source = buildTable();
  if (axis == end)
    return read(source, steps);

  SmallVector<AffineExpr> space(steps.take_front(batchDims));
  SmallVector<AffineExpr> ofResult(steps.take_front(axis));
  for (unsigned loop : loops.set_bits()) {
    if (llvm::is_contained(space, e.getAffineDimExpr(loop)))
      continue;
    space.push_back(e.getAffineDimExpr(loop));
    ofResult.push_back(space.back());
  }
  llvm::append_range(ofResult, steps.drop_front(end));

  bool wraps = false;
  Value tuples = buildIndices(space, wraps);
  SmallVector<int64_t> shape(getShape(source).take_front(axis));
  llvm::append_range(shape, getShape(tuples).drop_front(batchDims).drop_back());
  llvm::append_range(shape, getShape(source).drop_front(end));
  auto type = cast<RankedTensorType>(source.getType()).clone(shape);
  return read(GatherNdOp::create(e, type, source, tuples, axis, batchDims,
                                 OutOfBounds::Error, wraps),
              ofResult);
}

/// Whether all that `op` does is to copy `read` into a new tensor.
static bool onlyCopies(LinalgOp op, LookupBody::Read read) {
  return op->getNumResults() == 1 && read.map.isIdentity() &&
         op.getMatchingIndexingMap(op.getDpsInitOperand(0)).isIdentity() &&
         llvm::all_of(Lineage(op.getDpsInits()).origins, [](Value origin) {
           return origin.getDefiningOp<tensor::EmptyOp>();
         });
}

void upstream::explainLookups(Operation *root) {
  root->walk([](LinalgOp op) {
    if (!looksUp(op))
      return;
    if (std::optional<StringRef> obstacle = findObstacle(op))
      emitRemark(op.getLoc()) << "not raised to tk.gather_nd: " << *obstacle;
  });
}

LogicalResult upstream::raiseLookups(LinalgOp op, PatternRewriter &rewriter) {
  if (!looksUp(op))
    return failure();
  if (std::optional<StringRef> obstacle = findObstacle(op))
    return rewriter.notifyMatchFailure(op, *obstacle);

  rewriter.setInsertionPoint(op);
  Emitter e(op.getLoc(), rewriter);
  LookupBody body(e, op);
  for (tensor::ExtractOp extract : op.getBlock()->getOps<tensor::ExtractOp>())
    body.addRead(extract, Lookup(e, body, extract).build());

  std::optional<LookupBody::Read> read =
      body.findRead(op.getBlock()->getTerminator()->getOperand(0));
  if (read && onlyCopies(op, *read))
    rewriter.replaceOp(
        op, e.emit<tensor::CastOp>(op->getResult(0).getType(), read->tensor)
                .getValue());
  else
    rewriter.replaceOp(op, body.buildRest());
  return success();
}
