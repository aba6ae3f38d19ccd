//===- Body.h - A region as a function of scalars ---------------*- C++ -*-===//
//
// StableHLO writes combiners and comparators on tensors of rank 0. A body
// builds them on scalars, whether or not the legaliser has been through them.
// An op for which there is no rule is copied as it is, for the legaliser.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_BODY_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_BODY_H

#include "Import.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk::hlo {

class Body {
public:
  /// A region that takes `count` values twice over, and returns as many of
  /// their types. Nothing if `op` is refused.
  static std::optional<Body> readCombiner(Import &op, Region &region,
                                          size_t count);
  /// A region that takes two elements of each of `types` in turn, and returns
  /// an i1.
  static std::optional<Body> readComparator(Import &op, Region &region,
                                            TypeRange types);

  /// The element types that it returns.
  ArrayRef<Type> getTypes() const { return types; }
  Vals build(Emitter &e, ArrayRef<Val> arguments) const;
  /// The kind of a combiner's result `number`, if that combines only the two
  /// arguments in its place. On i1, or is `max` and and is `min`.
  std::optional<CombinerKind> findKind(size_t number = 0) const;
  /// Whether the legaliser's reduction of `input` with this body is right.
  bool suitsLegaliser(Value input) const;

private:
  explicit Body(Block &block);

  Block *block;
  SmallVector<Type> types;
};

/// The body of the one function that a custom call names; null if refused. The
/// function becomes private, and ends in a `func.return`.
Region *claimCalledRegion(Import &op);

/// That `op` starts with `count` inputs of one shape, and a scalar for each.
bool expectReductionOperands(Import &op, unsigned count);

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_BODY_H
