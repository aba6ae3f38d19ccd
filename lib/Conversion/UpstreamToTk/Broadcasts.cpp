//===- Broadcasts.cpp - TOSA's run-time broadcasts ------------------------===//
//
// In TOSA a dynamic size may turn out to be 1 and broadcast. So its lowering
// wraps each operand of an elementwise op, for each such dimension:
//
//   %t1 = scf.if (dim(%t) == 1) { repeat %t max(dim(%t), dim(%u)) times }
//         else { %t }
//
// Within a softmax all those sizes are the input's, and %t1 is %t.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::tk;

/// The dimension along which `op` repeats the first slice of `source`.
static std::optional<int64_t> getRepeatedDim(linalg::GenericOp op,
                                             Value source) {
  if (!op || op.getNumDpsInputs() != 1 || op.getNumDpsInits() != 1 ||
      op.getInputs()[0] != source ||
      op.getBody()->getTerminator()->getOperand(0) !=
          op.getBody()->getArgument(0))
    return std::nullopt;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (!maps[1].isIdentity())
    return std::nullopt;
  AffineExpr zero = getAffineConstantExpr(0, op.getContext());
  for (int64_t dim : llvm::seq<int64_t>(maps[1].getNumDims()))
    if (maps[0] == maps[1].dropResult(dim).insertResult(zero, dim))
      return dim;
  return std::nullopt;
}

LogicalResult upstream::removeIdleBroadcast(scf::IfOp op,
                                            PatternRewriter &rewriter) {
  auto isOne = op.getCondition().getDefiningOp<arith::CmpIOp>();
  if (op.getNumResults() != 1 || !isMemoryEffectFree(op) || !isOne ||
      isOne.getPredicate() != arith::CmpIPredicate::eq ||
      !isOneInteger(isOne.getRhs()))
    return rewriter.notifyMatchFailure(op, "is no pure test for size 1");

  Value source = op.elseYield().getOperand(0);
  Value repeated = op.thenYield().getOperand(0);
  // In a graph region, casts may form a cycle.
  for (DenseSet<Value> seen; repeated.getDefiningOp<tensor::CastOp>() &&
                             seen.insert(repeated).second;)
    repeated = repeated.getDefiningOp()->getOperand(0);
  std::optional<int64_t> dim =
      getRepeatedDim(repeated.getDefiningOp<linalg::GenericOp>(), source);
  if (!dim || op->isAncestor(source.getParentBlock()->getParentOp()))
    return rewriter.notifyMatchFailure(op, "is no broadcast");

  ArrayRef<int64_t> shape = cast<ShapedType>(source.getType()).getShape();
  auto keepsSize = [&](int64_t i) {
    return ShapedType::isStatic(shape[i]) ||
           isSameSize({source, i}, {repeated, i});
  };
  if (!isSameSize({source, *dim}, asSize(isOne.getLhs())) ||
      !llvm::all_of(llvm::seq<int64_t>(shape.size()), keepsSize))
    return rewriter.notifyMatchFailure(op, "may change a size");
  rewriter.replaceOp(op, source);
  return success();
}
