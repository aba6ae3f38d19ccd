//===- SoftmaxRows.cpp - softmax with lanes along the axis ----------------===//

#include "Softmax.h"

using namespace mlir;
using namespace mlir::tk;

using Load = function_ref<Val(Val position, Lanes)>;

static Val findMax(const SoftmaxMath &math, const Rows &row, Term begin,
                   Term end, Load load) {
  return row.reduce(
      begin, end, {math.getLowest()},
      [&](Val i, Lanes lanes) -> Vals { return {load(i, lanes)}; },
      [](const Vals &a, const Vals &b) -> Vals {
        return {SoftmaxMath::raise(a[0], b[0])};
      })[0];
}

static Val getChunkSize(const Rows &row) {
  return row.getWideStep() * kMaxChunkSteps;
}

/// The sum of what `weigh` gives.
static Val findSum(const SoftmaxMath &math, const Rows &row, Term begin,
                   Term end, bool isOneChunk, Load weigh) {
  Emitter &e = row.getStep().getEmitter();
  Type f64 = e.getF64Type();
  Vals zero = {e.constant(math.getType(), 0)};
  auto plus = [](const Vals &a, const Vals &b) { return add(a, b); };
  auto sumChunk = [&](Term from, Term to) {
    auto term = [&](Val i, Lanes lanes) -> Vals { return {weigh(i, lanes)}; };
    return row.reduceInLanes(from, to, zero, term, plus);
  };
  auto addChunk = [&](Val from, Val to, const Vals &sums) {
    return add(sums, convertParts(sumChunk(from, to), f64));
  };
  Vals sums = isOneChunk ? sumChunk(begin, end)
                         : forEachRange(e, begin, end, getChunkSize(row),
                                        {zero[0].to(f64).splat(row.getWidth())},
                                        addChunk);
  return row.joinLanes(convertParts(sums, math.getType()), zero, plus)[0];
}

namespace {
/// Three passes over rows in the cache. Each ends in a long chain of
/// instructions, so a pass takes a batch of rows, whose chains overlap.
class WholeRows {
public:
  WholeRows(const SoftmaxMath &math, const Rows &rows, bool isOneChunk)
      : math(math), rows(rows), isOneChunk(isOneChunk),
        e(rows.getSize().getEmitter()), cpu(e.getCpu()), size(rows.getSize()),
        stride(roundUp(size + (rows.isInterleaved() ? rows.getWidth() : 0),
                       rows.getWidth())),
        batch(
            clamp(cpu.softmaxBatchElements / stride, 1, cpu.softmaxBatchRows)),
        slots(rows.getLineLanes()),
        kept(Buffer::onStack(e, math.getType(), getBatchCapacity())),
        maxima(
            Buffer::onStack(e, math.getType(), cpu.softmaxBatchRows * slots)),
        factors(
            Buffer::onStack(e, math.getType(), cpu.softmaxBatchRows * slots)) {
    // Weights then replace the elements in `kept`, which needs vectors that do
    // not overlap.
    const Reader &reader = rows.getView().reader;
    readsOnce = !rows.isInterleaved() &&
                (!reader.isPlain() || reader.getElement().isNarrow());
  }

  void emit(Val begin, Val end) const {
    forEachRange(e, begin, end, batch, [&](Val first, Val last) {
      auto forEachRow = [&](void (WholeRows::*pass)(const Rows &, Val) const) {
        e.loop(0, last - first, 1,
               [&](Val n) { (this->*pass)(rows.at(first + n), n); });
      };
      forEachRow(&WholeRows::measure);
      forEachRow(&WholeRows::weigh);
      int64_t width = rows.getWidth();
      e.loop(0, (last - first) * slots, width, [&](Val slot) {
        factors.set(slot, math.getFactor(factors.get(slot, width)), width);
      });
      forEachRow(&WholeRows::normalize);
    });
  }

private:
  int64_t getBatchCapacity() const {
    int64_t most = std::max(cpu.softmaxWholeRow, cpu.softmaxBatchElements);
    return (batch * stride).getConstant().value_or(most + rows.getWidth());
  }
  Val getKept(Val n, Val i, Lanes lanes) const {
    return kept.get(n * stride + i, lanes.getWidth());
  }
  void keep(Val value, Val n, Val i, Lanes lanes) const {
    kept.set(n * stride + i, value, lanes.getWidth());
  }
  Val reread(const Rows &row, Val n, Val i, Lanes lanes) const {
    return readsOnce ? getKept(n, i, lanes) : row.read(i, lanes)[0];
  }

