//===- Rows.cpp - Lanes along the axis of softmax and scan ----------------===//

#include "Rows.h"

using namespace mlir;
using namespace mlir::tk;

bool tk::areRowsAdjacent(const LineView &view) {
  ArrayRef<Axis::Run> runs = view.outer.getRuns();
  if (view.length.getSize().is(1) && view.inner.getSize().is(1))
    return false;
  if (runs.size() != 1)
    return runs.empty();
  unsigned last = runs.front().dim, next = last + 1;
  while (view.shape[next].is(1))
    ++next;
  return view.reader.merges(last, next) && view.writer.merges(last, next);
}

Rows::Rows(const Machine &machine, const LineView &view, int64_t unroll,
           bool reverse)
    : machine(machine), view(view),
      plane(view.getPlane().value_or(view.length)),
      width(machine.getWidth(view.reader.getElement())),
      unroll(view.inner.getSize().is(1) ? unroll : 1), reverse(reverse) {
  assumeInner(view.inner.getSize(), 2);
}

void Rows::assumeInner(Val inner, int64_t lowest) {
  if (!view.inner.getRuns().empty())
    view.inner = Axis(inner, view.inner.getRuns().front().dim);
  lowestInner = inner.getConstant().value_or(lowest);
  step = roundDown(width, inner);
  Emitter &e = inner.getEmitter();
  Val period = inner.to(e.getI32Type());
  groupOfLane = e.iota(e.getI32Type(), width) / period;
  numGroups = width / period;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Rows Rows::at(Val row) const {
  Rows moved = *this;
  moved.view = view.at(view.outer, row);
  moved.streams = moved.shouldStream();
  return moved;
}

Rows Rows::joined(Val begin, Val end) const {
  Rows all = *this;
  all.plane = Axis((end - begin) * getSize(), plane.getRuns().front().dim);
  return all.at(begin);
}

Rows Rows::withLikelyInners(ArrayRef<int64_t> inners) const {
  Rows result = *this;
  for (int64_t inner : inners)
    if (int64_t known = width / inner * inner;
        inner < width && !llvm::is_contained(result.likelySteps, known))
      result.likelySteps.push_back(known);
  return result;
}

Rows Rows::withUnrollAtMost(int64_t most) const {
  Rows result = *this;
  result.unroll = std::min(unroll, most);
  return result;
}

Rows Rows::inResult() const {
  Rows result = *this;
  result.view.reader = Reader(view.writer.getDestination());
  result.streams = step.getEmitter().boolean(false);
  return result;
}

Val Rows::getOffset(Val position, Lanes lanes) const {
  return reverse ? getSize() - lanes.getCount(step.getEmitter()) - position
                 : position;
}

Vals Rows::read(Val position, Lanes lanes) const {
  return view.reader.read(plane, getOffset(position, lanes), lanes);
}

void Rows::write(ArrayRef<Val> parts, Val position, Lanes lanes) const {
  Emitter &e = step.getEmitter();
  Val offset = getOffset(position, lanes);
  e.when(
      streams & e.boolean(lanes.getWidth() > width),
      [&] {
        view.writer.streaming(getStreamingAlignment())
            .write(parts, plane, offset, lanes);
      },
      [&] { view.writer.write(parts, plane, offset, lanes); });
}

Vals Rows::spread(const Vals &lines) const {
  Emitter &e = step.getEmitter();
  Val period = view.inner.getSize().to(e.getI32Type());
  Val lanes = e.iota(e.getI32Type(), width) - groupOfLane * period;
  return llvm::map_to_vector<4>(
      lines, [&](Val part) { return machine.permute(part, lanes); });
}

Vals Rows::readLines(Val position) const {
  if (!isInterleaved())
    return read(position, Lanes());
  return spread(read(position, Lanes(width, view.inner.getSize())));
}

Vals Rows::readInitial() const {
  if (!view.initial)
    return {};
  if (!isInterleaved())
    return view.initial->read();
  return spread(
      view.initial->read(view.inner, 0, Lanes(width, view.inner.getSize())));
}

static void prefetchLines(const Access &first, const Axis &along, Lanes lanes,
                          bool forWriting) {
  int64_t perLine = kCacheLineBytes / first.getElement().getBytes();
  for (int64_t lane = 0; lane < lanes.getWidth(); lane += perLine)
    first.at(along, lane).prefetch(forWriting);
}

void Rows::prefetch(Val position, Lanes lanes) const {
  Reader there = view.reader.at(plane, getOffset(position, lanes));
  for (const Access &input : there.getInputs())
    if (input.getStride(plane).is(1))
      prefetchLines(input, plane, lanes, /*forWriting=*/false);
}

void Rows::prefetchResult(Val position, Lanes lanes) const {
  Writer there = view.writer.at(plane, getOffset(position, lanes));
  step.getEmitter().when(!streams, [&] {
    for (const Access &result : there.getDestinations())
      prefetchLines(result, plane, lanes, /*forWriting=*/true);
  });
}

int64_t Rows::getStreamingAlignment() const {
  int64_t alignment = kCacheLineBytes;
  for (const Access &result : view.writer.getDestinations())
    alignment =
        std::min(alignment, width * unroll * result.getElement().getBytes());
  return alignment;
}

Val Rows::shouldStream() const {
  Emitter &e = step.getEmitter();
  Val fits = e.boolean(unroll > 1);
  int64_t bytes = 0;
  for (const Access &result : view.writer.getDestinations()) {
    if (fits.is(false) || !result.getStride(plane).is(1))
      return e.boolean(false);
    bytes += result.getElement().getBytes();
    Val start = result.getOffset() + (reverse ? getSize() : e.index(0));
    fits = fits & result.getBuffer().isAligned(start, getStreamingAlignment());
  }
  // Cache lines that two rows share are written the slow way; keep them rare.
  const CpuModel &cpu = e.getCpu();
  return (view.getNumElements() >= cpu.streamingBytes / bytes) &
         (getSize() >= cpu.minStreamingRowBytes / bytes) & fits;
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Vals Rows::forEachVector(
    Term begin, Term end, const Vals &initial,
    function_ref<Vals(Val, Lanes, const Vals &)> body) const {
  Emitter &e = step.getEmitter();
  Val position = e.index(begin);
  Vals state = initial;
  auto takeWhole = [&](Val size, Lanes lanes, Val isWanted) {
    Val stop =
        select(isWanted, position + roundDown(end - position, size), position);
    state = e.loop(position, stop, size, state, [&](Val i, const Vals &before) {
      return body(i, lanes, before);
    });
    position = stop;
  };
  // A dynamic step makes every vector partial. One body then does first for
  // all whole steps and then for the rest, each with one mask throughout.
  if (!step.getConstant()) {
    for (int64_t known : likelySteps)
      takeWhole(e.index(known), Lanes(width, e.index(known)), step == known);
    Val rest = position + roundDown(end - position, step);
    return e.loop(0, 2, 1, state, [&](Val round, const Vals &first) {
      Val count = select(round == 0, step, end - rest);
      return e.loop(select(round == 0, position, rest),
                    select(round == 0, rest, e.index(end)), step, first,
                    [&](Val i, const Vals &before) {
                      return body(i, Lanes(width, count), before);
                    });
    });
  }
  if (unroll > 1)
    takeWhole(getWideStep(), width * unroll, e.boolean(true));
  takeWhole(step, Lanes(width, step), e.boolean(true));
  return e.choose(
      position < end,
      [&] { return body(position, Lanes(width, end - position), state); },
      [&] { return state; });
}

void Rows::forEachVector(Term begin, Term end,
                         function_ref<void(Val, Lanes)> body) const {
  forEachVector(begin, end, {}, [&](Val i, Lanes lanes, const Vals &) {
    body(i, lanes);
    return Vals();
  });
}

Vals Rows::reduceInLanes(Term begin, Term end, const Vals &identity,
                         function_ref<Vals(Val, Lanes)> term,
                         Combine combine) const {
  return forEachVector(begin, end, splatParts(identity, width),
                       [&](Val i, Lanes lanes, const Vals &totals) {
                         Vals terms = lanes.fill(term(i, lanes), identity);
                         return combine(totals,
                                        narrowLanes(terms, width, combine));
                       });
}

Vals Rows::joinLanes(const Vals &state, const Vals &identity,
                     Combine combine) const {
  return isInterleaved() ? getLast(scanLanes(state, identity, combine))
                         : narrowLanes(state, 1, combine);
}

//===----------------------------------------------------------------------===//
// Across lanes
//===----------------------------------------------------------------------===//

Val Rows::getGroups(int64_t numLanes) const {
  Emitter &e = step.getEmitter();
  if (isInterleaved()) {
    assert(numLanes == width && "interleaved lines fill one register");
    return reverse ? numGroups - 1 - groupOfLane : groupOfLane;
  }
  Val lanes = e.iota(e.getI32Type(), numLanes);
  return reverse ? numLanes - 1 - lanes : lanes;
}

Vals Rows::takeFrom(const Vals &state, Val groups) const {
  Emitter &e = step.getEmitter();
  int64_t numLanes = state[0].getWidth();
  Val period = view.inner.getSize().to(e.getI32Type());
  Val distance = (groups - getGroups(numLanes)) * period;
  Val own = e.iota(e.getI32Type(), numLanes);
  Val lanes = (reverse ? own - distance : own + distance) & (numLanes - 1);
  return llvm::map_to_vector<4>(
      state, [&](Val part) { return machine.permute(part, lanes); });
}

Rows::Round Rows::chooseRound(Type type, int64_t half, int64_t numLanes,
                              bool isSum) const {
  // Between registers, the lower ones need no work at all. And LLVM would pick
  // `vexpand`, which on AMD waits for its own last result.
  if (half >= width || (machine.hasMasks() && numLanes / lowestInner == 2))
    return Round::Blend;
  // Within one, a shuffle brings in the identity for free, except that a float
  // takes another in pairs of f32, and across 128 bits.
  if (isInterleaved() || !isa<FloatType>(type))
    return Round::Identity;
  int64_t bytes = half * getByteWidth(type);
  if (bytes == 4)
    return isSum && machine.hasFMA() && !machine.hasMasks() ? Round::NegatedZero
                                                            : Round::Blend;
  return bytes == 16 && 2 * half == width ? Round::Insert : Round::Identity;
}

/// Takes pieces of `half` lanes in turn from `first` and from `second`.
static Vals alternate(const Vals &first, const Vals &second, int64_t half) {
  int64_t numLanes = first[0].getWidth();
  if (numLanes == 2 * half)
    return concatLanes(sliceParts(first, 0, half),
                       sliceParts(second, half, half));
  auto inHalf = [&](int64_t begin) {
    Vals own = sliceParts(first, begin, numLanes / 2);
    return alternate(own, sliceParts(second, begin, numLanes / 2), half);
  };
  Vals low = inHalf(0);
  return concatLanes(low, inHalf(numLanes / 2));
}

// In each round, the upper half of a span takes in the end of the lower half:
//
//   a  b   c   d      e  f   g    h
//   a  ab  c   cd     e  ef  g    gh
//   a  ab  abc abcd   e  ef  efg  efgh     and so on
//
// Only the last rounds cross 128 bits, which is slow on x86.
Vals Rows::scanLanes(Vals state, const Vals &identity, Combine combine,
                     bool isSum, Val reach) const {
  int64_t numLanes = state[0].getWidth();
  Val groups = getGroups(numLanes);
  for (int64_t half = 1; half < numLanes / lowestInner; half *= 2) {
    Val isUpper = (groups & half) != 0;
    Vals lower = takeFrom(state, select(isUpper, (groups & -half) - 1, groups));
    if (!reach.isNull())
      lower =
          selectParts(reach > (groups & (half - 1)).to(reach.getElementType()),
                      lower, identity);
    switch (chooseRound(state[0].getElementType(), half, numLanes, isSum)) {
    case Round::Identity:
      state = combine(selectParts(isUpper, lower, identity), state);
      break;
    case Round::Insert: {
      Vals filler = splatParts(identity, numLanes);
      state = combine(reverse ? alternate(lower, filler, half)
                              : alternate(filler, lower, half),
                      state);
      break;
    }
    case Round::Blend:
      state = selectParts(isUpper, combine(lower, state), state);
      break;
    case Round::NegatedZero:
      for (auto [part, earlier] : llvm::zip_equal(state, lower)) {
        Val one = step.getEmitter().constant(part.getType(), 1);
        part = fma(select(isUpper, earlier, 0), select(isUpper, one, -1), part);
      }
    }
  }
  return state;
}

Val Rows::countEarlier(Lanes lanes) const {
  Emitter &e = step.getEmitter();
  Val groups = getGroups(lanes.getWidth());
  Val unused = lanes.getWidth() - lanes.getCount(e);
  return reverse ? groups - (unused / view.inner.getSize()).to(e.getI32Type())
                 : groups;
}

Val Rows::startsLine(Val position, Lanes lanes) const {
  Emitter &e = step.getEmitter();
  Val inner = view.inner.getSize();
  Val lane = e.iota(e.getI32Type(), lanes.getWidth());
  Val isFirst = reverse ? lane >= (lanes.getCount(e) - inner).to(e.getI32Type())
                        : lane < inner.to(e.getI32Type());
  return isFirst & (position == 0);
}

Vals Rows::shiftLanes(const Vals &state, const Vals &identity) const {
  Val groups = getGroups(state[0].getWidth());
  return selectParts(groups != 0, takeFrom(state, groups - 1), identity);
}

Vals Rows::getLast(const Vals &state) const {
  if (!isInterleaved())
    return llvm::map_to_vector<4>(state, [&](Val part) {
      return part.lane(reverse ? 0 : part.getWidth() - 1);
    });
  if (width / lowestInner == 1)
    return state;
  return takeFrom(state, numGroups - 1);
}
