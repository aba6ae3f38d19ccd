//===- Elements.h - Following one element through a program -----*- C++ -*-===//
//
// Front ends spell a formula in many ways: generic or named ops, fused or not,
// with a reduced axis dropped, kept as size 1, or broadcast. So a matcher takes
// one element of a result, at a symbolic position, follows it through whatever
// only moves elements, and looks at the arithmetic that is left.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_UPSTREAMTOTK_ELEMENTS_H
#define TK_LIB_CONVERSION_UPSTREAMTOTK_ELEMENTS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tk::upstream {

/// Each coordinate is a dimension of the result that is matched, a symbol, or a
/// constant.
using Position = SmallVector<AffineExpr>;

/// An element of a tensor; or a scalar in the body of `owner`, in which case
/// the position is that of its loops.
struct Element {
  /// The element of `tensor` that stands for all.
  static Element anyOf(Value tensor);
  Element at(Value other) const { return {other, position, owner}; }

  Value value;
  Position position;
  linalg::LinalgOp owner;
};

inline ArrayRef<int64_t> getShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

/// Where `element` comes from, if it has only been moved.
std::optional<Element> stepBack(const Element &element);

/// The first place where `element` is in a tensor of `rank`, before any casts.
std::optional<Element> findTensor(const Element &element, size_t rank);

/// Whether two elements are surely equal, because they are computed alike.
bool isSame(const Element &a, const Element &b);

/// The value of a constant, after any conversions.
std::optional<APFloat> getFloat(const Element &element);
std::optional<APInt> getInteger(const Element &element);

/// `start`, combined by a binary op with each `term`.
struct Reduction {
  /// The one that gives `reduced`, if its loops of a size other than 1 are as
  /// many as `axes`, along which they then run.
  static std::optional<Reduction> enter(const Element &reduced,
                                        ArrayRef<AffineExpr> axes);

  Operation *combiner;
  Element start, term;
};

using OpSet = llvm::SmallPtrSet<Operation *, 16>;

/// Follows elements, and remembers the tensor ops that it has been through.
class Tracer {
public:
  /// Steps back as far as possible, or until the value is `stop`.
  Element trace(Element element, Value stop = {});

  /// The operands of the scalar op that computes `element`, if it is one of
  /// `Ops`; otherwise none.
  template <typename... Ops>
  SmallVector<Element> operandsOf(const Element &element) {
    Element scalar = trace(element);
    Operation *op = scalar.value.getDefiningOp();
    if (!scalar.owner || !isa_and_present<Ops...>(op))
      return {};
    return llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return scalar.at(operand); });
  }

  /// `element`, before any of the unary `Ops` that it has gone through.
  template <typename... Ops>
  Element skip(const Element &element) {
    SmallVector<Element> operands = operandsOf<Ops...>(element);
    return operands.empty() ? element : skip<Ops...>(operands.front());
  }

  void add(Operation *step) { steps.insert(step); }
  const OpSet &getSteps() const { return steps; }

  /// An op, apart from the steps and `known`, that needs the elements of a step
  /// before `last`. Null if there is none.
  Operation *findOtherUser(Operation *last, const OpSet &known = {}) const;

private:
  OpSet steps;
};

} // namespace mlir::tk::upstream

#endif // TK_LIB_CONVERSION_UPSTREAMTOTK_ELEMENTS_H
