//===- Tile.cpp - Lines, held in the registers of a team ------------------===//

#include "Tile.h"

#include "Kernel/GPU/Alignment.h"
#include "Kernel/Lanewise.h"
#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// Eight chunks side by side fill a cache line.
static constexpr int64_t kLogChunksPerCacheLine = 3;

bool device::hasFusedOperands(const LineView &view) {
  return getAccesses(view.reader, view.writer).size() > 2;
}

void device::dispatchOnLines(const LineView &view,
                             function_ref<void(const LineView &, bool)> build) {
  Emitter &e = view.length.getSize().getEmitter();
  e.when(view.getNumElements() != 0, [&] {
    e.when(
        view.areLinesRows(), [&] { build(view.asRows(), true); },
        [&] { build(view, false); });
  });
}

//===----------------------------------------------------------------------===//
// Tiling
//===----------------------------------------------------------------------===//

static int64_t chooseWidth(const LineView &view, bool areRows,
                           ThreadLimits limits) {
  // Across lines, each lane also costs the registers of its partial results.
  int64_t width = std::min(getFullWidth(view.reader, view.writer),
                           areRows ? limits.elements : limits.elements / 4);
  Val size = (areRows ? view.length : view.inner).getSize();
  return std::min<int64_t>(
      width, llvm::PowerOf2Ceil(size.getConstant().value_or(width)));
}

/// A team for lines that are `along` chunks long and `across` chunks wide.
static TeamShape chooseTeam(Val along, Val across, int64_t chunks) {
  int64_t blockSize = along.getEmitter().getGpu().lineThreads;
  int64_t logBlockSize = llvm::Log2_64(blockSize);
  Val logMembers = log2Ceil(ceilDiv(along, chunks));
  Val logColumns =
      min(log2Ceil(across), clamp(logBlockSize - logMembers,
                                  kLogChunksPerCacheLine, kLogWarpSize));
  // Where the number of chunks can shrink to match, a larger team coalesces
  // better. A thread keeps four chunks in flight, if two can share a sector.
  if (along.getConstant() && across.getConstant()) {
    Val logAlong = log2Ceil(along);
    Val wanted = select(logAlong == 2, 1, logAlong - 2);
    logMembers =
        max(logMembers, min(wanted, kLogChunksPerCacheLine - logColumns));
  }
  return {logColumns, min(logMembers, logBlockSize - logColumns), blockSize};
}

Tiling::Tiling(const LineView &view, bool areRows, Order order,
               ThreadLimits limits)
    : view(view), areRows(areRows), order(order),
      width(chooseWidth(view, areRows, limits)),
      chunks(std::min(limits.chunks, limits.elements / width)) {
  Val length = view.length.getSize(), inner = view.inner.getSize();
  int64_t stepsPerChunk = width / getLinesPerThread();
  Val along = ceilDiv(length, stepsPerChunk);
  team = chooseTeam(along, ceilDiv(inner, getLinesPerThread()), chunks);
  if (areRows)
    team.logColumns = length.getEmitter().index(0);
  Val needed = ceilDiv(along, team.getNumMembers());
  chunks = std::min(chunks, needed.getConstant().value_or(chunks));

  span = team.getNumMembers() * (chunks * stepsPerChunk);
  breadth = team.getNumColumns() * getLinesPerThread();
  numPieces = ceilDiv(length, span);
  numStrips = view.outer.getSize() * ceilDiv(inner, breadth);
}

Tiling Tiling::forWholeBlock() const {
  Tiling known = *this;
  known.team.logMembers = team.getLogBlockSize() - team.logColumns;
  known.span =
      known.team.getNumMembers() * (chunks * width / getLinesPerThread());
  return known;
}

Tiling Tiling::forWarps(int64_t blockSize) const {
  Emitter &e = getEmitter();
  Tiling byWarps = *this;
  byWarps.team = {e.index(0), e.index(kLogWarpSize), blockSize};
  byWarps.span = e.index(kWarpSize * chunks * width);
  byWarps.numPieces = ceilDiv(view.length.getSize(), byWarps.span);
  return byWarps;
}

void Tiling::forEachBlock(Val count,
                          function_ref<void(const Team &, Val)> body) const {
  device::forEachBlock(count, LaunchOptions{team.blockSize, minBlocks},
                       [&](Val block) { body(Team(team), block); });
}

