//===- Stages.cpp - Other ops as stages of tk.kernel.segments -------------===//
//
// A scatter of rows and a sparse product become `segment` stages. A reduction
// over features, or elementwise work, becomes an `entry` stage:
//
//   tk.kernel.scatter <add>            tk.kernel.check reads(%ids)
//     reads(%updates)            =>    tk.kernel.segments by <ids>
//     reads(%ids) into %dest             reads(%updates)
//                                        writes(%dest) { dest + total }
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

#include "Analysis/TensorUses.h"
#include "Dialect/Tk/IR/BuildKernel.h"
#include "Dialect/Tk/IR/IndexChecks.h"
#include "Dialect/Tk/IR/SparseChecks.h"
#include "Dialect/Tk/IR/SparseMatmulHeads.h"
#include "Dialect/Tk/IR/SparsePattern.h"
#include "Dialect/Tk/IR/StageBodies.h"
#include "Emit/Access.h"
#include "Kernel/Combiner.h"
#include "Kernel/Lanewise.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;
using linalg::LinalgOp;

/// Fills a body that only has its terminator. `build` builds at its end, and
/// returns what it is to yield.
static void fill(Emitter &e, KernelBody body, function_ref<Vals()> build) {
  OpBuilder::InsertionGuard guard(e);
  Operation *yield = body.getBlock().getTerminator();
  e.setInsertionPoint(yield);
  yield->setOperands(toValues(build()));
}

/// What `from` yields, within `to`, whose space starts with that of `from`.
static Vals copyLeading(Emitter &e, KernelBody from, KernelBody to) {
  AffineMap dims = e.getMultiDimIdentityMap(to.getRole().rank)
                       .getSliceMap(0, from.getRole().rank);
  IRMapping given;
  given.map(from.getGiven(), to.getGiven());
  return e.wrapAll(Receiver(from).copyTo(to, dims, given));
}

/// Checks each of `count` positions. `check` gets the body to build in.
static void makeCheckOf(Emitter &e, Val count,
                        function_ref<void(KernelBody)> check) {
  KernelBody body(makeKernel<CheckKernelOp>(e, BodyPlan(), ValueRange(),
                                            ValueRange(count.getValue())),
                  0);
  fill(e, body, [&] {
    check(body);
    return Vals();
  });
}

/// An op of one stage, whose bodies are still to be filled. `shape` is the
/// space of the reader, and its writer is given a `total`.
static SegmentsKernelOp makeEmptyStage(
    Emitter &e, StringRef origin, const std::optional<SegmentPattern> &pattern,
    CombinerKind combiner, ArrayRef<Val> shape, Type total, Value init) {
  auto stage = StageAttr::get(
      e.getContext(), origin, pattern ? StageKind::Segment : StageKind::Entry,
      combiner, shape.size(), cast<ShapedType>(init.getType()).getRank(),
      /*stored=*/true, /*log=*/false, /*zeroIfMasked=*/false);
  SmallVector<BodyPlan> bodies(pattern ? 3 : 2);
  bodies[1].given = {total};
  return makeKernel<SegmentsKernelOp>(
      e, bodies, ValueRange(init), shape.front().getValue(),
      pattern ? GroupingAttr::get(e.getContext(), pattern->grouping) : nullptr,
      pattern ? pattern->buildCount(e) : Value(),
      pattern && pattern->skips ? OutOfBounds::Skip : OutOfBounds::Error,
      e.getArrayAttr(stage), toValues(shape.drop_front()));
}

/// Makes the writer of `stage` combine the element of `start` with its total.
static void startFrom(Emitter &e, SegmentsKernelOp stage, Value start,
                      const Combiner &combiner) {
  KernelBody writer = getStageWriter(stage, 0);
  fill(e, writer, [&]() -> Vals {
    Val total = e.wrap(writer.getGiven().front());
    Val first = e.wrap(writer.read(readLeading(start, writer.getRole().rank)));
    ElementType element = combiner.getElement();
    Vals earlier = element.unpack(first);
    return {element.pack(
        combiner.combine(earlier, ElementType(total.getType()).unpack(total)))};
  });
}

