//===- Blocks.cpp - How the rows of a run are cut -------------------------===//

#include "Blocks.h"

#include "Kernel/CPU/Machine.h"
#include "Kernel/Nest.h"
#include "Kernel/Schedule.h"
#include "Memory.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::rows;

/// Whole tiles of a product, on every machine. The tile's own field may not
/// change any bits, and the size of a block can.
static constexpr int64_t kTiledRows = 24;
/// Whole cache lines, of any type.
static constexpr int64_t kSideBySideRows = kCacheLineBytes;

namespace {
/// Both schedules run the same code, so choosing one only gives a number.
struct Choice {
  Val isLegal, isPreferred;
  function_ref<void(bool cuts)> take;
};
} // namespace

static const Schedules<const Choice> kSchedules(
    Hardware::Cpu, "rows",
    {
        {"blocks",
         {"the ops have as many rows, no reshape between them cuts across a "
          "block, and nothing between them is empty",
          [](const Choice &choice) { return choice.isLegal; }},
         {"there are at least row-few-blocks blocks, or row-few-long-rows rows "
          "beyond the cache, and no product has too large a B",
          [](const Choice &choice) { return choice.isPreferred; }},
         [](const Choice &choice) { choice.take(true); }},
        {"whole", {}, {}, [](const Choice &choice) { choice.take(false); }},
    });

Vals Blocks::getSpans(const RowOp &op) const {
  Vals spans = {e.index(1)};
  for (unsigned loop : llvm::reverse(op.getRows()))
    spans.push_back(max(spans.back() * shapes.at(op.getOp())[loop], 1));
  return spans;
}

void Blocks::measureRows() {
  numRows = getSpans(run.getSeed()).back();
  rowElements = rowBytes = e.index(0);
  for (Value intermediate : run.getIntermediates()) {
    auto [op, use] = run.getFirstUse(intermediate);
    Vals shape = getShape(e, use.get());
    Val size = e.index(1);
    for (unsigned dim : use.getOtherDims(*use.findDims(op.getRows())))
      size = size * shape[dim];
    rowElements = rowElements + size;
    rowBytes = rowBytes + size * ElementType::of(intermediate).getBytes();
  }
  wantedRows = max(cpu.rowBlockBytes / max(rowBytes, 1),
                   run.hasProduct() ? cpu.rowProductRows : 1);
  if (run.hasRowsSideBySide())
    wantedRows = max(wantedRows, kSideBySideRows);
}

Val Blocks::isLegal() const {
  Val legal = period % unit == 0;
  for (Value intermediate : run.getIntermediates())
    legal = legal & !isEmpty(e, getShape(e, intermediate));
  for (const RowOp &op : run.getOps()) {
    const Vals &shape = shapes.at(op.getOp());
    Vals spans = getSpans(op);
    legal = legal & (spans.back() == numRows);
    for (Val span : spans)
      legal =
          legal & (select(span <= wantedRows, unit % span, span % period) == 0);
    for (unsigned loop : op.getRows())
      legal = legal & (shape[loop] > 0);
    // A lookup may choose the first rows of a longer table.
    for (const Use &use : op.getUses())
      if (use.isTable() && run.writes(use.get()))
        for (auto [loop, size] :
             llvm::zip_equal(use.loops, getShape(e, use.get())))
          if (loop && llvm::is_contained(op.getRows(), *loop))
            legal = legal & (size == shape[*loop]);
  }
  return legal;
}

Val Blocks::isPreferred() const {
  // Such a row stays in no cache, but blocks still spare the memory.
  Val areLong = (rowBytes > cpu.cachedBytes) & !run.hasProduct();
  Val preferred =
      numRows >= wantedRows * select(areLong, e.index(cpu.rowFewLongRows),
                                     cpu.rowFewBlocks);
  for (const RowOp &op : run.getOps())
    if (op.isProduct())
      preferred = preferred & run.isLight(op, shapes.at(op.getOp()));
  return preferred;
}

Val Blocks::choose() const {
  Buffer answer = Buffer::onStack(e, e.getIndexType(), 1);
  SmallVector<bool, 2> possible;
  auto take = [&](bool cuts) {
    possible.push_back(cuts);
    answer.set(0, cuts);
  };
  kSchedules.emit(e, {isLegal(), isPreferred(), take});
  return possible.size() > 1 ? answer.get(0) != 0
                             : e.boolean(llvm::is_contained(possible, true));
}

Val Blocks::fitRows() const {
  int64_t multiple = run.hasRowsSideBySide() ? kSideBySideRows
                     : run.hasProduct()      ? kTiledRows
                                             : 1;
  Val wanted = ceilDiv(period, roundDown(wantedRows, unit));
  // With so few blocks, it matters more that they share out evenly.
  Val areFew = (period == numRows) & (wanted < 2 * cpu.rowFewBlocks);
  Val size =
      ceilDiv(period, select(areFew, min(wanted, cpu.rowFewBlocks), wanted));
  Val step = select((unit == 1) & !areFew, multiple, unit);
  return min(roundUp(size, step), period);
}

Blocks::Blocks(Emitter &e, const Run &run) : e(e), cpu(e.getCpu()), run(run) {
  for (const RowOp &op : run.getOps())
    shapes[op.getOp()] = op.getShape(e);
  measureRows();
  unit = e.index(1);
  period = numRows;
  for (const RowOp &op : run.getOps())
    for (Val span : getSpans(op)) {
      unit = select(span <= wantedRows, max(unit, span), unit);
      period = select(span > wantedRows, min(period, span), period);
    }
  isCut = choose();

  blockRows = fitRows();
  blocksPerPeriod = ceilDiv(period, blockRows);
  count = select(isCut, numRows / period * blocksPerPeriod, 1);
}

Box Blocks::getBox(const RowOp &op, Val block) const {
  Val within = block % blocksPerPeriod * blockRows;
  Val first = block / blocksPerPeriod * period + within;
  Val size = select(period % blockRows == 0, blockRows,
                    min(blockRows, period - within));
  Box box = {{}, shapes.at(op.getOp())};
  box.origin.assign(box.shape.size(), e.index(0));
  Vals spans = getSpans(op);
  for (auto [i, loop] : llvm::enumerate(llvm::reverse(op.getRows()))) {
    Val step = spans[i], isWhole = !isCut | (spans[i + 1] <= unit);
    box.origin[loop] = select(isWhole, 0, first % spans[i + 1] / step);
    box.shape[loop] =
        select(isWhole, box.shape[loop], select(step > unit, 1, size / step));
  }
  return box;
}

Val Blocks::countTasks() const {
  Val rowWork = rowElements * static_cast<int64_t>(run.getOps().size());
  Val threads = countThreadsFor(numRows * rowWork);
  Val perThread = e.index(cpu.rowTasksPerThread);
  if (run.hasProduct())
    perThread = clamp(numRows / threads / cpu.rowTaskRows, 1, perThread);
  // A single task leaves all threads to the ops of each block in turn.
  Val areFew = countThreadsFor(blockRows * rowElements) > 2 * count;
  return select(areFew | (threads == 1), 1, min(threads * perThread, count));
}
