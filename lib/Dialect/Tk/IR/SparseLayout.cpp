//===- SparseLayout.cpp - The words that tk.sparse_layout gives -----------===//

#include "SparseLayout.h"

#include "EmitCheck.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tk;
using layout::Lane;
using layout::Tile;
using layout::Words;

Words::Words(Val size, Load load)
    : e(size.getEmitter()), load(std::move(load)) {
  constexpr int64_t kCount = kHeaderWords;
  Vals header = e.choose(
      size >= kCount,
      [&] {
        return llvm::map_to_vector<4>(
            llvm::seq(kCount), [&](int64_t i) { return get(e.index(i)); });
      },
      [&] { return Vals(kCount, e.index(0)); });
  // The formulas must be safe on any words.
  geometry = {max(header[kRows], 0),
              max(header[kColumns], 0),
              clamp(header[kBandRows], 1, kMaxBandRows),
              max(header[kBlockColumns], 1),
              max(header[kSlices], 0),
              max(header[kSteps], 0)};
  Val fitsTiles = geometry.countTiles() <= size;
  hasValidHeader =
      (header[kMark] == kVersion) & fitsTiles & (geometry.countWords() == size);
}

Words Words::ofTensor(Emitter &e, Value tensor) {
  return {e.shapeOf(tensor).front(), [&e, tensor](Val position, int64_t) {
            return e.emit<tensor::ExtractOp>(tensor, position.getValue());
          }};
}

void Words::checkHeader() const {
  emitCheck(hasValidHeader, "prepared_matmul: the layout is not one that "
                            "sparse_layout of this release gives");
}

Val Words::get(Val position) const {
  return load(position, 1).to(e.getIndexType());
}

Tile Words::getTile(Val band, Val block) const {
  const Geometry<Val> &g = geometry;
  Val position = Geometry<Val>::findTile(band * g.countBlocks() + block);
  Tile tile;
  tile.firstRow = band * g.bandRows;
  tile.numRows = g.countRows(band);
  tile.firstColumn = block * g.blockColumns;
  tile.numColumns = min(g.numColumns - tile.firstColumn, g.blockColumns);
  tile.firstSlice = get(position);
  tile.firstStep = get(position + 1);
  tile.endSlice = get(position + 2);
  tile.endStep = get(position + 3);
  return tile;
}

static Val getUnsignedMax(Val lhs, Val rhs) {
  return lhs.getEmitter().emit<arith::MaxUIOp>(lhs, rhs);
}

static Val getUnsignedMax(Val lanes) {
  Emitter &e = lanes.getEmitter();
  if (lanes.isVector())
    lanes = e.emit<vector::ReductionOp>(vector::CombiningKind::MAXUI, lanes);
  return lanes.to(e.getIndexType());
}

Val Words::hasSoundSlices(const Tile &tile, int64_t width) const {
  auto isRange = [](Val begin, Val end, Val size) {
    return (begin >= 0) & (begin <= end) & (end <= size);
  };
  Val zero = e.constant(getLaneType(e.getI32Type(), width), 0);
  auto testWords = [&]() -> Vals {
    enum { kStepsTaken, kLastRow, kExcess };
    auto takeSlice = [&](Val slice, Vals state) {
      Val position = geometry.findSlice(slice);
      Val longest = Lane<Val>{load(position, 1)}.getLength();
      state[kStepsTaken] = state[kStepsTaken] + longest.to(e.getIndexType());
      return e.loop(0, kLanes, width, state, [&](Val i, Vals most) {
        Lane<Val> lanes{load(position + i, width)};
        most[kLastRow] = max(most[kLastRow], lanes.getRow());
        most[kExcess] = max(most[kExcess], lanes.getLength() - longest);
        return most;
      });
    };
    Vals found = e.loop(tile.firstSlice, tile.endSlice, 1,
                        {e.index(0), zero, zero}, takeSlice);
    Val numSteps = tile.endStep - tile.firstStep;
    return {(found[kStepsTaken] == numSteps) &
            (getUnsignedMax(found[kLastRow]) < tile.numRows) &
            (getUnsignedMax(found[kExcess]) == 0) &
            ((numSteps == 0) | (tile.numColumns > 0))};
  };
  return e.choose(isRange(tile.firstSlice, tile.endSlice, geometry.numSlices) &
                      isRange(tile.firstStep, tile.endStep, geometry.numSteps),
                  testWords, [&]() -> Vals { return {e.boolean(false)}; })[0];
}

Val Words::hasSoundColumns(const Tile &tile, int64_t width) const {
  Val zero = e.constant(getLaneType(e.getI32Type(), width), 0);
  Val last = getUnsignedMax(
      e.loop(geometry.findStep(tile.firstStep), geometry.findStep(tile.endStep),
             width, {zero}, [&](Val position, const Vals &most) -> Vals {
               return {getUnsignedMax(most[0], load(position, width))};
             })[0]);
  return unsignedLess(last, max(tile.numColumns, 1));
}

Val Words::isSound(const Tile &tile) const {
  return e.choose(
      hasSoundSlices(tile, 1), [&] { return Vals{hasSoundColumns(tile, 1)}; },
      [&] { return Vals{e.boolean(false)}; })[0];
}

void Words::checkTile(Val isSound, Val firstRow) {
  emitCheck(isSound, "prepared_matmul: the layout is damaged from row {} on",
            firstRow);
}

Lane<Val> Words::getLane(Val slice, Term lane) const {
  return {get(geometry.findSlice(slice) + lane)};
}

Vals Words::forEachSlice(
    const Tile &tile, const Vals &initial,
    function_ref<Vals(Val, Val, const Vals &)> body) const {
  Vals last =
      e.loop(tile.firstSlice, tile.endSlice, 1,
             concat({initial, tile.firstStep}), [&](Val slice, Vals carried) {
               Val step = carried.pop_back_val();
               Val next = step + getLane(slice, 0).getLength();
               return concat({body(slice, step, carried), next});
             });
  last.pop_back();
  return last;
}

void Words::forEachSlice(const Tile &tile,
                         function_ref<void(Val, Val)> body) const {
  forEachSlice(tile, {}, [&](Val slice, Val step, const Vals &) {
    body(slice, step);
    return Vals();
  });
}

Vals Words::forEachEntry(const Tile &tile, const Vals &initial,
                         function_ref<Vals(Val, Val, Val, const Vals &)> body,
                         Val onlyRow) const {
  auto takeLane = [&](Lane<Val> lane, Val firstSlot, const Vals &before) {
    Val row = tile.firstRow + lane.getRow(), length = lane.getLength();
    if (!onlyRow.isNull())
      length = select(row == onlyRow, length, 0);
    return e.loop(0, length, 1, before, [&](Val i, const Vals &now) {
      Val slot = firstSlot + i * kLanes;
      Val column = get(geometry.findStep(e.index(0)) + slot);
      return body(slot, row, tile.firstColumn + column, now);
    });
  };
  return forEachSlice(tile, initial, [&](Val slice, Val step, const Vals &now) {
    return e.loop(0, kLanes, 1, now, [&](Val i, const Vals &before) {
      return takeLane(getLane(slice, i), step * kLanes + i, before);
    });
  });
}
