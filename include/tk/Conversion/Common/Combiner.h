//===- Combiner.h - The arithmetic of scans and scatters --------*- C++ -*-===//

#ifndef TK_CONVERSION_COMMON_COMBINER_H
#define TK_CONVERSION_COMMON_COMBINER_H

#include "tk/Conversion/Common/Element.h"
#include "tk/Dialect/Tk/IR/KernelOps.h"

namespace mlir::tk {

/// An associative operation on *states*, which are tuples of scalars or of
/// vectors. A scan of a, b is `finish(combine(lift(a), lift(b)))`; a scatter
/// stores `combine(destination, lift(update))`.
///
/// A state is the parts of the element, or of a user's several elements, except
/// for logaddexp: there (m, s) stands for m + log(s), so that a long run rounds
/// like a sum.
class Combiner {
public:
  Combiner(CombinerKind kind, ElementType element)
      : kind(kind), element(element) {}
  /// The user's own, which computes in just the types that its region names.
  Combiner(Emitter &e, AssociativeScanKernelOp op);
  /// For a scan that reassociates. A part of a float product may overflow where
  /// the whole is 0, as in 0 * (1 * 2 * ... * 99). The state of `mul` thus gets
  /// a second part, which is 0 just if the product is exactly that.
  static Combiner forParallelScan(CombinerKind kind, ElementType element);

  /// For a scan that takes one element after another. A float product then
  /// needs neither that part nor a wider carry.
  Combiner forSerialScan() const;

  bool is(CombinerKind other) const { return !body && kind == other; }
  bool isBuiltIn() const { return !body; }
  /// These two are not for a user's combiner.
  CombinerKind getKind() const { return kind; }
  ElementType getElement() const { return element; }

  /// Whether a state has a part beyond the element's, against overflow.
  bool guardsRange() const { return tracksZero || is(CombinerKind::LogAddExp); }
  /// Whether combining takes an exp, and not an instruction or two.
  bool isHeavy() const { return is(CombinerKind::LogAddExp); }

  /// Whether combining may round, so that order and precision matter.
  bool rounds() const;
  /// Whether operands may be taken out of order. Float products may not: in
  /// 2 * 0.5 * 2 * 0.5 * ..., every second factor alone overflows.
  bool commutes() const;
  /// Whether a scatter may combine each part of a complex number on its own.
  bool actsOnParts() const;

  /// Whether there is an error bound to keep. If so, the *carry* that takes a
  /// state over any length is in f64; otherwise it is the state itself. Carries
  /// combine like states.
  bool boundsError() const { return !body && rounds() && !isSerialProduct; }
  Vals toCarry(ArrayRef<Val> state) const;
  Vals fromCarry(ArrayRef<Val> carry) const;
  /// For a `state` that will only ever be the earlier operand: puts the
  /// identity in the parts that no result of the scan depends on.
  Vals dropUnneededParts(ArrayRef<Val> state) const;

  /// The state that changes nothing, as scalars. `assign` has none.
  Vals identity(Emitter &e) const;
  /// The parts that `lift` takes to such a state.
  Vals neutralElement(Emitter &e) const;
  Vals lift(ArrayRef<Val> parts) const;
  /// `earlier` and `later` are never swapped.
  Vals combine(ArrayRef<Val> earlier, ArrayRef<Val> later) const;
  Vals finish(ArrayRef<Val> state) const;

private:
  Val extremeIdentity(Emitter &e) const;
  Val extreme(Val earlier, Val later) const;

  CombinerKind kind = CombinerKind::Assign;
  ElementType element;
  bool tracksZero = false, isSerialProduct = false;

  /// Of a user's combiner.
  Block *body = nullptr;
  Vals givenIdentity;
  SmallVector<unsigned> unneededParts;
};

} // namespace mlir::tk

#endif // TK_CONVERSION_COMMON_COMBINER_H
