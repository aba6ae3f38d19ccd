//===- SoftmaxOverlapped.cpp - The passes of three rows in one loop -------===//
//
// The exponentials of a row are bound by arithmetic, and its other two passes
// by memory. So one loop takes each pass on another row:
//
//   loop        0    1    2    3
//   maximum     b    c    d
//   weights     a    b    c    d
//   results          a    b    c
//
//===----------------------------------------------------------------------===//

#include "Softmax.h"

using namespace mlir;
using namespace mlir::tk;

namespace {
class OverlappedRows {
public:
  OverlappedRows(const SoftmaxMath &math, const Rows &rows)
      : math(math), rows(rows), e(rows.getSize().getEmitter()),
        size(rows.getSize()), width(rows.getWidth()), kept(makeRowBuffer()) {
    const Reader &reader = rows.getView().reader;
    if (!reader.isPlain() || reader.getElement().isNarrow())
      elements = makeRowBuffer();
  }

  void emit(Val begin, Val end) const {
    Rows top = rows.at(begin);
    Val max = top.reduce(
        0, size, {math.getLowest()},
        [&](Val i, Lanes lanes) -> Vals { return {fetch(top, i, lanes)}; },
        raise)[0];
    State last = iterate(e, begin, end, 1, State{max, max},
                         [&](Val row, const State &state) {
                           return advance(row, begin, end, state);
                         });
    Rows bottom = rows.at(end - 1);
    finishTail(bottom, last.factor);
    bottom.forEachVector(0, size, [&](Val i, Lanes lanes) {
      finish(bottom, last.factor, i, lanes);
    });
  }

private:
  /// The maximum of a row, and the factor of the one before it.
  struct State {
    Val max, factor;
    auto tie() { return std::tie(max, factor); }
  };

  static Vals raise(const Vals &a, const Vals &b) {
    return {SoftmaxMath::raise(a[0], b[0])};
  }
  static Vals plus(const Vals &a, const Vals &b) { return add(a, b); }

  Buffer makeRowBuffer() const {
    int64_t most = size.getConstant().value_or(e.getCpu().softmaxWholeRow / 2);
    return Buffer::onStack(e, math.getType(), most + width);
  }

  Val fetch(const Rows &row, Val i, Lanes lanes) const {
    Val x = row.read(i, lanes)[0];
    if (elements)
      elements->set(i, x, lanes.getWidth());
    return x;
  }

  Val weigh(const Rows &row, Val max, Val i, Lanes lanes) const {
    Val x =
        elements ? elements->get(i, lanes.getWidth()) : row.read(i, lanes)[0];
    Val weight = math.weigh(x, max);
    kept.set(i, math.isLog() ? x - max : weight, lanes.getWidth());
    return weight;
  }

  /// Leaves a partial vector to `finishTail`.
  void finish(const Rows &row, Val factor, Val i, Lanes lanes) const {
    if (lanes.isPartial())
      return;
    Val value = kept.get(i, lanes.getWidth());
    row.write(math.isLog() ? value - factor : value * factor, i, lanes);
  }

  /// Writing some results twice is quicker than writing part of a vector.
  void finishTail(const Rows &row, Val factor) const {
    e.when(size % width != 0,
           [&] { finish(row, factor, size - width, width); });
  }

  State advance(Val row, Val begin, Val end, const State &state) const {
    // The first and the last row stand in for their missing neighbours.
    Rows previous = rows.at(max(row - 1, begin)), current = rows.at(row),
         next = rows.at(min(row + 1, end - 1));
    Val hasPrevious = row > begin;
    Val zero = e.constant(math.getType(), 0), lowest = math.getLowest();
    auto addVector = [&](Val i, Lanes lanes, const Vals &totals) -> Vals {
      next.prefetch(i + e.getCpu().softmaxPrefetchElements, lanes);
      current.prefetchResult(i, lanes);
      e.when(hasPrevious, [&] { finish(previous, state.factor, i, lanes); });
      Val weights = lanes.fill(weigh(current, state.max, i, lanes), zero);
      Val x = lanes.fill(fetch(next, i, lanes), lowest);
      return {totals[0] + narrowLanes({weights}, width, plus)[0],
              SoftmaxMath::raise(totals[1], narrowLanes({x}, width, raise)[0])};
    };
    auto addChunk = [&](Val from, Val to, const Vals &totals) -> Vals {
      Vals own = rows.forEachVector(from, to, {zero.splat(width), totals[1]},
                                    addVector);
      return {totals[0] + own[0].to(e.getF64Type()), own[1]};
    };
    e.when(hasPrevious, [&] { finishTail(previous, state.factor); });
    Vals totals = forEachRange(
        e, 0, size, rows.getWideStep() * kMaxChunkSteps,
        {zero.to(e.getF64Type()).splat(width), lowest.splat(width)}, addChunk);
    Val sum = narrowLanes({totals[0].to(math.getType())}, 1, plus)[0];
    return {narrowLanes({totals[1]}, 1, raise)[0], math.getFactor(sum)};
  }

  const SoftmaxMath &math;
  const Rows &rows;
  Emitter &e;
  Val size;
  int64_t width;
  /// The weights of a row, or under `log` each x - max. The next row's replace
  /// them as they are used.
  Buffer kept;
  /// Likewise a row itself, if it is costly to read twice.
  std::optional<Buffer> elements;
};
} // namespace

void tk::emitOverlappedSoftmaxRows(const SoftmaxMath &math, const Rows &rows) {
  Val size = rows.getSize();
  parallelRanges(
      size.getEmitter(), rows.getCount(), 2 * size,
      [&](Val from, Val to) { OverlappedRows(math, rows).emit(from, to); });
}
