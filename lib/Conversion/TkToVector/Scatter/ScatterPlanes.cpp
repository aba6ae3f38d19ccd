//===- ScatterPlanes.cpp - Parts that share no element --------------------===//
//
// No two planes share an element, so a task applies the updates of its planes
// in order, with nothing to deal out. The bits are those of 'owners' and
// 'chains'.
//
// A plane can be cut further where one number of the index is the position
// itself, as in y[i[e, f], f] += u[e, f]: each task takes a share of f.
//
//===----------------------------------------------------------------------===//

#include "Scatter.h"

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Kernel/CPU/PrivateCopies.h"
#include "Kernel/Lanewise.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tk;

//===----------------------------------------------------------------------===//
// Shares of a plane
//===----------------------------------------------------------------------===//

/// The dimension whose position `index` is, if that is below 2^31.
static std::optional<unsigned> getPositionDim(Value index) {
  Operation *op = index.getDefiningOp();
  if (!op || !isIndex(index.getType()))
    return std::nullopt;
  if (isa<arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp>(op))
    return getPositionDim(op->getOperand(0));
  // Front ends wrap a negative index, which a position never is.
  if (auto select = dyn_cast<arith::SelectOp>(op))
    if (auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
        test && test.getPredicate() == arith::CmpIPredicate::slt &&
        test.getLhs() == select.getFalseValue() &&
        matchPattern(test.getRhs(), m_Zero()))
      return getPositionDim(test.getLhs());
  return getIndexedDim(*op);
}

std::optional<unsigned> Scatter::findSharedDim() const {
  ScatterKernelOp op = view.op;
  if (needsWideSums())
    return std::nullopt;
  for (Value index : KernelBody(op, ScatterKernelOp::kIndices).getYielded())
    if (std::optional<unsigned> dim = getPositionDim(index);
        dim && *dim >= op.getBatchDims() && !view.listShape[*dim].is(1))
      return dim;
  return std::nullopt;
}

/// The positions of a plane as [before, size, after], around the dimension that
/// is shared out.
struct Scatter::Cut {
  explicit Cut(const Scatter &scatter) {
    Emitter &e = scatter.e;
    const ScatterView &view = scatter.view;
    before = size = step = e.index(1);
    after = view.positions.getSize();
    std::optional<unsigned> dim = scatter.findSharedDim();
    if (!dim)
      return;
    ArrayRef<Val> shape = view.listShape;
    before = e.product(shape.take_front(*dim).drop_front(
        ScatterKernelOp(view.op).getBatchDims()));
    size = shape[*dim];
    after = e.product(shape.drop_front(*dim + 1));
    Val bytes = after * view.inner.getSize() * scatter.element.getBytes();
    step = select(size <= llvm::maxIntN(32),
                  ceilDiv(4 * kCacheLineBytes, bytes), size);
  }

  Val getMaxShares() const { return ceilDiv(size, step); }

  Val before, size, after;
  /// Shares are multiples of this, so that few cache lines lie in two of them.
  Val step;
};

//===----------------------------------------------------------------------===//
// One plane
//===----------------------------------------------------------------------===//

/// The updates [begin, end) of a plane.
class Scatter::Plane {
public:
  Plane(const Scatter &scatter, Val number, Val begin, Val end,
        const Pieces &pieces)
      : scatter(scatter), e(scatter.e), view(scatter.view.getPlane(number)),
        columns(scatter.columns), strips(view.inner.withoutLinearTail()),
        begin(begin), end(end), pieces(pieces) {}

  void applyInPlace() const;
  /// Copies the rows that are named to `sums`, [rows, columns] along `flat`,
  /// combines there, and rounds them back.
  void applyThrough(const Access &sums, const Axis &flat) const;

private:
  using Visitor = function_ref<void(Val update, Val row)>;
  /// Leaves out the updates that are skipped.
  void forEachUpdate(Visitor body, bool unrolls) const;
  void forEachPart(function_ref<void(ArrayRef<Piece>)> body) const;

