//===- Tiling.cpp - Outputs and their terms, divided into tasks -----------===//

#include "Tiling.h"

#include "Kernel/CPU/Machine.h"

using namespace mlir;
using namespace mlir::tk;

int64_t tk::countGathers(const Reader &reader, const Axis &axis) {
  Axis tail = axis.getLinearTail();
  auto isStrided = [&](const Access &input) {
    Val stride = input.getStride(tail);
    return !stride.is(0) && !stride.is(1);
  };
  return llvm::count_if(reader.getInputs(), isStrided) +
         llvm::count_if(reader.getTables(), [&](const Table &table) {
           return isStrided(table.getAccess()) ||
                  reader.choosesAlong(tail, table);
         });
}

bool tk::isContiguous(const Access &input, unsigned dim) {
  return input.getStride(Axis(Val(), dim)).is(1);
}

/// A tile holds about the work of one task. If the narrowest tile holds more,
/// and tiles are few, its terms are split, in lengths that make merging cheap.
Tiling::Tiling(const Nest &nest, const Space &space, int64_t minColumns,
               bool isTall)
    : nest(nest), space(space), numSplits(nest.getEmitter().index(1)) {
  const CpuModel &cpu = nest.getEmitter().getCpu();
  Val rows = max(space.rows.getSize(), 1);
  Val columns = max(space.columns.getSize(), 1);
  Val depth = space.depth.getSize();
  Val outputWork = max(depth, 1) * estimateCost(nest.getOp());
  Val outputsPerTask = ceilDiv(cpu.taskWork, outputWork);

  Val wanted = max(isTall ? outputsPerTask / rows : outputsPerTask, minColumns);
  Val evenly = ceilDiv(columns, ceilDiv(columns, wanted));
  tileColumns = min(roundUp(evenly, minColumns), columns);
  tileRows = clamp(outputsPerTask / tileColumns, 1, rows);
  if (nest.getReducers().empty())
    return;

  Val numTiles = ceilDiv(rows, tileRows) * ceilDiv(columns, tileColumns);
  Val worthwhile = min(tileRows * tileColumns * outputWork / cpu.taskWork,
                       depth / cpu.reductionSplitTerms);
  numSplits = clamp(worthwhile, 1, ceilDiv(cpu.reductionTasks, numTiles));
}

Tiling::Strip Tiling::getStrip(Val split, Val row) const {
  Strip strip;
  strip.tiling = this;
  strip.split = split;
  strip.row = row;
  strip.scratchOffset =
      ((split - 1) * space.rows.getSize() + row) * space.columns.getSize();
  for (const Access &output : nest.getOutputs())
    strip.outputs.push_back(output.at(space.rows, row));
  return strip;
}

SmallVector<Vals> Tiling::Strip::load(Val column, Lanes lanes) const {
  SmallVector<Vals> values;
  for (size_t i : llvm::seq(outputs.size()))
    values.push_back(column.getEmitter().choose(
        split == 0,
        [&] { return outputs[i].load(tiling->space.columns, column, lanes); },
        [&] {
          return tiling->scratch[i].load(scratchOffset + column, lanes);
        }));
  return values;
}

void Tiling::Strip::store(ArrayRef<Vals> values, Val column,
                          Lanes lanes) const {
  for (size_t i : llvm::seq(outputs.size()))
    column.getEmitter().when(
        split == 0,
        [&] {
          outputs[i].store(values[i], tiling->space.columns, column, lanes);
        },
        [&] {
          tiling->scratch[i].store(values[i], scratchOffset + column, lanes);
        });
}

Vals Tiling::Strip::forEachStretch(
    const Reader &reader, const Vals &initial,
    function_ref<Vals(const Reader &, Val, Val, const Vals &)> body) const {
  const Axis &depth = tiling->space.depth;
  // Splits start on multiples of this, which leaves most of them no tail.
  constexpr int64_t kGranule = 64;
  Val size = roundUp(ceilDiv(depth.getSize(), tiling->numSplits), kGranule);
  Val begin = min(split * size, depth.getSize());
  Val end = min(begin + size, depth.getSize());
  if (depth.isLinear())
    return body(reader, begin, end, initial);
  return tk::forEachStretch(
      begin, end, depth.getLinearTail().getSize(), initial,
      [&](const Stretch &stretch, const Vals &carried) {
        return body(reader.at(depth.withoutLinearTail(), stretch.outer),
                    stretch.begin, stretch.end, carried);
      });
}

void Tiling::allocateScratch(int64_t width) {
  Emitter &e = nest.getEmitter();
  Val count = (numSplits - 1) * space.rows.getSize() * space.columns.getSize();
  for (const Reducer &reducer : nest.getReducers()) {
    Val identity = reducer.identity(e);
    Val padded = roundUp(count, width);
    scratch.push_back(Buffer::onHeap(identity.getType(), padded));
    e.loop(0, padded, width,
           [&](Val i) { scratch.back().set(i, identity, width); });
  }
}

void Tiling::mergeScratch(int64_t width) const {
  Emitter &e = nest.getEmitter();
  Val rows = space.rows.getSize(), columns = space.columns.getSize();
  auto mergeRow = [&](Val row) {
    Strip first = getStrip(e.index(0), row);
    forEachVector(e, 0, columns, width, [&](Val column, Lanes lanes) {
      SmallVector<Vals> totals = first.load(column, lanes);
      for (size_t i : llvm::seq(totals.size()))
        totals[i] = e.loop(0, numSplits - 1, 1, totals[i],
                           [&](Val split, const Vals &total) -> Vals {
                             Val offset =
                                 (split * rows + row) * columns + column;
                             return {nest.getReducers()[i].combine(
                                 total[0], scratch[i].get(offset, lanes))};
                           });
      first.store(totals, column, lanes);
    });
  };
  e.when(numSplits > 1, [&] { e.loop(0, rows, 1, mergeRow); });
  for (const Buffer &buffer : scratch)
    buffer.free();
}

void Tiling::forEachStrip(int64_t width,
                          function_ref<void(const Strip &)> body) {
  Emitter &e = nest.getEmitter();
  if (!numSplits.is(1))
    allocateScratch(width);
  Val rows = space.rows.getSize(), columns = space.columns.getSize();
  Vals grid = {numSplits, ceilDiv(rows, tileRows),
               ceilDiv(columns, tileColumns)};
  e.parallel(e.product(grid), [&](Val task) {
    Vals tile = e.delinearize(task, grid);
    for (auto [position, count] : llvm::zip_equal(tile, grid))
      if (count.is(1))
        position = e.index(0);
    Val split = tile[0], rowBegin = tile[1] * tileRows,
        columnBegin = tile[2] * tileColumns;
    Val columnEnd = min(columnBegin + tileColumns, columns);
    e.loop(rowBegin, min(rowBegin + tileRows, rows), 1, [&](Val row) {
      Strip strip = getStrip(split, row);
      strip.columnBegin = columnBegin;
      strip.columnEnd = columnEnd;
      body(strip);
    });
  });
  if (!numSplits.is(1))
    mergeScratch(width);
}