static Value makeEmptyLike(Emitter &e, Value tensor) {
  return tensor::EmptyOp::create(e,
                                 tensor::getMixedSizes(e, e.getLoc(), tensor),
                                 getElementTypeOrSelf(tensor));
}

//===----------------------------------------------------------------------===//
// linalg
//===----------------------------------------------------------------------===//

/// The op in the body of a reduction that joins a term to the total.
static Operation *getCombiningOp(LinalgOp op) {
  return op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
}

static std::optional<CombinerKind> findCombiner(LinalgOp op) {
  if (op.getNumReductionLoops() == 0)
    return CombinerKind::Add;
  Value total = op.getRegionOutputArgs().front();
  Operation *last = getCombiningOp(op);
  // A stage would not round each partial total.
  if (!total.hasOneUse() || *total.user_begin() != last || !last->hasOneUse() ||
      ElementType(total.getType()).isNarrow() || total.getType().isInteger(1))
    return std::nullopt;
  if (isa<arith::AddFOp, arith::AddIOp>(last))
    return CombinerKind::Add;
  if (isa<arith::MaximumFOp, arith::MaxSIOp>(last))
    return CombinerKind::Max;
  if (isa<arith::MinimumFOp, arith::MinSIOp>(last))
    return CombinerKind::Min;
  return std::nullopt;
}

static Obstacle findObstacle(LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      !runsLanewise(*op.getBlock()) ||
      !llvm::all_of(op.getIndexingMapsArray(), Access::supports))
    return "its body cannot run on vectors";
  OpOperand *init = op.getDpsInitOperand(0);
  AffineMap result = op.getMatchingIndexingMap(init);
  unsigned numParallel = op.getNumParallelLoops();
  auto isKept = [&](AffineExpr index, int64_t size) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    return loop ? loop.getPosition() < numParallel : size == 1;
  };
  if (!llvm::all_of(op.getIndexingMapsArray(), keepsOrder) ||
      !result.isProjectedPermutation(/*allowZeroInResults=*/true) ||
      result.getNumResults() - result.getNumOfZeroResults() != numParallel ||
      !llvm::equal(result.getResults(), op.getShape(init), isKept))
    return "it transposes, or reduces other than its last dimensions";
  if (!findCombiner(op))
    return "its reduction is not a sum, min or max of 32 bits or more";
  if (Lineage(init->get()).isDonated())
    return "it would no longer update a donated argument in place";
  return std::nullopt;
}

static SegmentsKernelOp makeStage(Emitter &e, LinalgOp op) {
  Value start = op.getDpsInits().front();
  AffineMap result = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  Vals shape = e.shapeOf(start);
  SmallVector<AffineExpr> loops;
  for (auto [loop, range] :
       llvm::enumerate(op.createLoopRanges(e, e.getLoc()))) {
    std::optional<unsigned> kept =
        result.getResultPosition(e.getAffineDimExpr(loop));
    loops.push_back(e.getAffineDimExpr(kept.value_or(shape.size())));
    if (!kept)
      shape.push_back(e.materialize(range.size));
  }

  Combiner combiner(*findCombiner(op), ElementType::of(start));
  SegmentsKernelOp stage = makeEmptyStage(
      e, op->getName().getStringRef(), std::nullopt, combiner.getKind(), shape,
      getElementTypeOrSelf(start), makeEmptyLike(e, start));
  KernelBody reader = getStageReader(stage, 0);
  Value old = op.getRegionOutputArgs().front();
  IRMapping copies;
  if (op.getNumReductionLoops() != 0) {
    Operation *last = getCombiningOp(op);
    IRRewriter(last).replaceOp(last,
                               last->getOperand(last->getOperand(0) == old));
    startFrom(e, stage, start, combiner);
  } else if (!old.use_empty()) {
    copies.map(old, reader.read(readLeading(start, shape.size())));
  }
  fill(e, reader, [&] {
    return e.wrapAll(Receiver(op).copyTo(
        reader, AffineMap::get(shape.size(), 0, loops, e.getContext()),
        copies));
  });
  return stage;
}

