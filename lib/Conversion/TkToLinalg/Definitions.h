//===- Definitions.h - Each op in linalg and scf ----------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOLINALG_DEFINITIONS_H
#define TK_LIB_CONVERSION_TKTOLINALG_DEFINITIONS_H

#include "Emit/Element.h"
#include "mlir/IR/PatternMatch.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk {

namespace reference {
/// Builds the results of `op`, whose shapes have been checked. Their sizes may
/// be more or less static than the op's. Each op defines this in its own file.
template <typename Op>
Vals define(Emitter &e, Op op, const Vals &shape);
} // namespace reference

/// Its checks stay `tk.check`.
void replaceByDefinition(RewriterBase &rewriter, TensorOpInterface op);

/// The same for the op that has no kernel op. `cpu` sizes the layout.
void replaceByLoops(RewriterBase &rewriter, SparseLayoutOp op,
                    const CpuModel &cpu);
/// Where no processor is known.
void replaceByLoops(RewriterBase &rewriter, SparseLayoutOp op);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOLINALG_DEFINITIONS_H