Val Tiling::getNumSlots(Val numTiles) const { return numTiles * breadth; }

Val Tiling::getSlot(const Team &team, Val tile) const {
  return tile * breadth + team.getColumn() * getLinesPerThread();
}

std::pair<Val, Val> Tiling::locate(Val strip) const {
  Val stripsAcross = ceilDiv(view.inner.getSize(), breadth);
  return {strip / stripsAcross, strip % stripsAcross * breadth};
}

//===----------------------------------------------------------------------===//
// Tile
//===----------------------------------------------------------------------===//

Tile::Tile(const Tiling &tiling, const Team &team, Val strip, Val piece)
    : e(tiling.getEmitter()), tiling(tiling), view(tiling.view),
      isFirstPiece(piece == 0) {
  auto narrow = [&](Val value) { return value.to(e.getI32Type()); };
  bool isReversed = tiling.order == Order::Reverse;
  Val length = view.length.getSize(), inner = view.inner.getSize();

  auto [outer, line] = tiling.locate(strip);
  Val start = (isReversed ? tiling.numPieces - 1 - piece : piece) * tiling.span;
  view = view.at(view.outer, outer).at(view.inner, line).at(view.length, start);
  // What is known to be whole needs no masks.
  auto getExtent = [&](Val size, Val begin, Val limit) {
    return narrow((size % limit).is(0) ? limit : min(size - begin, limit));
  };
  Val steps = getExtent(length, start, tiling.span);
  Val lines = getExtent(inner, line, tiling.breadth);
  numSteps = tiling.areRows ? lines : steps;
  numLanes = tiling.areRows ? steps : lines;

  // Scalars coalesce best with a thread's lanes a whole team apart.
  int64_t width = tiling.width;
  Val interleaves = (inner % width != 0) & !tiling.areRows;
  Val column = narrow(team.getColumn());
  laneStride = select(interleaves, narrow(team.getShape().getNumColumns()), 1);
  Val firstLine = select(interleaves, column, column * width);

  Val numSlots = narrow(team.getShape().getNumMembers() * tiling.chunks);
  Val perWarp = narrow(team.getMembersPerWarp());
  for (int64_t chunk : llvm::seq(tiling.chunks)) {
    Val slot =
        tiling.getChunksInARow() > 1
            ? narrow(team.getMember()) * tiling.chunks + chunk
            : (narrow(team.getWarp()) * tiling.chunks + chunk) * perWarp +
                  narrow(team.getMemberInWarp());
    if (isReversed)
      slot = numSlots - 1 - slot;
    places.push_back(tiling.areRows ? Place{narrow(e.index(0)), slot * width}
                                    : Place{slot, firstLine});
  }

  isWhole = (steps == narrow(tiling.span)) & (lines == narrow(tiling.breadth));
  if (!tiling.areRows)
    return;
  Val member = narrow(team.getMemberInWarp());
  Val portionSize = perWarp * (tiling.chunks * width);
  portionStart = narrow(team.getWarp()) * portionSize;
  if (isReversed) {
    member = perWarp - 1 - member;
    portionStart = narrow(tiling.span) - portionSize - portionStart;
  }
  isWhole = isWhole | (portionStart + portionSize <= numLanes);
  portion = {width,
             tiling.chunks,
             member,
             perWarp,
             isReversed,
             /*isStartOfRow=*/(start == 0) & (portionStart == 0),
             /*numLeft=*/narrow(min(length - start, tiling.span + width)) -
                 portionStart};
}

const Axis &Tile::getLaneAxis() const {
  return tiling.areRows ? view.length : view.inner;
}

Val Tile::movesVectors() const {
  int64_t width = tiling.width;
  if (width == 1)
    return e.boolean(true);
  if (!tiling.areRows)
    return (view.inner.getSize() % width == 0) &
           areAligned(getAccesses(view.reader, view.writer), view.inner, width,
                      view.length);
  // A warp may hold several rows, so all of them must be aligned.
  const LineView &all = tiling.view;
  return (isWhole | (numLanes % width == 0)) &
         areAligned(getAccesses(all.reader, all.writer), all.length, width,
                    all.outer);
}

