//===- Entries.cpp - The entries of op(A), in any format ------------------===//

#include "Entries.h"

#include "Kernel/GPU/Atomics.h"
#include "Kernel/GPU/Device.h"
#include "Kernel/GPU/Sort.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

std::optional<Rule> device::getOffsetRule(const SparseView &view) {
  if (!view.isCsr() || view.skipsBadEntries())
    return std::nullopt;
  return Rule{
      view.getSparseShape().front() + 1,
      [&](Val row) { return view.getOffsetInContext(row).isValid(); },
      [&](Val row) { view.getOffsetInContext(row).check("sparse_matmul"); }};
}

std::optional<Rule> device::getEntryRule(const SparseView &view) {
  if (view.skipsBadEntries())
    return std::nullopt;
  return Rule{view.entries.getSize(),
              [&](Val entry) { return view.isInBounds(entry); },
              [&](Val entry) { view.checkEntry(entry); }, /*order=*/1};
}

/// The row of CSR that has `entry`, if the offsets are right.
static Val findOwner(const SparseView &view, Val entry) {
  return findFirst(view.getSparseShape().front(),
                   [&](Val row) { return view.getOffset(row + 1) > entry; });
}

Entries::Entries(const SparseView &view)
    : e(view.entries.getSize().getEmitter()), view(view) {
  if (!view.isCsr() || !view.isAdjoint())
    return;
  if (view.skipsBadEntries())
    findAllOwners();
  else
    findOwners();
}

// Unlike a walk over each range, a search ends soon whatever the offsets are.
void Entries::findOwners() {
  Val numEntries = view.entries.getSize();
  Rule rule = *getOffsetRule(view);
  firstOwners = Buffer::onHeap(e.getIndexType(), numEntries);
  forEachThread(max(numEntries, rule.count), [&](Val i) {
    e.when(i < numEntries, [&] { firstOwners->set(i, findOwner(view, i)); });
    e.when(i < rule.count, [&] { rule.report(rule.findFault(i)); });
  });
}

void Entries::findAllOwners() {
  Val numEntries = view.entries.getSize(), numOwners = view.inner.getSize();
  firstOwners = makeFilled(e.getIndexType(), numEntries, numOwners);
  lastOwners = makeFilled(e.getIndexType(), numEntries, -1);
  forEachCell(numOwners, e.index(kWarpSize), [&](Val row, Val lane) {
    auto [begin, end] = view.getRange(row);
    e.loop(begin + lane, end, kWarpSize, [&](Val entry) {
      Atomic(*firstOwners, entry).lowerTo(row);
      Atomic(*lastOwners, entry).raiseTo(row);
    });
  });
}

void Entries::free() const {
  for (const std::optional<Buffer> &owners : {firstOwners, lastOwners})
    if (owners)
      owners->free();
}

Val Entries::getResultRow(Val position) const {
  Val row = view.getResultRow(position);
  return select(view.isInBounds(position), row, view.rows.getSize());
}

// An entry with several sources stands for itself, and `read` sums over them.
Entry Entries::get(Val position) const {
  if (lastOwners)
    return {position};
  if (firstOwners)
    return {firstOwners->get(position), view.getValue(position)};
  // In the type that it is stored in, it may take half the instructions.
  const Reader &list =
      view.isAdjoint() ? view.rowsOrOffsets : view.entryColumns;
  Type type = list.getElement().getComputeType();
  Val source = view.getDenseRow(position).to(type),
      limit = view.inner.getSize();
  if (type.isInteger(32))
    limit = min(limit, int64_t{1} << 31);
  return {select(unsignedLess(source, limit.to(type)), source, -1),
          view.getValue(position)};
}

Vals Entries::read(Val row, int64_t width,
                   function_ref<Vals(Val)> readSource) const {
  if (!lastOwners)
    return readSource(row);
  Val position = row, first = firstOwners->get(position);
  Vals value = view.getValue(position);
  auto addIfOwner = [&](Val source, const Vals &sum) {
    auto [begin, end] = view.getRange(source);
    return e.choose((begin <= position) & (position < end),
                    [&] { return multiplyAdd(value, readSource(source), sum); },
                    [&] { return sum; });
  };
  return e.loop(first, lastOwners->get(position) + 1, 1,
                splatParts(view.values.getElement().getZero(e), width),
                addIfOwner);
}
