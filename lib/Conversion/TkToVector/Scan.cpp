//===- Scan.cpp - What the CPU schedules of scan share --------------------===//

#include "Scan.h"

#include "Schedules.h"

using namespace mlir;
using namespace mlir::tk;

/// The longest rows that are transposed, rather than scanned in registers.
static constexpr int64_t kMaxShortScan = 15;

ScanMath::ScanMath(Emitter &e, const ScanView &scan, int64_t width)
    : e(e), combiner(scan.combiner), width(width), exclusive(scan.exclusive),
      reverse(scan.reverse), identity(splatParts(combiner.identity(e), width)) {
}

ScanMath ScanMath::withWidth(int64_t newWidth) const {
  ScanMath result = *this;
  result.width = newWidth;
  result.identity = splatParts(combiner.identity(e), newWidth);
  return result;
}

Run::Run(const ScanMath &math, const Vals &carry) : math(math), start(carry) {
  if (!math.combiner.boundsError())
    return;
  this->carry = carry;
  base = math.combiner.fromCarry(carry);
  start = math.identity;
}

Run Run::withoutCarry(const ScanMath &math, const Vals &initial) {
  Run run(math);
  run.start = initial.empty() ? math.identity : initial;
  return run;
}

Vals Run::close(const Vals &state) const {
  return carry.empty() ? state : math(carry, math.combiner.toCarry(state));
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

namespace {
class ScanSchedules : public LineSchedules {
public:
  ScanSchedules(const Machine &machine, const LineView &view,
                const ScanMath &math)
      : LineSchedules(math.e, machine, view), math(math) {}

private:
  void emitTransposed(const Bundle &bundle) override {
    scanBundle(math, bundle, 0, bundle.length.getSize(),
               Run::withoutCarry(math, bundle.initial));
  }
  void emitRows(const LineView &rows) override {
    // logaddexp has work enough in one vector, and states must fit in
    // registers.
    int64_t unroll =
        math.combiner.is(CombinerKind::LogAddExp) || math.identity.size() > 2
            ? 1
            : 4 / math.identity.size();
    Rows lanes(machine, rows, unroll, math.reverse);
    emitScanRows(math.withWidth(lanes.getLineLanes()), lanes);
  }
  void emitColumns() override {
    emitScanColumns(math.withWidth(getColumnWidth()), view);
  }

  ScanMath math;
};
} // namespace

static void emitScan(Emitter &e, const Machine &machine, const ScanView &scan) {
  int64_t width = machine.getWidth(scan.lines.reader.getElement());
  ScanSchedules(machine, scan.lines, ScanMath(e, scan, width))
      .choose(kMaxShortScan);
}

void tk::emitSchedule(Emitter &e, const Machine &machine, ScanKernelOp op) {
  emitScan(e, machine, ScanView::get(e, op));
}

void tk::emitSchedule(Emitter &e, const Machine &machine,
                      AssociativeScanKernelOp op) {
  emitScan(e, machine, ScanView::get(e, op));
}
