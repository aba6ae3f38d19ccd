//===- RowViews.cpp - Reshapes and slices of gathered rows ----------------===//
//
// Fusion sees through no slice, and no reshape that splits or merges
// dimensions. But one that acts within each row can act on the table instead,
// for nothing:
//
//   expand(gather(%x, %i))         =>  gather(expand(%x), %i)
//   scatter(%d, %i, collapse(%u))  =>  collapse(scatter(expand(%d), %i, %u))
//
//===----------------------------------------------------------------------===//

#include "RowViews.h"

#include "Analysis/Size.h"
#include "Analysis/TensorUses.h"
#include "Dialect/Tk/IR/BuildKernel.h"
#include "Emit/Access.h"
#include "Stages.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

static ShapedType getType(Value tensor) {
  return cast<ShapedType>(tensor.getType());
}

/// Whether `view` leaves dimension 0 of its operand as it is, and does more to
/// the others than fusion can see through.
static bool actsWithinRows(Operation *view) {
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(view))
    return !slice.getDroppedDims().test(0) &&
           isZeroInteger(slice.getMixedOffsets().front()) &&
           isOneInteger(slice.getMixedStrides().front()) &&
           Size::of(slice.getMixedSizes().front()) ==
               Size::of(slice.getSource(), 0);
  return TypeSwitch<Operation *, bool>(view)
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>([](auto reshape) {
        auto groups = reshape.getReassociationIndices();
        return !groups.empty() && groups.front().size() == 1 &&
               !lookThroughReshapes(
                   readLeading(reshape, reshape.getType().getRank()));
      })
      .Default(false);
}

/// `sizes`, with as many rows as `like`.
static SmallVector<OpFoldResult> withRowsOf(Emitter &e, Value like,
                                            ArrayRef<OpFoldResult> sizes) {
  SmallVector<OpFoldResult> changed(sizes);
  changed.front() = tensor::getMixedSize(e, e.getLoc(), like, 0);
  return changed;
}

/// Does to the rows of `table` what `view` does to those of its operand.
static Value applyTo(Emitter &e, Operation *view, Value table) {
  SmallVector<int64_t> shape(getType(view->getResult(0)).getShape());
  shape.front() = getType(table).getDimSize(0);
  auto result = RankedTensorType::get(shape, getElementTypeOrSelf(table));
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(view))
    return tensor::ExtractSliceOp::create(
        e, result, table, slice.getMixedOffsets(),
        withRowsOf(e, table, slice.getMixedSizes()), slice.getMixedStrides());
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(view))
    return tensor::ExpandShapeOp::create(
        e, result, table, expand.getReassociationIndices(),
        withRowsOf(e, table, expand.getMixedOutputShape()));
  return tensor::CollapseShapeOp::create(
      e, result, table,
      cast<tensor::CollapseShapeOp>(view).getReassociationIndices());
}

static bool haveEqualRows(Value a, Value b) {
  return getType(a).getShape().drop_front() ==
         getType(b).getShape().drop_front();
}

/// The lookup of a gather that only copies whole rows, by one list of indices.
static KernelLookupOp getRowLookup(GatherKernelOp gather) {
  KernelBody reader(gather, 0), writer(gather, 1);
  auto lookup = reader.getYielded().front().getDefiningOp<KernelLookupOp>();
  unsigned rank = reader.getRole().rank;
  auto isOfRow = [&](AffineMap map) {
    return llvm::none_of(getDims(1, rank), [&](unsigned dim) {
      return map.isFunctionOfDim(dim);
    });
  };
  if (!lookup || rank < 2 || lookup.getChosen() != ArrayRef<int64_t>{0} ||
      !llvm::equal(writer.getYielded(), writer.getGiven()) ||
      !haveEqualRows(lookup.getTable(), gather.getOutput()) ||
      !llvm::all_of(reader.getMaps(), isOfRow))
    return nullptr;
  for (unsigned dim : getDims(1, rank))
    if (auto position = lookup.getIndices()[dim].getDefiningOp<KernelIndexOp>();
        !position || position.getDim() != dim)
      return nullptr;
  for (KernelIndexOp position : reader.getBlock().getOps<KernelIndexOp>())
    if (position.getDim() != 0 &&
        !(position->hasOneUse() && *position->user_begin() == lookup))
      return nullptr;
  return lookup;
}

