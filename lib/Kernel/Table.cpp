//===- Table.cpp - Memory that a body looks things up in ------------------===//

#include "Table.h"

#include "Lanewise.h"

using namespace mlir;
using namespace mlir::tk;

/// The dimension of the body that `index` walks along, if it does.
static std::optional<unsigned> getWalkedDim(OpOperand &index) {
  auto lookup = dyn_cast<KernelLookupOp>(index.getOwner());
  Operation *source = index.get().getDefiningOp();
  if (!lookup || !source || source->getBlock() != lookup->getBlock() ||
      llvm::is_contained(lookup.getChosen(), index.getOperandNumber() - 1))
    return std::nullopt;
  return getIndexedDim(*source);
}

bool Table::walksWith(OpOperand &position) {
  return getWalkedDim(position).has_value();
}

Access Table::getOrigin(Emitter &e, KernelLookupOp op, Vals shape,
                        SmallVectorImpl<Choice> &choices) {
  Vals sizes = e.shapeOf(op.getTable());
  SmallVector<unsigned> dims;
  for (auto [operand, index] : llvm::enumerate(op.getIndicesMutable())) {
    std::optional<unsigned> walked = getWalkedDim(index);
    dims.push_back(walked.value_or(shape.size()));
    if (walked)
      continue;
    choices.push_back(
        {static_cast<unsigned>(operand), Axis(sizes[operand], dims.back())});
    shape.push_back(sizes[operand]);
  }
  return {
      e, op.getTable(),
      AffineMap::getMultiDimMapWithTargets(shape.size(), dims, e.getContext()),
      shape};
}

Table::Table(Emitter &e, KernelLookupOp op, ArrayRef<Val> shape)
    : op(op), access(getOrigin(e, op, Vals(shape), choices)) {}

SmallVector<Axis> Table::getChosenAxes() const {
  return llvm::map_to_vector(choices,
                             [](const Choice &choice) { return choice.axis; });
}

Table Table::withAccess(const Access &changed) const {
  Table table = *this;
  table.access = changed;
  return table;
}

Table Table::withLoaded(const Vals &parts) const {
  Table table = *this;
  table.loaded = parts;
  return table;
}

Vals Table::load(ArrayRef<Val> operands, const Axis &axis, Lanes lanes) const {
  if (!loaded.empty())
    return loaded;
  Emitter &e = access.getBuffer().getEmitter();
  auto lookup = dyn_cast<KernelLookupOp>(op);
  Val mask = lookup && lookup.getMask() ? operands.back() : e.boolean(true);
  Access place = access;
  // How far each lane is from `place`, if the lanes choose differently.
  Val steps = e.index(0);
  for (const auto &[operand, chosen] : choices) {
    if (operands[operand].isVector())
      steps = steps + operands[operand] * access.getStride(chosen);
    else
      place = place.at(chosen, operands[operand]);
  }

  Val stride = access.getStride(axis);
  if (steps.isVector() || mask.isVector()) {
    int64_t width = lanes.getWidth();
    return access.getBuffer().gather(
        place.getOffset(), steps + e.iota(e.getIndexType(), width) * stride,
        lanes.fill(mask.splat(width), 0));
  }
  // Work on one element for all lanes stays scalar for as long as it can.
  if (stride.is(0))
    lanes = {};
  return e.choose(
      mask, [&] { return place.load(axis, 0, lanes); },
      [&] {
        return splatParts(access.getElement().getZero(e), lanes.getWidth());
      });
}

void Table::prefetch(ArrayRef<Val> operands, Term maxBytes,
                     int64_t cachedBytes) const {
  // The processor follows a position by itself.
  auto isPosition = [&](const Choice &choice) {
    Operation *source =
        cast<KernelLookupOp>(op).getIndices()[choice.operand].getDefiningOp();
    return source && getIndexedDim(*source);
  };
  if (!loaded.empty() || llvm::all_of(choices, isPosition))
    return;
  Emitter &e = access.getBuffer().getEmitter();
  Access place = access;
  Val size = e.index(0);
  for (const auto &[operand, chosen] : choices) {
    place = place.at(chosen, operands[operand]);
    size = max(size, chosen.getSize() * access.getStride(chosen));
  }
  int64_t bytes = access.getElement().getBytes();
  Val count =
      min(access.getStride(choices.back().axis), e.index(maxBytes) / bytes);
  e.when(size > cachedBytes / bytes, [&] {
    const Buffer &buffer = access.getBuffer();
    buffer.prefetch(place.getOffset());
    // The last one is for a slice that starts within a line.
    e.when(count > 1, [&] {
      int64_t perLine = kCacheLineBytes / bytes;
      auto fetch = [&](Term i) { buffer.prefetch(place.getOffset() + i); };
      if (std::optional<int64_t> known = count.getConstant())
        for (int64_t i = perLine; i < *known; i += perLine)
          fetch(i);
      else
        e.loop(perLine, count, perLine, fetch);
      buffer.prefetch(place.getOffset() + count - 1);
    });
  });
}
