//===- Size.h - Sizes that are seen to be equal -----------------*- C++ -*-===//

#ifndef TK_LIB_ANALYSIS_SIZE_H
#define TK_LIB_ANALYSIS_SIZE_H

#include "Emit/Emitter.h"

namespace mlir::tk {

/// A size by where it comes from, past the casts and the tests for negative
/// numbers that torch-mlir puts around it. Sizes that compare equal are equal.
class Size {
public:
  explicit Size(int64_t constant) : number(constant) {}
  static Size of(Value integer);
  static Size of(Value tensor, int64_t dim);
  static Size of(OpFoldResult size);

  bool operator==(const Size &other) const {
    return value == other.value && number == other.number;
  }
  bool operator!=(const Size &other) const { return !(*this == other); }

  std::optional<int64_t> getConstant() const;
  bool isOne() const { return *this == Size(1); }
  /// Whether this is max(`other`, 1).
  bool isOneOr(Size other) const;
  /// Whether both are constants, and this is the smaller.
  bool isBelow(Size other) const {
    return !value && !other.value && number < other.number;
  }
  bool isNonNegative() const;
  bool isProductOf(ArrayRef<Size> factors) const;

  Val build(Emitter &e) const;

private:
  Size(Value value, int64_t dim) : value(value), number(dim) {}

  template <typename Op>
  Op getDefiningOp() const {
    return value ? value.getDefiningOp<Op>() : Op();
  }

  /// A tensor and one of its dimensions, an integer and 0, or null and a
  /// constant.
  Value value;
  int64_t number;
};

using Sizes = SmallVector<Size, 4>;

/// The sizes that are equal in a block, or else the call fails.
class Equalities {
public:
  /// Starts with what the block asserts.
  explicit Equalities(Block &block);

  void add(Size a, Size b);
  bool holds(Size a, Size b) const;

private:
  SmallVector<Sizes> classes;
};

Sizes getSizes(Value tensor);
Sizes withoutOnes(ArrayRef<Size> sizes);
Vals buildSizes(Emitter &e, ArrayRef<Size> sizes);

} // namespace mlir::tk

#endif // TK_LIB_ANALYSIS_SIZE_H