/// Fused work then runs on whatever the lanes past the end of a row hold.
bool Tile::canRealign() const {
  if (!tiling.areRows || (view.length.getSize() < 2 * tiling.width).is(true))
    return false;
  auto takesAnything = [](Region &body) {
    return llvm::all_of(body.front().without_terminator(), cannotTrap);
  };
  return llvm::all_of(KernelOpInterface(view.op).getBodies(), takesAnything) &&
         llvm::all_of(view.writer.getDestinations(), [&](const Access &access) {
           return Realigner::supports(access, view.length, tiling.width);
         });
}

Tile Tile::asWhole() const {
  Tile whole = *this;
  whole.isWhole = e.boolean(true);
  return whole;
}

Val Tile::exists(Place place, Term lane) const {
  if (isWhole.is(true))
    return isWhole;
  return (place.step < numSteps) & (laneStride * lane < numLanes - place.first);
}

Val Tile::getLanes() const {
  return inOrder(e.iota(e.getI32Type(), tiling.width)).front();
}

Val Tile::holdsElement(size_t chunk) const {
  return exists(places[chunk], getLanes());
}

Val Tile::startsLine(size_t chunk) const {
  Place place = places[chunk];
  Val step =
      tiling.areRows ? place.first + laneStride * getLanes() : place.step;
  Val steps = tiling.areRows ? numLanes : numSteps;
  return isFirstPiece &
         (tiling.order == Order::Reverse ? step == steps - 1 : step == 0);
}

Val Tile::clampLane(Place place, int64_t lane, int64_t width) const {
  Val offset = laneStride * lane;
  if (!isWhole.is(true))
    offset = min(offset, numLanes - place.first - width);
  return (place.first + offset).to(e.getIndexType());
}

Vals Tile::inOrder(ArrayRef<Val> chunk) const {
  if (!tiling.areRows || tiling.order != Order::Reverse || tiling.width == 1)
    return Vals(chunk);
  auto lanes = llvm::to_vector(llvm::reverse(llvm::seq(tiling.width)));
  return llvm::map_to_vector<4>(
      chunk, [&](Val part) { return shuffleLanes(part, part, lanes); });
}

SmallVector<Vals> Tile::reorderChunks(SmallVector<Vals> chunks) const {
  if (tiling.order == Order::Reverse)
    std::reverse(chunks.begin(), chunks.end());
  return chunks;
}

