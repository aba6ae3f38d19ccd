//===- FoldTransposes.cpp - Transposes that need not run ------------------===//
//
// A product packs its operands anyway, so it may as well read them as they lie:
//
//   %t = linalg.transpose ins(%w)
//   linalg.matmul ins(%x, %t)   =>   linalg.matmul ins(%x, %w)
//                                      with the map (m, n, k) -> (n, k) for %w
//
// Upstream's patterns know only linalg.transpose with nothing in between, and
// fold constants one attribute at a time.
//
//===----------------------------------------------------------------------===//

#include "FoldTransposes.h"

#include "Analysis/TensorUses.h"
#include "Emit/Access.h"
#include "Obstacles.h"
#include "Transforms/Utils/Elementwise.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

std::optional<Move> Move::match(Value result) {
  auto op = result.getDefiningOp<LinalgOp>();
  auto isDense = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && !tensor.getEncoding();
  };
  if (!op || op.getNumDpsInputs() != 1 || op.getNumDpsInits() != 1 ||
      !llvm::all_of(op->getOperandTypes(), isDense) ||
      !llvm::hasSingleElement(*op.getBlock()) ||
      op.getBlock()->back().getOperand(0) != op.getBlock()->getArgument(0))
    return std::nullopt;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (!Access::supports(maps[0]) || !maps[1].isPermutation())
    return std::nullopt;
  return Move{op, op->getOperand(0),
              maps[0].compose(inversePermutation(maps[1]))};
}

void tk::eraseIfUnread(RewriterBase &rewriter, LinalgOp op) {
  if (llvm::none_of(op->getUses(), needsElements))
    rewriter.replaceOp(op, op.getDpsInits());
}

//===----------------------------------------------------------------------===//
// Into products
//===----------------------------------------------------------------------===//

static bool isFactor(OpOperand *use) {
  auto op = dyn_cast<LinalgOp>(use->getOwner());
  return op && op.hasPureTensorSemantics() && op.isDpsInput(use) &&
         op.getNumReductionLoops() != 0 &&
         linalg::isaContractionOpInterface(op);
}

/// Whether `move` would be gone if its readers took its source instead.
static bool onlyGivesFactors(Move move) {
  auto takesSource = [&](OpOperand *read) {
    Operation *reader = read->getOwner();
    if (reader->getBlock() != move.op->getBlock() ||
        isUpdatedBetween(move.source, move.op, reader))
      return false;
    std::optional<Move> next = reader->getNumResults() == 1
                                   ? Move::match(reader->getResult(0))
                                   : std::nullopt;
    return next ? onlyGivesFactors(*next) : isFactor(read);
  };
  return llvm::all_of(getReads(move.op->getResult(0)), takesSource);
}