//===----------------------------------------------------------------------===//
// scatter_nd
//===----------------------------------------------------------------------===//

/// Whether a scatter into `dest` would have all of it written anyway.
static bool isWrittenAnyway(Value dest) {
  Value source = Path(dest).source;
  if (source.getDefiningOp<LinalgOp>())
    return llvm::none_of(Lineage(source).origins, isDonor);
  return isReadOnly(source) || matchPattern(source, m_Constant());
}

bool tk::scattersRows(ScatterKernelOp op) {
  return op.getAxis() == 0 && op.getDepth() == 1 &&
         op.getPositions().size() == 1;
}

void tk::separateCheck(ScatterKernelOp op) {
  if (op.getOutOfBounds() == OutOfBounds::Skip)
    return;
  Emitter e(op);
  Vals shape = e.shapeOf(op.getInit());
  makeCheckOf(e, e.wrap(op.getPositions().front()), [&](KernelBody check) {
    Vals index =
        copyLeading(e, KernelBody(op, ScatterKernelOp::kIndices), check);
    checkIndex(op.getTensorOpName(),
               resolveIndex(e, index, shape, op.getWrapNegative()).isInBounds,
               buildPosition(e, 0), index, shape, /*axis=*/0);
  });
}

static Obstacle findObstacle(ScatterKernelOp op) {
  if (!scattersRows(op))
    return "the scatter's indices are not a list of rows";
  if (!Combiner(op.getKind(), ElementType::of(op.getInit())).commutes())
    return "the scatter must apply its updates in order";
  if (!isWrittenAnyway(op.getInit()))
    return "the scatter updates its destination in place";
  return std::nullopt;
}

static SegmentsKernelOp makeStage(Emitter &e, ScatterKernelOp op) {
  SegmentPattern pattern = *SegmentPattern::of(op);
  Value dest = op.getInit();
  Vals ofDest = e.shapeOf(dest), shape = ofDest;
  shape.front() = e.wrap(op.getPositions().front());
  separateCheck(op);

  // A narrow sum is rounded once, with the destination in it.
  ElementType element = ElementType::of(dest);
  Type total = element.isNarrow() ? element.getWideType() : element.getType();
  SegmentsKernelOp stage =
      makeEmptyStage(e, "scatter_nd", pattern, op.getKind(), shape, total,
                     makeEmptyLike(e, dest));
  KernelBody reader = getStageReader(stage, 0), ids = getListReader(stage);
  fill(e, reader, [&] {
    Vals update =
        copyLeading(e, KernelBody(op, ScatterKernelOp::kUpdates), reader);
    return element.isNarrow() ? convertParts(update, total) : update;
  });
  startFrom(e, stage, dest, Combiner(op.getKind(), element));
  fill(e, ids, [&] {
    Vals index = copyLeading(e, pattern.list, ids);
    return pattern.wraps ? resolveIndex(e, index, ofDest, /*wrapNegative=*/true)
                               .components
                         : index;
  });
  return stage;
}

//===----------------------------------------------------------------------===//
// sparse_matmul
//===----------------------------------------------------------------------===//

static Obstacle findObstacle(SparseMatmulKernelOp op) {
  if (op.getFormat() == SparseFormat::Csr && op.getAdjoint())
    return "the adjoint of CSR is not stored by the rows of the result";
  std::optional<BodyInput> dense =
      KernelBody(op, SparseMatmulKernelOp::kDense).getPlainInput();
  if (!dense || !dense->map.isIdentity())
    return "B is transposed or computed as it is read";
  if (op.getFormat() == SparseFormat::Csr &&
      !KernelBody(op, SparseMatmulKernelOp::kRowsOrOffsets).getPlainInput())
    return "the offsets are computed as they are read";
  return std::nullopt;
}

