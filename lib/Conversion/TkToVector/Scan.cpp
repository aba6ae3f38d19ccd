//===- Scan.cpp - What the CPU schedules of scan share --------------------===//

#include "Scan.h"

#include "Schedules.h"

using namespace mlir;
using namespace mlir::tk;

/// The longest rows that are transposed, rather than scanned in registers.
static constexpr int64_t kMaxShortScan = 15;

ScanMath::ScanMath(Emitter &e, ScanKernelOp op, ElementType element,
                   int64_t width)
    : e(e), combiner(Combiner::forParallelScan(op.getKind(), element)),
      width(width), exclusive(op.getExclusive()), reverse(op.getReverse()),
      identity(splatParts(combiner.identity(e), width)) {}

ScanMath ScanMath::withWidth(int64_t newWidth) const {
  ScanMath result = *this;
  result.width = newWidth;
  result.identity = splatParts(combiner.identity(e), newWidth);
  return result;
}

Vals ScanMath::toCarry(const Vals &state) const {
  return convertParts(state, combiner.getCarryType());
}

Vals ScanMath::fromCarry(const Vals &carry) const {
  return convertParts(carry, combiner.getElement().getComputeType());
}

Buffer ScanMath::allocateCarries(Val numSlots) const {
  return Buffer::onHeap(combiner.getCarryType(), numSlots * identity.size());
}

Buffer ScanMath::allocateCarriesOnStack(int64_t numSlots) const {
  return Buffer::onStack(e, combiner.getCarryType(),
                         numSlots * static_cast<int64_t>(identity.size()));
}

Vals ScanMath::loadCarry(const Buffer &carries, Val slot) const {
  Vals carry;
  for (size_t part : llvm::seq(identity.size()))
    carry.push_back(carries.get(slot * identity.size() + part * width, width));
  return carry;
}

void ScanMath::storeCarry(const Vals &carry, const Buffer &carries,
                          Val slot) const {
  for (auto [part, value] : llvm::enumerate(carry))
    carries.set(slot * identity.size() + part * width, value, width);
}

namespace {
class ScanSchedules : public LineSchedules {
public:
  ScanSchedules(const Machine &machine, const LineView &view,
                const ScanMath &math)
      : LineSchedules(math.e, machine, view), math(math) {}

private:
  void emitTransposed(const Bundle &bundle) override {
    scanBundle(math, bundle, 0, bundle.length.getSize());
  }
  void emitRows(const LineView &rows) override {
    // logaddexp has work enough in one vector, and states must fit in
    // registers.
    int64_t unroll = math.combiner.getKind() == CombinerKind::LogAddExp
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

void tk::emitSchedule(Emitter &e, const Machine &machine, ScanKernelOp op) {
  LineView view = LineView::get(e, op, op.getAxis());
  ElementType element = view.reader.getElement();
  ScanSchedules(machine, view,
                ScanMath(e, op, element, machine.getWidth(element)))
      .choose(kMaxShortScan);
}
