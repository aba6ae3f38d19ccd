//===- Rows.cpp - Lanes along the axis of softmax and scan ----------------===//

#include "Rows.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tk;

/// A result this large would push its own input out of a last-level cache.
static constexpr int64_t kStreamingBytes = 14 << 20;
/// Cache lines that two rows share are written the slow way; keep them rare.
static constexpr int64_t kMinStreamingRowBytes = 1024;

Rows::Rows(const LineView &view, int64_t width, bool reverse)
    : view(view), plane(view.getPlane().value_or(view.length)), width(width),
      reverse(reverse), step(roundDown(width, view.inner.getSize())) {}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Rows Rows::at(Val row) const {
  Rows moved = *this;
  moved.view = view.at(view.outer, row);
  return moved;
}

Val Rows::getOffset(Val position, Lanes lanes) const {
  return reverse ? getSize() - lanes.getCount(step.getEmitter()) - position
                 : position;
}

Vals Rows::read(Val position, Lanes lanes) const {
  return view.reader.read(plane, getOffset(position, lanes), lanes);
}

void Rows::write(ArrayRef<Val> parts, Val position, Lanes lanes) const {
  view.writer.write(parts, plane, getOffset(position, lanes), lanes);
}

void Rows::prefetch(Val position) const {
  view.reader.at(plane, getOffset(position, width)).prefetch();
}

void Rows::prefetchResult(Val position) const {
  view.writer.getDestination()
      .at(plane, getOffset(position, width))
      .prefetch(/*forWriting=*/true);
}

Val Rows::shouldStream() const {
  const Access &result = view.writer.getDestination();
  int64_t bytes = result.getElement().getBytes();
  constexpr int64_t kMinStreamingStoreBytes = 16;
  if (isInterleaved() || !result.getStride(plane).is(1) ||
      width * bytes < kMinStreamingStoreBytes)
    return step.getEmitter().boolean(false);
  Val first = result.getOffset() + getOffset(step.getEmitter().index(0), width);
  return (view.getNumElements() >= kStreamingBytes / bytes) &
         (getSize() >= kMinStreamingRowBytes / bytes) &
         result.getBuffer().isAligned(first, width * bytes);
}

Vals Rows::withStores(Val streams,
                      function_ref<Vals(const Rows &)> body) const {
  Rows streaming = *this;
  streaming.view.writer = view.writer.aligned(/*streaming=*/true);
  return step.getEmitter().choose(
      streams, [&] { return body(streaming); }, [&] { return body(*this); });
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Vals Rows::forEachVector(
    Term begin, Term end, const Vals &initial,
    function_ref<Vals(Val, Lanes, const Vals &)> body) const {
  Emitter &e = step.getEmitter();
  if (step.is(width))
    return tk::forEachVector(e, begin, end, width, initial, body);
  return forEachRange(e, begin, end, step, initial,
                      [&](Val from, Val to, const Vals &state) {
                        return body(from, Lanes(width, to - from), state);
                      });
}

Vals Rows::fold(Term begin, Term end, const Vals &initial,
                function_ref<Vals(Val, Lanes)> term, Combine combine) const {
  Emitter &e = step.getEmitter();
  Vals state = initial;
  Val rest = e.index(begin);
  if (step.is(width)) {
    auto pair = [&](Val i) {
      Vals first = term(i, width);
      return combine(first, term(i + width, width));
    };
    rest = rest + roundDown(end - rest, 4 * width);
    state = e.loop(begin, rest, 4 * width, state, [&](Val i, const Vals &in) {
      Vals first = pair(i);
      return combine(in, combine(first, pair(i + 2 * width)));
    });
  }
  return forEachVector(rest, end, state,
                       [&](Val i, Lanes lanes, const Vals &in) {
                         return combine(in, term(i, lanes));
                       });
}

//===----------------------------------------------------------------------===//
// Across lanes
//===----------------------------------------------------------------------===//

static Val permute(Val vector, Val lanes) {
  Emitter &e = vector.getEmitter();
  DenseIntElementsAttr known;
  if (matchPattern(lanes.getValue(), m_Constant(&known)))
    return shuffleLanes(vector, vector,
                        SmallVector<int64_t>(known.getValues<int32_t>()));
  // LLVM makes this one instruction where the processor has it.
  SmallVector<Value> picked;
  for (int64_t lane : llvm::seq(vector.getWidth())) {
    Value source = lanes.lane(lane).to(e.getIndexType());
    picked.push_back(e.emit<vector::ExtractOp>(vector, OpFoldResult(source)));
  }
  return e.emit<vector::FromElementsOp>(vector.getType(), picked);
}

Val Rows::getGroups() const {
  Emitter &e = step.getEmitter();
  Val period = view.inner.getSize().to(e.getI32Type());
  Val groups = e.iota(e.getI32Type(), width) / period;
  return reverse ? width / period - 1 - groups : groups;
}

Vals Rows::takeFrom(const Vals &state, Val groups) const {
  Emitter &e = step.getEmitter();
  Val period = view.inner.getSize().to(e.getI32Type());
  Val distance = (groups - getGroups()) * period;
  Val own = e.iota(e.getI32Type(), width);
  Val lanes = (reverse ? own - distance : own + distance) & (width - 1);
  return llvm::map_to_vector<4>(state,
                                [&](Val part) { return permute(part, lanes); });
}

// In each round, the upper half of a span takes in the end of the lower half:
//
//   a  b   c   d      e  f   g    h
//   a  ab  c   cd     e  ef  g    gh
//   a  ab  abc abcd   e  ef  efg  efgh     and so on
//
// Only the last rounds cross 128 bits, which is slow on x86.
Vals Rows::scanLanes(Vals state, const Vals &identity, Combine combine) const {
  int64_t numGroups = width / view.inner.getSize().getConstant().value_or(2);
  Val groups = getGroups();
  for (int64_t half = 1; half < numGroups; half *= 2) {
    Vals lower = takeFrom(state, (groups & -half) - 1);
    state = combine(selectParts((groups & half) != 0, lower, identity), state);
  }
  return state;
}

Vals Rows::shiftLanes(const Vals &state, const Vals &identity) const {
  Val groups = getGroups();
  return selectParts(groups != 0, takeFrom(state, groups - 1), identity);
}

Vals Rows::spreadLast(const Vals &state) const {
  Val last = width / view.inner.getSize() - 1;
  return takeFrom(state, last.to(step.getEmitter().getI32Type()));
}

Val Rows::reduceLines(Val vector, Val identity,
                      function_ref<Val(Val, Val)> combine) const {
  if (!isInterleaved())
    return reduceLanes(vector, combine);
  return spreadLast(scanLanes({vector}, {identity},
                              [&](const Vals &a, const Vals &b) -> Vals {
                                return {combine(a[0], b[0])};
                              }))[0];
}