  void measure(const Rows &row, Val n) const {
    Val max = findMax(math, row, 0, size, [&](Val i, Lanes lanes) {
      Val x = row.read(i, lanes)[0];
      if (readsOnce)
        keep(x, n, i, lanes);
      return x;
    });
    maxima.set(n * slots, max, slots);
  }

  /// This pass is bound by arithmetic, so it also fetches what comes next.
  void weigh(const Rows &row, Val n) const {
    Val max = maxima.get(n * slots, slots);
    Val distance = tk::max(batch * size, cpu.softmaxPrefetchElements);
    Val sum = findSum(math, row, 0, size, isOneChunk, [&](Val i, Lanes lanes) {
      row.prefetch(i + distance, lanes);
      row.prefetchResult(i, lanes);
      Val weight = math.weigh(reread(row, n, i, lanes), max);
      if (!math.isLog())
        keep(weight, n, i, lanes);
      return weight;
    });
    factors.set(n * slots, sum, slots);
  }

  void normalize(const Rows &row, Val n) const {
    Normalizer line = {maxima.get(n * slots, slots),
                       factors.get(n * slots, slots)};
    auto write = [&](Val i, Lanes lanes) {
      Val from = math.isLog() ? reread(row, n, i, lanes) : getKept(n, i, lanes);
      row.write(math.normalizeKept(from, line), i, lanes);
    };
    row.forEachVector(0, size, [&](Val i, Lanes lanes) {
      // Writing some results twice is quicker than writing part of a vector.
      int64_t width = lanes.getWidth();
      e.when((size >= width) & (lanes.isPartial() && !rows.isInterleaved()),
             [&] { write(size - width, width); }, [&] { write(i, lanes); });
    });
  }

  const SoftmaxMath &math;
  const Rows &rows;
  bool isOneChunk;
  Emitter &e;
  const CpuModel &cpu;
  Val size, stride, batch;
  int64_t slots;
  /// `factors` holds the sums at first.
  Buffer kept, maxima, factors;
  bool readsOnce;
};
} // namespace

static void emitWholeRows(const SoftmaxMath &math, const Rows &rows) {
  Val size = rows.getSize();
  Emitter &e = size.getEmitter();
  auto emit = [&](bool isOneChunk) {
    parallelRanges(e, rows.getCount(), 2 * size, [&](Val from, Val to) {
      WholeRows(math, rows, isOneChunk).emit(from, to);
    });
  };
  // In short rows, even a loop over a single chunk shows.
  e.when(
      e.boolean(!rows.isInterleaved()) & (size <= getChunkSize(rows)),
      [&] { emit(/*isOneChunk=*/true); }, [&] { emit(/*isOneChunk=*/false); });
}

namespace {
/// Two passes over the blocks of long rows: for each block's maximum and sum,
/// and for the results. If the result can hold the weights in between, the
/// second pass only scales them.
class RowsInBlocks {
public:
  RowsInBlocks(const SoftmaxMath &math, const Rows &rows)
      : math(math), rows(rows), e(rows.getSize().getEmitter()), cpu(e.getCpu()),
        size(rows.getSize()),
        blockSize(rows.getStep() *
                  (cpu.softmaxBlockBytes / rows.getMachine().getVectorBytes())),
        numBlocks(ceilDiv(size, blockSize)), slots(rows.getLineLanes()),
        table(math, rows.getCount() * numBlocks * slots, slots) {
    const Writer &writer = rows.getView().writer;
    ElementType result = writer.getDestination().getElement();
    // A load would wait for the masked store that it overlaps.
    bool stalls = rows.isInterleaved() && e.masksStores() &&
                  !rows.getStep().is(rows.getWidth());
    keeps = e.boolean(!math.isLog() && writer.isPlain() && !result.isNarrow() &&
                      !stalls) &
            (e.boolean(rows.isInterleaved()) |
             (size < cpu.streamingBytes / result.getBytes()));
  }

  /// If rows share out evenly, a task takes one through both passes. Otherwise
  /// all threads share a few rows at a time, and meet after each pass. Both
  /// times a thread tends to get the same blocks, which are then in its cache.
  void emit() const {
    Val count = rows.getCount(), threads = countThreadsFor(2 * count * size);
    // Evenly means that threads idle for at most a quarter of the work.
    Val areWhole = 4 * roundUp(count, threads) <= 5 * count;
    Val group = select(areWhole, count,
                       max(threads * cpu.softmaxThreadElements / size, 1));
    Val blocksPerTask = select(areWhole, numBlocks, cpu.softmaxBlocksPerTask);
    forEachRange(e, 0, count, group, [&](Val firstRow, Val endRow) {
      Val first = firstRow * numBlocks, last = endRow * numBlocks;
      e.loop(0, select(areWhole, 1, 2), 1, [&](Val pass) {
        e.parallel(ceilDiv(last - first, blocksPerTask), [&](Val task) {
          Val from = first + task * blocksPerTask,
              to = min(from + blocksPerTask, last);
          e.when(pass == 0, [&] {
            e.loop(from, to, 1, [&](Val block) { measure(block); });
          });
          e.when(areWhole, [&] { merge(task); });
          e.when(areWhole | (pass == 1), [&] {
            e.loop(from, to, 1, [&](Val block) { normalize(block); });
          });
        });
        e.when(!areWhole & (pass == 0), [&] {
          e.loop(firstRow, endRow, 1, [&](Val row) { merge(row); });
        });
      });
    });
    table.free();
  }

private:
  Val getBegin(Val block) const { return block % numBlocks * blockSize; }

