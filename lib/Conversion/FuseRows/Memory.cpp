//===- Memory.cpp - The memory behind a memref ----------------------------===//

#include "Memory.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tk;

static bool keepsElements(Operation *op) {
  return isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp, memref::ReshapeOp>(op) &&
         isa<MemRefType>(op->getOperand(0).getType()) &&
         isa<MemRefType>(op->getResult(0).getType());
}

static bool isView(Operation *op) {
  return isa_and_present<ViewLikeOpInterface, memref::ExtractStridedMetadataOp>(
      op);
}

/// Follows first operands back through the ops that `passes` accepts.
static Value traceBack(Value value, function_ref<bool(Operation *)> passes) {
  while (passes(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

Value rows::getWhole(Value view) { return traceBack(view, keepsElements); }

Value rows::withoutCasts(Value view) {
  return traceBack(view, [](Operation *op) {
    return keepsElements(op) && isa<memref::CastOp>(op);
  });
}

SmallVector<OpOperand *> rows::getUses(Value whole) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : whole.getUses())
    if (keepsElements(use.getOwner()) && use.getOperandNumber() == 0)
      uses.append(getUses(use.getOwner()->getResult(0)));
    else
      uses.push_back(&use);
  return uses;
}

/// Whether a branch, a call or a select may give `buffer` another name while
/// `block` runs.
static bool escapes(Value buffer, Block *block) {
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    if (isView(user))
      return escapes(user->getResult(0), block);
    if (user->hasTrait<OpTrait::IsTerminator>())
      return user->getBlock() != block || user->getNumSuccessors() != 0;
    return llvm::any_of(user->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
  });
}

static bool isPrivate(Value base) {
  return base.getDefiningOp<memref::AllocOp>() &&
         !escapes(base, base.getParentBlock());
}

/// Bufferization lets no function write to an argument that overlaps another,
/// or to a constant.
static bool isDistinct(Value base) {
  if (Operation *op = base.getDefiningOp())
    return isa<memref::AllocOp>(op) || isa<memref::GetGlobalOp>(op);
  Block *block = base.getParentBlock();
  return block->isEntryBlock() &&
         isa<FunctionOpInterface>(block->getParentOp());
}

bool rows::mayAlias(Value a, Value b) {
  a = traceBack(a, isView);
  b = traceBack(b, isView);
  if (a == b || (a.getDefiningOp<memref::GetGlobalOp>() &&
                 b.getDefiningOp<memref::GetGlobalOp>()))
    return true;
  return !(isDistinct(a) && isDistinct(b)) && !isPrivate(a) && !isPrivate(b);
}

static Vals loadShape(Emitter &e, memref::ReshapeOp op) {
  // The sizes may be freed right after it.
  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPoint(op);
  Vals shape;
  for (int64_t dim : llvm::seq(cast<MemRefType>(op.getType()).getRank()))
    shape.push_back(
        e.emit<memref::LoadOp>(op.getShape(), e.index(dim).getValue())
            .to(e.getIndexType()));
  return shape;
}

Vals rows::getShape(Emitter &e, Value view) {
  auto materialize = [&](ArrayRef<OpFoldResult> sizes) {
    return llvm::map_to_vector<4>(
        sizes, [&](OpFoldResult size) { return e.materialize(size); });
  };
  Operation *op = view.getDefiningOp();
  if (auto alloc = dyn_cast_if_present<memref::AllocOp>(op))
    return materialize(alloc.getMixedSizes());
  if (!keepsElements(op))
    return e.shapeOf(view);
  if (auto expand = dyn_cast<memref::ExpandShapeOp>(op))
    return materialize(expand.getMixedOutputShape());

  auto reshape = dyn_cast<memref::ReshapeOp>(op);
  Vals shape = reshape ? loadShape(e, reshape) : getShape(e, op->getOperand(0));
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op))
    shape = llvm::map_to_vector<4>(
        collapse.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
          return e.product(ArrayRef(shape).slice(group.front(), group.size()));
        });
  for (auto [size, known] :
       llvm::zip_equal(shape, cast<MemRefType>(view.getType()).getShape()))
    if (ShapedType::isStatic(known))
      size = e.index(known);
  return shape;
}

bool rows::ignoresContents(OpOperand &use) {
  auto dim = dyn_cast<memref::DimOp>(use.getOwner());
  if (!dim)
    return isa<memref::DeallocOp>(use.getOwner());
  int64_t index = dim.getConstantIndex().value_or(-1);
  return index >= 0 && index < cast<MemRefType>(use.get().getType()).getRank();
}

static void eraseWithUsers(Operation *op) {
  while (!op->use_empty())
    eraseWithUsers(*op->user_begin());
  op->erase();
}

void rows::eraseAllocation(Value whole) {
  for (OpOperand *use : getUses(whole))
    if (auto dim = dyn_cast<memref::DimOp>(use->getOwner())) {
      Emitter e(dim);
      dim.replaceAllUsesWith(
          getShape(e, dim.getSource())[*dim.getConstantIndex()].getValue());
    }
  eraseWithUsers(whole.getDefiningOp());
}
