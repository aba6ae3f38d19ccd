//===- Schedules.h - The ways to run a linalg op ----------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_LINALGTOVECTOR_SCHEDULES_H
#define TK_LIB_CONVERSION_LINALGTOVECTOR_SCHEDULES_H

#include "Kernel/CPU/Machine.h"
#include "Kernel/Nest.h"

namespace mlir::tk {

/// Room in which a product that runs again and again, on one thread, keeps the
/// last B that it packed. B must be part of an input that does not change
/// meanwhile, and its first element must settle its sizes.
struct KeptB {
  static KeptB allocate(ElementType element, Val depth, Val columns);
  void free(Emitter &e) const;

  /// Memrefs: the elements, and the offset that they came from or -1.
  Value packed, source;
};

/// Builds the one of these that suits `op`, which has no static size of 0.
void emitLinalgSchedule(Emitter &e, linalg::LinalgOp op,
                        const KeptB *kept = nullptr);

/// Packed, register-blocked products of matrices.
void emitMatmul(Nest &nest, const Machine &machine,
                const Contraction &contraction, const KeptB *kept);

/// Products with few rows or columns, whose other factor runs along the terms.
Val suitsDots(const Contraction &product);
void emitDots(Nest &nest, const Machine &machine, const Contraction &product);
/// Products with few rows, whose B runs along the columns.
Val allowsStreams(const Contraction &product);
Val suitsStreams(const Contraction &product);
void emitStreams(Nest &nest, const Machine &machine,
                 const Contraction &product);

/// An elementwise op whose inputs are all transposed or broadcast.
struct Transposition {
  /// Nothing for any other nest.
  static std::optional<Transposition> match(Nest &nest);

  Reader reader;
  /// The inputs run along `rows`, and the output along `columns`.
  Axis batch, rows, columns;
};
void emitTranspose(Nest &nest, const Machine &machine,
                   const Transposition &transposition);

/// Each lane reduces some terms of the same output. `nest` must have reducers.
void emitLanesAlong(Nest &nest, const Machine &machine);
/// Whether the terms lie closer together than the outputs do.
bool suitsLanesAlong(Nest &nest);

/// Each lane has an output of its own: elementwise ops, and any reduction.
void emitLanesAcross(Nest &nest, const Machine &machine);

/// Scalar loops, for any body and any indexing maps.
void emitScalarLoops(Emitter &e, linalg::LinalgOp op);

/// The lanes that the body of `nest` runs on.
inline int64_t getWidth(const Nest &nest, const Machine &machine) {
  return machine.getWidth(ElementType(nest.getWidestType()));
}

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_LINALGTOVECTOR_SCHEDULES_H
