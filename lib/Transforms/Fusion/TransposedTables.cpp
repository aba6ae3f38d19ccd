//===- TransposedTables.cpp - Another axis in place of transposes ---------===//
//
// A scatter or a gather then touches only the slices that its indices name:
//
//   %t = linalg.transpose ins(%x)
//   %s = tk.scatter_nd %t, ...      =>   %y = tk.scatter_nd %x, ... axis(1)
//   %y = linalg.transpose ins(%s)
//
//===----------------------------------------------------------------------===//

#include "Analysis/TensorUses.h"
#include "FoldTransposes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

using Order = SmallVector<int64_t>;

/// The transpose in the block of `user` whose result is `tensor`, if any.
static std::optional<Move> matchTranspose(Value tensor, Operation *user) {
  std::optional<Move> move = Move::match(tensor);
  if (!move || !move->map.isPermutation() ||
      move->op->getBlock() != user->getBlock() ||
      isUpdatedBetween(move->source, move->op, user))
    return std::nullopt;
  return move;
}

/// The permutation of the linalg.transpose that would undo `transpose`.
static Order getOrderBack(const Move &transpose) {
  return llvm::map_to_vector(transpose.map.getResults(), [](AffineExpr dim) {
    return static_cast<int64_t>(cast<AffineDimExpr>(dim).getPosition());
  });
}

/// The only reader of `tensor`, if it transposes that by `order`.
static LinalgOp findTranspose(Value tensor, ArrayRef<int64_t> order) {
  SmallVector<OpOperand *> reads = getReads(tensor);
  if (reads.size() != 1 || reads[0]->getOwner()->getNumResults() != 1)
    return {};
  std::optional<Move> move = Move::match(reads[0]->getOwner()->getResult(0));
  if (!move || move->source != tensor || !move->map.isPermutation() ||
      move->op->getBlock() != tensor.getParentBlock() ||
      getOrderBack(*move) != invertPermutationVector(order))
    return {};
  return move->op;
}

static Value transpose(OpBuilder &b, Value tensor, ArrayRef<int64_t> order) {
  if (isIdentityPermutation(order))
    return tensor;
  Location loc = tensor.getLoc();
  Value init = tensor::EmptyOp::create(
      b, loc, applyPermutation(tensor::getMixedSizes(b, loc, tensor), order),
      getElementTypeOrSelf(tensor));
  return linalg::TransposeOp::create(b, loc, tensor, init, order)->getResult(0);
}

namespace {
/// How an op that indexes a transposed table would index the table itself.
struct Reindexing {
  template <typename Op>
  static std::optional<Reindexing> match(Op op, Value transposed);

  Move move;
  int64_t axis;
  /// Transposes the op's slices to those of the table.
  Order sliceOrder;
  /// Whether the slices are known to be smaller than the table.
  bool areFew;
};
} // namespace

template <typename Op>
std::optional<Reindexing> Reindexing::match(Op op, Value transposed) {
  std::optional<Move> move = matchTranspose(transposed, op);
  ArrayRef<int64_t> positions = op.getIndices().getType().getShape();
  int64_t depth = positions.consume_back(), axis = op.getAxis();
  if (!move || depth == 0 || op.getBatchDims() != 0)
    return std::nullopt;
  Order order = getOrderBack(*move), sliceOrder;
  auto indexed = llvm::to_vector(llvm::seq(axis, axis + depth));
  auto *found =
      std::search(order.begin(), order.end(), indexed.begin(), indexed.end());
  if (found == order.end())
    return std::nullopt;
  int64_t rank = positions.size();
  for (int64_t dim : order)
    if (dim == axis)
      llvm::append_range(sliceOrder, llvm::seq(axis, axis + rank));
    else if (!llvm::is_contained(indexed, dim))
      sliceOrder.push_back(dim < axis ? dim : dim - depth + rank);

  ArrayRef<int64_t> chosen =
      cast<ShapedType>(transposed.getType()).getShape().slice(axis, depth);
  bool areFew = ShapedType::isStaticShape(positions) &&
                ShapedType::isStaticShape(chosen) &&
                ShapedType::getNumElements(positions) <
                    ShapedType::getNumElements(chosen);
  return Reindexing{*move, found - order.begin(), sliceOrder, areFew};
}