static GatherKernelOp moveToTable(GatherKernelOp gather, KernelLookupOp lookup,
                                  Operation *view) {
  Emitter e(view);
  Value table = applyTo(e, view, lookup.getTable()),
        viewed = view->getResult(0);
  Value init = tensor::EmptyOp::create(
      e,
      withRowsOf(e, gather.getInit(),
                 tensor::getMixedSizes(e, e.getLoc(), table)),
      lookup.getType());
  auto moved = makeKernel<GatherKernelOp>(
      e, {BodyPlan(), BodyPlan::writing(init)}, init);

  unsigned rank = getType(init).getRank();
  SmallVector<AffineExpr> dims(getType(gather.getInit()).getRank(),
                               e.getAffineConstantExpr(0));
  dims.front() = e.getAffineDimExpr(0);
  KernelBody reader(moved, 0);
  auto old = Receiver(KernelBody(gather, 0))
                 .copyTo(reader, AffineMap::get(rank, 0, dims, e.getContext()))
                 .front()
                 .getDefiningOp<KernelLookupOp>();
  viewed.replaceAllUsesWith(
      e.emit<tensor::CastOp>(viewed.getType(), moved.getOutput()));
  view->erase();

  Operation *yield = reader.getBlock().getTerminator();
  e.setInsertionPoint(yield);
  Val mask = old.getMask() ? e.wrap(old.getMask()) : e.boolean(true);
  yield->setOperands(buildLookup(e, table, 0, e.wrap(old.getIndices().front()),
                                 getDims(1, rank), mask)
                         .getValue());
  old.erase();
  return moved;
}

static void moveViewsOf(GatherKernelOp gather) {
  KernelLookupOp lookup = getRowLookup(gather);
  if (!lookup)
    return;
  Value rows = gather.getOutput();
  for (OpOperand &use : llvm::make_early_inc_range(rows.getUses())) {
    Operation *view = use.getOwner();
    // Collapsing a slice would copy all of the table.
    bool copies =
        isa<tensor::CollapseShapeOp>(view) &&
        Path(lookup.getTable()).source.getDefiningOp<tensor::ExtractSliceOp>();
    if (!copies && view->getBlock() == gather->getBlock() &&
        actsWithinRows(view) &&
        !isUpdatedBetween(lookup.getTable(), gather, view))
      moveViewsOf(moveToTable(gather, lookup, view));
  }
  if (llvm::none_of(rows.getUses(), needsElements))
    IRRewriter(gather).replaceOp(gather, gather.getInit());
}

static void moveViewOf(ScatterKernelOp scatter) {
  KernelBody reader(scatter, ScatterKernelOp::kUpdates);
  std::optional<BodyInput> updates = reader.getPlainInput();
  auto collapse = updates
                      ? updates->value.getDefiningOp<tensor::CollapseShapeOp>()
                      : nullptr;
  Value dest = scatter.getInit();
  if (!collapse || !updates->map.isIdentity() || !scattersRows(scatter) ||
      !actsWithinRows(collapse) ||
      !collapse.getSrc().getDefiningOp<linalg::LinalgOp>() ||
      !isOnlyReadBy(collapse.getSrc(), scatter) ||
      !haveEqualRows(dest, collapse))
    return;
  // Its message has the shape that the user gave.
  separateCheck(scatter);
  scatter.setOutOfBounds(OutOfBounds::Skip);

  Emitter e(scatter);
  Value wide = collapse.getSrc();
  SmallVector<int64_t> shape(getType(wide).getShape());
  shape.front() = getType(dest).getDimSize(0);
  Type type = getType(dest).clone(shape);
  scatter.getInitMutable().set(tensor::ExpandShapeOp::create(
      e, type, dest, collapse.getReassociationIndices(),
      withRowsOf(e, dest, tensor::getMixedSizes(e, e.getLoc(), wide))));
  reader.getArgument(0).replaceAllUsesWith(
      reader.read(readLeading(wide, shape.size())));
  reader.erase(0);

  Value result = scatter.getOutput();
  result.setType(type);
  e.setInsertionPointAfter(scatter);
  auto narrow = tensor::CollapseShapeOp::create(
      e, dest.getType(), result, collapse.getReassociationIndices());
  result.replaceAllUsesExcept(narrow, narrow);
}

void tk::moveRowViews(Operation *root) {
  SmallVector<KernelOpInterface> kernels;
  root->walk([&](KernelOpInterface op) {
    if (op->getNumResults() != 0)
      kernels.push_back(op);
  });
  for (Operation *op : kernels) {
    if (auto gather = dyn_cast<GatherKernelOp>(op))
      moveViewsOf(gather);
    else if (auto scatter = dyn_cast<ScatterKernelOp>(op))
      moveViewOf(scatter);
  }
}
