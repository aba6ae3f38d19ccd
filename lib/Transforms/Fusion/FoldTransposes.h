//===- FoldTransposes.h - Transposes that need not run ----------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_FOLDTRANSPOSES_H
#define TK_LIB_TRANSFORMS_FUSION_FOLDTRANSPOSES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tk {

/// An op that only transposes or broadcasts a tensor.
struct Move {
  static std::optional<Move> match(Value result);

  linalg::LinalgOp op;
  Value source;
  /// From a position in the result to that in the source.
  AffineMap map;
};

/// Erases `op` once its elements are not needed.
void eraseIfUnread(RewriterBase &rewriter, linalg::LinalgOp op);

/// Lets matrix products read transposed and broadcast operands in place,
/// computes the other transposes of constants now, and gives scatters and
/// gathers another axis in place of transposes.
void foldTransposes(Operation *root);
/// The last of those steps.
void foldTransposesIntoIndexing(RewriterBase &rewriter, Operation *root);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_FOLDTRANSPOSES_H
