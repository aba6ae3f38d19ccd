//===- Gathers.cpp - A gather as an elementwise op ------------------------===//
//
//   tk.kernel.gather reads(%rows) {        linalg.generic ins(%rows) {
//   ^bb0(%row):                            ^bb0(%row, %old):
//     %j = tk.kernel.index 1        <=>      %j = linalg.index 1
//     tk.kernel.lookup %t[%row, %j]          tk.kernel.lookup %t[%row, %j]
//
//===----------------------------------------------------------------------===//

#include "Gathers.h"

#include "Analysis/TensorUses.h"
#include "Dialect/Tk/IR/BuildKernel.h"
#include "Emit/Access.h"
#include "Kernel/Lanewise.h"
#include "Receiver.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

bool tk::holdsLookups(Block &body) {
  return !body.getOps<KernelLookupOp>().empty();
}

/// Gives `to`, which has no inputs and only a terminator, the body of `from`.
static void copyBody(const Receiver &from, const Receiver &to, AffineMap dims) {
  to.getBlock().getTerminator()->setOperands(from.copyTo(to, dims));
}

void tk::openGathers(Operation *root) {
  // A pattern cannot load it, and has no neighbours to fuse with.
  if (!root->getContext()->getLoadedDialect<linalg::LinalgDialect>())
    return;
  root->walk([](GatherKernelOp gather) {
    KernelBody reader(gather, 0), writer(gather, 1);
    if (!gather.getOutput() || !holdsLookups(reader.getBlock()) ||
        !llvm::equal(writer.getYielded(), writer.getGiven()))
      return;
    IRRewriter rewriter(gather);
    int64_t rank = reader.getRole().rank;
    auto generic = linalg::GenericOp::create(
        rewriter, gather.getLoc(), gather.getResultTypes(), ValueRange(),
        gather.getInit(), rewriter.getMultiDimIdentityMap(rank),
        SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
        [](OpBuilder &b, Location loc, ValueRange) {
          linalg::YieldOp::create(b, loc);
        });
    copyBody(reader, LinalgOp(generic), rewriter.getMultiDimIdentityMap(rank));
    rewriter.replaceOp(gather, generic);
  });
}

bool tk::isOpenGather(LinalgOp op) {
  if (!holdsLookups(*op.getBlock()) || !op.hasPureTensorSemantics() ||
      op->getNumResults() != 1 || !runsLanewise(*op.getBlock()) ||
      !llvm::all_of(op.getIndexingMapsArray(), Access::supports))
    return false;
  OpOperand *init = op.getDpsInitOperand(0);
  // Unlike a kernel op, a linalg op can update an input in place.
  auto isUpdated = [&](Value input) { return shareMemory(input, init->get()); };
  return op.getMatchingIndexingMap(init).isIdentity() && isOverwritten(*init) &&
         llvm::none_of(op.getDpsInputs(), isUpdated);
}

void tk::closeGathers(Operation *root) {
  root->walk([](LinalgOp op) {
    if (!isOpenGather(op))
      return;
    Emitter e(op);
    Value init = op.getDpsInits().front();
    auto gather = detail::makeKernel<GatherKernelOp>(
        e, {detail::BodyPlan(), detail::BodyPlan::writing(init)}, init);
    copyBody(op, KernelBody(gather, 0),
             e.getMultiDimIdentityMap(op.getNumLoops()));
    IRRewriter(op).replaceOp(op, gather);
  });
}

std::optional<BodyInput> tk::findTableAlong(Block &body, unsigned dim,
                                            unsigned numLoops) {
  for (KernelLookupOp lookup : body.getOps<KernelLookupOp>()) {
    for (auto [number, index] : llvm::enumerate(lookup.getIndices())) {
      Operation *source = index.getDefiningOp();
      if (!source || getIndexedDim(*source) != dim ||
          llvm::is_contained(lookup.getChosen(), number))
        continue;
      Builder b(lookup);
      SmallVector<AffineExpr> position(lookup.getIndices().size(),
                                       b.getAffineConstantExpr(0));
      position[number] = b.getAffineDimExpr(dim);
      return BodyInput{lookup.getTable(),
                       AffineMap::get(numLoops, 0, position, b.getContext())};
    }
  }
  return std::nullopt;
}
