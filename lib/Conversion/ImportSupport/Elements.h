//===- Elements.h - Element types, and ops on elements ----------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_IMPORTSUPPORT_ELEMENTS_H
#define TK_LIB_CONVERSION_IMPORTSUPPORT_ELEMENTS_H

#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk::importing {

/// Refuses `op` if it takes or gives a tensor of elements that tk lacks.
LogicalResult verifyElementTypes(Operation *op);

/// The kind that computes what `op` does to its two operands, in their order,
/// if they stand for values of `type`. On i1, or is `max` and and is `min`.
std::optional<CombinerKind> findCombinerKind(Operation *op, Type type);

} // namespace mlir::tk::importing

#endif // TK_LIB_CONVERSION_IMPORTSUPPORT_ELEMENTS_H
