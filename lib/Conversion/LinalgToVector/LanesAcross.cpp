//===- LanesAcross.cpp - One output in each lane --------------------------===//
//
//   for each block of steps
//     for each vector of columns
//       value = output
//       for each step of the block
//         value = body(inputs, value)
//       output = value
//
// An elementwise op has one step. Within a split the steps keep their order, so
// any body is right: an argmax, or a sum that rounds to bf16 each time.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"
#include "Tiling.h"

using namespace mlir;
using namespace mlir::tk;

/// The parallel dimensions. If an input is transposed, the dimension that it is
/// contiguous in comes last but one, so that a tile uses whole cache lines.
static SmallVector<unsigned> orderDims(const Nest &nest, const Reader &reader) {
  SmallVector<unsigned> dims(nest.getParallelDims());
  if (dims.empty())
    return dims;
  Axis last = nest.getAxis(dims.back(), reader);
  for (const Access &input : reader.getInputs()) {
    auto *found = llvm::find_if(
        dims, [&](unsigned dim) { return isContiguous(input, dim); });
    if (found < dims.end() - 1 && !input.getStride(last).is(0))
      std::rotate(found, found + 1, dims.end() - 1);
  }
  return dims;
}

/// The fewest columns that make a good tile.
static int64_t getMinColumns(const Nest &nest, bool gathers, int64_t width) {
  const CpuModel &cpu = nest.getEmitter().getCpu();
  if (nest.getReducedDims().empty())
    return cpu.elementwiseTileColumns;
  if (gathers)
    return width;
  return nest.getReducers().empty() ? cpu.orderedTileColumns
                                    : cpu.reductionTileColumns;
}

void tk::emitLanesAcross(Nest &nest, const Machine &machine) {
  Emitter &e = nest.getEmitter();
  Reader updates = nest.readUpdates();
  Axis outputs = nest.getAxis(orderDims(nest, updates), updates);
  Space space{outputs.withoutLinearTail(), outputs.getLinearTail(),
              nest.getAxis(nest.getReducedDims(), updates)};
  Axis steps = space.depth.getLinearTail();

  int64_t width = getWidth(nest, machine);
  if (std::optional<int64_t> columns = space.columns.getSize().getConstant())
    width = std::min<int64_t>(width, llvm::PowerOf2Ceil(*columns));
  bool gathers = countGathers(updates, space.columns) > 0;
  bool isElementwise = nest.getReducedDims().empty();
  Tiling tiling(nest, space, getMinColumns(nest, gathers, width),
                /*isTall=*/gathers && isElementwise);
  // A block reads as many rows at once as the prefetchers can follow, or as
  // many short ones as stay in the first-level cache. Where lanes gather, each
  // is best left to follow its own row to the end.
  const CpuModel &cpu = e.getCpu();
  Val blockSteps =
      gathers || isElementwise
          ? max(steps.getSize(), 1)
          : max(cpu.reductionBlockElements / tiling.getTileColumns(),
                cpu.reductionBlockSteps);

  bool looksUpRows = !isElementwise && !gathers && updates.choosesAlong(steps);
  TypeRange types(ValueRange(nest.getOp().getRegionOutputArgs()));
  tiling.forEachStrip(width, [&](const Tiling::Strip &strip) {
    auto emitBlock = [&](const Reader &reader, Val begin, Val end) {
      auto emitVector = [&](Val column, Lanes lanes) {
        Vals last = e.loop(begin, end, 1, joinParts(strip.load(column, lanes)),
                           [&](Val step, const Vals &present) {
                             return joinParts(
                                 reader.at(steps, step)
                                     .evaluate(splitParts(present, types),
                                               space.columns, column, lanes));
                           });
        strip.store(splitParts(last, types), column, lanes);
      };
      // Asked for together, the rows that a block looks up arrive together.
      if (looksUpRows)
        e.loop(begin, end, 1, [&](Val step) {
          reader.at(steps, step)
              .at(space.columns, strip.columnBegin)
              .prefetchLookups(cpu.lookupPrefetchBytes, cpu.cachedBytes);
        });
      forEachVector(e, strip.columnBegin, strip.columnEnd, width, emitVector);
    };
    strip.forEachStretch(
        updates.at(space.rows, strip.row), {},
        [&](const Reader &reader, Val begin, Val end, const Vals &) {
          forEachRange(e, begin, end, blockSteps,
                       [&](Val from, Val to) { emitBlock(reader, from, to); });
          return Vals();
        });
  });
}
