//===- Scan.cpp - What the CPU schedules of scan share --------------------===//

#include "Scan.h"

#include "Conversion/TkToVector/Schedules.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

ScanMath::ScanMath(Emitter &e, const ScanView &scan, int64_t width)
    : e(e), combiner(scan.combiner), width(width), registerWidth(width),
      exclusive(scan.exclusive), reverse(scan.reverse),
      triesSum(scan.lines.mayOverwrite() && combiner.isHeavy()),
      identity(splatParts(combiner.identity(e), width)) {}

ScanMath ScanMath::withCombiner(const Combiner &other) const {
  ScanMath result = *this;
  result.combiner = other;
  result.triesSum = false;
  return result.withWidth(width);
}

ScanMath ScanMath::withWidth(int64_t newWidth) const {
  ScanMath result = *this;
  result.width = newWidth;
  result.identity = splatParts(combiner.identity(e), newWidth);
  return result;
}

void ScanMath::watchTask(Val begin, Val end, Val formsGroups,
                         function_ref<void(const ScanMath &)> task) const {
  if (!suspects || formsGroups.is(false))
    return task(*this);
  Marks own = suspects->makeMarks();
  ScanMath marking = *this;
  marking.marks = &own;
  task(marking);
  e.when(formsGroups, [&] { suspects->report(own, begin, end); });
}

void ScanMath::sampleFirst(const Rows &row,
                           function_ref<void(const ScanMath &)> rest) const {
  if (!marks || !combiner.is(CombinerKind::Mul))
    return rest(*this);
  Lanes lanes(row.getWidth(), min(row.getSize(), row.getWidth()));
  marks->addElements(row.read(e.index(0), lanes), lanes);
  ScanMath lighter = *this;
  lighter.marksElements = false;
  e.when(
      marks->getSigns().back(), [&] { rest(lighter); }, [&] { rest(*this); });
}

Carries::Carries(const ScanMath &math, function_ref<Buffer(Type)> allocate)
    : width(math.width) {
  for (Val part : math.getFirstCarry())
    parts.push_back(allocate(part.getElementType()));
}

Carries Carries::onHeap(const ScanMath &math, Val numSlots) {
  return {math, [&](Type type) { return Buffer::onHeap(type, numSlots); }};
}

Carries Carries::onStack(const ScanMath &math, int64_t numSlots) {
  return {math,
          [&](Type type) { return Buffer::onStack(math.e, type, numSlots); }};
}

void Carries::free() const {
  for (const Buffer &part : parts)
    part.free();
}

Vals Carries::load(Val slot) const {
  return llvm::map_to_vector<4>(
      parts, [&](const Buffer &part) { return part.get(slot, width); });
}

void Carries::store(const Vals &carry, Val slot) const {
  for (auto [part, value] : llvm::zip_equal(parts, carry))
    part.set(slot, value, width);
}

BlockCarry::BlockCarry(const ScanMath &math, const Vals &first) : carry(first) {
  if (math.carryCanDrift())
    error = {math.e.constant(first.back().getType(), 0)};
}

// As the combiner does for (m, s), but s is Kahan's sum. To scale it also
// rounds, so m stays until it is well below a block's. What came before then
// shrinks, errors and all, by a factor of e or more.
BlockCarry BlockCarry::plus(const ScanMath &math, const Vals &total) const {
  BlockCarry next = *this;
  if (error.empty()) {
    next.carry = math(carry, total);
    return next;
  }
  Val rises = total[0] > carry[0] + 1;
  Vals kept = selectParts(rises, total, carry);
  Vals scaled = selectParts(rises, carry, total);
  // Equal infinities have no difference.
  Val scale = math.e.emit<math::ExpOp>(
      select(scaled[0] == kept[0], 0, scaled[0] - kept[0]));
  Val term = fma(scaled[1] + 1, scale, select(rises, 0, -error[0]));
  Val sum = kept[1] + term;
  next.carry = {kept[0], sum};
  next.error = {(sum - kept[1]) - term};
  return next;
}

namespace {
struct Scan : LineShape {
  Val areShort() const { return length <= e.getCpu().scanShortLine; }
  Val areOneLongRow() const {
    return areRows() & (math.isCheap() && areRowsAdjacent(view.asRows()));
  }
  Val suitsTransposed() const {
    // To start a chunk of logaddexp costs about as much as two vectors do.
    Val areFewVectors = (length < e.getCpu().scanShortHeavyVectors * width) &
                        math.combiner.isHeavy();
    // If `segments` takes all short lines, this would be dead code.
    return areNarrow() & (areShort() | areFewVectors) &
           !areOneLongRow().is(true);
  }
  /// A vector holds too few such elements to repay two transposes.
  Val suitsScalars() const {
    bool isWide = getByteWidth(math.identity[0].getElementType()) == 8;
    return e.boolean(isWide && math.isCheap() && view.reader.isPlain() &&
                     view.writer.isPlain()) &
           (inner > 1) & areNarrow() & areShort();
  }
  int64_t getMaxInterleaved() const {
    return std::min(width - 1, width / e.getCpu().scanInterleavedSteps);
  }

  void emitTransposed() const {
    forEachTransposed(view, *plane, width, [&](const LineVector &lines) {
      scanLines(lines, 0, lines.length.getSize(),
                Chunk::withoutCarry(math, lines.initial));
    });
  }
  void emitScalars() const;
  void emitRows(const LineView &rows) const;