  void measure(Val block) const {
    Rows row = rows.at(block / numBlocks);
    Val begin = getBegin(block), end = min(begin + blockSize, size);
    Val max = findMax(math, row, begin, end, [&](Val i, Lanes lanes) {
      return row.read(i, lanes)[0];
    });
    Rows weights = row.inResult();
    Val sum = findSum(
        math, row, begin, end, /*isOneChunk=*/false, [&](Val i, Lanes lanes) {
          row.prefetch(i + blockSize, lanes);
          Val weight = math.weigh(row.read(i, lanes)[0], max);
          e.when(keeps, [&] {
            weights.prefetchResult(i + cpu.softmaxPrefetchElements, lanes);
            weights.write(weight, i, lanes);
          });
          return weight;
        });
    table.maxima.set(block * slots, max, slots);
    table.sums.set(block * slots, sum, slots);
  }

  void merge(Val row) const {
    table.merge(row * numBlocks * slots, e.index(slots), numBlocks);
  }

  void normalize(Val block) const {
    Rows row = rows.at(block / numBlocks);
    Val begin = getBegin(block), end = min(begin + blockSize, size);
    Normalizer line = table.getNormalizer(roundDown(block, numBlocks) * slots);
    auto rescale = [&] {
      // The weights of a block go by its own maximum.
      Val scale = math.normalize(table.maxima.get(block * slots, slots), line);
      Rows weights = row.inResult();
      weights.forEachVector(begin, end, [&](Val i, Lanes lanes) {
        weights.write(weights.read(i, lanes)[0] * scale, i, lanes);
      });
    };
    e.when(keeps, rescale, [&] {
      row.forEachVector(begin, end, [&](Val i, Lanes lanes) {
        row.write(math.normalize(row.read(i, lanes)[0], line), i, lanes);
      });
    });
  }

  const SoftmaxMath &math;
  const Rows &rows;
  Emitter &e;
  const CpuModel &cpu;
  Val size, blockSize, numBlocks, keeps;
  int64_t slots;
  BlockTable table;
};
} // namespace

namespace {
struct SoftmaxRows {
  const SoftmaxMath &math;
  const Rows &rows;
};
} // namespace

static Val fitsWhole(const SoftmaxRows &op) {
  Val size = op.rows.getSize();
  return size <= getCpu(size).softmaxWholeRow;
}

/// It may keep two rows, in as much of the stack as `whole` takes.
static Val canOverlap(const SoftmaxRows &op) {
  Val size = op.rows.getSize();
  return (size >= op.rows.getWidth()) & !op.rows.isInterleaved() &
         (size <= getCpu(size).softmaxWholeRow / 2);
}

/// Shorter rows gain more from a batch, which hides the ends of their passes.
static Val suitsOverlap(const SoftmaxRows &op) {
  Val size = op.rows.getSize();
  return (op.rows.getCount() > 1) & (size >= getCpu(size).softmaxOverlappedRow);
}

static const Schedules<const SoftmaxRows> kSchedules(
    Hardware::Cpu, "softmax.rows",
    {
        {"overlapped",
         {"a row is one line, of at least a vector and at most "
          "half of softmax-whole-row elements",
          canOverlap},
         {"there are several rows, of at least softmax-overlapped-row elements",
          suitsOverlap},
         [](const SoftmaxRows &op) {
           emitOverlappedSoftmaxRows(op.math, op.rows);
         }},
        {"whole",
         {"a row has at most softmax-whole-row elements", fitsWhole},
         {},
         [](const SoftmaxRows &op) { emitWholeRows(op.math, op.rows); }},
        {"blocks",
         {},
         {},
         [](const SoftmaxRows &op) { RowsInBlocks(op.math, op.rows).emit(); }},
    });

void tk::emitSoftmaxRows(const SoftmaxMath &math, const Rows &rows) {
  kSchedules.emit(rows.getSize().getEmitter(), {math, rows});
}
