//===- Gathers.h - A gather as an elementwise op ----------------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_GATHERS_H
#define TK_LIB_TRANSFORMS_FUSION_GATHERS_H

#include "Dialect/Tk/IR/KernelBody.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tk {

bool holdsLookups(Block &body);

/// Turns each gather on tensors into a linalg.generic that holds its lookups,
/// and fuses as any elementwise op does.
void openGathers(Operation *root);

/// Whether `op` holds lookups, and writes a new tensor element by element.
bool isOpenGather(linalg::LinalgOp op);

/// Turns such ops back into gathers.
void closeGathers(Operation *root);

/// The table of a lookup in `body` that has the size of its loop `dim`, read as
/// an input that walks along that loop alone.
std::optional<BodyInput> findTableAlong(Block &body, unsigned dim,
                                        unsigned numLoops);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_GATHERS_H
