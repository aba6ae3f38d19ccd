//===- Rewrites.h - One rewrite for each upstream form ----------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_UPSTREAMTOTK_REWRITES_H
#define TK_LIB_CONVERSION_UPSTREAMTOTK_REWRITES_H

#include "Emit/Emitter.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tk::upstream {

LogicalResult convertSoftmax(linalg::SoftmaxOp op, PatternRewriter &rewriter);
LogicalResult recognizeSoftmax(linalg::LinalgOp op, PatternRewriter &rewriter);
LogicalResult removeIdleBroadcast(scf::IfOp op, PatternRewriter &rewriter);
LogicalResult removeIdleExpand(linalg::GenericOp op, PatternRewriter &rewriter);
LogicalResult convertScatter(tensor::ScatterOp op, PatternRewriter &rewriter);
LogicalResult convertGather(tensor::GatherOp op, PatternRewriter &rewriter);
LogicalResult raiseLookups(linalg::LinalgOp op, PatternRewriter &rewriter);
LogicalResult convertMatmul(linalg::MatmulOp op, PatternRewriter &rewriter);

/// Applies `recognizeSoftmax` within `root`, also where several softmaxes have
/// steps in common. Remarks on near misses if it is to `explain`.
void recognizeSoftmaxes(Operation *root, bool explain);

/// Remarks on each linalg body within `root` that `raiseLookups` leaves.
void explainLookups(Operation *root);

/// Whether `use` is the sparse operand of a matmul that converts, provided that
/// the operand is assembled.
bool isConvertibleProduct(OpOperand &use);

/// Whether `type` is a ranked tensor with no encoding.
bool isDenseTensor(Type type);

/// Whether `op` is a scatter that may write to a donated argument, and so has
/// an effect even if its result is not used.
bool mayUpdateDonor(Operation *op);

/// Those who want only the sizes of a result, or room, get them elsewhere.
void keepOnlyReads(Operation *op);

/// A new tensor of `elementType`, from `convert` of each element of `tensor`.
Value mapElements(Emitter &e, Value tensor, Type elementType,
                  function_ref<Value(Value)> convert);

/// `tensor` as tk's ops take indices. Other widths are read as unsigned.
Value castToIndices(Emitter &e, Value tensor);

/// Fails the call unless `tensor`, called `what`, has the shape `expected`.
void checkSizes(Emitter &e, const Twine &what, Value tensor,
                ArrayRef<Val> expected);

/// There a chain of ops may be a cycle.
bool isInGraphRegion(Operation *op);

} // namespace mlir::tk::upstream

#endif // TK_LIB_CONVERSION_UPSTREAMTOTK_REWRITES_H