/// Front ends merge batch dimensions between a transpose and its product. Once
/// the product has a loop for each again, nothing is between them.
static void splitMergedBatches(ArrayRef<Operation *> products) {
  auto hidesMove = [](OpOperand *use) {
    auto merge = use->get().getDefiningOp<tensor::CollapseShapeOp>();
    if (!merge || !isFactor(use) || Path(merge).getMapToSource())
      return false;
    std::optional<Move> move = Move::match(merge.getSrc());
    if (!move || !onlyGivesFactors(*move))
      return false;
    auto product = cast<LinalgOp>(use->getOwner());
    auto batch = linalg::inferContractionDims(product)->batch;
    AffineMap map = product.getMatchingIndexingMap(use);
    return llvm::all_of(
        llvm::enumerate(merge.getReassociationIndices()), [&](auto group) {
          return group.value().size() == 1 ||
                 llvm::is_contained(batch, map.getDimPosition(group.index()));
        });
  };
  auto hidden = llvm::filter_to_vector(products, [&](Operation *op) {
    return llvm::any_of(llvm::make_pointer_range(op->getOpOperands()),
                        hidesMove);
  });
  if (hidden.empty())
    return;
  RewritePatternSet patterns(hidden.front()->getContext());
  linalg::populateFoldReshapeOpsByExpansionPatterns(patterns, hidesMove);
  (void)applyOpPatternsGreedily(
      hidden, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

/// Gives `product` the source of the move behind its operand `factor`, if any.
static bool foldIntoProduct(RewriterBase &rewriter, LinalgOp &product,
                            unsigned factor) {
  Path path(product->getOperand(factor));
  std::optional<Move> move = Move::match(path.source);
  AffineMap back = path.getMapToSource();
  if (!move || !back || move->op->getBlock() != product->getBlock() ||
      isUpdatedBetween(move->source, move->op, product) ||
      llvm::any_of(path.steps, llvm::IsaPred<tensor::CastOp>))
    return false;
  SmallVector<AffineMap> maps = product.getIndexingMapsArray();
  maps[factor] = move->map.compose(back).compose(maps[factor]);
  if (!inversePermutation(concatAffineMaps(maps, product.getContext())))
    return false;

  // Libraries take a linalg.matmul, which may have any plain matrices.
  if (auto matmul = dyn_cast<linalg::MatmulOp>(*product);
      matmul && path.steps.empty() && move->map.isPermutation()) {
    matmul.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
    matmul->removeAttr(linalg::LinalgDialect::kMemoizedIndexingMapsAttrName);
  } else {
    linalg::GenericOp generic = generalize(rewriter, product);
    generic.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
    product = generic;
  }
  product->setOperand(factor, move->source);
  eraseIfUnread(rewriter, move->op);
  return true;
}

static SmallVector<Operation *> findProducts(Operation *root) {
  SmallVector<Operation *> products;
  root->walk([&](LinalgOp op) {
    if (op.getNumDpsInputs() == 2 && isFactor(op.getDpsInputOperand(0)))
      products.push_back(op);
  });
  return products;
}

static void foldIntoProducts(RewriterBase &rewriter, Operation *root) {
  splitMergedBatches(findProducts(root));
  // A move that another op needs runs anyway, and products read its result.
  DenseSet<Value> needless;
  root->walk([&](LinalgOp op) {
    for (Value result : op->getResults())
      if (auto move = Move::match(result); move && onlyGivesFactors(*move))
        needless.insert(result);
  });
  for (Operation *op : findProducts(root)) {
    auto product = cast<LinalgOp>(op);
    for (unsigned factor : {0, 1})
      while (needless.contains(Path(product->getOperand(factor)).source) &&
             foldIntoProduct(rewriter, product, factor))
        ;
  }
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

/// The row-major array of `shape`, whose elements of `bytes` each lie `strides`
/// elements apart in `source`.
static std::vector<char> rearrange(ArrayRef<char> source, size_t bytes,
                                   ArrayRef<int64_t> shape,
                                   ArrayRef<int64_t> strides) {
  // A tile of columns keeps the source's lines in the cache from row to row.
  constexpr int64_t kTileColumns = 64;
  std::vector<char> result(source.size());
  int64_t columns = shape.back(), rows = source.size() / bytes / columns;
  for (int64_t begin = 0; begin < columns; begin += kTileColumns)
    for (int64_t row = 0; row < rows; ++row) {
      int64_t start = 0;
      for (int64_t dim = shape.size() - 2, rest = row; dim >= 0;
           rest /= shape[dim--])
        start += rest % shape[dim] * strides[dim];
      for (int64_t column = begin,
                   end = std::min(begin + kTileColumns, columns);
           column < end; ++column)
        std::memcpy(&result[(row * columns + column) * bytes],
                    &source[(start + column * strides.back()) * bytes], bytes);
    }
  return result;
}

static void foldConstant(RewriterBase &rewriter, Move move) {
  auto type = cast<RankedTensorType>(move.op->getResult(0).getType());
  DenseIntOrFPElementsAttr elements;
  // The attribute packs i1 into bits.
  if (!move.map.isPermutation() || move.map.isIdentity() ||
      !type.hasStaticShape() || type.getElementType().isInteger(1) ||
      !matchPattern(move.source, m_Constant(&elements)) || elements.isSplat() ||
      elements.empty() || Lineage(move.op.getDpsInits()).isDonated())
    return;
  SmallVector<int64_t> strides = applyPermutationMap<int64_t>(
      inversePermutation(move.map),
      computeStrides(elements.getType().getShape()));
  ArrayRef<char> data = elements.getRawData();
  rewriter.setInsertionPoint(move.op);
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(
      move.op, DenseElementsAttr::getFromRawBuffer(
                   type, rearrange(data, data.size() / elements.size(),
                                   type.getShape(), strides)));
  if (move.source.use_empty())
    rewriter.eraseOp(move.source.getDefiningOp());
}

void tk::foldTransposes(Operation *root) {
  IRRewriter rewriter(root->getContext());
  foldIntoProducts(rewriter, root);
  root->walk([&](LinalgOp op) {
    if (op->getNumResults() == 1)
      if (std::optional<Move> move = Move::match(op->getResult(0)))
        foldConstant(rewriter, *move);
  });
  foldTransposesIntoIndexing(rewriter, root);
}
