//===- TilingInterfaceImpl.cpp - Tiling the tensor ops --------------------===//
//
// Every op has one loop for each dimension of its result, so a tile of the
// loops is a tile of the result, and tiles are independent. A dimension along
// which elements depend on one another counts as a reduction, and must stay
// whole.
//
//===----------------------------------------------------------------------===//

#include "tk/Dialect/Tk/Transforms/TilingInterfaceImpl.h"

#include "Dialect/Tk/IR/Slicer.h"
#include "Dialect/Tk/IR/Visit.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/TilingInterface.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace mlir::tk;

/// All results of an op have one shape.
static ShapedType getResultType(Operation *op) {
  return cast<ShapedType>(op->getResult(0).getType());
}

static bool surelyEqual(OpFoldResult lhs, OpFoldResult rhs) {
  return isEqualConstantIntOrValue(lhs, rhs) ||
         ValueBoundsConstraintSet::areEqual(lhs, rhs).value_or(false);
}

namespace {
template <typename Op>
struct TilingModel : TilingInterface::ExternalModel<TilingModel<Op>, Op> {
  SmallVector<utils::IteratorType> getLoopIteratorTypes(Operation *op) const {
    return llvm::map_to_vector(
        llvm::seq(getResultType(op).getRank()), [&](int64_t dim) {
          return cast<Op>(op).findTilingObstacle(dim).empty()
                     ? utils::IteratorType::parallel
                     : utils::IteratorType::reduction;
        });
  }

  SmallVector<Range> getIterationDomain(Operation *op, OpBuilder &b) const {
    ReifiedRankedShapedTypeDims shapes;
    (void)reifyResultShapes(b, op, shapes);
    return llvm::map_to_vector(shapes.front(), [&](OpFoldResult size) {
      return Range{b.getIndexAttr(0), size, b.getIndexAttr(1)};
    });
  }

  /// The first dimension that must stay whole, but that the tile cuts.
  static std::optional<int64_t> findCut(Op op, ArrayRef<OpFoldResult> offsets,
                                        ArrayRef<OpFoldResult> sizes) {
    for (auto [dim, size] : llvm::enumerate(getResultType(op).getShape()))
      if (!op.findTilingObstacle(dim).empty() && !isZeroInteger(offsets[dim]) &&
          !isConstantIntValue(sizes[dim], size))
        return dim;
    return std::nullopt;
  }

  FailureOr<TilingResult>
  getTiledImplementation(Operation *operation, OpBuilder &b,
                         ArrayRef<OpFoldResult> offsets,
                         ArrayRef<OpFoldResult> sizes) const {
    auto op = cast<Op>(operation);
    if (std::optional<int64_t> dim = findCut(op, offsets, sizes))
      return op.emitOpError() << "cannot be tiled along dimension " << *dim
                              << ": " << op.findTilingObstacle(*dim);

    // A tile that starts at 0 need not be provably whole. Where it has to be,
    // the whole is computed and then trimmed.
    SmallVector<TileRange> tile(sizes.size()), trimmed(sizes.size());
    for (auto [dim, loop] : llvm::enumerate(getIterationDomain(op, b))) {
      if (surelyEqual(sizes[dim], loop.size))
        continue;
      (op.findTilingObstacle(dim).empty() ? tile[dim] : trimmed[dim]) = {
          offsets[dim], sizes[dim]};
    }
    Emitter e(op.getLoc(), b);
    // Slices would agree even where the operands do not.
    op.checkShapes(e);
    Slicer operands{e};
    Operation *part = op.buildTile(operands, tile);
    SmallVector<Value> results;
    for (Value result : part->getResults()) {
      result = Slicer{e}.slice(result, trimmed);
      Type type = cast<ShapedType>(result.getType())
                      .clone(decomposeMixedValues(sizes).first);
      results.push_back(e.emit<tensor::CastOp>(type, result));
    }
    return TilingResult{{part}, results, operands.slices};
  }

  LogicalResult getResultTilePosition(
      Operation *, OpBuilder &, unsigned, ArrayRef<OpFoldResult> offsets,
      ArrayRef<OpFoldResult> sizes, SmallVector<OpFoldResult> &resultOffsets,
      SmallVector<OpFoldResult> &resultSizes) const {
    resultOffsets.assign(offsets);
    resultSizes.assign(sizes);
    return success();
  }

  LogicalResult getIterationDomainTileFromResultTile(
      Operation *, OpBuilder &, unsigned, ArrayRef<OpFoldResult> offsets,
      ArrayRef<OpFoldResult> sizes, SmallVectorImpl<OpFoldResult> &loopOffsets,
      SmallVectorImpl<OpFoldResult> &loopSizes) const {
    loopOffsets.assign(offsets);
    loopSizes.assign(sizes);
    return success();
  }

  /// A producer that cannot give the tile just stays outside the loop.
  FailureOr<TilingResult>
  generateResultTileValue(Operation *op, OpBuilder &b, unsigned result,
                          ArrayRef<OpFoldResult> offsets,
                          ArrayRef<OpFoldResult> sizes) const {
    if (findCut(cast<Op>(op), offsets, sizes))
      return failure();
    TilingResult tiled = *getTiledImplementation(op, b, offsets, sizes);
    tiled.tiledValues = {tiled.tiledValues[result]};
    return tiled;
  }
};
} // namespace

void tk::registerTilingInterfaceExternalModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, TkDialect *) {
    forEachOpClass<TensorOpInterface>([&](auto null) {
      using Op = decltype(null);
      Op::template attachInterface<TilingModel<Op>>(*context);
    });
  });
}
