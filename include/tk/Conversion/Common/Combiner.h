//===- Combiner.h - The arithmetic of scans and scatters --------*- C++ -*-===//

#ifndef TK_CONVERSION_COMMON_COMBINER_H
#define TK_CONVERSION_COMMON_COMBINER_H

#include "tk/Conversion/Common/Element.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"

namespace mlir::tk {

/// An associative operation on *states*, which are tuples of scalars or of
/// vectors. A scan of a, b is `finish(combine(lift(a), lift(b)))`; a scatter
/// stores `combine(destination, lift(update))`.
///
/// A state is the element's parts, except for logaddexp: there (m, s) stands
/// for m + log(s), so that a long run rounds like a sum. Float states may be
/// converted to f64 and back at any point.
class Combiner {
public:
  Combiner(CombinerKind kind, ElementType element)
      : kind(kind), element(element) {}
  /// For a scan that reassociates. A part of a float product may overflow where
  /// the whole is 0, as in 0 * (1 * 2 * ... * 99). The state of `mul` thus gets
  /// a second part, which is 0 just if the product is exactly that.
  static Combiner forParallelScan(CombinerKind kind, ElementType element);

  CombinerKind getKind() const { return kind; }
  ElementType getElement() const { return element; }

  /// Whether combining rounds, so that order and precision matter.
  bool rounds() const;
  /// Whether operands may be taken out of order. Float products may not: in
  /// 2 * 0.5 * 2 * 0.5 * ..., every second factor alone overflows.
  bool commutes() const;
  /// Whether a scatter may combine each part of a complex number on its own.
  bool actsOnParts() const;
  /// The type in which a state can be carried over any length.
  Type getCarryType() const;

  /// The state that changes nothing, as scalars. `assign` has none.
  Vals identity(Emitter &e) const;
  Vals lift(ArrayRef<Val> parts) const;
  /// `earlier` and `later` are never swapped.
  Vals combine(ArrayRef<Val> earlier, ArrayRef<Val> later) const;
  Vals finish(ArrayRef<Val> state) const;

private:
  Val extremeIdentity(Emitter &e) const;
  Val extreme(Val earlier, Val later) const;

  CombinerKind kind;
  ElementType element;
  bool tracksZero = false;
};

} // namespace mlir::tk

#endif // TK_CONVERSION_COMMON_COMBINER_H