  const Scatter &scatter;
  Emitter &e;
  ScatterView view;
  Axis columns, strips;
  Val begin, end;
  const Pieces &pieces;
};

void Scatter::Plane::forEachUpdate(Visitor body, bool unrolls) const {
  auto walk = [&](const ScatterView &stretch, Val first, Val last) {
    auto visit = [&](Val update) {
      ScatterView::Place place = stretch.getPlace(update);
      e.when(likely(place.exists | view.checksIndices()),
             [&] { body(update, place.row); });
    };
    auto prefetch = [&](Val update) {
      prefetchStreams(view, stretch, update);
      // A part of the next plane.
      if (view.rows.isLinear())
        view.dest.at(view.rows, view.rows.getSize() + update)
            .prefetch(/*forWriting=*/true);
    };
    if (unrolls)
      return forEachUnrolled(e, first, last, kUnroll, prefetch, visit);
    e.loop(first, last, 1, visit);
  };
  view.forEachStretch(begin, end, walk);
}

/// A short slice is one part, and a long one has a part for each vector.
void Scatter::Plane::forEachPart(
    function_ref<void(ArrayRef<Piece>)> body) const {
  if (!pieces.empty())
    return body(pieces);
  scatter.forEachPiece(0, columns.getSize(),
                       [&](Val i, Lanes lanes) { body({{i, lanes}}); });
}

void Scatter::Plane::applyInPlace() const {
  Val distance = scatter.getPrefetchDistance(columns.getSize());
  e.loop(0, strips.getSize(), 1, [&](Val strip) {
    Access dest = view.dest.at(strips, strip);
    Reader updates = view.updates.at(strips, strip);
    auto apply = [&](Val update, Val row) {
      Reader from = updates.at(view.list, update).along(columns);
      Access to = dest.at(view.rows, row);
      // The processor has many single elements in flight by itself.
      if (isSingleElement(pieces))
        return scatter.combineInto(to, columns, from, pieces);
      Val ahead = min(update + distance, end - 1);
      scatter.prefetchLookups(updates.at(view.list, ahead));
      Access toAhead = dest.at(view.rows, view.getPlace(ahead).row);
      forEachPart([&](ArrayRef<Piece> part) {
        for (const Piece &piece : part)
          if (piece.lanes.getWidth() == scatter.width)
            toAhead.at(columns, piece.column).prefetch(/*forWriting=*/true);
        scatter.combineInto(to, columns, from, part);
      });
    };
    forEachUpdate(apply, scatter.unrolls(pieces));
  });
}

void Scatter::Plane::applyThrough(const Access &sums, const Axis &flat) const {
  auto getSums = [&](Val row) {
    return sums.at(flat, row * columns.getSize());
  };
  // Single elements that lie side by side move as vectors, named or not, if
  // that takes fewer steps.
  Val numRows = view.rows.getSize();
  Val movesAll = (columns.getSize() == 1).is(true) && view.rows.isLinear()
                     ? numRows / scatter.width <= end - begin
                     : e.boolean(false);
  using Move = function_ref<void(const Access &dest, const Axis &along,
                                 const Access &sums, Piece)>;
  auto moveRows = [&](const Access &dest, Move move) {
    auto moveRow = [&](Val, Val row) {
      forEachPart([&](ArrayRef<Piece> part) {
        for (const Piece &piece : part)
          move(dest.at(view.rows, row), columns, getSums(row), piece);
      });
    };
    e.when(
        movesAll,
        [&] {
          scatter.forEachPiece(0, numRows, [&](Val row, Lanes lanes) {
            move(dest, view.rows, sums, {row, lanes});
          });
        },
        [&] { forEachUpdate(moveRow, /*unrolls=*/false); });
  };
  auto widen = [&](const Access &from, const Axis &along, const Access &to,
                   Piece at) {
    to.store(from.load(along, at.column, at.lanes), flat, at.column, at.lanes);
  };
  auto round = [&](const Access &to, const Axis &along, const Access &from,
                   Piece at) {
    to.store(from.load(flat, at.column, at.lanes), along, at.column, at.lanes);
  };
  e.loop(0, strips.getSize(), 1, [&](Val strip) {
    auto apply = [&](Val update, Val row) {
      Reader from =
          view.updates.at(strips, strip).at(view.list, update).along(columns);
      Access to = getSums(row);
      forEachPart([&](ArrayRef<Piece> part) {
        scatter.combineInto(to, flat, from, part);
      });
    };
    moveRows(view.dest.at(strips, strip), widen);
    forEachUpdate(apply, scatter.unrolls(pieces));
    moveRows(view.dest.at(strips, strip), round);
  });
}

