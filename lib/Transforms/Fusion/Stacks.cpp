//===- Stacks.cpp - Indices, read where they come from --------------------===//
//
// A body reads each number of an index at a constant last position, and so from
// just one of the tensors that were stacked:
//
//   %r = tensor.expand_shape %rows
//   %c = tensor.expand_shape %columns
//   %at = tensor.concat dim(1) %r, %c
//   reads(%at[i, 0], %at[i, 1])        =>        reads(%rows[i], %columns[i])
//
// Nothing then writes the stack, and what computes its parts can fuse.
//
//===----------------------------------------------------------------------===//

#include "Stacks.h"

#include "Analysis/Size.h"
#include "Analysis/TensorUses.h"
#include "Obstacles.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tk;

//===----------------------------------------------------------------------===//
// One step back from a read of an op's result
//===----------------------------------------------------------------------===//

using Source = std::optional<BodyInput>;

/// Whether `slice` takes all of dimension `dim` of `whole`.
static bool spans(OffsetSizeAndStrideOpInterface slice, Value whole,
                  unsigned dim) {
  return isZeroInteger(slice.getMixedOffsets()[dim]) &&
         isOneInteger(slice.getMixedStrides()[dim]) &&
         Size::of(slice.getMixedSizes()[dim]) == Size::of(whole, dim);
}

static std::optional<int64_t> getConstant(AffineExpr index) {
  if (auto constant = dyn_cast<AffineConstantExpr>(index))
    return constant.getValue();
  return std::nullopt;
}

/// A read of `source` at `position`, in the space of `map`.
static BodyInput readAt(Value source, ArrayRef<AffineExpr> position,
                        AffineMap map) {
  return {source,
          AffineMap::get(map.getNumDims(), 0, position, map.getContext())};
}

static Source findSource(tensor::ConcatOp op, AffineMap map) {
  SmallVector<AffineExpr> position(map.getResults());
  AffineExpr &index = position[op.getDim()];
  if (!getConstant(index))
    return std::nullopt;
  for (Value part : op.getInputs()) {
    int64_t size = cast<ShapedType>(part.getType()).getDimSize(op.getDim());
    if (ShapedType::isDynamic(size))
      break;
    if (*getConstant(index) < size)
      return readAt(part, position, map);
    index = index - size;
  }
  return std::nullopt;
}

static Source findSource(tensor::InsertSliceOp op, AffineMap map) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<AffineExpr> position;
  bool isInside = true;
  for (auto [dim, index] : llvm::enumerate(map.getResults())) {
    AffineExpr inner = index;
    if (!spans(op, op.getDest(), dim)) {
      auto offset = getConstantIntValue(op.getMixedOffsets()[dim]);
      auto size = getConstantIntValue(op.getMixedSizes()[dim]);
      if (!getConstant(index) || !offset || !size ||
          !isOneInteger(op.getMixedStrides()[dim])) {
        isInside = false;
        continue;
      }
      int64_t steps = *getConstant(index) - *offset;
      if (steps < 0 || steps >= *size)
        return BodyInput{op.getDest(), map};
      inner = index - *offset;
    }
    if (!dropped[dim])
      position.push_back(inner);
  }
  return isInside ? Source(readAt(op.getSource(), position, map))
                  : std::nullopt;
}

static Source findSource(tensor::ExtractSliceOp op, AffineMap map) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  ArrayRef<AffineExpr> indices = map.getResults();
  AffineExpr zero = getAffineConstantExpr(0, op.getContext());
  SmallVector<AffineExpr> position;
  for (auto [dim, size] : llvm::enumerate(op.getMixedSizes())) {
    AffineExpr index = dropped[dim] ? zero : indices.consume_front();
    if (!spans(op, op.getSource(), dim)) {
      if (isOneInteger(size))
        index = zero;
      auto offset = getConstantIntValue(op.getMixedOffsets()[dim]);
      auto stride = getConstantIntValue(op.getMixedStrides()[dim]);
      if (!getConstant(index) || !offset || !stride)
        return std::nullopt;
      index = index * *stride + *offset;
    }
    position.push_back(index);
  }
  return readAt(op.getSource(), position, map);
}

