//===- Transpose.cpp - Inputs and output that run different ways ----------===//
//
// A square of elements is computed in vectors along the inputs' rows,
// transposed in registers, and stored in vectors along the output's rows.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"
#include "Tiling.h"

using namespace mlir;
using namespace mlir::tk;

/// Whether an op only writes one real value for each position.
static bool isPlainMap(const Nest &nest) {
  return nest.getReducedDims().empty() && nest.getOutputs().size() == 1 &&
         !nest.getOutputs().front().getElement().isComplex() &&
         nest.getOp().getRegionOutputArgs().front().use_empty();
}

std::optional<Transposition> Transposition::match(Nest &nest) {
  if (!isPlainMap(nest) || nest.getParallelDims().size() < 2)
    return std::nullopt;
  Reader reader =
      nest.read(nest.getOp().getBlock()->getTerminator()->getOperands());
  const Access &output = nest.getOutputs().front();
  auto gathers = [&](unsigned dim) {
    return countGathers(reader, nest.getAxis(dim, reader)) > 0;
  };

  // The output's last dimensions are the columns. The rows end in a dimension
  // that suits all inputs.
  SmallVector<unsigned> dims(nest.getParallelDims());
  auto *found = llvm::find_if_not(dims, gathers);
  if (!gathers(dims.back()) || !isContiguous(output, dims.back()) ||
      found == dims.end())
    return std::nullopt;
  Axis before = nest.getAxis({dims.begin(), found + 1}, reader);
  Axis after = nest.getAxis({found + 1, dims.end()}, reader);
  Axis rows = before.getLinearTail(), columns = after.getLinearTail();
  Axis batch = before.withoutLinearTail().followedBy(after.withoutLinearTail());
  return Transposition{reader, batch, rows, columns};
}

void tk::emitTranspose(Nest &nest, const Machine &machine,
                       const Transposition &transposition) {
  Emitter &e = nest.getEmitter();
  const Axis &batch = transposition.batch, &rows = transposition.rows,
             &columns = transposition.columns;
  const Access &output = nest.getOutputs().front();
  int64_t width = getWidth(nest, machine);
  // A task reads this many rows of the inputs, whose cache lines stay until all
  // of their elements are used.
  int64_t tileColumns = e.getCpu().transposeTileColumns;
  auto emitSquare = [&](const Reader &from, const Access &to, Val column) {
    Vals square;
    for (int64_t i : llvm::seq(width))
      square.push_back(from.at(columns, column + i).read(rows, 0, width)[0]);
    for (auto [i, vector] : llvm::enumerate(transposeLanes(square)))
      to.at(rows, i).store(vector, columns, column, width);
  };
  auto emitStrip = [&](const Reader &from, const Access &to, Val height,
                       Val begin, Val end) {
    auto emitSquares = [&] {
      Val edge = begin + roundDown(end - begin, width);
      e.loop(begin, edge, width,
             [&](Val column) { emitSquare(from, to, column); });
      e.loop(edge, end, 1, [&](Val column) {
        to.at(columns, column)
            .store(from.at(columns, column).read(rows, 0, width), rows, 0,
                   width);
      });
    };
    e.when(height == width, emitSquares, [&] {
      e.loop(0, height, 1, [&](Val row) {
        forEachVector(e, begin, end, width, [&](Val column, Lanes lanes) {
          to.at(rows, row).store(
              from.at(rows, row).read(columns, column, lanes), columns, column,
              lanes);
        });
      });
    });
  };

  Vals grid = {batch.getSize(), ceilDiv(columns.getSize(), tileColumns),
               ceilDiv(rows.getSize(), width)};
  Val stripWork =
      min(columns.getSize(), tileColumns) * width * estimateCost(nest.getOp());
  parallelRanges(e, e.product(grid), stripWork, [&](Val first, Val last) {
    forEachStretch(
        first, last, grid[2], {}, [&](const Stretch &strips, const Vals &) {
          Val matrix = strips.outer / grid[1];
          Val begin = strips.outer % grid[1] * tileColumns;
          Val end = min(begin + tileColumns, columns.getSize());
          Reader from = transposition.reader.at(batch, matrix);
          Access to = output.at(batch, matrix);
          e.loop(strips.begin * width, strips.end * width, width, [&](Val row) {
            emitStrip(from.at(rows, row), to.at(rows, row),
                      min(rows.getSize() - row, width), begin, end);
          });
          return Vals();
        });
  });
}