static SegmentsKernelOp makeStage(Emitter &e, SparseMatmulKernelOp op) {
  SegmentPattern pattern = *SegmentPattern::of(op);
  KernelBody rows(op, SparseMatmulKernelOp::kRowsOrOffsets);
  KernelBody columns(op, SparseMatmulKernelOp::kColumns);
  Vals result = e.shapeOf(op.getInit());
  Val numEntries = e.wrap(op.getNumEntries()),
      inner = e.wrap(op.getInnerSize());
  Vals ofA = op.getAdjoint() ? Vals{inner, result[0]} : Vals{result[0], inner};
  StringRef name = op.getTensorOpName();
  if (!pattern.skips) {
    bool isCsr = pattern.grouping == Grouping::Offsets;
    if (isCsr)
      makeOffsetsCheck(name, *rows.getPlainInput(), result[0], numEntries);
    makeCheckOf(e, numEntries, [&](KernelBody check) {
      Val entry = buildPosition(e, 0),
          column = copyLeading(e, columns, check)[0];
      if (isCsr)
        return checkCsrColumn(name, entry, column, ofA);
      checkCooEntry(name, entry, copyLeading(e, rows, check)[0], column, ofA);
    });
  }

  Value dense =
      KernelBody(op, SparseMatmulKernelOp::kDense).getValues().front();
  SegmentsKernelOp stage = makeEmptyStage(
      e, name, pattern, CombinerKind::Add, {numEntries, result[1]},
      getElementTypeOrSelf(dense), op.getInit());
  KernelBody reader = getStageReader(stage, 0), list = getListReader(stage);
  KernelBody writer = getStageWriter(stage, 0);
  fill(e, reader, [&] {
    Val value = copyLeading(e, KernelBody(op, SparseMatmulKernelOp::kValues),
                            reader)[0];
    Val row = copyLeading(e, op.getAdjoint() ? rows : columns, reader)[0];
    Val exists = pattern.skips ? resolveIndex(e, row, inner).isInBounds
                               : e.boolean(true);
    return buildFactors(op.getAdjoint() ? conjugateElement(value) : value,
                        dense,
                        /*adjointB=*/false, row, exists);
  });
  fill(e, writer, [&] {
    return copyLeading(e, KernelBody(op, SparseMatmulKernelOp::kWriter),
                       writer);
  });
  fill(e, list, [&] { return copyLeading(e, pattern.list, list); });
  return stage;
}

//===----------------------------------------------------------------------===//
// Any of them
//===----------------------------------------------------------------------===//

Obstacle tk::findStageObstacle(Operation *op) {
  return TypeSwitch<Operation *, Obstacle>(op)
      .Case<LinalgOp, ScatterKernelOp, SparseMatmulKernelOp>(
          [](auto op) { return findObstacle(op); })
      .Default(std::nullopt);
}

SegmentsKernelOp tk::makeStage(Operation *op) {
  if (auto stage = dyn_cast<SegmentsKernelOp>(op))
    return stage;
  Emitter e(op);
  SegmentsKernelOp stage =
      TypeSwitch<Operation *, SegmentsKernelOp>(op)
          .Case<LinalgOp, ScatterKernelOp, SparseMatmulKernelOp>(
              [&](auto op) { return ::makeStage(e, op); });
  IRRewriter(op).replaceOp(op, stage);
  return stage;
}

bool tk::isOverEntries(KernelBody body) {
  Operation *op = body.getOp();
  unsigned number = body.getNumber();
  if (isa<ScatterKernelOp>(op))
    return number == ScatterKernelOp::kUpdates;
  if (isa<SparseMatmulKernelOp>(op))
    return number == SparseMatmulKernelOp::kValues;
  std::optional<StageAttr> stage = getStageOf(body);
  return stage && (body.getRole().kind != BodyRole::Writer ||
                   stage->getKind() != StageKind::Segment);
}
