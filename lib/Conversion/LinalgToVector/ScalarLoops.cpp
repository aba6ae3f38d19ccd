//===- ScalarLoops.cpp - Upstream's loops, cut into tasks -----------------===//

#include "Schedules.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tk;

LogicalResult tk::emitScalarLoops(Emitter &e, linalg::LinalgOp op) {
  IRRewriter rewriter(e);
  FailureOr<linalg::LinalgLoops> created =
      linalg::linalgOpToLoops(rewriter, op);
  if (failed(created))
    return failure();
  SmallVector<unsigned> dims = getParallelDims(op);
  if (dims.empty() || !onlyReads(*op.getBlock()))
    return success();

  auto loops = llvm::map_to_vector(*created, llvm::CastTo<scf::ForOp>);
  Vals sizes;
  for (scf::ForOp loop : loops)
    sizes.push_back(e.wrap(loop.getUpperBound()));
  // Outer dimensions are cut first, and inner ones if that is not enough.
  constexpr int64_t kScalarSlowdown = 4;
  Val wanted = max(
      e.product(sizes) * (estimateCost(op) * kScalarSlowdown) / kTaskWork, 1);
  Vals pieces;
  for (unsigned dim : dims) {
    pieces.push_back(clamp(sizes[dim], 1, wanted));
    wanted = wanted / pieces.back();
  }

  e.parallel(e.product(pieces), [&](Val task) {
    for (auto [dim, count, piece] :
         llvm::zip_equal(dims, pieces, e.delinearize(task, pieces))) {
      Val length = ceilDiv(sizes[dim], count);
      loops[dim].setLowerBound(piece * length);
      loops[dim].setUpperBound(min((piece + 1) * length, sizes[dim]));
    }
    loops.front()->moveBefore(e.getInsertionBlock(), e.getInsertionPoint());
  });
  return success();
}
