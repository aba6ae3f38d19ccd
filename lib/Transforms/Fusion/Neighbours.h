//===- Neighbours.h - The linalg ops beside a kernel op ---------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_NEIGHBOURS_H
#define TK_LIB_TRANSFORMS_FUSION_NEIGHBOURS_H

#include "Receiver.h"

namespace mlir::tk {

/// The casts and reshapes by which a tensor comes from its source.
struct Path {
  explicit Path(Value tensor);

  /// These take a position at one end to that at the other. They are null if a
  /// step does more than add or drop dimensions of size 1.
  AffineMap getMapToSource() const;
  AffineMap getMapFromSource() const;

  Value source;
  /// From the source on.
  SmallVector<Operation *> steps;
};

/// The same element in the source of `input`, if its path leaves such a map.
std::optional<BodyInput> lookThroughReshapes(BodyInput input);

/// A linalg op beside a kernel op.
struct Neighbour {
  linalg::LinalgOp op;
  Path path;
  /// Takes the kernel's dimensions to the loops of `op`. Null if a reshape
  /// leaves no such map.
  AffineMap loops;
};

/// The op that computes `input`, which a kernel op indexes by `map`.
std::optional<Neighbour> findProducer(Value input, AffineMap map);
/// An op that reads `result`.
std::optional<Neighbour> findConsumer(OpResult result);

AffineMap getResultMap(linalg::LinalgOp op);
/// Whether the body of `op` reads a tensor for which `test` holds.
bool reads(linalg::LinalgOp op, function_ref<bool(Value, AffineMap)> test);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_NEIGHBOURS_H
