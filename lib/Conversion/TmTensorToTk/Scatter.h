//===- Scatter.h - tm_tensor.scatter ----------------------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TMTENSORTOTK_SCATTER_H
#define TK_LIB_CONVERSION_TMTENSORTOTK_SCATTER_H

#include "ForeignOp.h"

namespace mlir::tk::tm_tensor {

/// Update n is a window, which lies along the last dimensions of `dest`. It is
/// moved by indices[n, c] along dimension `indexed[c]`.
struct Scatter {
  Value dest, indices, updates;
  ArrayRef<int64_t> indexed;

  /// The dimension of `updates` that lies along `dim` of `dest`, if any.
  std::optional<int64_t> getWindowDim(int64_t dim) const {
    int64_t window = dim + rankOf(updates) - rankOf(dest);
    return window >= 1 ? std::optional(window) : std::nullopt;
  }

  /// PyTorch wraps negative indices in index_put, and refuses them in the
  /// scatter family. Only the first gets windows on its indexed dimensions.
  bool wrapsNegative() const {
    return llvm::all_of(
        indexed, [&](int64_t dim) { return getWindowDim(dim).has_value(); });
  }
};

/// How each element of a window meets that of `dest`.
struct Update {
  CombinerKind kind;
  /// If set, it stands in for every element of the updates.
  OpFoldResult uniform;
  bool unique;
};

/// For a scatter with indices, whose windows have size 1 on indexed dimensions.
/// Null if the numbers of indices and of updates cannot be brought to agree.
Value buildScatterNd(Emitter &e, const Scatter &scatter, const Update &update);

} // namespace mlir::tk::tm_tensor

#endif // TK_LIB_CONVERSION_TMTENSORTOTK_SCATTER_H