/// Replaces the result of `op` by `tensor`, whose type may know other sizes.
static void replaceByCast(RewriterBase &rewriter, Operation *op, Value tensor) {
  rewriter.replaceOp(op, rewriter.createOrFold<tensor::CastOp>(
                             op->getLoc(), op->getResult(0).getType(), tensor));
}

/// Many updates are worth the transposes, unless they need one themselves.
static void foldIntoScatter(RewriterBase &rewriter, ScatterNdOp op) {
  std::optional<Reindexing> plan = Reindexing::match(op, op.getDest());
  if (!plan)
    return;
  Value table = plan->move.source;
  LinalgOp back = findTranspose(op, getOrderBack(plan->move));
  if (!back || !isOnlyReadBy(op.getDest(), op) ||
      Lineage(op.getDest()).isDonated())
    return;
  Value room = back.getDpsInits().front();
  if ((room != table && Lineage(room).isDonated()) ||
      !tensor::CastOp::areCastCompatible(table.getType(), room.getType()))
    return;
  std::optional<Move> given = matchTranspose(op.getUpdates(), op);
  bool cancels = given && getOrderBack(*given) == plan->sliceOrder;
  if (!cancels && !plan->areFew && !isIdentityPermutation(plan->sliceOrder))
    return;

  rewriter.setInsertionPoint(op);
  Value updates = cancels
                      ? given->source
                      : transpose(rewriter, op.getUpdates(), plan->sliceOrder);
  auto direct = mlir::clone(rewriter, op, table.getType(),
                            {table, op.getIndices(), updates});
  direct.setAxis(plan->axis);
  replaceByCast(rewriter, back, direct);
  // What else uses it wants only its sizes, or room for a result.
  rewriter.replaceOp(op, op.getDest());
  eraseIfUnread(rewriter, plan->move.op);
  if (cancels && given->op != plan->move.op)
    eraseIfUnread(rewriter, given->op);
}

static void foldIntoGather(RewriterBase &rewriter, GatherNdOp op) {
  std::optional<Reindexing> plan = Reindexing::match(op, op.getSource());
  if (!plan || !isOnlyReadBy(op.getSource(), op))
    return;
  LinalgOp back = findTranspose(op, plan->sliceOrder);
  if (back && Lineage(back.getDpsInits()).isDonated())
    back = {};
  if (!back && !plan->areFew && !isIdentityPermutation(plan->sliceOrder))
    return;

  rewriter.setInsertionPoint(op);
  Type type = op.getType().clone(
      applyPermutation(op.getType().getShape(), plan->sliceOrder));
  auto direct =
      mlir::clone(rewriter, op, type, {plan->move.source, op.getIndices()});
  direct.setAxis(plan->axis);
  if (back)
    replaceByCast(rewriter, back, direct);
  Value slices =
      transpose(rewriter, direct, invertPermutationVector(plan->sliceOrder));
  replaceByCast(rewriter, op, slices);
  if (back && slices != direct)
    eraseIfUnread(rewriter, slices.getDefiningOp<LinalgOp>());
  eraseIfUnread(rewriter, plan->move.op);
}

void tk::foldTransposesIntoIndexing(RewriterBase &rewriter, Operation *root) {
  // A fold may erase a later op, but never a scatter or a gather.
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isa<ScatterNdOp, GatherNdOp>(op))
      ops.push_back(op);
  });
  for (Operation *op : ops)
    if (auto scatter = dyn_cast<ScatterNdOp>(op))
      foldIntoScatter(rewriter, scatter);
    else
      foldIntoGather(rewriter, cast<GatherNdOp>(op));
}