  const ScanMath &math;
};
} // namespace

void Scan::emitScalars() const {
  ScanMath scalar = math.withWidth(1);
  auto scanRow = [&](Val row) {
    e.loop(0, inner, 1, [&](Val column) {
      LineVector line =
          LineVector::of(view.at(view.outer, row), column, Lanes());
      scanLines(line, 0, length, Chunk::withoutCarry(scalar, line.initial));
    });
  };
  parallelRanges(e, view.outer.getSize(), length * inner,
                 [&](Val from, Val to) { e.loop(from, to, 1, scanRow); });
}

void Scan::emitRows(const LineView &rows) const {
  const CpuModel &cpu = e.getCpu();
  // States must fit in registers. Heavy ones are seldom needed.
  int64_t numParts = math.combiner.isHeavy() ? 1 : math.identity.size();
  int64_t unroll =
      std::max<int64_t>(cpu.rowUnroll / llvm::PowerOf2Ceil(numParts), 1);
  int64_t most = getMaxInterleaved();
  int64_t known = math.isCheap() ? std::min(cpu.scanKnownInner, most) : 1;
  withSizeKnown(rows.inner.getSize(), 2, known, [&](Val numLines) {
    if (!numLines.getConstant() && known >= most)
      return;
    Rows lanes(machine, rows, unroll, math.reverse);
    lanes.assumeInner(numLines, known + 1);
    ScanMath lineMath = math.withWidth(lanes.getLineLanes());
    lineMath.isInterleaved = lanes.isInterleaved();
    // A dynamic `inner` is seldom 1, and not worth the code of the faster
    // walks.
    bool isWorthCode = inner.is(1);
    lineMath.triesSum &= isWorthCode || lanes.isInterleaved();
    emitScanRows(lineMath, lanes,
                 /*mayOverhang=*/isWorthCode && view.mayOverwrite());
  });
}

static const Schedules<const Scan> kSchedules(
    Hardware::Cpu, "scan",
    {
        {"segments",
         {"lines follow one another in memory, they have at most "
          "scan-short-line elements, and the combiner is add, mul, min or max",
          [](const Scan &op) { return op.areOneLongRow() & op.areShort(); }},
         {},
         [](const Scan &op) {
           emitScanSegments(op.math, op.machine, op.view.asRows());
         }},
        {"scalars",
         {"lines have at most 32 elements",
          [](const Scan &op) { return op.length <= kMaxChunkSteps; }},
         {"lines have at most scan-short-line elements of 64 bits, a row has "
          "several lines but fewer than a vector has lanes, the combiner is "
          "add, mul, min or max, and nothing is fused",
          &Scan::suitsScalars},
         &Scan::emitScalars},
        {"transposed",
         {LineShape::kCanTranspose, &Scan::canTranspose},
         {"lines have at most scan-short-line elements, or for logaddexp under "
          "scan-short-heavy-vectors, a row has fewer lines than a vector has "
          "lanes, and 'segments' is not sure to take all such lines",
          &Scan::suitsTransposed},
         &Scan::emitTransposed},
        {"rows",
         {LineShape::kAreRows, &Scan::areRows},
         {},
         [](const Scan &op) { op.emitRows(op.view.asRows()); }},
        {"interleaved",
         {"a row has several lines but fewer than a vector has lanes, at most "
          "lanes / scan-interleaved-steps, and no stride or broadcast breaks "
          "it up",
          [](const Scan &op) {
            return op.canInterleave(op.getMaxInterleaved());
          }},
         {},
         [](const Scan &op) { op.emitRows(op.view); }},
        {"columns",
         {},
         {},
         [](const Scan &op) {
           emitScanColumns(op.math.withWidth(op.getColumnWidth()), op.view);
         }},
    });

namespace {
/// A scan whose groups of operands can leave the range of their type.
struct WatchedScan {
  const Scan &scan;
  const Suspects &suspects;
};
} // namespace

static const Schedules<const WatchedScan> kOverflowSchedules(
    Hardware::Cpu, "scan.overflow",
    {
        // Such an op must never see a wrong value.
        {"recheck",
         {"no op that is fused into the result can trap",
          [](const WatchedScan &op) {
            return op.scan.e.boolean(op.scan.view.mayOverwrite());
          }},
         {},
         [](const WatchedScan &op) { kSchedules.emit(op.scan.e, op.scan); }},
        {"serial",
         {},
         {},
         [](const WatchedScan &op) { op.suspects.reportAll(); }},
    });

static void emitScan(Emitter &e, const Machine &machine, const ScanView &view) {
  ScanMath math(e, view, machine.getWidth(view.lines.reader.getElement()));
  Scan scan{{e, machine, view.lines}, math};
  e.when(view.lines.getNumElements() != 0, [&] {
    if (!view.watch)
      return kSchedules.emit(e, scan);
    Suspects suspects(view, math.width);
    math.suspects = &suspects;
    kOverflowSchedules.emit(e, {scan, suspects});
    suspects.scanAgain();
  });
}

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine, ScanKernelOp op) {
  emitScan(e, machine, ScanView::get(e, op));
}

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine,
                      AssociativeScanKernelOp op) {
  emitScan(e, machine, ScanView::get(e, op));
}