static Source findSource(tensor::FromElementsOp op, AffineMap map) {
  if (!map.isConstant() || op.getElements().empty())
    return std::nullopt;
  int64_t flat = linearize(map.getConstantResults(),
                           computeStrides(op.getType().getShape()));
  if (static_cast<size_t>(flat) >= op.getElements().size())
    return std::nullopt;
  return readAt(op.getElements()[flat], {}, map);
}

static Source findSource(BodyInput input, Operation *kernel) {
  Operation *step = input.value.getDefiningOp();
  if (!step || !isa<RankedTensorType>(input.value.getType()) ||
      !getElementTypeOrSelf(input.value).isIntOrIndex())
    return std::nullopt;
  Source source = llvm::TypeSwitch<Operation *, Source>(step)
                      .Case<tensor::ConcatOp, tensor::ExtractSliceOp,
                            tensor::FromElementsOp, tensor::InsertSliceOp>(
                          [&](auto op) { return findSource(op, input.map); })
                      .Default([&](Operation *) {
                        return isCastOrReshape(step)
                                   ? lookThroughReshapes(input)
                                   : std::nullopt;
                      });
  Operation *user = step->getBlock()->findAncestorOpInBlock(*kernel);
  if (!source || !user || isUpdatedBetween(source->value, step, user))
    return std::nullopt;
  auto type = dyn_cast<RankedTensorType>(source->value.getType());
  return type && type.getEncoding() ? std::nullopt : source;
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

/// The ops whose results have lost a reader.
using Abandoned = DenseSet<Operation *>;

static void abandon(Value tensor, Abandoned &abandoned) {
  abandoned.insert(Path(tensor).source.getDefiningOp());
}

/// An op whose elements nothing needs would still count as a reader of its own
/// operands, and keep them from fusing.
static void eraseIfUnread(Operation *op, Abandoned &abandoned) {
  if (!isa<linalg::LinalgOp, tensor::ConcatOp, tensor::ExtractSliceOp,
           tensor::InsertSliceOp>(op) ||
      op->getNumResults() != 1 || !isMemoryEffectFree(op) ||
      llvm::any_of(op->getUses(), needsElements))
    return;
  IRRewriter rewriter(op);
  OpResult result = op->getResult(0);
  FailureOr<Value> room =
      tensor::getOrCreateDestination(rewriter, op->getLoc(), result);
  if (failed(room))
    return;
  for (Value operand : op->getOperands())
    abandon(operand, abandoned);
  rewriter.replaceOp(op, rewriter.createOrFold<tensor::CastOp>(
                             op->getLoc(), result.getType(), *room));
}

static bool isIntegerArithmetic(Operation &op) {
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  return isa_and_present<arith::ArithDialect>(op.getDialect()) &&
         llvm::all_of(op.getOperandTypes(), isInteger) &&
         llvm::all_of(op.getResultTypes(), isInteger);
}

/// A stack that is a select on the last position leaves a constant condition.
static void foldSelects(Block &body) {
  IRRewriter rewriter(body.getParentOp());
  for (Operation &op : llvm::make_early_inc_range(body)) {
    if (!isa<arith::SelectOp>(op) && !isIntegerArithmetic(op))
      continue;
    rewriter.setInsertionPoint(&op);
    if (SmallVector<Value> folded;
        succeeded(rewriter.tryFold(&op, folded)) && !folded.empty())
      rewriter.replaceOp(&op, folded);
  }
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op))
      op.erase();
}

static void lookThrough(KernelBody body, Abandoned &abandoned) {
  foldSelects(body.getBlock());
  for (unsigned i = 0; i < body.getValues().size();) {
    BodyInput input = body.getInputs()[i];
    if (Source source = findSource(input, body.getOp())) {
      Value element = body.read(*source);
      body.getArgument(i).replaceAllUsesWith(element);
    }
    if (!body.getArgument(i).use_empty()) {
      ++i;
      continue;
    }
    body.erase(i);
    abandon(input.value, abandoned);
  }
}

bool tk::lookThroughStacks(Operation *root) {
  Abandoned abandoned;
  root->walk([&](KernelOpInterface kernel) {
    if (isOnTensors(kernel))
      for (KernelBody body : KernelBody::getAll(kernel))
        lookThrough(body, abandoned);
  });
  if (abandoned.empty())
    return false;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (abandoned.erase(op))
      eraseIfUnread(op, abandoned);
  });
  return true;
}