Realigner Tile::getRealigner(const Access &access) const {
  return {portion, access.at(view.length, portionStart.to(e.getIndexType()))};
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

// A load that is out of range moves to the last place in range. Without
// branches, all the loads of a thread are in flight at once.
Vals Tile::readLanes(const Reader &reader, Place place, int64_t lane,
                     int64_t width) const {
  Val step = isWhole.is(true) ? place.step : min(place.step, numSteps - 1);
  return assumeAligned(reader, width)
      .at(view.length, step.to(e.getIndexType()))
      .read(getLaneAxis(), clampLane(place, lane, width), width);
}

Vals Tile::readScalars(const Reader &reader, Place place) const {
  SmallVector<Vals> lanes;
  for (int64_t lane : llvm::seq(tiling.width))
    lanes.push_back(readLanes(reader, place, lane, 1));
  return joinLanes(lanes);
}

Vals Tile::readVectors(ArrayRef<Val> filler) const {
  Vals list;
  for (Place place : places)
    list.append(selectParts(exists(place, 0),
                            readLanes(view.reader, place, 0, tiling.width),
                            filler));
  return list;
}

std::vector<Reader> Tile::loadInputs(const Reader &reader) const {
  SmallVector<SmallVector<Vals>> byChunk(places.size());
  for (const Access &input : reader.getInputs()) {
    SmallVector<Vals> chunks =
        Realigner::supports(input, view.length, tiling.width)
            ? reorderChunks(getRealigner(input).load())
            : llvm::to_vector(llvm::map_range(places, [&](Place place) {
                return readScalars(Reader(input), place);
              }));
    for (auto [elements, chunk] : llvm::zip_equal(byChunk, chunks))
      elements.push_back(chunk);
  }
  std::vector<Reader> readers;
  for (auto [elements, place] : llvm::zip_equal(byChunk, places))
    readers.push_back(reader.withLoaded(elements).at(
        view.length, place.first.to(e.getIndexType())));
  return readers;
}

Vals Tile::readRealigned() const {
  Vals list;
  for (const Reader &reader : loadInputs(view.reader))
    list.append(reader.read(view.length, 0, tiling.width));
  return list;
}

Vals Tile::fillLanes(const Vals &list, ArrayRef<Val> filler) const {
  Val lanes = e.iota(e.getI32Type(), tiling.width);
  Vals filled;
  for (auto [chunk, place] :
       llvm::zip_equal(splitEvenly(list, places.size()), places))
    filled.append(selectParts(exists(place, lanes), chunk, filler));
  return filled;
}

SmallVector<Vals> Tile::read(ArrayRef<Val> filler) const {
  auto aligned = [&] {
    return e.choose(
        isWhole, [&] { return asWhole().readVectors(filler); },
        [&] { return readVectors(filler); });
  };
  auto unaligned = [&] {
    Vals list;
    if (canRealign())
      list = readRealigned();
    else
      for (Place place : places)
        list.append(readScalars(view.reader, place));
    return e.choose(
        isWhole, [&] { return list; }, [&] { return fillLanes(list, filler); });
  };
  SmallVector<Vals> chunks =
      splitEvenly(e.choose(movesVectors(), aligned, unaligned), places.size());
  for (Vals &chunk : chunks)
    chunk = inOrder(chunk);
  return chunks;
}

Vals Tile::readInitial() const {
  if (tiling.areRows)
    return view.initial->read();
  SmallVector<Vals> lanes;
  for (int64_t lane : llvm::seq(tiling.width))
    lanes.push_back(
        view.initial->at(view.inner, clampLane(places.front(), lane, 1))
            .read());
  return joinLanes(lanes);
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

void Tile::writeLanes(ArrayRef<Val> parts, Place place, Val lane,
                      Val isActive) const {
  Type index = e.getIndexType();
  int64_t width = parts.front().getWidth();
  e.when(isActive & exists(place, lane), [&] {
    assumeAligned(view.writer, width)
        .at(view.length, place.step.to(index))
        .at(getLaneAxis(), place.first.to(index))
        .write(parts, getLaneAxis(), (laneStride * lane).to(index), width);
  });
}

void Tile::writeVectors(ArrayRef<Vals> chunks, Val isActive) const {
  for (auto [chunk, place] : llvm::zip_equal(chunks, places))
    writeLanes(chunk, place, e.constant(e.getI32Type(), 0), isActive);
}

// A store waits for nothing, so a loop costs little. Unrolled, it would hold an
// address for every element.
void Tile::writeScalars(ArrayRef<Vals> chunks, Val isActive) const {
  auto writeFirstLanes = [&](Val lane, const Vals &list) {
    for (auto [chunk, place] :
         llvm::zip_equal(splitEvenly(list, places.size()), places))
      writeLanes(splitLanes(chunk).front(), place, lane.to(e.getI32Type()),
                 isActive);
    auto next = llvm::to_vector(llvm::seq<int64_t>(1, tiling.width + 1));
    return llvm::map_to_vector<4>(
        list, [&](Val part) { return shuffleLanes(part, part, next); });
  };
  e.loop(0, tiling.width, 1, joinParts(chunks), writeFirstLanes);
}

void Tile::writeRealigned(ArrayRef<Vals> chunks, Val isActive) const {
  SmallVector<Vals> results(chunks);
  if (const std::optional<Reader> &epilogue = view.writer.getEpilogue())
    for (auto [result, body] : llvm::zip_equal(results, loadInputs(*epilogue)))
      result =
          joinParts(body.evaluate(splitParts(result, body.getLeadingTypes()),
                                  view.length, 0, tiling.width));
  results = reorderChunks(results);

  size_t first = 0;
  for (const Access &destination : view.writer.getDestinations()) {
    size_t count = destination.getElement().getNumParts();
    SmallVector<Vals> own;
    for (ArrayRef<Val> result : results)
      own.emplace_back(result.slice(first, count));
    getRealigner(destination).store(own, isActive);
    first += count;
  }
}

void Tile::write(ArrayRef<Vals> chunks, Val isActive) const {
  SmallVector<Vals> inMemory = llvm::map_to_vector(
      chunks, [&](const Vals &chunk) { return inOrder(chunk); });
  auto aligned = [&] {
    e.when(
        isWhole & isActive,
        [&] { asWhole().writeVectors(inMemory, e.boolean(true)); },
        [&] { e.when(!isWhole, [&] { writeVectors(inMemory, isActive); }); });
  };
  e.when(movesVectors(), aligned, [&] {
    canRealign() ? writeRealigned(inMemory, isActive)
                 : writeScalars(inMemory, isActive);
  });
}
