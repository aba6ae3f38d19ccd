//===- Grid.h - The loops that a flat tensor once had -----------*- C++ -*-===//
//
// torch-mlir gives a scatter one list of updates, each with a whole index. For
// x.index_add(1, index, u), with u of 3 x 9, it writes
//
//   rows    = flatten(broadcast(iota(3)))    27
//   columns = flatten(broadcast(index))      27
//   updates = flatten(u)                     27
//
// All three are functions on a grid of 3 x 9: its position 0, index[position
// 1], and u[positions 0 and 1].
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TMTENSORTOTK_GRID_H
#define TK_LIB_CONVERSION_TMTENSORTOTK_GRID_H

#include "Analysis/Size.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::tk::tm_tensor {

/// Dimensions of a grid.
using Dims = SmallVector<int64_t, 4>;
/// In place of one: a dimension of which only the first element counts.
inline constexpr int64_t kFirst = -1;

/// A function of the position in a grid.
struct Quantity {
  /// A constant, a scalar or a tensor. If null, the quantity is the position
  /// along its one dimension.
  OpFoldResult source;
  /// What each dimension of the tensor is read along.
  Dims dims;
  /// The dimensions of the tensor that are repeated if their size turns out 1.
  llvm::SmallBitVector repeated = {};

  bool isPosition() const { return !source; }
  bool dependsOn(int64_t dim) const { return llvm::is_contained(dims, dim); }
};

class Grid {
public:
  Grid(Sizes sizes, Equalities &equalities)
      : sizes(std::move(sizes)), equalities(equalities) {}

  /// The sizes that `flat` had before it was flattened, less those of 1.
  static Sizes findSizes(Value flat);

  size_t getRank() const { return sizes.size(); }
  Size getSize(int64_t dim) const {
    return dim == kFirst ? Size(1) : sizes[dim];
  }
  Sizes getSizes(ArrayRef<int64_t> dims) const;
  int64_t addDim(Size size);

  /// `flat` as a quantity, if it is seen to list the grid in row-major order.
  std::optional<Quantity> locate(Value flat) const;
  /// The same function, from as early a source as is known.
  Quantity trace(Quantity quantity);
  /// A tensor of `quantity` along `dims`, which must hold all that it depends
  /// on. A position is given as a `positionType`.
  Value build(Emitter &e, const Quantity &quantity, ArrayRef<int64_t> dims,
              Type positionType) const;

private:
  using Coordinates = DenseMap<Value, int64_t>;

  std::optional<Dims> match(ArrayRef<Size> shape, ArrayRef<int64_t> dims) const;
  std::optional<Quantity> evaluate(Value scalar, linalg::LinalgOp op,
                                   const Coordinates &coordinates) const;
  std::optional<Quantity> stepBack(const Quantity &quantity) const;
  Value fit(Emitter &e, const Quantity &quantity) const;

  Sizes sizes;
  Equalities &equalities;
};

} // namespace mlir::tk::tm_tensor

#endif // TK_LIB_CONVERSION_TMTENSORTOTK_GRID_H