//===----------------------------------------------------------------------===//
// All planes
//===----------------------------------------------------------------------===//

Val Scatter::hasParts() const {
  return (view.countPlanes() > 1) | findSharedDim().has_value();
}

Val Scatter::countParts() const {
  return view.countPlanes() * Cut(*this).getMaxShares();
}

Val Scatter::wantsPlanes() const {
  if (hasParts().is(false))
    return e.boolean(false);
  // Dealing out a small update costs as much as applying it.
  Val threads = countThreadsFor(getWork());
  Val fewest = select(view.inner.getSize() < width, threads / 2, threads);
  Val numParts = countParts();
  Val suits = hasParts() & ((numParts >= cpu.maxCopies) | (numParts >= fewest));
  if (!needsWideSums())
    return suits;
  // Scratch memory must follow the updates.
  Val numRows = view.chosen.getSize();
  return suits &
         ((numRows / cpu.scatterSlotsPerUpdate <= view.positions.getSize()) |
          (numRows * columns.getSize() <=
           cpu.cachedBytes / element.getBytes()));
}

void Scatter::applyPlanesInPlace() const {
  Cut cut(*this);
  Val numPlanes = view.countPlanes();
  Val numShares = cut.size.is(1)
                      ? cut.size
                      : min(cut.getMaxShares(),
                            ceilDiv(countThreadsFor(getWork()), numPlanes));
  // An update also has a line of the destination fetched, unless an earlier one
  // has.
  Val numUpdates = view.positions.getSize(), inner = view.inner.getSize();
  Val work = numUpdates * (inner + kIndexWork) +
             min(numUpdates * width, view.chosen.getSize() * inner);
  auto applyParts = [&](Val first, Val last, const Pieces &pieces) {
    e.loop(first, last, 1, [&](Val part) {
      auto [low, high] =
          getEvenShare(cut.getMaxShares(), part % numShares, numShares);
      Val from = min(low * cut.step, cut.size),
          to = min(high * cut.step, cut.size);
      e.loop(0, cut.before, 1, [&](Val i) {
        Plane(*this, part / numShares, (i * cut.size + from) * cut.after,
              (i * cut.size + to) * cut.after, pieces)
            .applyInPlace();
      });
    });
  };
  parallelRanges(
      e, numPlanes * numShares, work / numShares, [&](Val first, Val last) {
        withShortPieces(columns.getSize(), [&](const Pieces &pieces) {
          applyParts(first, last, pieces);
        });
      });
}

void Scatter::applyPlanesThroughSums() const {
  Val numPlanes = view.countPlanes();
  Val numTasks = min(numPlanes, countThreadsFor(getWork()));
  PrivateCopies sums(view.combiner, numTasks,
                     view.chosen.getSize() * columns.getSize());
  e.parallel(numTasks, [&](Val task) {
    Val first, last;
    std::tie(first, last) = getEvenShare(numPlanes, task, numTasks);
    withShortPieces(columns.getSize(), [&](const Pieces &pieces) {
      e.loop(first, last, 1, [&](Val plane) {
        Plane(*this, plane, e.index(0), view.positions.getSize(), pieces)
            .applyThrough(sums.at(task), sums.getAxis());
      });
    });
  });
  sums.free();
}

void Scatter::emitPlanes() const {
  checkIndices();
  needsWideSums() ? applyPlanesThroughSums() : applyPlanesInPlace();
}
