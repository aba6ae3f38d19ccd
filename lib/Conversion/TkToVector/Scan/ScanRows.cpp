//===- ScanRows.cpp - scan with lanes along the axis ----------------------===//

#include "Scan.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tk;

/// Limits the roundings of a carry that can drift.
static constexpr int64_t kMaxWholeRow = 262144;

/// Calls `walk` on each chunk of [begin, end), for its last state. If that
/// `writes` results, a logaddexp may go by its peaks instead.
static Vals
forEachChunk(const ScanMath &math, const Rows &row, Term begin, Term end,
             const Vals &carry, bool writes,
             function_ref<Vals(const Rows &, Val, Val, const Chunk &)> walk) {
  auto step = [&](Val from, Val to, const Vals &before) {
    auto read = [&](int64_t i) {
      Val inner = row.getView().inner.getSize();
      return row.readLines(min(from + i * inner, to - inner))[0];
    };
    auto walkChunk = [&](const Chunk &chunk) {
      // Heavy states are work enough in one vector.
      bool isHeavy = chunk.getMath().combiner.isHeavy();
      return walk(isHeavy ? row.withUnrollAtMost(1) : row, from, to, chunk);
    };
    auto byPeaks = [&] { return scanByPeaks(math, row, from, to, before); };
    Chunk chunk(math, before);
    return writes ? chunk.walk(walkChunk, read, byPeaks)
                  : chunk.walk(walkChunk, read);
  };
  if (!math.combiner.boundsError())
    return step(math.e.index(begin), math.e.index(end), carry);
  return forEachRange(math.e, begin, end, row.getStep() * kMaxChunkSteps, carry,
                      step);
}

/// Scans a vector by itself.
static Vals scanVector(const Chunk &chunk, const Rows &row, Val position,
                       Lanes lanes) {
  const ScanMath &math = chunk.getMath();
  Vals state =
      lanes.fill(chunk.lift(row.read(position, lanes), lanes), math.identity);
  return row.scanLanes(state, math.identity, math,
                       math.combiner.is(CombinerKind::Add));
}

/// Writes the results of a vector that follows `state`, and returns the next
/// state. Only one combine is on that chain.
static Vals writeVector(const Chunk &chunk, const Rows &row, Val position,
                        Lanes lanes, const Vals &state) {
  const ScanMath &math = chunk.getMath();
  Vals own = scanVector(chunk, row, position, lanes);
  Vals earlier = chunk.inLine(state);
  Vals result =
      math(earlier, math.exclusive ? row.shiftLanes(own, math.identity) : own);
  Val isFirst = row.startsLine(position, lanes);
  row.write(chunk.finish(result, lanes, isFirst), position, lanes);
  return math(state, row.getLast(own));
}

/// Fetches the input `distance` ahead of a vector, and perhaps the result.
static void prefetch(const Rows &row, Val position, Lanes lanes,
                     Term distance) {
  row.prefetch(position + distance, lanes);
  if (const CpuModel &cpu = getCpu(position); cpu.hasSlowSharedCache)
    row.prefetchResult(position + cpu.scanPrefetchElements, lanes);
}

static void scanRange(const ScanMath &math, const Rows &row, Term begin,
                      Term end, const Vals &carry, Val prefetchDistance) {
  auto scanChunk = [&](const Rows &row, Val from, Val to, const Chunk &chunk) {
    return row.forEachVector(from, to, chunk.getStart(),
                             [&](Val i, Lanes lanes, const Vals &state) {
                               prefetch(row, i, lanes, prefetchDistance);
                               return writeVector(chunk, row, i, lanes, state);
                             });
  };
  forEachChunk(math, row, begin, end, carry, /*writes=*/true, scanChunk);
}

/// Whole vectors only: the last one overhangs the row that is scanned next.
static void scanShortRow(const ScanMath &math, const Rows &row) {
  int64_t width = row.getWidth();
  Chunk::withoutCarry(math, row.readInitial()).walk([&](const Chunk &chunk) {
    return math.e.loop(0, row.getSize(), width, chunk.getStart(),
                       [&](Val i, const Vals &state) {
                         prefetch(row, i, width,
                                  getCpu(i).scanPrefetchElements);
                         return writeVector(chunk, row, i, width, state);
                       });
  });
}

