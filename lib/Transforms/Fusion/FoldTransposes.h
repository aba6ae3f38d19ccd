//===- FoldTransposes.h - Transposes that need not run ----------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_FOLDTRANSPOSES_H
#define TK_LIB_TRANSFORMS_FUSION_FOLDTRANSPOSES_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// Lets matrix products read transposed and broadcast operands in place, and
/// computes the other transposes of constants now.
void foldTransposes(Operation *root);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_FOLDTRANSPOSES_H
