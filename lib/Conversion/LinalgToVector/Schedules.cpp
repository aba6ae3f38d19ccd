//===- Schedules.cpp - The choice of a schedule for a linalg op -----------===//
//
// Each kind of op has a list of its own. Forcing a schedule on the products of
// a program thus leaves its fills and copies alone.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"

#include "Kernel/Schedule.h"

using namespace mlir;
using namespace mlir::tk;

namespace {
/// An op that can run on vectors.
struct VectorOp {
  Val boolean(bool value) const { return nest.getEmitter().boolean(value); }

  Nest &nest;
  const Machine &machine;
  std::optional<Contraction> contraction = std::nullopt;
  std::optional<Transposition> transposition = std::nullopt;
  const KeptB *kept = nullptr;
};

struct ScalarOp {
  Emitter &e;
  linalg::LinalgOp op;
};
} // namespace

static const Schedule<const VectorOp> kLanesAlong = {
    "lanes-along",
    {"the terms may be reordered",
     [](const VectorOp &op) {
       return op.boolean(!op.nest.getReducers().empty());
     }},
    {"the terms lie closer together than the outputs",
     [](const VectorOp &op) { return op.boolean(suitsLanesAlong(op.nest)); }},
    [](const VectorOp &op) { emitLanesAlong(op.nest, op.machine); }};

static const Schedule<const VectorOp> kLanesAcross = {
    "lanes-across", {}, {}, [](const VectorOp &op) {
      emitLanesAcross(op.nest, op.machine);
    }};

static const Schedules<const VectorOp> kMatmul(
    Hardware::Cpu, "linalg.matmul",
    {
        {"dots",
         {},
         {"there are several rows, at most matmul-thin-lines rows or columns, "
          "the other factor runs along at least matmul-thin-terms, and no "
          "packed B is kept",
          [](const VectorOp &op) {
            return suitsDots(*op.contraction) & !op.kept;
          }},
         [](const VectorOp &op) {
           emitDots(op.nest, op.machine, *op.contraction);
         }},
        {"streams",
         {"A has at most matmul-thin-lines rows",
          [](const VectorOp &op) { return allowsStreams(*op.contraction); }},
         {"A has several rows of at least matmul-thin-terms, B runs along its "
          "columns, and no packed B is kept",
          [](const VectorOp &op) {
            return suitsStreams(*op.contraction) & !op.kept;
          }},
         [](const VectorOp &op) {
           emitStreams(op.nest, op.machine, *op.contraction);
         }},
        // A single row uses each element of B once, so packing cannot pay.
        {"packed",
         {},
         {"A has several rows",
          [](const VectorOp &op) {
            return op.contraction->rows.getSize() != 1;
          }},
         [](const VectorOp &op) {
           emitMatmul(op.nest, op.machine, *op.contraction, op.kept);
         }},
        kLanesAlong,
        kLanesAcross,
    });

static Val mayHoldSquare(const VectorOp &op) {
  int64_t width = getWidth(op.nest, op.machine);
  Val isThin = (op.transposition->rows.getSize() < width) |
               (op.transposition->columns.getSize() < width);
  return op.boolean(!isThin.is(true));
}

static const Schedules<const VectorOp> kTranspose(
    Hardware::Cpu, "linalg.transpose",
    {
        {"squares",
         {},
         {"neither side is known to be shorter than a vector", mayHoldSquare},
         [](const VectorOp &op) {
           emitTranspose(op.nest, op.machine, *op.transposition);
         }},
        kLanesAcross,
    });

static const Schedules<const VectorOp>
    kReduction(Hardware::Cpu, "linalg.reduction", {kLanesAlong, kLanesAcross});

static const Schedules<const VectorOp>
    kElementwise(Hardware::Cpu, "linalg.elementwise", {kLanesAcross});

static const Schedules<const ScalarOp>
    kOther(Hardware::Cpu, "linalg.other",
           {{"scalar", {}, {}, [](const ScalarOp &op) {
               emitScalarLoops(op.e, op.op);
             }}});

static void emitNest(Nest &nest, const KeptB *kept) {
  Emitter &e = nest.getEmitter();
  Machine machine(e.getCpu());
  if (std::optional<Contraction> contraction = Contraction::match(nest))
    return kMatmul.emit(e, {nest, machine, contraction, std::nullopt, kept});
  if (std::optional<Transposition> transposition = Transposition::match(nest))
    return kTranspose.emit(e, {nest, machine, std::nullopt, transposition});
  bool reduces = !nest.getReducedDims().empty();
  (reduces ? kReduction : kElementwise).emit(e, {nest, machine});
}

/// The dynamic dimensions that lanes may run along: the last of the first
/// output, and that of the first input.
static SmallVector<unsigned> findLaneDims(linalg::LinalgOp op,
                                          ArrayRef<Val> shape) {
  SmallVector<unsigned> dims;
  for (OpOperand *operand : {op.getDpsInitOperand(0), &op->getOpOperand(0)}) {
    ArrayRef<AffineExpr> indices =
        op.getMatchingIndexingMap(operand).getResults();
    auto last =
        indices.empty() ? nullptr : dyn_cast<AffineDimExpr>(indices.back());
    if (last && !shape[last.getPosition()].getConstant() &&
        !llvm::is_contained(dims, last.getPosition()))
      dims.push_back(last.getPosition());
  }
  return dims;
}

/// Lanes along a size of 1 would all idle but one. If the size is known to be
/// 1, they run along another.
static void emitWithUnitsKnown(Emitter &e, linalg::LinalgOp op,
                               ArrayRef<Val> shape, ArrayRef<unsigned> dims,
                               const KeptB *kept) {
  auto emit = [&](ArrayRef<Val> sizes) {
    Nest nest(e, op, sizes);
    emitNest(nest, kept);
  };
  if (dims.empty())
    return emit(shape);
  Vals known(shape);
  known[dims.front()] = e.index(1);
  e.when(
      shape[dims.front()] == 1, [&] { emit(known); },
      [&] { emitWithUnitsKnown(e, op, shape, dims.drop_front(), kept); });
}

/// Whether the op is one vector, or a matrix that lies in memory as one.
static bool isFlat(Nest &nest) {
  Reader updates = nest.readUpdates();
  size_t numAxes = 0;
  for (ArrayRef<unsigned> dims :
       {nest.getParallelDims(), nest.getReducedDims()})
    numAxes += nest.getAxis(dims, updates).getRuns().size();
  return numAxes <= 1;
}

void tk::emitLinalgSchedule(Emitter &e, linalg::LinalgOp op,
                            const KeptB *kept) {
  if (!Nest::supports(op))
    return kOther.emit(e, {e, op});
  Nest nest(e, op);
  // The code is built up to three times, so the body must be short.
  if (estimateCost(op) > e.getCpu().unitSizeCost || isFlat(nest) ||
      Contraction::match(nest))
    return emitNest(nest, kept);
  emitWithUnitsKnown(e, op, nest.getShape(), findLaneDims(op, nest.getShape()),
                     kept);
}