/// The total of [begin, end), as a carry.
static Vals findTotal(const ScanMath &math, const Rows &row, Val begin,
                      Val end) {
  auto totalOfChunk = [&](const Rows &row, Val from, Val to,
                          const Chunk &chunk) {
    const ScanMath &math = chunk.getMath();
    if (math.combiner.commutes())
      return row.reduce(
          from, to, math.identity,
          [&](Val i, Lanes lanes) {
            return chunk.lift(row.read(i, lanes), lanes);
          },
          math);
    return row.forEachVector(
        from, to, math.identity, [&](Val i, Lanes lanes, const Vals &state) {
          return math(state, row.getLast(scanVector(chunk, row, i, lanes)));
        });
  };
  return forEachChunk(math, row, begin, end, math.getFirstCarry(),
                      /*writes=*/false, totalOfChunk);
}

static void emitWholeRows(const ScanMath &math, const Rows &rows,
                          bool mayOverhang) {
  Emitter &e = math.e;
  const LineView &view = rows.getView();
  const CpuModel &cpu = e.getCpu();
  // In a short row, a carry and a partial vector would show. With a dynamic
  // size, so would setting up the loop over chunks.
  int64_t longest = cpu.scanOverhangingRow;
  if (!rows.getSize().getConstant())
    longest = std::max(longest, std::min(kMaxChunkSteps * rows.getWidth(),
                                         cpu.scanOverhangingDynamicRow));
  Val areShort = e.boolean(mayOverhang && math.isCheap() &&
                           !rows.isInterleaved() && areRowsAdjacent(view)) &
                 (rows.getSize() >= rows.getWidth()) &
                 (rows.getSize() <= longest);
  auto scanRows = [&](const ScanMath &math, Val from, Val to) {
    // Memory is a single stream, in either direction.
    auto getRow = [&](Val n) {
      return rows.at(math.reverse ? to - 1 - n : from + n);
    };
    Val numShort = select(areShort, to - from - 1, 0);
    e.loop(0, numShort, 1, [&](Val n) { scanShortRow(math, getRow(n)); });
    e.loop(numShort, to - from, 1, [&](Val n) {
      Rows row = getRow(n);
      scanRange(math, row, 0, rows.getSize(),
                math.getFirstCarry(row.readInitial()),
                e.index(cpu.scanPrefetchElements));
    });
  };
  parallelRanges(e, rows.getCount(), rows.getSize(), [&](Val from, Val to) {
    math.watchTask(from, to, e.boolean(true), [&](const ScanMath &math) {
      if (!mayOverhang)
        return scanRows(math, from, to);
      math.sampleFirst(rows.at(from),
                       [&](const ScanMath &math) { scanRows(math, from, to); });
    });
  });
}

namespace {

/// Threads take the blocks of all rows in turn, by ticket. A thread finds its
/// block's total and publishes it, adds the totals of the blocks that others
/// took since its last one to its own carry, and scans the block:
///
///   block     0     1     2     3
///   thread    A     B     B     A      A's carry for 3: (t0 + t1) + t2
///
/// Memory is read once. A total that is late is computed again, to the same
/// bits, so no thread ever depends on another being scheduled.
class SharedRows {
public:
  SharedRows(const ScanMath &math, const Rows &rows)
      : math(math), rows(rows), e(math.e),
        blockSize(rows.getStep() * e.getCpu().scanBlockVectors),
        blocksPerRow(ceilDiv(rows.getSize(), blockSize)),
        numBlocks(rows.getCount() * blocksPerRow),
        totals(Carries::onHeap(math, numBlocks * math.width)),
        counters(Buffer::onHeap(e.getI64Type(), (numBlocks + 1) * kSpacing)) {}

  void emit() {
    e.loop(0, numBlocks + 1, 1, [&](Val i) { counters.set(i * kSpacing, 0); });
    Val threads = countThreadsFor(rows.getCount() * rows.getSize());
    e.parallel(threads, [&](Val) { work(threads); });
    totals.free();
    counters.free();
  }

private:
  /// Each counter has a cache line. There is one for each block, which says
  /// whether its total is there, and then the next ticket.
  static constexpr int64_t kSpacing = kCacheLineBytes / 8;

  Val fetchAndAdd(Val counter, int64_t amount) const {
    Value position = counter * kSpacing;
    return e
        .wrap(memref::AtomicRMWOp::create(e, arith::AtomicRMWKind::addi,
                                          e.constant(e.getI64Type(), amount),
                                          counters.getMemory(), position))
        .to(e.getIndexType());
  }

  struct Place {
    Val outer;
    Rows row;
    Val begin, end;
  };

  Place locate(Val block) const {
    Val outer = block / blocksPerRow, begin = block % blocksPerRow * blockSize;
    return {outer, rows.at(outer), begin,
            min(begin + blockSize, rows.getSize())};
  }

  Val isPublishedSoon(Val block) const {
    struct Poll {
      Val flag, count;
      auto tie() { return std::tie(flag, count); }
    };
    auto isWorthWaiting = [&](const Poll &poll) {
      return (poll.flag == 0) & (poll.count < e.getCpu().scanPolls);
    };
    auto look = [&](const Poll &poll) {
      return Poll{fetchAndAdd(block, 0), poll.count + 1};
    };
    Poll last =
        iterateWhile(e, Poll{e.index(0), e.index(0)}, isWorthWaiting, look);
    return last.flag != 0;
  }

  /// Publishes the total of `block`, and extends `carry` over the blocks from
  /// `first` up to it. One loop does both, so that there is one copy of the
  /// code for a total.
  BlockCarry catchUp(Val first, Val block, const BlockCarry &start) const {
    auto addBlock = [&](Val step, const BlockCarry &carry) {
      Val isOwn = step < first, which = select(isOwn, block, step);
      Val isThere = e.choose(
          isOwn, [&]() -> Vals { return {e.boolean(false)}; },
          [&]() -> Vals { return {isPublishedSoon(which)}; })[0];
      Vals total = e.choose(
          isThere, [&] { return totals.load(which * math.width); },
          [&] {
            Place late = locate(which);
            return findTotal(math, late.row, late.begin, late.end);
          });
      e.when(isOwn, [&] {
        totals.store(total, block * math.width);
        fetchAndAdd(block, 1);
      });
      return selectState(isOwn, carry, carry.plus(math, total));
    };
    return iterate(e, first - 1, block, 1, start, addBlock);
  }

  struct Progress {
    /// The block that the thread does next, and the one that `before` leads up
    /// to.
    Val ticket, reached;
    BlockCarry before;
    auto tie() { return std::tie(ticket, reached, before); }
  };

  Val takeTicket() const { return fetchAndAdd(numBlocks, 1); }

  Progress scanBlock(const Progress &progress, Val threads) const {
    Val block = progress.ticket, rowStart = roundDown(block, blocksPerRow);
    Place own = locate(block);
    BlockCarry first(math, math.getFirstCarry(own.row.readInitial()));
    BlockCarry before = catchUp(
        max(progress.reached, rowStart), block,
        selectState(progress.reached <= rowStart, first, progress.before));
    auto scan = [&](const ScanMath &math) {
      scanRange(math, own.row, own.begin, own.end, before.carry,
                threads * blockSize);
    };
    math.watchTask(own.outer, own.outer + 1, e.boolean(true), scan);
    return {takeTicket(), block, before};
  }

  void work(Val threads) const {
    iterateWhile(
        e, Progress{takeTicket(), e.index(0), {math, math.getFirstCarry()}},
        [&](const Progress &progress) { return progress.ticket < numBlocks; },
        [&](const Progress &progress) { return scanBlock(progress, threads); });
  }

  const ScanMath &math;
  const Rows &rows;
  Emitter &e;
  Val blockSize, blocksPerRow, numBlocks;
  Carries totals;
  Buffer counters;
};

struct ScanRows {
  Val keepErrorBound() const {
    return (rows.getSize() <= kMaxWholeRow) | !math.carryCanDrift();
  }
  /// Sharing a row means reading it twice, which pays only if whole rows would
  /// leave threads idle.
  Val occupyThreads() const {
    const CpuModel &cpu = math.e.getCpu();
    return rows.getSize() <=
           select(rows.getCount() < cpu.scanManyRows,
                  std::min(cpu.scanSharedRow, cpu.scanWholeRow),
                  cpu.scanWholeRow);
  }

  const ScanMath &math;
  const Rows &rows;
  bool mayOverhang;
};

} // namespace

static const Schedules<const ScanRows> kSchedules(
    Hardware::Cpu, "scan.rows",
    {
        {"whole",
         {"the scan is no f64 logaddexp, or a row has at most 262144 elements",
          &ScanRows::keepErrorBound},
         {"a row has at most scan-whole-row elements, and at most "
          "scan-shared-row where there are fewer than scan-many-rows",
          &ScanRows::occupyThreads},
         [](const ScanRows &op) {
           emitWholeRows(op.math, op.rows, op.mayOverhang);
         }},
        {"shared",
         {},
         {},
         [](const ScanRows &op) { SharedRows(op.math, op.rows).emit(); }},
    });

void tk::emitScanRows(const ScanMath &math, const Rows &rows,
                      bool mayOverhang) {
  kSchedules.emit(math.e, {math, rows, mayOverhang});
}
